#include "client/usd/material_reader.h"

#include <numbers>

#include "client/usd/images.h"
#include "client/usd/primvar_reader.h"

namespace sinew::usd {
namespace {

/// Through node graphs and interface inputs: a shader's output, or an input that has a value.
UsdAttribute producer_of(const UsdShadeShader& shader, const char* input) {
  const UsdShadeInput own = shader.GetInput(TfToken(input));
  if (!own) return {};
  const UsdShadeAttributeVector found = own.GetValueProducingAttributes();
  return found.empty() ? UsdAttribute() : found.front();
}

UsdShadeShader shader_behind(const UsdAttribute& producer) {
  return producer && UsdShadeOutput::IsOutput(producer) ? UsdShadeShader(producer.GetPrim())
                                                        : UsdShadeShader();
}

/// MaterialX has the same nodes, under names such as ND_UsdUVTexture_23.
bool has_id(const UsdShadeShader& shader, const std::string& id) {
  if (!shader) return false;
  const std::string own = value_of<TfToken>(shader.GetIdAttr());
  return own.starts_with(id) || own.starts_with("ND_" + id);
}

template <class Value>
Value input_value(const UsdShadeShader& shader, const char* input, const Value& fallback) {
  VtValue value;
  if (const UsdAttribute producer = producer_of(shader, input))
    producer.Get(&value, UsdTimeCode::EarliestTime());
  return value.Cast<Value>().template GetWithDefault<Value>(fallback);
}

class SurfaceReader {
 public:
  SurfaceReader(const UsdShadeShader& surface, std::string name, const UsdPrim& user,
                Images& images, Extras& extras)
      : surface_(surface),
        name_(std::move(name)),
        uv_sets_(uv_sets_of(user)),
        images_(images),
        extras_(extras) {}

  formats::Material read() {
    formats::Material material{name_};
    material.color = read_color("diffuseColor", 0.18, material.color_map);
    material.emission = read_color("emissiveColor", 0, material.emission_map);
    material.opacity = read_number("opacity", 1, material.opacity_map);
    material.metallic = read_number("metallic", 0, material.metallic_map);
    material.roughness = read_number("roughness", 0.5, material.roughness_map);
    std::ignore = read_number("occlusion", 1, material.occlusion_map);
    std::ignore = read_map("normal", material.normal_map);
    if (const double cutoff = number_or(surface_, "opacityThreshold", 0); cutoff > 0) {
      material.alpha = formats::Material::Alpha::kMask;
      material.alpha_cutoff = cutoff;
    } else if (material.opacity < 1 || material.opacity_map || is_from_primvar("opacity")) {
      material.alpha = formats::Material::Alpha::kBlend;
    }
    for (const auto& [input, usual] : {std::pair("clearcoat", 0.0),
                                       {"ior", 1.5},
                                       {"displacement", 0.0},
                                       {"useSpecularWorkflow", 0.0}}) {
      if (shader_behind(producer_of(surface_, input)) || number_or(surface_, input, usual) != usual)
        leave_out(input);
    }
    return material;
  }

 private:
  static double number_or(const UsdShadeShader& shader, const char* input, double fallback) {
    const double number = input_value(shader, input, fallback);
    return std::isfinite(number) ? number : fallback;
  }

  template <class Vector>
  static auto vector_or(const UsdShadeShader& shader, const char* input, double fallback) {
    using Numbers = Eigen::Matrix<double, Vector::dimension, 1>;
    const Vector given = input_value(shader, input, Vector(fallback));
    const Numbers numbers = Numbers::Map(given.data());
    return numbers.allFinite() ? numbers : Numbers(Numbers::Constant(fallback));
  }

  void leave_out(const std::string& input) { extras_["shader inputs"].insert(name_ + '.' + input); }

  /// Other formats multiply their materials by these two.
  [[nodiscard]] bool is_from_primvar(const std::string& input) const {
    const UsdShadeShader source = shader_behind(producer_of(surface_, input.c_str()));
    return (input == "opacity" || input == "diffuseColor") && has_id(source, "UsdPrimvarReader") &&
           input_value<std::string>(source, "varname", "") ==
               (input == "opacity" ? "displayOpacity" : "displayColor");
  }

