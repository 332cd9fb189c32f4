#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/formats/alembic/reading/frame_reading.h"

namespace sinew::formats::alembic {

struct Shape {
  int node = 0;
  Geometry geometry;                              ///< In the scene's space.
  std::map<std::string, std::string> properties;  ///< By attribute: the one that it came from.
  /// Whether its points or elements are not those of the file, so that they cannot be put back.
  bool is_rebuilt = false;
};

/// The visible shapes of a kind, all of one basis, and each with its path and its "object" label.
/// Throws InputError, naming the object, if one is damaged.
[[nodiscard]] std::vector<Shape> read_shapes(FrameReading& reading, Kind kind, double frame);

/// Their geometry as one, in their order.
[[nodiscard]] Geometry merged(FrameReading& reading, Kind kind, std::vector<Shape> shapes);

/// Whether a shape has the same faces, curves or point ids in all its samples.
[[nodiscard]] bool has_one_topology(const Object& shape);

// For `read_shapes`. Each is given the points, and adds all else.
void read_mesh(FrameReading& reading, const Object& object, Moment moment, Shape& shape);
void read_curves(FrameReading& reading, const Object& object, Moment moment, Shape& shape);

/// Sets the offsets from the sizes of the elements, which must add up to the count of corners.
void set_element_sizes(FrameReading& reading, const std::vector<std::int32_t>& sizes,
                       Geometry& geometry);
void drop_empty_elements(Shape& shape);

}  // namespace sinew::formats::alembic
