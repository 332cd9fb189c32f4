"""A name in an object's path selects it, in USD and in Alembic, and objects stay apart."""

from usd_support import UsdCase


def mesh(name, label=None):
    own = f'string[] primvars:object = ["{label}"] (interpolation = "uniform")' if label else ""
    return f'def Mesh "{name}" {{ TRIANGLE {own}\n}}\n'


def group(name, *children):
    return f'def Xform "{name}" {{\n{"".join(children)}}}\n'


class ObjectPaths(UsdCase):
    def objects(self, source):
        parts = self.inspect(source)["parts"][0]["named_parts"]
        return [part["name"] for part in parts if part["role"] == "object"]

    def test_a_group_selects_what_is_under_it(self):
        hero = group("Hero", group("geo", mesh("Body"), mesh("Hat")), mesh("Sword"))
        self.stage_file("a.usda", hero + mesh("Rock"))
        for parts, wanted in {
            "geo": ["Body", "Hat"],
            "hero": ["Body", "Hat", "Sword"],
            "Hero,^geo": ["Sword"],
            "object=geo,Rock": ["Body", "Hat", "Rock"],
            "/Hero/g*": ["Body", "Hat"],
            "H*": ["Hat"],
            "g*": ["Body", "Hat"],
        }.items():
            self.assertEqual(self.objects(f"a.usda:{parts}"), wanted, parts)
        self.sinew("convert", "a.usda:geo", "b.usda")
        self.assertEqual(self.objects("b.usda"), ["Body", "Hat"])

    def test_paths_are_not_left_in_the_geometry(self):
        self.stage_file("a.usda", group("Hero", mesh("Body"), mesh("Hat")))
        self.sinew("convert", "a.usda", "a.abc")
        for source in ("a.usda", "a.usda:Hero", "a.abc", "a.abc:mesh"):
            names = {own["name"] for own in self.inspect(source)["parts"][0]["attributes"]}
            self.assertEqual(names - {"subdivision"}, {"object"})

    def test_prims_with_one_label_stay_apart(self):
        self.stage_file("a.usda", mesh("skin", "Man") + mesh("copy", "Man") + mesh("c", "Dog"))
        self.assertEqual(self.objects("a.usda"), ["skin", "copy", "Dog"])
        self.assertEqual(self.objects("a.usda:skin"), ["skin"])
        self.assertEqual(self.objects("a.usda:Man"), ["skin", "copy"])
        self.assertEqual(self.objects("a.usda:c"), ["Dog"])

    def test_prims_that_share_several_labels_stay_apart(self):
        body = """ { int[] curveVertexCounts = [2, 2]
            uniform token type = "linear"
            point3f[] points = [(0,0,0), (0,1,0), (1,0,0), (1,1,0)]
            string[] primvars:object = ["left", "right"] (interpolation = "uniform")
        }\n"""
        self.stage_file("a.usda", f'def BasisCurves "a"{body}def BasisCurves "b"{body}')
        self.assertEqual(self.objects("a.usda:b"), ["/b/left", "/b/right"])
        self.assertEqual(self.objects("a.usda:left"), ["/a/left", "/b/left"])

    def test_alembic_that_sinew_wrote_is_selected_by_path(self):
        self.stage_file("a.usda", mesh("Body") + mesh("Hat"))
        self.sinew("convert", "a.usda", "a.abc")
        self.assertEqual(self.objects("a.abc:/mesh"), ["Body", "Hat"])
        for parts in ("/mesh/Hat/HatShape", "HatShape", "Hat", "mesh,^Body"):
            self.assertEqual(self.objects(f"a.abc:{parts}"), ["Hat"])

    def test_each_output_of_a_shot_is_selected_by_its_name(self):
        self.stage_file("a.usda", mesh("Body") + mesh("Hat"))
        self.sinew("convert", "a.usda", "a.abc")
        inputs = {"geometry": "asset", "rest_surface": "asset", "posed_surface": "asset"}
        outputs = dict.fromkeys(("skin", "skin-2"), ("follow_surface", inputs))
        for source in ("a.usda", "a.abc"):
            self.job({"asset": {"path": source}}, **outputs)
            for extension in ("usda", "abc"):
                shot = f"from_{source[2:]}.{extension}"
                both = [f"--output={name}" for name in outputs]
                self.sinew("run", "job.json", "--frames=1-2", *both, "-o", shot)
                self.assertEqual(len(self.objects(shot)), 4, shot)
                one, other = (self.objects(f"{shot}:{name}") for name in outputs)
                self.assertEqual(one + other, self.objects(shot))
                self.assertEqual(len(self.objects(f"{shot}:Hat")), 2)
                self.sinew("convert", f"{shot}:skin-2", f"part_{shot}")
                self.assertEqual(self.objects(f"part_{shot}"), ["Body", "Hat"])
