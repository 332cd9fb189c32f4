#pragma once

#include <Eigen/Geometry>

#include <string>

#include "client/formats/alembic/writing/shot.h"

// Each puts one frame's samples into a shape.
namespace sinew::formats::alembic {

/// Under the name that the schema has for it, or else among the arbitrary parameters: as
/// `property`, if that is not empty. `geometry` has its corners in the file's order. A colour takes
/// the alpha that is on its domain with it.
void put_attribute(Shot& shot, Object& shape, const Geometry& geometry, const Attribute& attribute,
                   const std::string& property = {});

/// With their bounds.
void put_points(Shot& shot, Object& shape, const Points& points);

[[nodiscard]] Eigen::AlignedBox3d bounds_of(const Points& points);
void put_bounds(Shot& shot, Property& parent, const char* name, const Eigen::AlignedBox3d& box);

/// With its origin added in.
[[nodiscard]] Points absolute_points(const Geometry& geometry);

}  // namespace sinew::formats::alembic
