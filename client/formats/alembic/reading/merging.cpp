#include <fmt/format.h>

#include <algorithm>

#include "client/formats/alembic/reading/attributes.h"
#include "client/formats/alembic/reading/shapes.h"
#include "client/formats/binary_file.h"
#include "core/geometry/appending.h"
#include "core/geometry/subdivision.h"
#include "core/geometry/surface_maps.h"

namespace sinew::formats::alembic {
namespace {

constexpr std::size_t kMostAttributes = 1000;

/// What a shape has in place of an attribute that only others have.
Attribute stand_in(const Attribute& model) {
  Attribute result{model.name, Domain::kConstant, model.width, Indices(model.width)};
  if (!model.labels.empty()) result.labels = {model.name == kSchemeAttribute ? "none" : kNoLabel};
  const auto* numbers = std::get_if<Floats>(&model.values);
  if (numbers == nullptr) return result;
  float value = model.name == "alpha" ? 1 : model.name == "color" ? 0.5F : 0;
  // Guides often have no width, and take that of the hair beside them.
  if (model.name.ends_with("width") && !numbers->empty()) value = numbers->front();
  result.values = Floats(model.width, value);
  return result;
}

void merge_attribute(FrameReading& reading, const std::vector<Shape>& shapes,
                     const Attribute& model, Geometry& all) {
  const Attribute missing = stand_in(model);
  Domain domain = model.domain;
  bool is_one_value = domain == Domain::kConstant;
  for (const Shape& shape : shapes) {
    const Attribute* own = shape.geometry.find_attribute(model.name);
    if (own == nullptr && model.name == "normal" && all.kind != Kind::kMesh)
      return reading.warn("only some of its objects have normals, so those are left out.");
    if (own == nullptr) own = &missing;
    if (own->width != model.width || own->values.index() != model.values.index() ||
        own->labels.empty() != model.labels.empty()) {
      return reading.warn(fmt::format(
          "its objects differ in the type of \"{}\", so it is left out.", printable(model.name)));
    }
    is_one_value = is_one_value && own->domain == Domain::kConstant &&
                   own->values == model.values && own->labels == model.labels;
    if (domain == Domain::kConstant) {
      domain = own->domain;
    } else if (own->domain != Domain::kConstant && own->domain != domain) {
      domain = all.kind == Kind::kMesh ? Domain::kCorner : Domain::kPoint;
    }
  }
  if (is_one_value) return all.set_attribute(model);
  if (domain == Domain::kConstant) domain = domain_of_parts(all);
  reading.spend(sizeof(float) * model.width * all.count(domain));
  Attribute result = gathered(missing, {}, domain);
  result.labels.clear();
  std::map<std::string, int> label_numbers;
  for (const Shape& shape : shapes) {
    const Geometry& geometry = shape.geometry;
    const Attribute* own = geometry.find_attribute(model.name);
    Attribute part = on_domain(geometry, own != nullptr ? *own : missing, domain);
    // Normals of no length become those of their faces.
    if (own == nullptr && model.name == "normal") turn_normals(geometry, geometry, part);
    append_values(std::move(part), result, label_numbers);
  }
  all.set_attribute(std::move(result));
}

Geometry joined(FrameReading& reading, const std::vector<Shape>& shapes) {
  const Geometry& first = shapes.front().geometry;
  Geometry all{.kind = first.kind, .basis = first.basis, .origin = first.origin};
  std::uint64_t points = 0;
  std::uint64_t corners = 0;
  bool has_one_origin = true;
  for (const Shape& shape : shapes) {
    points += shape.geometry.point_count();
    corners += shape.geometry.corners.size();
    has_one_origin &= shape.geometry.origin == first.origin;
  }
  if (points > kMostFilePoints || corners > kMostFileCorners)
    reading.refuse(
        fmt::format("it has over {} points, or {} corners", kMostFilePoints, kMostFileCorners));
  const auto count = static_cast<Eigen::Index>(points);
  Positions positions(3, has_one_origin ? 0 : count);
  all.points.resize(3, has_one_origin ? count : 0);
  all.corners.reserve(corners);
  int next = 0;
  for (const Shape& shape : shapes) {
    const Geometry& own = shape.geometry;
    if (has_one_origin) {
      all.points.middleCols(next, own.point_count()) = own.points;
    } else {
      positions.middleCols(next, own.point_count()) = own.positions();
    }
    const int first_corner = all.offsets.back();
    for (int end = 1; end <= own.element_count(); ++end)
      all.offsets.push_back(first_corner + own.offsets[end]);
    for (const int point : own.corners) all.corners.push_back(next + point);
    next += own.point_count();
  }
  if (!has_one_origin) all.set_positions(positions);

  std::set<std::string> done;
  for (const Shape& shape : shapes) {
    for (const Attribute& attribute : shape.geometry.attributes) {
      if (!done.insert(attribute.name).second) continue;
      if (done.size() > kMostAttributes)
        reading.refuse(fmt::format("its objects have over {} attributes", kMostAttributes));
      merge_attribute(reading, shapes, attribute, all);
    }
  }
  return all;
}

}  // namespace

Geometry merged(FrameReading& reading, Kind kind, std::vector<Shape> shapes) {
  Geometry all = shapes.empty()       ? Geometry{.kind = kind}
                 : shapes.size() == 1 ? std::move(shapes.front().geometry)
                                      : joined(reading, shapes);
  all.source = reading.subject();
  take_space(reading.scene().archive(), all);
  validate(all);
  return all;
}

}  // namespace sinew::formats::alembic
