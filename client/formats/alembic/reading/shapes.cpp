#include "client/formats/alembic/reading/shapes.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/formats/alembic/reading/attributes.h"
#include "client/formats/alembic/reading/parameters.h"
#include "client/formats/binary_file.h"
#include "core/geometry/curve_points.h"
#include "core/geometry/object_paths.h"

namespace sinew::formats::alembic {
namespace {

constexpr std::array kTopologyProperties = {".faceCounts", ".faceIndices", "nVertices",
                                            ".pointIds"};

/// Between samples of differing topology nothing can be blended, so the earlier one holds.
Moment coherent_moment(FrameReading& reading, const Property& schema, const Property& points,
                       Moment moment) {
  const Bracket around = points.bracket(moment);
  if (around.share == 0) return moment;
  const Moment before{points.times().frame(around.before, moment.rate), moment.rate};
  const Moment after{points.times().frame(around.after, moment.rate), moment.rate};
  if (number_count(points, points.samples[around.before]) !=
      number_count(points, points.samples[around.after]))
    return before;
  for (const char* name : kTopologyProperties) {
    const Property* own = schema.find(name);
    if (own != nullptr && own->samples.changes() &&
        reading.numbers<std::int64_t>(own, before) != reading.numbers<std::int64_t>(own, after))
      return before;
  }
  return moment;
}

Points read_points(FrameReading& reading, const Property& property, std::uint32_t index) {
  const Sample sample = property.samples[index];
  const std::size_t count = reading.spend_on(property, sample);
  if (property.extent != 3) reading.refuse("its points do not have three coordinates");
  if (count / 3 > kMostFilePoints)
    reading.refuse(fmt::format("it has over {} points", kMostFilePoints));
  Points points(3, static_cast<Eigen::Index>(count / 3));
  read_numbers(property, sample, std::span(points.data(), count));
  return points;
}

Shape read_shape(FrameReading& reading, int node, Kind kind, double frame) {
  const Object& object = *reading.scene().nodes()[node].object;
  Shape shape{node, {reading.subject(), kind}};
  const Property* schema = object.properties.find(".geom");
  const Property* points = schema != nullptr ? schema->find("P") : nullptr;
  if (points == nullptr)
    reading.refuse("it has no points, as if it were a layer over another file");
  if (points->samples.count == 0) return shape;
  const Moment moment = coherent_moment(reading, *schema, *points, {frame, reading.scene().rate()});
  const Bracket around = points->bracket(moment);
  Points& own = shape.geometry.points = read_points(reading, *points, around.before);
  if (around.share > 0) {
    const Points next = read_points(reading, *points, around.after);
    if (next.cols() == own.cols()) own += static_cast<float>(around.share) * (next - own);
  }
  if (kind == Kind::kMesh) {
    read_mesh(reading, object, moment, shape);
  } else if (kind == Kind::kCurves) {
    read_curves(reading, object, moment, shape);
  } else {
    shape.properties = read_parameters(reading, object, moment, {}, shape.geometry);
  }
  return shape;
}

void agree_on_basis(FrameReading& reading, std::vector<Shape>& shapes) {
  const auto form = [](const Shape& shape) {
    const Geometry& own = shape.geometry;
    return std::tuple(own.basis, own.find_attribute(kCurveBasis) != nullptr,
                      own.find_attribute(kCurveWrap) != nullptr);
  };
  if (std::ranges::all_of(shapes, [&](const Shape& own) { return form(own) == form(shapes[0]); }))
    return;
  reading.warn("its curves differ in basis or wrap, so all are read as polylines.");
  for (Shape& shape : shapes) {
    if (shape.geometry.basis == Basis::kBezier) {
      shape.geometry = as_polylines(shape.geometry);
      shape.is_rebuilt = true;
    }
    shape.geometry.basis = Basis::kLinear;
    erase_attribute(shape.geometry, kCurveBasis);
    erase_attribute(shape.geometry, kCurveWrap);
  }
}

/// Such as that of the output which it is a part of, if its path does not have that.
std::vector<std::string> noted_names_above(FrameReading& reading, int node) {
  const std::vector<Scene::Node>& nodes = reading.scene().nodes();
  std::vector<std::string> names;
  for (int above = nodes[node].parent; above > 0; above = nodes[above].parent) {
    std::string name = noted_name(nodes[above].object->metadata, {});
    reading.spend(name.size());
    if (!name.empty()) names.push_back(std::move(name));
  }
  return names;
}

}  // namespace

bool has_one_topology(const Object& shape) {
  const Property* schema = shape.properties.find(".geom");
  return schema != nullptr && std::ranges::none_of(kTopologyProperties, [&](const char* name) {
           return has_differing_samples(schema->find(name));
         });
}

void set_element_sizes(FrameReading& reading, const Indices& sizes, Geometry& geometry) {
  geometry.offsets.reserve(sizes.size() + 1);
  std::int64_t total = 0;
  for (const int size : sizes) {
    if (size < 0) reading.refuse("a face or curve has a negative size");
    total += size;
    geometry.offsets.push_back(static_cast<std::int32_t>(total));
  }
  if (total == std::ssize(geometry.corners)) return;
  reading.refuse(
      fmt::format("the sizes of its faces or curves add up to {}, but it has {} vertices", total,
                  geometry.corners.size()));
}

void drop_empty_elements(Shape& shape) {
  Geometry& geometry = shape.geometry;
  Indices& offsets = geometry.offsets;
  if (std::ranges::adjacent_find(offsets) == offsets.end()) return;
  Indices kept;
  for (int element = 0; element < geometry.element_count(); ++element) {
    if (!geometry.element(element).empty()) kept.push_back(element);
  }
  for (Attribute& own : geometry.attributes) {
    if (own.domain == Domain::kElement) own = gathered(own, kept, Domain::kElement);
  }
  offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
  shape.is_rebuilt = true;
}

std::vector<Shape> read_shapes(FrameReading& reading, Kind kind, double frame) {
  const Scene& scene = reading.scene();
  const std::vector<Scene::Placement> placements = scene.placements(frame);
  reading.start_frame();
  std::vector<Shape> shapes;
  for (int node = 0; node < std::ssize(placements); ++node) {
    if (scene.nodes()[node].kind != kind || !placements[node].is_visible) continue;
    const std::string path = scene.path_of(node);
    reading.turn_to(path);
    reading.spend(sizeof(Shape) + 4 * path.size());
    Shape shape = read_shape(reading, node, kind, frame);
    Geometry& geometry = shape.geometry;
    if (geometry.point_count() == 0) continue;
    transform(geometry, placements[node].world);
    validate(geometry);
    const Attribute* objects = geometry.find_attribute("object");
    if (objects == nullptr || objects->labels.empty()) {
      const std::string name = noted_name(scene.nodes()[node].object->metadata, path);
      geometry.set_attribute(one_label(geometry, "object", name, domain_of_parts(geometry)));
    }
    set_object_path(geometry, path, noted_names_above(reading, node));
    shapes.push_back(std::move(shape));
  }
  std::vector<Geometry*> named(shapes.size());
  std::ranges::transform(shapes, named.begin(), [](Shape& own) { return &own.geometry; });
  name_objects_apart(named);
  reading.turn_to({});
  agree_on_basis(reading, shapes);
  return shapes;
}

}  // namespace sinew::formats::alembic
