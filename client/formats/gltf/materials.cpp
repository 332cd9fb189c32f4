#include "client/formats/gltf/materials.h"

#include <algorithm>

#include "client/formats/formats.h"
#include "client/formats/gltf/accessors.h"
#include "client/formats/gltf/images.h"

namespace sinew::formats::gltf {
namespace {

constexpr const char* kSpecularGlossiness = "KHR_materials_pbrSpecularGlossiness";
constexpr int kNearestFilter = 9728;

int uv_set_of(const Json& reference) {
  return index_in(member(reference, "extensions", kTextureTransform), "texCoord",
                  index_in(reference, "texCoord", 0));
}

class MaterialReader {
 public:
  explicit MaterialReader(const Document& document) : document_(document) {
    for (const Json& mesh : list_in(document.json, "meshes")) {
      for (const Json& primitive : list_in(mesh, "primitives")) {
        const Json ranges = quantised_uv_ranges(document, primitive);
        if (!ranges.empty()) ranges_[index_in(primitive, "material")].update(ranges);
      }
    }
  }

  Material read(int index, const std::string& name) {
    const Json& source = document_.item("materials", index);
    const Json& metal = member(source, "pbrMetallicRoughness");
    const Json& gloss = member(source, "extensions", kSpecularGlossiness);
    Material material{name};
    const auto map = [&](const Json& owner, const char* key, int channel = 0) {
      return read_texture(member(owner, key), channel, index, name);
    };
    const bool is_glossy = gloss.is_object();
    const Eigen::Vector4d color =
        vector_in(is_glossy ? gloss : metal, is_glossy ? "diffuseFactor" : "baseColorFactor",
                  Eigen::Vector4d(1, 1, 1, 1));
    material.color = color.head<3>();
    if (is_glossy) {
      material.color_map = map(gloss, "diffuseTexture");
      material.roughness = 1 - number_in(gloss, "glossinessFactor", 1);
    } else {
      material.color_map = map(metal, "baseColorTexture");
      material.metallic = number_in(metal, "metallicFactor", 1);
      material.roughness = number_in(metal, "roughnessFactor", 1);
      material.roughness_map = map(metal, "metallicRoughnessTexture", 1);
      material.metallic_map = map(metal, "metallicRoughnessTexture", 2);
    }
    // An opaque material ignores its alpha.
    if (const std::string_view mode = text_in(source, "alphaMode");
        mode == "MASK" || mode == "BLEND") {
      material.alpha = mode == "MASK" ? Material::Alpha::kMask : Material::Alpha::kBlend;
      material.alpha_cutoff = number_in(source, "alphaCutoff", material.alpha_cutoff);
      material.opacity = color[3];
      material.opacity_map =
          is_glossy ? map(gloss, "diffuseTexture", 3) : map(metal, "baseColorTexture", 3);
    }
    material.emission = vector_in(source, "emissiveFactor", Vec3(0, 0, 0)) *
                        number_in(member(source, "extensions", "KHR_materials_emissive_strength"),
                                  "emissiveStrength", 1);
    material.is_double_sided = flag_in(source, "doubleSided");
    material.emission_map = map(source, "emissiveTexture");
    material.normal_map = map(source, "normalTexture");
    material.occlusion_map = map(source, "occlusionTexture");
    if (number_in(member(source, "normalTexture"), "scale", 1) != 1 ||
        number_in(member(source, "occlusionTexture"), "strength", 1) != 1)
      extras_["strengths of normal and occlusion maps"].insert(name);
    return material;
  }

  void add_extras(std::vector<Extra>& extras) {
    for (int image = 0; image < count_in(document_.json, "images"); ++image) {
      if (!images_.contains(image)) extras_["other textures"].insert(image_stem(document_, image));
    }
    std::ranges::move(as_extras(extras_), std::back_inserter(extras));
  }

 private:
  /// -1 if there is none. WebP and KTX pictures are named in an extension.
  static int image_of(const Json& texture) {
    int image = index_in(texture, "source");
    for (const auto& entry : entries_in(texture, "extensions")) {
      if (image < 0) image = index_in(entry.second, "source");
    }
    return image;
  }

  /// With no bytes if it cannot be read.
  const Texture& picture(int image) {
    const auto [place, is_new] = images_.try_emplace(image);
    Texture& texture = place->second;
    if (!is_new) return texture;
    const std::string uri(text_in(document_.item("images", image), "uri").substr(0, 240));
    // Some exporters list one file as a new image for each material.
    texture.bytes = *pictures_.emplace(image_bytes(document_, image).value_or("")).first;
    const std::optional<ImageType> type = image_type(*texture.bytes);
    const bool is_file = !uri.empty() && !uri.starts_with("data:");
    if (!type && !is_file) texture.bytes = {};
    texture.name = file_names_.take(image_stem(document_, image));
    if (type || is_file) texture.name += type ? type->extension : extension_of(path_in_uri(uri));
    return texture;
  }

