#pragma once

#include <set>
#include <string_view>

#include "client/formats/formats.h"

// One reader or writer for each format. `name` is what their messages call the file.
namespace sinew::formats {

Geometry parse_obj(std::string_view text, const std::string& name, Kind preferred,
                   Warnings& warnings);
Geometry parse_ply(std::string_view bytes, const std::string& name, Kind preferred,
                   Warnings& warnings);
Geometry parse_tfx(std::string_view bytes, const std::string& name);
Geometry parse_hair(std::string_view bytes, const std::string& name);

// Each throws InputError if the first bytes of a file are enough to refuse it.
void check_obj_start(std::string_view start, const std::string& name);
void check_ply_start(std::string_view start, const std::string& name);
void check_tfx_start(std::string_view start, const std::string& name);
void check_hair_start(std::string_view start, const std::string& name);

/// Rows of three numbers and perhaps a name, or with the columns that a header names.
Geometry parse_landmark_table(std::string_view text, const std::string& name);
/// An object from each name to a list of three numbers.
Geometry parse_landmark_json(std::string_view text, const std::string& name);

/// Hands a writer the attributes that it asks for, and remembers which were taken.
class AttributeSource {
 public:
  explicit AttributeSource(const Geometry& geometry) : geometry_(geometry) {}

  /// Null unless there is one of that name, type and width, on one of `domains`.
  template <class Number>
  const Attribute* take(const std::string& name, int width, std::initializer_list<Domain> domains) {
    const Attribute* found = geometry_.find_attribute(name);
    if (found == nullptr || found->width != width ||
        std::ranges::count(domains, found->domain) == 0 ||
        !std::holds_alternative<std::vector<Number>>(found->values)) {
      return nullptr;
    }
    taken_.insert(name);
    return found;
  }

  void mark_taken(const std::string& name) { taken_.insert(name); }
  [[nodiscard]] bool was_taken(const std::string& name) const { return taken_.contains(name); }

 private:
  const Geometry& geometry_;
  std::set<std::string> taken_;
};

/// Whether positions need doubles to keep the precision that the points have about their origin.
inline bool is_far_from_origin(const Geometry& geometry) {
  const auto near = static_cast<float>(geometry.origin.cwiseAbs().maxCoeff() / 32);
  // Most points, and not all, so that a stray one does not cost the others their digits.
  return near > 0 &&
         10 * (geometry.points.cwiseAbs().colwise().maxCoeff().array() >= near).count() <=
             geometry.points.cols();
}

/// Joins two-point lines, as Blender and others export curves, into runs between ends and forks.
/// A run starts at its lower-numbered end, unless its edges all point the other way.
std::vector<std::vector<std::int32_t>> chain_edges(const std::vector<std::int32_t>& edge_ends,
                                                   int point_count);

}  // namespace sinew::formats
