#pragma once

#include <set>

#include "client/formats/format.h"

// What the plain formats need to tell how a result differs from the file that it came from.
namespace sinew::formats {

/// The selected parts of a file's geometry, in the space of a result.
struct SourceParts {
  Subset subset;
  Geometry geometry;
  std::set<std::string> placed_attributes;  ///< Those that the change of space has changed.
  bool is_cut = false;                      ///< Whether anything is left out.
  bool is_flipped = false;                  ///< Whether a mirror has reversed its faces.

  SourceParts(Geometry whole, const PartSelection& parts, const SpaceChange& placing)
      : subset(parts.select(whole)),
        is_cut(std::ssize(subset.elements) < whole.element_count() ||
               std::ssize(subset.points) < whole.point_count()),
        is_flipped(whole.kind == Kind::kMesh && placing.turn.determinant() < 0) {
    geometry = parts.selects_all() ? std::move(whole) : restricted(whole, subset);
    if (placing.is_identity()) return;
    const std::vector<Attribute> before = geometry.attributes;
    change_space(geometry, placing);
    validate(geometry);
    for (std::size_t k = 0; k < before.size(); ++k) {
      if (before[k].values != geometry.attributes[k].values)
        placed_attributes.insert(before[k].name);
    }
  }

  [[nodiscard]] bool has_elements_of(const Geometry& result) const {
    return result.kind == geometry.kind && result.basis == geometry.basis &&
           result.point_count() == geometry.point_count() && result.offsets == geometry.offsets &&
           result.corners == geometry.corners;
  }
};

/// False if `other` is null.
[[nodiscard]] inline bool is_same_attribute(const Attribute& own, const Attribute* other) {
  return other != nullptr && own.domain == other->domain && own.width == other->width &&
         own.values == other->values && own.labels == other->labels;
}

}  // namespace sinew::formats
