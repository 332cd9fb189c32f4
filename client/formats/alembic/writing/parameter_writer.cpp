#include "client/formats/alembic/writing/parameter_writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/formats/alembic/reading/attributes.h"

namespace sinew::formats::alembic {
namespace {

bool is_floats(const Attribute* attribute, int width) {
  return attribute != nullptr && attribute->width == width &&
         std::holds_alternative<Floats>(attribute->values);
}

bool has_rgba(const Geometry& geometry) {
  const Attribute* color = geometry.find_attribute("color");
  const Attribute* alpha = geometry.find_attribute("alpha");
  return is_floats(color, 3) && is_floats(alpha, 1) && color->domain == alpha->domain;
}

Attribute with_alpha(const Attribute& color, const Attribute& alpha) {
  const auto& colors = std::get<Floats>(color.values);
  const auto& alphas = std::get<Floats>(alpha.values);
  Floats both(4 * alphas.size());
  for (std::size_t k = 0; k < both.size(); ++k)
    both[k] = k % 4 == 3 ? alphas[k / 4] : colors[k - k / 4];
  return {color.name, color.domain, 4, std::move(both)};
}

/// Empty for a width that Alembic has no type of, which is then a list of single numbers.
std::string interpretation_of(const Attribute& attribute) {
  const std::string& name = attribute.name;
  const int width = attribute.width;
  if (!attribute.labels.empty() || width < 2 || width > 4) return {};
  if (std::holds_alternative<Floats>(attribute.values) && width > 2) {
    if (name == "color" || name.starts_with("color_") || name == "groom_color")
      return width == 3 ? "rgb" : "rgba";
    if (width == 3 && name == "normal") return "normal";
    if (width == 3 && name == "rest_position") return "point";
  }
  return width < 4 ? "vector" : "";
}

Property parameter_model(const std::string& name, const Attribute& attribute, Kind kind) {
  const bool is_words = !attribute.labels.empty();
  const bool is_real = std::holds_alternative<Floats>(attribute.values);
  const std::string interpretation = interpretation_of(attribute);
  const int extent = interpretation.empty() ? 1 : attribute.width;
  constexpr std::array kScopes = {"con", "uni", "vtx", "fvr"};
  const bool is_loose_point = kind == Kind::kPoints && attribute.domain == Domain::kPoint;
  Metadata metadata = fmt::format(
      "arrayExtent={};geoScope={};isGeomParam=true;podExtent={};podName={}",
      attribute.width / extent,
      is_loose_point ? "var" : kScopes.at(static_cast<std::size_t>(attribute.domain)), extent,
      is_words  ? "string"
      : is_real ? "float32_t"
                : "int32_t");
  set_value(metadata, "interpretation", interpretation);
  return array_model(name,
                     is_words  ? Pod::kString
                     : is_real ? Pod::kFloat
                               : Pod::kInt32,
                     extent, std::move(metadata));
}

void put_indexed(Shot& shot, Property& parent, Property model, std::string_view values,
                 const Indices& indices) {
  Property& compound = parent.compound(model.name, model.metadata);
  const auto is_from_source = [&](const Property& own) { return !shot.has_made(own); };
  if (std::ranges::any_of(compound.children, is_from_source))
    compound = {model.name, model.metadata};
  const bool is_same_type = compound.metadata == model.metadata;
  model.name = ".vals";
  shot.put(compound, std::move(model), values);
  if (is_same_type) shot.put(compound, array_model(".indices", Pod::kUint32), bytes_of(indices));
}

/// Corners of one point that have one UV share it, which is how other programs know the seams.
void put_shared_uvs(Shot& shot, Property& parent, Property model, const Geometry& mesh,
                    const Floats& uvs) {
  constexpr int kMostCompared = 32;
  Indices latest(mesh.point_count(), -1);
  Indices earlier;
  Indices indices;
  indices.reserve(mesh.corners.size());
  Floats values;
  for (const int point : mesh.corners) {
    const float* uv = &uvs[2 * indices.size()];
    int found = latest[point];
    for (int tried = 1; found >= 0 && !std::equal(uv, uv + 2, &values[2L * found]); ++tried)
      found = tried < kMostCompared ? earlier[found] : -1;
    if (found < 0) {
      found = static_cast<int>(earlier.size());
      earlier.push_back(std::exchange(latest[point], found));
      values.insert(values.end(), uv, uv + 2);
    }
    indices.push_back(found);
  }
  put_indexed(shot, parent, std::move(model), bytes_of(values), indices);
}

void put_labels(Shot& shot, Property& parent, Property model, const Attribute& attribute) {
  const auto& indices = std::get<Indices>(attribute.values);
  std::string strings;
  const auto append = [&](const std::string& label) {
    std::ranges::replace_copy(label, std::back_inserter(strings), '\0', '_');
    strings += '\0';
  };
  // Unreal passes over indexed parameters.
  if (attribute.domain == Domain::kConstant || attribute.width > 1 ||
      attribute.name.starts_with("groom_")) {
    for (const int index : indices) append(attribute.labels[index]);
    return shot.put(parent, std::move(model), strings);
  }
  std::ranges::for_each(attribute.labels, append);
  put_indexed(shot, parent, std::move(model), strings, indices);
}

void put_parameter(Shot& shot, Object& shape, const Geometry& geometry, const Attribute& attribute,
                   const std::string& property) {
  Property& schema = shape.properties.compound(".geom");
  const auto* standard = std::ranges::find_if(kStandardProperties, [&](const auto& own) {
    return own.attribute == attribute.name && is_floats(&attribute, own.width) &&
           shape.is(own.schema) &&
           (own.attribute != "velocity" || attribute.domain == Domain::kPoint);
  });
  const bool is_standard = standard != kStandardProperties.end();
  if (is_standard && standard->attribute == "velocity") {
    return shot.put(schema, array_model(".velocities", Pod::kFloat, 3, "interpretation=vector"),
                    bytes_of(std::get<Floats>(attribute.values)));
  }
  std::string name = is_standard ? std::string(standard->property) : property;
  if (name.empty() && attribute.name == "normal" && is_floats(&attribute, 3)) name = "N";
  const bool has_own_name = name.empty();
  if (has_own_name) name = attribute.name.empty() ? "_" : percent_encoded(attribute.name);
  Property model = parameter_model(name, attribute, geometry.kind);
  if (has_own_name && name != attribute.name) set_value(model.metadata, kNameKey, name);

  Property& parent = is_standard ? schema : schema.compound(".arbGeomParams");
  if (!attribute.labels.empty()) return put_labels(shot, parent, std::move(model), attribute);
  if (attribute.domain == Domain::kCorner && is_floats(&attribute, 2))
    return put_shared_uvs(shot, parent, std::move(model), geometry,
                          std::get<Floats>(attribute.values));
  std::visit([&](const auto& values) { shot.put(parent, std::move(model), bytes_of(values)); },
             attribute.values);
}

}  // namespace

void put_attribute(Shot& shot, Object& shape, const Geometry& geometry, const Attribute& attribute,
                   const std::string& property) {
  if (attribute.name == "alpha" && has_rgba(geometry)) return;
  if (attribute.name == "color" && has_rgba(geometry)) {
    return put_parameter(shot, shape, geometry,
                         with_alpha(attribute, *geometry.find_attribute("alpha")), property);
  }
  if (attribute.domain == Domain::kCorner && geometry.kind == Kind::kCurves) {
    return put_parameter(shot, shape, geometry, on_domain(geometry, attribute, Domain::kPoint),
                         property);
  }
  put_parameter(shot, shape, geometry, attribute, property);
}

Eigen::AlignedBox3d bounds_of(const Points& points) {
  Eigen::AlignedBox3f box;
  for (Eigen::Index k = 0; k < points.cols(); ++k) box.extend(points.col(k));
  return box.isEmpty() ? Eigen::AlignedBox3d() : Eigen::AlignedBox3d(box);
}

void put_bounds(Shot& shot, Property& parent, const char* name, const Eigen::AlignedBox3d& box) {
  Eigen::Matrix<double, 3, 2> corners;
  corners << box.min(), box.max();
  shot.put(parent, scalar_model(name, Pod::kDouble, 6, "interpretation=box"), bytes_of(corners));
}

void put_points(Shot& shot, Object& shape, const Points& points) {
  Property& schema = shape.properties.compound(".geom");
  put_bounds(shot, schema, ".selfBnds", bounds_of(points));
  const Metadata metadata =
      fmt::format("geoScope={};interpretation=point", shape.is("Points") ? "var" : "vtx");
  shot.put(schema, array_model("P", Pod::kFloat, 3, metadata), bytes_of(points));
}

Points absolute_points(const Geometry& geometry) {
  return (geometry.points.cast<double>().colwise() + geometry.origin).cast<float>();
}

}  // namespace sinew::formats::alembic
