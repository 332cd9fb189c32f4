"""USD that is written from another format."""

import numpy as np
from pxr import Usd, UsdGeom, UsdShade, UsdSkel
from usd_support import INPUTS, UsdCase, evaluated, png, shown, texture_bytes

QUADS = "".join(f"v {x} {y} 0\n" for x in range(6) for y in range(2))
LID = "o left lid\ng rim top\nusemtl Red\nf 1 3 4 2\ng rim\nusemtl Blue\nf 3 5 6 4\n"
BASE = "o base\ng\nusemtl Blue\nf 7 9 10 8\nf 9 11 12 10\n"


def material_of(prim):
    return UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial()[0]


class Writing(UsdCase):
    def test_objects_subsets_and_materials_are_prims(self):
        self.write("a.obj", QUADS + LID + BASE)
        self.sinew("convert", "a.obj", "a.usda")
        lid, base = shown(self.checked("a.usda"), 1)
        self.assertEqual(
            (lid.GetPath(), base.GetPath()), ("/World/mesh/left_lid", "/World/mesh/base")
        )
        self.assertEqual(material_of(base).GetPrim().GetName(), "Blue")
        subsets = {
            own.GetName(): list(own.GetAttribute("indices").Get()) for own in lid.GetChildren()
        }
        self.assertEqual(subsets, {"rim": [0, 1], "top": [0], "Red": [0], "Blue": [1]})
        self.assertEqual(material_of(lid.GetChild("Red")).GetPrim().GetName(), "Red")
        self.sinew("convert", "a.usda:left lid", "lid.obj")
        self.assert_near(self.obj_points("lid.obj"), self.obj_points("a.obj")[:6])

    def test_an_object_shows_only_in_the_frames_that_have_it(self):
        extra = "v 0 0 1\nv 1 0 1\nv 0 1 1\no spark\nf 13 14 15\n"
        for frame in (1, 2, 3):
            self.write(f"a.{frame}.obj", QUADS + LID + BASE + extra * (frame == 2))
        for output in (["a.usdc"], ["f/#.usdc", "--stitch=b.usda"]):
            self.sinew("convert", "a.#.obj", *output, "--frames=1-3")
        for name in ("a.usdc", "b.usda"):
            self.checked(name)
            self.sinew("convert", name, "back.#.obj")
            for frame in (1, 2, 3):
                self.assert_near(
                    self.obj_points(f"back.{frame}.obj"), self.obj_points(f"a.{frame}.obj")
                )

    def test_subdivision_tags_pass_through_another_format(self):
        self.sinew("convert", INPUTS / "subdiv.usda", "a.ply")
        self.sinew("convert", "a.ply", "a.usda")
        (head,) = map(UsdGeom.Mesh, shown(self.checked("a.usda"), 1))
        self.assertEqual(head.GetSubdivisionSchemeAttr().Get(), "catmullClark")
        self.assertEqual(list(head.GetCreaseIndicesAttr().Get()), [1, 4])
        self.assertEqual(list(head.GetCreaseSharpnessesAttr().Get()), [3])

    def test_a_character_comes_back_from_gltf_with_its_rig_names_and_texture(self):
        hero = self.hero()
        self.sinew("convert", hero, "a.glb")
        for name in ("out/a.usda", "a.usdz"):
            self.sinew("convert", "a.glb", name)
            stage = self.checked(name)
            body, eye = shown(stage, 1)
            self.assertEqual((body.GetName(), eye.GetName()), ("Body", "Eye"))
            binding = UsdSkel.BindingAPI(body)
            self.assertEqual(list(binding.GetBlendShapesAttr().Get()), ["puff"])
            skeleton = binding.GetSkeleton()
            self.assertLessEqual({"hip", "arm"}, set(skeleton.GetJointNamesAttr().Get()))
            self.assertEqual(UsdSkel.BindingAPI(skeleton).GetAnimationSource().GetName(), "Wave")
            surface = material_of(body).ComputeSurfaceSource()[0]
            image = surface.GetInput("diffuseColor").GetConnectedSources()[0][0].source
            self.assertEqual(texture_bytes(image.GetInput("file")), png(200))
            # glTF repeats the points of a seam.
            gaps = evaluated(self.folder / name, 4)[:, None] - evaluated(hero, 104)
            self.assertLess(np.linalg.norm(gaps, axis=2).min(1).max(), 2e-3)

    def test_a_posed_character_has_velocities_and_its_pieces_add_up(self):
        self.sinew("convert", self.hero(), "a.glb")
        self.sinew("convert", "a.glb", "whole.usda", "--frames=1-4")
        for frames in ("3-4", "1-2"):
            self.sinew("convert", "a.glb", "added.usda", f"--frames={frames}")
        self.assertEqual(*((self.folder / n).read_text() for n in ("whole.usda", "added.usda")))
        self.sinew("convert", "a.glb", "f/#.usdc", "--frames=1-4", "--stitch=clips.usda")
        for name in ("whole.usda", "clips.usda"):
            body = UsdGeom.Mesh(shown(self.checked(name), 2)[0])
            self.assertEqual(material_of(body).GetPrim().GetName(), "Skin")
            before, after = (np.array(body.GetPointsAttr().Get(frame)) for frame in (1, 3))
            self.assert_near(body.GetVelocitiesAttr().Get(2), (after - before) * 12)

    def test_a_real_character_of_many_meshes(self):
        self.sinew("convert", self.data("characters/knight.glb"), "a.usdz")
        meshes = shown(self.checked("a.usdz"), Usd.TimeCode.EarliestTime())
        self.assertEqual(len(meshes), 15)
        self.assertTrue(all(material_of(mesh).ComputeSurfaceSource()[0] for mesh in meshes))