  std::optional<Texture> read_texture(const Json& reference, int channel, int material,
                                      const std::string& material_name) {
    const int index = index_in(reference, "index");
    if (index < 0 || index >= count_in(document_.json, "textures")) return std::nullopt;
    const Json& source = document_.item("textures", index);
    const int image = image_of(source);
    if (image < 0 || image >= count_in(document_.json, "images")) return std::nullopt;
    const Texture& stored = picture(image);
    if (stored.bytes->empty()) {
      extras_[kUnreadTextures].insert(stored.name);
      return std::nullopt;
    }
    Texture texture = stored;
    texture.channel = channel;
    texture.uv_set = std::max(uv_set_of(reference), 0);
    if (const int sampler = index_in(source, "sampler");
        sampler >= 0 && sampler < count_in(document_.json, "samplers")) {
      const Json& settings = document_.item("samplers", sampler);
      const int wrap = index_in(settings, "wrapS", kRepeatWrap);
      texture.repeats = wrap != kClampWrap;
      if (wrap != index_in(settings, "wrapT", kRepeatWrap) ||
          (wrap != kRepeatWrap && wrap != kClampWrap) ||
          index_in(settings, "magFilter") == kNearestFilter)
        extras_["texture filters and wrap modes"].insert(material_name);
    }
    UvTransform map = uv_transform(member(reference, "extensions", kTextureTransform));
    // The UVs that Sinew reads have this much of the transform in them already.
    const UvTransform range =
        uv_transform(member(ranges_[material], fmt::format("TEXCOORD_{}", texture.uv_set)));
    if (range.scale.prod() != 0) {
      map.scale = map.scale.cwiseQuotient(range.scale);
      map.offset -= Eigen::Rotation2Dd(-map.radians) * map.scale.cwiseProduct(range.offset);
    }
    map = map.flipped();
    texture.uv_offset = map.offset;
    texture.uv_scale = map.scale;
    texture.uv_radians = map.radians;
    return texture;
  }

  const Document& document_;
  std::map<int, Json> ranges_;  // By material.
  std::map<int, Texture> images_;
  std::set<SharedBytes> pictures_;
  ExtraNames extras_;
  UniqueNames file_names_;
};

}  // namespace

std::vector<std::string> material_names(const Document& document) {
  UniqueNames unique;
  std::vector<std::string> names;
  names.reserve(list_in(document.json, "materials").size() + 1);
  for (const Json& material : list_in(document.json, "materials"))
    names.push_back(
        unique.take(text_in(material, "name"), fmt::format("material_{}", names.size())));
  names.push_back(unique.take({}, "default"));
  return names;
}

UvTransform uv_transform(const Json& extension) {
  return {vector_in(extension, "offset", Eigen::Vector2d(0, 0)),
          vector_in(extension, "scale", Eigen::Vector2d(1, 1)),
          number_in(extension, "rotation", 0)};
}

Json quantised_uv_ranges(const Document& document, const Json& primitive) {
  const auto declares = [&](const char* list) {
    return std::ranges::any_of(list_in(document.json, list),
                               [](const Json& name) { return as_text(name) == kQuantization; });
  };
  const int index = index_in(primitive, "material");
  Json ranges = Json::object();
  if (index < 0 || index >= count_in(document.json, "materials") ||
      !(declares("extensionsUsed") || declares("extensionsRequired")))
    return ranges;
  const Json& material = document.item("materials", index);
  for (const Json* reference :
       {&member(material, "pbrMetallicRoughness", "baseColorTexture"),
        &member(material, "extensions", kSpecularGlossiness, "diffuseTexture"),
        &member(material, "pbrMetallicRoughness", "metallicRoughnessTexture"),
        &member(material, "normalTexture"), &member(material, "occlusionTexture"),
        &member(material, "emissiveTexture")}) {
    if (!has_extension(*reference, kTextureTransform)) continue;
    const std::string semantic = fmt::format("TEXCOORD_{}", uv_set_of(*reference));
    const int accessor = index_in(member(primitive, "attributes"), semantic);
    if (accessor >= 0 && !ranges.contains(semantic) &&
        index_in(document.item("accessors", accessor), "componentType") != kFloat)
      ranges[semantic] = member(*reference, "extensions", kTextureTransform);
  }
  return ranges;
}

void read_materials(const Document& document, Asset& asset) {
  const std::vector<std::string> names = material_names(document);
  MaterialReader reader(document);
  asset.materials.reserve(names.size() - 1);
  for (int index = 0; index + 1 < std::ssize(names); ++index)
    asset.materials.push_back(reader.read(index, names[index]));
  reader.add_extras(asset.extras);
}

}  // namespace sinew::formats::gltf
