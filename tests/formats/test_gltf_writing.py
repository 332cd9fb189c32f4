"""glTF that is made from another format, and materials on their way to one."""

import struct
import zlib

import numpy as np
from gltf_support import Gltf, GltfCase, character, png
from pxr import Sdf, Usd, UsdGeom, UsdShade


def first_pixel(picture):
    """No PNG filter changes it."""
    start = picture.index(b"IDAT")
    size = struct.unpack_from(">I", picture, start - 4)[0]
    return list(zlib.decompress(picture[start + 4 :][:size])[1:5])


def uv_map(reference, uv):
    """KHR_texture_transform, as its specification has it."""
    own = reference.get("extensions", {}).get("KHR_texture_transform", {})
    cos, sin = np.cos(own.get("rotation", 0)), np.sin(own.get("rotation", 0))
    return (uv * own.get("scale", 1)) @ [[cos, -sin], [sin, cos]] + own.get("offset", 0)


class Writing(GltfCase):
    def anew(self, file):
        """One frame is not a copy, so its materials pass through Sinew's own model."""
        self.sinew("convert", file.save(self.folder / "a.glb"), "b.gltf", "--frames=1")
        return self.valid("b.gltf")

    def textured_card(self, **maps):
        """Each map is an input of a preview surface, with a picture and one of its outputs."""
        stage = Usd.Stage.CreateNew(str(self.folder / "card.usda"))
        mesh = UsdGeom.Mesh.Define(stage, "/Card")
        mesh.CreatePointsAttr([(0, 0, 0), (1, 0, 0), (0, 1, 0)])
        mesh.CreateFaceVertexCountsAttr([3])
        mesh.CreateFaceVertexIndicesAttr([0, 1, 2])
        uv = UsdGeom.PrimvarsAPI(mesh).CreatePrimvar(
            "st", Sdf.ValueTypeNames.TexCoord2fArray, "vertex"
        )
        uv.Set([(0, 0), (1, 0), (0, 1)])
        material = UsdShade.Material.Define(stage, "/Hair")
        surface = UsdShade.Shader.Define(stage, "/Hair/Surface")
        surface.CreateIdAttr("UsdPreviewSurface")
        material.CreateSurfaceOutput().ConnectToSource(surface.ConnectableAPI(), "surface")
        for name, (picture, output) in maps.items():
            self.write(f"{name}.png", picture)
            texture = UsdShade.Shader.Define(stage, f"/Hair/{name}")
            texture.CreateIdAttr("UsdUVTexture")
            texture.CreateInput("file", Sdf.ValueTypeNames.Asset).Set(f"./{name}.png")
            kind = Sdf.ValueTypeNames.Color3f if output == "rgb" else Sdf.ValueTypeNames.Float
            surface.CreateInput(name, kind).ConnectToSource(texture.CreateOutput(output, kind))
        UsdShade.MaterialBindingAPI.Apply(mesh.GetPrim()).Bind(material)
        stage.Save()
        return "card.usda"

    def test_separate_maps_are_packed_into_the_channels_that_gltf_reads(self):
        source = self.textured_card(
            diffuseColor=(png([[[10, 20, 30]]]), "rgb"),
            opacity=(png([[40, 0], [0, 0]]), "r"),
            roughness=(png([[50]]), "r"),
            metallic=(png([[[0, 60, 0]]]), "g"),
            normal=(png([[[128, 128, 255]]]), "rgb"),
        )
        self.sinew("convert", source, "a.glb")
        result = self.valid("a.glb")
        material = result["materials"][0]
        metal = material["pbrMetallicRoughness"]
        self.assertEqual((material["name"], material["alphaMode"]), ("Hair", "BLEND"))
        self.assertEqual(first_pixel(result.texture(metal["baseColorTexture"])), [10, 20, 30, 40])
        self.assertEqual(
            first_pixel(result.texture(metal["metallicRoughnessTexture"]))[1:3], [50, 60]
        )
        self.assertEqual(result.texture(material["normalTexture"]), png([[[128, 128, 255]]]))

    def test_objects_materials_and_alpha(self):
        file = character()
        file["materials"][1]["emissiveFactor"] = [1, 0.5, 0]
        file["materials"][1]["extensions"] = {
            "KHR_materials_emissive_strength": {"emissiveStrength": 4}
        }
        result = self.anew(file)
        self.assertEqual(result.names("nodes"), ["Limb", "Ring"])
        self.assert_near(result.shown().points, file.shown(0, 0).points)
        self.assert_near(result.shown().faces, file.shown().faces)
        sleeve, skin, gold = result["materials"]
        self.assertEqual(result.names("materials"), file.names("materials"))
        self.assertEqual((sleeve["alphaMode"], sleeve["doubleSided"]), ("BLEND", True))
        self.assertEqual(skin["pbrMetallicRoughness"]["roughnessFactor"], 0.5)
        for key in ("emissiveFactor", "extensions"):
            self.assertEqual(skin[key], file["materials"][1][key])
        for k, material in enumerate((sleeve, gold)):
            self.assertEqual(
                result.texture(material["pbrMetallicRoughness"]["baseColorTexture"]), file.image(k)
            )
        for key in ("COLOR_0", "TEXCOORD_1"):
            self.assert_near(
                *(
                    own.array(own["meshes"][0]["primitives"][0]["attributes"][key])
                    for own in (result, file)
                )
            )

    def test_textures_lie_where_they_did(self):
        def looked_up(file):
            primitive = file["meshes"][0]["primitives"][0]
            reference = file["materials"][primitive["material"]]["pbrMetallicRoughness"][
                "baseColorTexture"
            ]
            uv = file.array(primitive["attributes"][f"TEXCOORD_{reference.get('texCoord', 0)}"])
            return uv_map(reference, uv)

        for is_quantised in (False, True):
            file = character()
            transform = {"offset": [0.25, 0.5], "rotation": 0.7, "scale": [2, 3]}
            file["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] |= {
                "texCoord": 1,
                "extensions": {"KHR_texture_transform": transform},
            }
            if is_quantised:
                attributes = file["meshes"][0]["primitives"][0]["attributes"]
                uv = 4095 * file.array(attributes["TEXCOORD_1"])
                attributes["TEXCOORD_1"] = file.add(uv, "u2", normalized=True)
                file.json["extensionsRequired"] = ["KHR_mesh_quantization"]
            self.assert_near(looked_up(self.anew(file))[:156], looked_up(file))

    def test_a_rig_comes_back_from_usd_with_its_names_and_its_motion(self):
        file = character()
        self.sinew("convert", file.save(self.folder / "a.glb"), "a.usdc")
        self.sinew("convert", "a.usdc", "b.glb")
        result = self.valid("b.glb")
        self.assertLessEqual({"shoulder", "elbow"}, set(result.names("nodes")))
        self.assertEqual(result["meshes"][0]["extras"]["targetNames"], ["bulge"])
        for seconds in (0, 0.5, 1):
            self.assert_near(result.shown(0, seconds).points, file.shown(0, seconds).points, 1e-3)

    def test_a_real_character_from_usd(self):
        self.sinew("convert", self.data("bodies/CesiumMan.usdz"), "a.gltf")
        result = self.valid("a.gltf")
        self.assertEqual((len(result["skins"]), len(result["images"])), (1, 1))
        theirs = Gltf(self.data("bodies/CesiumMan.glb")).shown(0, 1).points
        heights = [np.ptp(points[:, 1]) for points in (result.shown(0, 1).points, theirs)]
        self.assertAlmostEqual(*heights, delta=0.05)
