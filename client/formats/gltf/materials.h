#pragma once

#include "client/formats/asset.h"
#include "client/formats/gltf/document.h"

namespace sinew::formats::gltf {

constexpr int kRepeatWrap = 10497;
constexpr int kClampWrap = 33071;

/// The label of each material, and then that of faces with none.
[[nodiscard]] std::vector<std::string> material_names(const Document& document);

/// As KHR_texture_transform states it, with V running down the picture.
struct UvTransform {
  Eigen::Vector2d offset = Eigen::Vector2d::Zero();
  Eigen::Vector2d scale = Eigen::Vector2d::Ones();
  double radians = 0;

  /// The same map for a V that runs the other way.
  [[nodiscard]] UvTransform flipped() const {
    const double x = offset.x() + scale.y() * std::sin(radians);
    return {{x, 1 - offset.y() - scale.y() * std::cos(radians)}, scale, radians};
  }
  /// The inverse of `flipped`.
  [[nodiscard]] UvTransform unflipped() const {
    const double x = offset.x() - scale.y() * std::sin(radians);
    return {{x, 1 - offset.y() - scale.y() * std::cos(radians)}, scale, radians};
  }
};

[[nodiscard]] UvTransform uv_transform(const Json& extension);

/// Quantised UVs get their range back from the offset and scale of the first texture that uses
/// them. For the semantic of each such set, this has that texture's transform.
[[nodiscard]] Json quantised_uv_ranges(const Document& document, const Json& primitive);

/// Adds its materials, and as extras the textures and settings that those cannot hold.
void read_materials(const Document& document, Asset& asset);

}  // namespace sinew::formats::gltf
