#include "client/formats/gltf/write/looks.h"

#include <algorithm>

#include "client/formats/gltf/images.h"
#include "client/formats/gltf/materials.h"
#include "client/formats/gltf/write/encoding.h"
#include "client/formats/pixels.h"

namespace sinew::formats::gltf {
namespace {

double as_share(double number) { return std::clamp(number, 0.0, 1.0); }

/// The extension without which a texture may not have a picture of this type. Null if it needs
/// none.
const char* extension_for(std::string_view mime) {
  if (mime == "image/webp") return "EXT_texture_webp";
  return mime == "image/ktx2" ? "KHR_texture_basisu" : nullptr;
}

Json reference_to(int index, const Texture& texture) {
  Json reference;
  reference["index"] = index;
  if (texture.uv_set != 0) reference["texCoord"] = texture.uv_set;
  const UvTransform map =
      UvTransform{texture.uv_offset, texture.uv_scale, texture.uv_radians}.unflipped();
  if (map.offset.isZero(1e-9) && map.scale.isOnes(1e-9) && map.radians == 0) return reference;
  Json& transform = reference["extensions"][kTextureTransform];
  transform["offset"] = as_list(map.offset);
  transform["scale"] = as_list(map.scale);
  transform["rotation"] = map.radians;
  return reference;
}

/// Takes the nearest pixel, if `source` is the smaller.
void copy_channel(const Pixels& source, int from, Pixels& target, int to) {
  for (std::int64_t y = 0; y < target.height; ++y) {
    const std::int64_t row = y * source.height / target.height * source.width;
    for (std::int64_t x = 0; x < target.width; ++x) {
      target.rgba[4 * (y * target.width + x) + to] =
          source.rgba[4 * (row + x * source.width / target.width) + from];
    }
  }
}

}  // namespace

MaterialWriter::MaterialWriter(Document& document, const Asset& asset, const Writing& writing)
    : document_(document), writing_(writing) {
  for (const Material& material : asset.materials) materials_.emplace(material.name, &material);
}

int MaterialWriter::index_of(const std::string& label, int uv_sets) {
  const auto [place, is_new] = indices_.try_emplace(label);
  if (!is_new) return place->second;
  const Material plain{label};
  Json material = material_of(materials_.contains(label) ? *materials_[label] : plain, uv_sets);
  return place->second = append_to(document_.json, "materials", std::move(material));
}

Json MaterialWriter::material_of(const Material& material, int uv_sets) {
  Json json;
  json["name"] = material.name;
  Json& metal = json["pbrMetallicRoughness"];
  const bool is_opaque = material.alpha == Material::Alpha::kOpaque;
  metal["baseColorFactor"] =
      as_list(std::array{as_share(material.color[0]), as_share(material.color[1]),
                         as_share(material.color[2]), as_share(material.opacity)});
  metal["metallicFactor"] = as_share(material.metallic);
  metal["roughnessFactor"] = as_share(material.roughness);
  if (!is_opaque) json["alphaMode"] = material.alpha == Material::Alpha::kMask ? "MASK" : "BLEND";
  if (material.alpha == Material::Alpha::kMask)
    json["alphaCutoff"] = std::max(material.alpha_cutoff, 0.0);
  if (material.is_double_sided) json["doubleSided"] = true;
  const double strength = std::max(material.emission.maxCoeff(), 1.0);
  if (material.emission.maxCoeff() > 0)
    json["emissiveFactor"] = as_list(Vec3(material.emission.cwiseMax(0) / strength));
  if (strength > 1)
    json["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"] = strength;

  const auto channel = [](const Texture* map) {
    return std::pair(map, map != nullptr ? std::clamp(map->channel, 0, 3) : 0);
  };
  const auto rgb = [](const Texture* map) { return Recipe{{{map, 0}, {map, 1}, {map, 2}, {}}}; };
  const auto is_in = [](const Texture* map, const Texture* picture, int wanted) {
    return map != nullptr && picture != nullptr && map->channel == wanted &&
           map->bytes == picture->bytes;
  };
  const Texture* color = usable(material.color_map, nullptr, uv_sets);
  const Texture* opacity = is_opaque ? nullptr : usable(material.opacity_map, color, uv_sets);
  Recipe base = rgb(color);
  base[3] = channel(opacity);
  set_map(metal, "baseColorTexture", base,
          opacity != nullptr ? is_in(opacity, color, 3)
                             : is_opaque || color == nullptr || !has_alpha_channel(*color->bytes));
  const Texture* rough = usable(material.roughness_map, nullptr, uv_sets);
  const Texture* metallic = usable(material.metallic_map, rough, uv_sets);
  set_map(metal, "metallicRoughnessTexture", {{{}, channel(rough), channel(metallic), {}}},
          is_in(rough, rough, 1) &&
              (metallic != nullptr ? is_in(metallic, rough, 2) : material.metallic == 0));
  const Texture* occlusion = usable(material.occlusion_map, nullptr, uv_sets);
  set_map(json, "occlusionTexture", {{channel(occlusion), {}, {}, {}}},
          is_in(occlusion, occlusion, 0));
  set_map(json, "emissiveTexture", rgb(usable(material.emission_map, nullptr, uv_sets)), true);
  set_map(json, "normalTexture", rgb(usable(material.normal_map, nullptr, uv_sets)), true);
  return json;
}

const Texture* MaterialWriter::usable(const std::optional<Texture>& map, const Texture* partner,
                                      int uv_sets) {
  if (!map) return nullptr;
  const auto placing = [](const Texture& own) {
    return std::tie(own.uv_set, own.uv_scale, own.uv_radians, own.uv_offset);
  };
  if (map->uv_set < 0 || map->uv_set >= uv_sets) {
    drop(*map, "the mesh lacks its UVs");
  } else if (partner != nullptr && placing(*map) != placing(*partner)) {
    drop(*map, fmt::format("it must share a picture with {}, whose UVs differ",
                           printable(partner->name)));
  } else {
    return &*map;
  }
  return nullptr;
}

void MaterialWriter::set_map(Json& owner, const char* key, const Recipe& recipe, bool is_ready) {
  const auto first =
      std::ranges::find_if(recipe, [](const auto& source) { return source.first != nullptr; });
  if (first == recipe.end()) return;
  const Texture& texture = *first->first;
  const int image = image_of(recipe, texture, is_ready);
  if (image < 0) return;
  const auto [place, is_new] = textures_.try_emplace({image, texture.repeats});
  if (is_new) {
    Json added;
    const char* extension = extension_for(text_in(document_.item("images", image), "mimeType"));
    (extension != nullptr ? added["extensions"][extension] : added)["source"] = image;
    if (extension != nullptr &&
        std::ranges::count(list_in(document_.json, "extensionsRequired"), Json(extension)) == 0)
      append_to(document_.json, "extensionsRequired", extension);
    if (!texture.repeats) {
      added["sampler"] = 0;
      document_.json["samplers"][0] = {{"wrapS", kClampWrap}, {"wrapT", kClampWrap}};
    }
    place->second = append_to(document_.json, "textures", std::move(added));
  }
  owner[key] = reference_to(place->second, texture);
}

int MaterialWriter::image_of(const Recipe& recipe, const Texture& first, bool is_ready) {
  const std::optional<ImageType> type = image_type(*first.bytes);
  std::string mime = type ? type->mime : "";
  is_ready =
      is_ready && (mime == "image/png" || mime == "image/jpeg" || extension_for(mime) != nullptr);
  std::vector<std::pair<SharedBytes, int>> key;
  key.reserve(recipe.size());
  for (const auto& [texture, channel] : recipe)
    key.emplace_back(texture != nullptr ? texture->bytes : SharedBytes(), channel);
  if (is_ready) key = {{first.bytes, 0}};
  const auto [place, is_new] = images_.try_emplace(key, -1);
  if (!is_new) return place->second;
  std::string bytes = *first.bytes;
  if (!is_ready) {
    std::map<const Texture*, std::optional<Pixels>> decoded;
    Pixels packed;
    for (const auto& [texture, channel] : recipe) {
      if (texture == nullptr || decoded.contains(texture)) continue;
      const std::optional<Pixels>& pixels = decoded[texture] = decode_pixels(*texture->bytes);
      if (!pixels) {
        drop(*texture, "Sinew cannot make a PNG of it");
        continue;
      }
      packed.width = std::max(packed.width, pixels->width);
      packed.height = std::max(packed.height, pixels->height);
    }
    if (packed.width == 0) return -1;
    packed.rgba.assign(std::size_t{4} * packed.width * packed.height, 255);
    for (int channel = 0; channel < 4; ++channel) {
      const std::optional<Pixels>& pixels = decoded[recipe[channel].first];
      if (pixels) copy_channel(*pixels, recipe[channel].second, packed, channel);
    }
    bytes = as_png(packed);
    mime = "image/png";
  }
  Json image;
  image["name"] = std::filesystem::path(first.name).stem().string();
  image["mimeType"] = mime;
  image["bufferView"] = append_to(document_.json, "bufferViews", document_.store(std::move(bytes)));
  return place->second = append_to(document_.json, "images", std::move(image));
}

void MaterialWriter::drop(const Texture& texture, std::string_view cause) {
  if (dropped_.insert(texture.name).second)
    warn(writing_,
         fmt::format("it drops the texture {}, since {}", printable(texture.name), cause));
}

}  // namespace sinew::formats::gltf
