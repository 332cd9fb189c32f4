#pragma once

#include <Eigen/Geometry>

#include <optional>
#include <set>

#include "client/formats/alembic/archive/archive_writer.h"
#include "client/formats/alembic/reading/shapes.h"
#include "core/geometry/parts.h"
#include "core/geometry/space.h"

// What a copy and a write-back both do to the source's tree.
namespace sinew::formats::alembic {

/// A shape, and where it is in the selected geometry.
struct SelectedShape {
  Shape shape;
  int first_element = 0;
  int first_corner = 0;
  /// For each of its points. One that no element uses is not selected, and borrows a neighbour.
  std::vector<std::int32_t> points;
};

struct Selection {
  Geometry geometry;
  std::vector<SelectedShape> shapes;
  std::size_t shape_count = 0;  ///< With those that are not selected.
};

/// Of one kind, at the scene's start. Nothing if the parts cut through a shape.
[[nodiscard]] std::optional<Selection> select_shapes(const Scene& scene, Kind kind,
                                                     const PartSelection& parts);

/// Removes all other shapes, and the transforms that held nothing else. Returns the shapes' names.
std::vector<std::string> keep_only(Object& top, const std::set<const Object*>& shapes);

[[nodiscard]] Eigen::Affine3d map_of(const SpaceChange& change);

/// Whether `move_object` can be used on all its objects.
[[nodiscard]] bool can_be_moved(const Scene& scene);

/// Moves an object and all in it by `in_world`, which is `in_parent` in its parent's space. One
/// that is no transform is put in a new one.
void move_object(ArchiveWriter& file, Object& object, const Eigen::Affine3d& in_parent,
                 const Eigen::Affine3d& in_world);

}  // namespace sinew::formats::alembic
