#include <fmt/format.h>

#include "client/formats/alembic/reading/attributes.h"
#include "client/formats/alembic/reading/parameters.h"
#include "client/formats/alembic/reading/shapes.h"
#include "core/geometry/subdivision.h"

namespace sinew::formats::alembic {
namespace {

void read_holes(FrameReading& reading, const Property& schema, Moment moment, Geometry& mesh) {
  const Indices holes = reading.numbers<std::int32_t>(schema.find(".holes"), moment);
  if (holes.empty()) return;
  Indices is_hole(mesh.element_count());
  for (const int face : holes) {
    if (face < 0 || face >= mesh.element_count())
      reading.refuse(fmt::format("it has a hole at face {}, but {} faces", face, is_hole.size()));
    is_hole[face] = 1;
  }
  mesh.set_attribute({kHole, Domain::kElement, 1, std::move(is_hole)});
}

void read_subdivision(FrameReading& reading, const Property& schema, Moment moment,
                      Geometry& mesh) {
  std::string scheme = first_string(schema.find(".scheme"));
  if (scheme != "loop" && scheme != "bilinear") scheme = "catmullClark";
  mesh.set_attribute(one_label(mesh, kSchemeAttribute, scheme, Domain::kElement));
  const auto integers = [&](const char* name) {
    return reading.numbers<std::int32_t>(schema.find(name), moment);
  };
  const auto floats = [&](const char* name) {
    return reading.numbers<float>(schema.find(name), moment);
  };
  set_creases(mesh,
              {integers(".creaseIndices"), integers(".creaseLengths"), floats(".creaseSharpnesses"),
               integers(".cornerIndices"), floats(".cornerSharpnesses")});
}

}  // namespace

void read_mesh(FrameReading& reading, const Object& object, Moment moment, Shape& shape) {
  const Property& schema = *object.properties.find(".geom");
  Geometry& mesh = shape.geometry;
  mesh.corners = reading.numbers<std::int32_t>(schema.find(".faceIndices"), moment);
  set_element_sizes(reading, reading.numbers<std::int32_t>(schema.find(".faceCounts"), moment),
                    mesh);
  for (const int point : mesh.corners) {
    if (point >= 0 && point < mesh.point_count()) continue;
    reading.refuse(
        fmt::format("a face refers to point {}, but there are {}", point, mesh.point_count()));
  }
  shape.properties = read_parameters(reading, object, moment, {}, mesh);
  read_face_sets(reading, object, moment, mesh);
  read_holes(reading, schema, moment, mesh);
  drop_empty_elements(shape);
  reverse_winding(mesh);
  if (object.is("SubD")) read_subdivision(reading, schema, moment, mesh);
}

}  // namespace sinew::formats::alembic
