#include "client/formats/fbx/materials.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "client/formats/fbx/textures.h"

namespace sinew::formats::fbx {
namespace {

double within_unit(double number) { return number > 0 ? std::min(number, 1.0) : 0; }

/// Emission has no upper bound.
double as_strength(double number) { return number > 0 && number < 1e30 ? number : 0; }

double emission_strength(const Object& material) {
  for (const char* key :
       {"Maya|emission", "Maya|emissive_intensity", "3dsMax|Parameters|emission"}) {
    if (material.property(key).exists()) return as_strength(material.number(key));
  }
  return as_strength(material.number("EmissiveFactor", 1));
}

Vec3 color_of(const std::array<float, 3>& numbers) {
  return {within_unit(numbers[0]), within_unit(numbers[1]), within_unit(numbers[2])};
}

/// Each program has its own names for what FBX's Phong model lacks.
double first_stated(const Object& material, std::initializer_list<const char*> keys,
                    double otherwise) {
  for (const char* key : keys) {
    if (material.property(key).exists()) return within_unit(material.number(key));
  }
  return within_unit(otherwise);
}

void set_values(const Object& source, const assimp::Material& values, bool is_from_blender,
                Material& material) {
  material.color = color_of(values.color);
  // assimp has multiplied this by its strength.
  for (int k = 0; k < 3; ++k) material.emission[k] = as_strength(values.emission[k]);
  material.opacity = within_unit(values.opacity);
  material.metallic = first_stated(
      source,
      {"Maya|metalness", "Maya|metallic", "3dsMax|main|metalness", "3dsMax|Parameters|metalness"},
      is_from_blender ? source.number("ReflectionFactor") : 0);
  material.roughness = first_stated(source,
                                    {"Maya|specularRoughness", "Maya|roughness",
                                     "3dsMax|main|roughness", "3dsMax|Parameters|roughness"},
                                    1 - std::sqrt(std::max(double{values.shininess}, 0.0)) / 10);
}

// In FBX a map takes the place of its value, and here it multiplies it.
void set_maps(Document& document, TextureReader& textures, const UsedMaterial& used,
              const Surfaces::Shading& shading, bool is_from_blender, Material& material) {
  using enum assimp::Material::Map;
  std::set<const Object*> taken;
  const auto take = [&](assimp::Material::Map slot, std::optional<Texture>& map) {
    if (shading.maps[slot] == nullptr) return false;
    taken.insert(shading.maps[slot]);
    map = textures.read(*shading.maps[slot], *used.geometry);
    return map.has_value();
  };
  if (take(kColor, material.color_map)) material.color.setOnes();
  if (take(kEmission, material.emission_map))
    material.emission.setConstant(emission_strength(*used.material));
  if (take(kOpacity, material.opacity_map)) material.opacity = 1;
  if (take(kNormal, material.normal_map) && used.material->number("BumpFactor", 1) != 1)
    document.leave_out("strengths of normal maps", used.label);
  take(kOcclusion, material.occlusion_map);
  // Blender stores these two maps as those of reflection and shininess.
  if (take(is_from_blender ? kShininess : kRoughness, material.roughness_map))
    material.roughness = 1;
  const auto is_reflection = [](const Object::Link& link) {
    return link.property == "ReflectionFactor";
  };
  if ((is_from_blender || std::ranges::none_of(used.material->sources, is_reflection)) &&
      take(kMetallic, material.metallic_map))
    material.metallic = 1;
  if (material.opacity_map && material.color_map &&
      material.opacity_map->bytes == material.color_map->bytes)
    material.opacity_map->channel = 3;
  for (const auto& [texture, key] : used.material->sources) {
    if (texture->type.ends_with("Texture") && !taken.contains(texture))
      document.leave_out("specular, bump and other textures", picture_name(*texture));
  }
}

}  // namespace

std::vector<Material> read_materials(Document& document, std::span<const UsedMaterial> used,
                                     const Surfaces& surfaces) {
  const bool is_from_blender = document.is_made_by("Blender");
  TextureReader textures(document);
  std::vector<Material> materials;
  for (const UsedMaterial& own : used) {
    if (own.material == nullptr) continue;
    const auto shading = surfaces.materials.find(own.material);
    if (shading == surfaces.materials.end()) {
      document.leave_out("damaged materials", own.label);
      continue;
    }
    Material& material = materials.emplace_back(Material{own.label});
    set_values(*own.material, shading->second.values, is_from_blender, material);
    set_maps(document, textures, own, shading->second, is_from_blender, material);
    if (material.opacity < 1 || material.opacity_map) material.alpha = Material::Alpha::kBlend;
  }
  return materials;
}

}  // namespace sinew::formats::fbx
