#include "client/usd/material_writer.h"

#include <numbers>

#include "client/usd/attributes.h"

namespace sinew::usd {
namespace {

class SurfaceWriter {
 public:
  SurfaceWriter(const UsdShadeMaterial& material, Bundle& bundle)
      : material_(material), bundle_(bundle), surface_(define("surface", "UsdPreviewSurface")) {
    material.CreateSurfaceOutput().ConnectToSource(
        surface_.CreateOutput(UsdShadeTokens->surface, SdfValueTypeNames->Token));
  }

  void write(const formats::Material& material, bool has_colors) {
    const SdfValueTypeName& color = SdfValueTypeNames->Color3f;
    const bool is_opaque = material.alpha == formats::Material::Alpha::kOpaque;
    UsdShadeShader picture;
    if (material.color_map) {
      picture = texture("diffuseColor", *material.color_map, "sRGB",
                        with_alpha(material.color, material.opacity));
      connect(surface_, "diffuseColor", color, picture, "rgb", SdfValueTypeNames->Float3);
    } else if (has_colors && material.color == Vec3::Ones()) {
      connect(surface_, "diffuseColor", color, primvar("displayColor", "float3"), "result",
              SdfValueTypeNames->Float3);
    } else {
      set(surface_, "diffuseColor", color, GfVec3f(GfVec3d(material.color.data())));
    }
    if (material.emission_map) {
      connect(surface_, "emissiveColor", color,
              texture("emissiveColor", *material.emission_map, "sRGB",
                      with_alpha(material.emission, 1)),
              "rgb", SdfValueTypeNames->Float3);
    } else if (!material.emission.isZero(0)) {
      set(surface_, "emissiveColor", color, GfVec3f(GfVec3d(material.emission.data())));
    }
    if (!is_opaque && is_alpha_of(material.opacity_map, material.color_map)) {
      connect(surface_, "opacity", SdfValueTypeNames->Float, picture, "a",
              SdfValueTypeNames->Float);
    } else if (!is_opaque) {
      write_number("opacity", material.opacity, material.opacity_map);
    }
    if (material.alpha == formats::Material::Alpha::kMask)
      write_number("opacityThreshold", material.alpha_cutoff, {});
    write_number("metallic", material.metallic, material.metallic_map);
    write_number("roughness", material.roughness, material.roughness_map);
    if (material.occlusion_map) write_number("occlusion", 1, material.occlusion_map);
    if (material.normal_map) {
      const UsdShadeShader normals = texture("normal", *material.normal_map, "raw", {2, 2, 2, 1});
      set(normals, "bias", SdfValueTypeNames->Float4, GfVec4f(-1, -1, -1, 0));
      connect(surface_, "normal", SdfValueTypeNames->Normal3f, normals, "rgb",
              SdfValueTypeNames->Float3);
    }
  }

 private:
  static GfVec4f with_alpha(const Vec3& color, double alpha) {
    return GfVec4f(GfVec4d(color.x(), color.y(), color.z(), alpha));
  }

  static bool is_alpha_of(const std::optional<formats::Texture>& map,
                          const std::optional<formats::Texture>& picture) {
    const auto parts = [](const formats::Texture& own) {
      return std::tie(own.bytes, own.uv_set, own.repeats, own.uv_scale, own.uv_radians,
                      own.uv_offset);
    };
    return map && picture && map->channel == 3 && parts(*map) == parts(*picture);
  }

  template <class Value>
  static void set(UsdShadeShader shader, const char* input, const SdfValueTypeName& type,
                  const Value& value) {
    shader.CreateInput(TfToken(input), type).Set(VtValue(value));
  }

  static void connect(UsdShadeShader shader, const char* input, const SdfValueTypeName& type,
                      UsdShadeShader source, const std::string& output,
                      const SdfValueTypeName& given) {
    shader.CreateInput(TfToken(input), type)
        .ConnectToSource(source.CreateOutput(TfToken(output), given));
  }

  [[nodiscard]] UsdShadeShader define(const std::string& name, const std::string& id) const {
    UsdShadeShader shader = UsdShadeShader::Define(material_.GetPrim().GetStage(),
                                                   material_.GetPath().AppendChild(TfToken(name)));
    shader.SetShaderId(TfToken(id));
    return shader;
  }

  [[nodiscard]] UsdShadeShader primvar(const std::string& name, const std::string& type) const {
    UsdShadeShader reader =
        define(TfMakeValidIdentifier(name) + "_reader", "UsdPrimvarReader_" + type);
    set(reader, "varname", SdfValueTypeNames->String, name);
    return reader;
  }

  UsdShadeShader texture(const std::string& input, const formats::Texture& map,
                         const char* color_space, const GfVec4f& scale) {
    const SdfValueTypeName& pair = SdfValueTypeNames->Float2;
    UsdShadeShader place = primvar(map.uv_set == 0 ? "st" : uv_name(map.uv_set), "float2");
    if (map.uv_scale != Eigen::Vector2d::Ones() || map.uv_radians != 0 ||
        !map.uv_offset.isZero(0)) {
      const UsdShadeShader moved = define(input + "_placement", "UsdTransform2d");
      connect(moved, "in", pair, place, "result", pair);
      set(moved, "scale", pair, GfVec2f(GfVec2d(map.uv_scale.data())));
      set(moved, "rotation", SdfValueTypeNames->Float,
          static_cast<float>(map.uv_radians * 180 / std::numbers::pi));
      set(moved, "translation", pair, GfVec2f(GfVec2d(map.uv_offset.data())));
      place = moved;
    }
    UsdShadeShader image = define(input + "_texture", "UsdUVTexture");
    connect(image, "st", pair, place, "result", pair);
    set(image, "file", SdfValueTypeNames->Asset,
        SdfAssetPath(bundle_.add_image(map.name, *map.bytes)));
    set(image, "sourceColorSpace", SdfValueTypeNames->Token, TfToken(color_space));
    for (const char* side : {"wrapS", "wrapT"})
      set(image, side, SdfValueTypeNames->Token, TfToken(map.repeats ? "repeat" : "clamp"));
    if (scale != GfVec4f(1)) set(image, "scale", SdfValueTypeNames->Float4, scale);
    return image;
  }

  void write_number(const char* input, double value, const std::optional<formats::Texture>& map) {
    const SdfValueTypeName& number = SdfValueTypeNames->Float;
    if (!map) return set(surface_, input, number, static_cast<float>(value));
    connect(surface_, input, number,
            texture(input, *map, "raw", GfVec4f(static_cast<float>(value))),
            std::string(1, "rgba"[std::clamp(map->channel, 0, 3)]), number);
  }

  UsdShadeMaterial material_;
  Bundle& bundle_;
  UsdShadeShader surface_;
};

}  // namespace

void write_material(const UsdShadeMaterial& prim, const formats::Material& material,
                    bool has_colors, Bundle& bundle) {
  SurfaceWriter(prim, bundle).write(material, has_colors);
}

}  // namespace sinew::usd
