#pragma once

#include <map>
#include <string>

#include "client/formats/alembic/reading/frame_reading.h"

// A shape's geometry parameters, which are Sinew's attributes.
namespace sinew::formats::alembic {

/// How the `varying` values of cubic curves, one for each end of a segment, lie among their points.
struct Segments {
  int step = 0;  ///< Points from one segment to the next. 0 if there is a value for every point.
  bool is_periodic = false;
};

/// Adds the schema's own parameters, and then the arbitrary ones, to a geometry that has its
/// elements as the file has them. One that does not fit is left out, with a warning. Returns the
/// name of each attribute's property.
std::map<std::string, std::string> read_parameters(FrameReading& reading, const Object& shape,
                                                   Moment moment, Segments segments,
                                                   Geometry& geometry);

/// Adds the labels of a mesh's face sets.
void read_face_sets(FrameReading& reading, const Object& shape, Moment moment, Geometry& mesh);

/// An attribute's name must be UTF-8, so one that is not has its other bytes escaped.
[[nodiscard]] std::string as_attribute_name(const std::string& name);

/// The name that Sinew noted in the metadata, or else `fallback`.
[[nodiscard]] std::string noted_name(const Metadata& metadata, const std::string& fallback);

}  // namespace sinew::formats::alembic
