"""Python's results go back into the assets that they were read from."""

import dataclasses
import json
import pickle
import struct
import unittest
import warnings

import numpy as np
from pxr import Usd, UsdGeom, UsdShade

import sinew
from support import Case


def document(path):
    data = path.read_bytes()
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])


def names(path):
    own = document(path)
    sorts = ("nodes", "meshes", "materials", "images", "skins", "animations")
    return {sort: [item.get("name") for item in own.get(sort, [])] for sort in sorts}


class Assets(Case):
    def setUp(self):
        super().setUp()
        self.mage = self.data("characters/mage.glb")
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("ignore")

    def assert_is_the_mage(self, value, name="out.glb"):
        sinew.write(self.folder / name, value)
        self.assertEqual(names(self.folder / name), names(self.mage))
        np.testing.assert_allclose(sinew.read(self.folder / name).points, value.points, atol=2e-4)

    def test_edited_points_go_back_into_the_asset(self):
        mesh = sinew.read(self.mage)
        taller = dataclasses.replace(mesh, points=mesh.points * [1, 1.2, 1])
        self.assert_is_the_mage(pickle.loads(pickle.dumps(taller)), "a #1.glb")

    def test_a_wrapped_mesh_goes_back_into_its_source(self):
        source = sinew.read(self.mage)
        target = sinew.Geometry.mesh(source.points * [1.1, 1, 0.9], source.elements())
        with sinew.connect() as client:
            self.assert_is_the_mage(client.wrap(source, target, mode="affine")["mesh"])

    def test_a_posed_character_goes_back_into_its_file(self):
        rig = sinew.Rig()
        rig.add("posed", "skinning", character=sinew.read(self.mage, character=True))
        rig.add_output("posed")
        with sinew.connect() as client:
            posed = client.solve(rig, 9)["posed"]
        sinew.write(self.folder / "out.glb", posed)
        self.assertEqual(names(self.folder / "out.glb")["meshes"], names(self.mage)["meshes"])
        np.testing.assert_allclose(
            sinew.read(self.folder / "out.glb").points, posed.points, atol=2e-4
        )

    def test_a_loaded_job_knows_its_assets_and_a_packed_one_says_that_it_does_not(self):
        nodes = [{"name": "mage", "file": {"path": str(self.mage)}}]
        rig = {"nodes": nodes, "outputs": [{"name": "mesh", "from": {"node": "mage"}}]}
        job = self.write("job.json", json.dumps({"format_version": 1, "rig": rig}))
        with sinew.connect() as client, warnings.catch_warnings():
            warnings.filterwarnings("error", ".*is packed")
            self.assert_is_the_mage(client.solve(job)["mesh"])
        self.assertIn("only its geometry is packed", self.sinew("pack", job, "-o", "copy").stderr)

    def test_textures_lie_beside_a_file_of_another_format(self):
        out = self.folder / "deep/out.usda"
        sinew.write(out, sinew.read(self.mage))
        stage = Usd.Stage.Open(str(out))
        inputs = [UsdShade.Shader(prim).GetInput("file") for prim in stage.Traverse()]
        found = [own.Get().resolvedPath for own in inputs if own]
        self.assertTrue(found and all(path.startswith(str(out.parent)) for path in found), found)

    def test_other_faces_are_written_anew(self):
        mesh = sinew.read(self.mage)
        mesh.indices = mesh.corners.reshape(-1, 3)[:, ::-1].ravel()
        with self.assertWarnsRegex(UserWarning, "drops the input's.*skeleton"):
            sinew.write(self.folder / "out.glb", mesh)
        np.testing.assert_array_equal(sinew.read(self.folder / "out.glb").corners, mesh.corners)

    def test_geometry_outlives_its_file(self):
        copy = self.write("copy.glb", self.mage.read_bytes())
        mesh = sinew.read(copy)
        copy.unlink()
        with self.assertWarnsRegex(UserWarning, "its asset is lost"):
            sinew.write(self.folder / "out.glb", mesh)
        np.testing.assert_array_equal(sinew.read(self.folder / "out.glb").points, mesh.points)

    def test_a_usd_asset_can_be_replaced_by_its_own_result(self):
        path = self.folder / "mage.usdc"
        self.sinew("convert", self.mage, path)
        mesh = sinew.read(path)
        mesh.points = mesh.points + np.float32([0, 1, 0])
        sinew.write(path, mesh, overwrite=True)
        stage = Usd.Stage.Open(str(path))
        meshes = [prim for prim in stage.Traverse() if prim.IsA(UsdGeom.Mesh)]
        self.assertEqual(len(meshes), len(mesh.attributes["object"].labels))
        np.testing.assert_allclose(sinew.read(path).points, mesh.points, atol=2e-4)


class Parts(Case):
    TWO = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 5\nv 1 0 5\nv 0 1 5\no Near\nf 1 2 3\no Far\nf 4 5 6\n"

    def test_a_selection_is_read_and_never_replaces_its_file(self):
        path = self.write("two.obj", self.TWO)
        for far in (sinew.read(f"{path}:F*"), sinew.read(path, parts="!Near")):
            np.testing.assert_array_equal(far.points[:, 2], [5, 5, 5])
            self.assertRaisesRegex(sinew.InputError, "is an input", sinew.write, path, far)
        self.assertEqual(path.read_text(), self.TWO)

    def test_an_unknown_name_lists_those_that_there_are(self):
        path = self.write("two.obj", self.TWO)
        self.assertRaisesRegex(sinew.InputError, '"Near", "Far"', sinew.read, f"{path}:Hat")

    def test_the_command_line_and_a_job_select_alike(self):
        self.write("two.obj", self.TWO)
        listed = self.inspect("two.obj")["parts"][0]["named_parts"]
        self.assertEqual([(own["name"], own["count"]) for own in listed], [("Near", 1), ("Far", 1)])
        self.sinew("convert", "two.obj:far", "a.ply")
        nodes = [{"name": "far", "file": {"path": "two.obj:!Near"}}]
        rig = {"nodes": nodes, "outputs": [{"name": "mesh", "from": {"node": "far"}}]}
        self.write("job.json", json.dumps({"format_version": 1, "rig": rig}))
        self.sinew("run", "job.json", "-o", "b.ply")
        for name in ("a.ply", "b.ply"):
            np.testing.assert_array_equal(sinew.read(self.folder / name).points[:, 2], [5, 5, 5])


if __name__ == "__main__":
    unittest.main()