  void read_coordinates(const UsdShadeShader& image, const char* input, formats::Texture& map) {
    UsdShadeShader source = shader_behind(producer_of(image, "st"));
    if (has_id(source, "UsdTransform2d")) {
      map.uv_scale = vector_or<GfVec2d>(source, "scale", 1);
      map.uv_radians = number_or(source, "rotation", 0) * std::numbers::pi / 180;
      map.uv_offset = vector_or<GfVec2d>(source, "translation", 0);
      source = shader_behind(producer_of(source, "in"));
    }
    if (has_id(source, "UsdPrimvarReader")) {
      const auto set = uv_sets_.find(input_value<std::string>(source, "varname", ""));
      if (set != uv_sets_.end()) map.uv_set = set->second;
    } else if (source) {
      leave_out(std::string(input) + ".st");
    }
  }

  /// Returns what multiplies each channel, if the input has a map.
  std::optional<Eigen::Vector4d> read_map(const char* input, std::optional<formats::Texture>& map) {
    const UsdAttribute output = producer_of(surface_, input);
    const UsdShadeShader image = shader_behind(output);
    if (!has_id(image, "UsdUVTexture")) {
      if (image && !is_from_primvar(input)) leave_out(input);
      return std::nullopt;
    }
    const SdfAssetPath file = input_value(image, "file", SdfAssetPath());
    const std::string name =
        TfGetBaseName(TfStringTrimRight(TfStringReplace(file.GetAssetPath(), "[", "/"), "]"));
    const bool is_tiled = TfStringContains(name, "<UDIM>");
    const auto [known, is_new] = images_.try_emplace(is_tiled ? "" : file.GetResolvedPath());
    if (is_new) known->second = formats::SharedBytes(read_image(known->first).value_or(""));
    if (known->second->empty()) {
      extras_[is_tiled ? "UDIM textures" : formats::kUnreadTextures].insert(name);
      return std::nullopt;
    }
    formats::Texture texture{name, known->second};
    const std::size_t channel = std::string_view("rgba").find(output.GetBaseName().GetString());
    texture.channel = channel < 4 ? static_cast<int>(channel) : 0;
    const auto wrap = input_value<std::string>(image, "wrapS", "repeat");
    texture.repeats = wrap != "clamp" && wrap != "black";
    if (wrap == "mirror" || wrap != input_value<std::string>(image, "wrapT", "repeat"))
      leave_out(std::string(input) + ".wrap");
    const Eigen::Vector4d bias = vector_or<GfVec4d>(image, "bias", 0);
    const bool is_usual = input == std::string_view("normal") ? bias.head<2>().isConstant(-1)
                                                              : bias[texture.channel] == 0;
    if (!is_usual) leave_out(std::string(input) + ".bias");
    read_coordinates(image, input, texture);
    map = std::move(texture);
    return vector_or<GfVec4d>(image, "scale", 1);
  }

  Vec3 read_color(const char* input, double fallback, std::optional<formats::Texture>& map) {
    if (const auto scale = read_map(input, map)) return scale->head<3>();
    return is_from_primvar(input) ? Vec3::Ones() : vector_or<GfVec3d>(surface_, input, fallback);
  }

  double read_number(const char* input, double fallback, std::optional<formats::Texture>& map) {
    const auto scale = read_map(input, map);
    return scale && map ? (*scale)[map->channel] : number_or(surface_, input, fallback);
  }

  UsdShadeShader surface_;
  std::string name_;
  std::map<std::string, int> uv_sets_;
  Images& images_;
  Extras& extras_;
};

}  // namespace

formats::Material read_material(const UsdShadeMaterial& material, const std::string& name,
                                const UsdPrim& user, Images& images, Extras& extras) {
  UsdShadeShader preview;
  for (const UsdShadeOutput& output : material.GetOutputs()) {
    for (const UsdAttribute& producer : output.GetValueProducingAttributes(true)) {
      const UsdShadeShader shader = shader_behind(producer);
      if (!has_id(shader, "UsdPreviewSurface")) {
        extras["shader networks"].insert(name + '.' + output.GetBaseName().GetString());
      } else if (!preview || output.GetBaseName() == UsdShadeTokens->surface) {
        preview = shader;
      }
    }
  }
  return preview ? SurfaceReader(preview, name, user, images, extras).read()
                 : formats::Material{name};
}

}  // namespace sinew::usd
