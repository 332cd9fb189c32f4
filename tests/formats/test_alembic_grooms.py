"""Refits for Unreal."""

import json
import re

import numpy as np
from alembic_support import AlembicCase, Leaf, close, curves, decode, parameter, sinew, xform


def groom_attribute(shape, name):
    """Unreal passes over indexed parameters, and knows only these scopes."""
    own = shape[f".geom/.arbGeomParams/{name}"]
    assert isinstance(own, Leaf) and own.is_array
    assert any(f"geoScope={scope}" in own.metadata for scope in ("con", "uni", "vtx"))
    return np.asarray(own.samples[0])


class Grooms(AlembicCase):
    def setUp(self):
        super().setUp()
        self.sinew("example", "wig", ".")
        self.strands = self.read("hair.obj").points.reshape(-1, 20, 3)[::6]
        self.heads = ("--source", "source.obj", "--target", "target.obj")

    def test_layers_become_groups_in_one_file(self):
        for name, strands in (("top", self.strands[:120]), ("nape", self.strands[120:])):
            sinew.write(self.folder / f"{name}.ply", sinew.Geometry.curves(strands))
        self.sinew(
            "wig", "refit", *self.heads, "--hair", "top.ply", "--hair", "nape.ply", "-o", "out.abc"
        )
        top = decode(self.folder / "out.abc")
        for where in ("", "hair-top/.xform/.userProperties/"):
            versions = [top[f"{where}groom_version_{own}"] for own in ("major", "minor")]
            self.assertEqual(
                [(own.type, own.samples[0][0]) for own in versions], [("i2", 1), ("i2", 4)]
            )
        shapes = [top[f"hair-{name}/hair-{name}Shape"] for name in ("top", "nape")]
        for group, (own, count) in enumerate(zip(shapes, (120, 80), strict=True)):
            self.assertEqual(groom_attribute(own, "groom_group_id").tolist(), [group] * count)
            self.assertEqual(groom_attribute(own, "groom_guide").tolist(), [0] * count)
            close(groom_attribute(own, "groom_root_uv"), groom_attribute(own, "root_uv"), 0)
            self.assertLess(0, own[".geom/width"].samples[0][0])
        ids = np.concatenate([groom_attribute(own, "groom_id") for own in shapes])
        self.assertEqual(ids.tolist(), list(range(200)))
        self.judge("out.abc")

    def test_a_target_with_no_uvs_gives_no_root_uvs_and_a_warning(self):
        count = len(self.strands)
        uvs = {"groom_root_uv": parameter("f4", "uni", np.full((count, 2), 9), extent=2)}
        self.save({"hair": curves(self.strands, [20] * count, arbitrary=uvs)})
        words = ("wig", "refit", *self.heads, "--hair", "in.abc", "-o")
        self.assertNotIn("groom_root_uv", self.sinew(*words, "mapped.abc").stderr)
        text = (self.folder / "target.obj").read_text()
        self.write("target.obj", re.sub(r"(?m)^vt .*|/\S*", "", text))
        self.assertRegex(
            self.sinew(*words, "out.abc").stderr, "out.abc: .*no groom_root_uv.*no UVs"
        )
        self.assertNotIn(b"groom_root_uv", (self.folder / "out.abc").read_bytes())

    def test_a_groom_for_unreal_keeps_its_groups_beside_new_render_hair(self):
        is_left = self.strands[:, 0, 0] < 0
        groups = {}
        for number, strands in ((7, self.strands[is_left]), (8, self.strands[~is_left])):
            count = len(strands)
            arbitrary = {
                "groom_group_id": parameter("i4", "con", [number]),
                "groom_id": parameter("i4", "uni", 1000 * number + np.arange(count)),
                "groom_root_uv": parameter("f4", "con", np.full((count, 2), 9), extent=2),
                "groom_width": parameter("f4", "vtx", np.full(20 * count, 0.002)),
                "groom_clumpid": parameter("i2", "uni", np.arange(count)),
            }
            groups[f"group{number}"] = curves(strands, [20] * count, arbitrary=arbitrary)
        given = decode(self.save({"groom": xform(groups)}))
        job = json.loads((self.folder / "job.json").read_text())
        next(own for own in job["rig"]["nodes"] if own["name"] == "hair")["file"]["path"] = "in.abc"
        self.write("job.json", json.dumps(job))
        outputs = ("--output", "hair", "--output", "hair_render", "--set", "hair_grow.count=500")
        self.sinew("run", "job.json", "--frames", "1-2", *outputs, "-o", "out.abc")

        top = decode(self.folder / "out.abc")
        roots, numbers = [], []
        for number in (7, 8):
            own, old = top[f"groom/group{number}"], given[f"groom/group{number}"]
            for name in ("groom_id", "groom_clumpid", "groom_width"):
                close(groom_attribute(own, name), groom_attribute(old, name), 0)
            self.assertEqual(set(groom_attribute(own, "groom_group_id")), {number})
            self.assertEqual(set(groom_attribute(own, "groom_guide")), {1})
            close(groom_attribute(own, "groom_root_uv"), groom_attribute(own, "root_uv"), 0)
            self.assertLessEqual(groom_attribute(own, "groom_root_uv").max(), 1)
            roots += list(own[".geom/P"].samples[0][::20])
            numbers += [number] * len(groom_attribute(own, "groom_id"))
        render = top["hair_render/hair_renderShape"]
        self.assertEqual(set(groom_attribute(render, "groom_guide")), {0})
        ids = groom_attribute(render, "groom_id")
        self.assertEqual((len(set(ids)), ids.min() > 8000), (len(ids), True))
        grown = render[".geom/P"].samples[0][:: render[".geom/nVertices"].samples[0][0]]
        nearest = np.linalg.norm(grown[:, None] - np.array(roots), axis=2).argmin(1)
        close(groom_attribute(render, "groom_group_id"), np.array(numbers)[nearest], 0)
        self.judge("out.abc")
