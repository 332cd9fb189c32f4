#include "client/formats/alembic/writing/edits.h"

#include <algorithm>

#include "client/formats/alembic/reading/attributes.h"
#include "client/formats/alembic/reading/transforms.h"
#include "client/formats/alembic/writing/shot.h"

namespace sinew::formats::alembic {
namespace {

constexpr int kMatrixChannels = 16;
constexpr std::size_t kWidestScalar = 255;

/// Returns whether the object should go.
bool remove_other_shapes(Object& object, const std::set<const Object*>& shapes,
                         std::vector<std::string>& names) {
  const bool had_children = !object.children.empty();
  const bool is_removed = kind_of(object) && !shapes.contains(&object);
  object.children.remove_if([&](Object& child) {
    return (is_removed && child.is("FaceSet")) || remove_other_shapes(child, shapes, names);
  });
  if (is_removed) {
    names.push_back(object.name);
    object.metadata.clear();
    object.properties = {};
  }
  return object.children.empty() && (is_removed || (had_children && !kind_of(object)));
}

/// Makes a matrix the first of a transform's operations.
void prepend_matrix(ArchiveWriter& file, Property& xform, const Eigen::Affine3d& map) {
  Indices codes = read_settings<std::int32_t>(xform.find(".ops"), 0);
  const Property* old = xform.find(".vals");
  if (old == nullptr || old->samples.count == 0) codes.clear();
  if (codes.size() >= kWidestScalar) old->samples.file->fail("a transform has too many operations");
  Property values = codes.empty() ? Property{".vals"} : *old;
  SampleList& samples = values.samples;
  samples = {std::max(samples.count, 1U), samples.first_change, samples.last_change};
  samples.listed.reserve(samples.stored_count());
  for (std::uint32_t place = 0; place < samples.stored_count(); ++place) {
    std::vector<double> numbers = read_settings<double>(
        codes.empty() ? nullptr : old, place == 0 ? 0 : samples.first_change + place - 1);
    numbers.insert(numbers.begin(), map.data(), map.data() + kMatrixChannels);
    const bool is_scalar = numbers.size() <= kWidestScalar;
    values.form = is_scalar ? Property::Form::kScalar : Property::Form::kArray;
    values.pod = Pod::kDouble;
    values.extent = is_scalar ? static_cast<int>(numbers.size()) : 1;
    samples.listed.push_back(file.store(values, bytes_of(numbers)));
  }
  xform.erase(".vals");
  xform.children.push_back(std::move(values));

  codes.insert(codes.begin(), static_cast<int>(Operation::kMatrix) << kOperationShift);
  const std::vector<std::uint8_t> operations(codes.begin(), codes.end());
  set_constant(file, xform, scalar_model(".ops", Pod::kUint8, static_cast<int>(codes.size())),
               bytes_of(operations));
  for (const char* flag : {".inherits", "isNotConstantIdentity"}) {
    if (xform.find(flag) == nullptr)
      set_constant(file, xform, scalar_model(flag, Pod::kBool), "\1");
  }
  if (const Property* moving = xform.find(".animChans")) {
    auto channels = read_settings<std::int32_t>(moving, moving->samples.count - 1);
    for (int& channel : channels) channel = std::min(channel, INT16_MAX) + kMatrixChannels;
    set_constant(file, xform, array_model(".animChans", Pod::kUint32), bytes_of(channels));
  }
}

void move_unparented(ArchiveWriter& file, Object& object, const Eigen::Affine3d& in_world) {
  Property* xform = object.properties.find(".xform");
  if (xform != nullptr && !inherits(*xform, {})) prepend_matrix(file, *xform, in_world);
  for (Object& child : object.children) move_unparented(file, child, in_world);
}

}  // namespace

std::optional<Selection> select_shapes(const Scene& scene, Kind kind, const PartSelection& parts) {
  Warnings told_already;
  FrameReading reading(scene, told_already);
  std::vector<Shape> shapes = read_shapes(reading, kind, scene.start());
  Selection selection{merged(reading, kind, shapes), {}, shapes.size()};
  const Subset subset = parts.select(selection.geometry);
  const auto count_below = [](const std::vector<int>& list, int end) {
    return static_cast<int>(std::ranges::lower_bound(list, end) - list.begin());
  };
  int point = 0;
  int element = 0;
  int corner = 0;
  for (Shape& shape : shapes) {
    const int points = shape.geometry.point_count();
    const int elements = shape.geometry.element_count();
    const int first_point = std::exchange(point, point + points);
    const int first_place = count_below(subset.points, first_point);
    const int end_place = count_below(subset.points, point);
    const int first_element =
        count_below(subset.elements, std::exchange(element, element + elements));
    if (end_place == first_place) continue;
    if (elements > 0 ? count_below(subset.elements, element) - first_element < elements
                     : end_place - first_place < points)
      return std::nullopt;
    Indices places(points);
    for (int own = 0, place = first_place; own < points; ++own) {
      if (place + 1 < end_place && subset.points[place + 1] <= first_point + own) ++place;
      places[own] = place;
    }
    const int first_corner = std::exchange(corner, corner + shape.geometry.count(Domain::kCorner));
    selection.shapes.push_back({std::move(shape), first_element, first_corner, std::move(places)});
  }
  if (!parts.selects_all()) selection.geometry = restricted(selection.geometry, subset);
  return selection;
}

std::vector<std::string> keep_only(Object& top, const std::set<const Object*>& shapes) {
  std::vector<std::string> names;
  top.children.remove_if([&](Object& child) { return remove_other_shapes(child, shapes, names); });
  return names;
}

Eigen::Affine3d map_of(const SpaceChange& change) {
  Eigen::Affine3d map(Eigen::Translation3d(change.offset));
  map.linear() = change.scale * change.turn;
  return map;
}

bool can_be_moved(const Scene& scene) {
  return std::ranges::none_of(scene.nodes(), [](const Scene::Node& node) {
    const Property* xform = node.object->properties.find(".xform");
    return xform != nullptr && has_differing_samples(xform->find(".inherits"));
  });
}

void move_object(ArchiveWriter& file, Object& object, const Eigen::Affine3d& in_parent,
                 const Eigen::Affine3d& in_world) {
  const std::string_view schema = value_in(object.metadata, "schema");
  if (!schema.empty() && !schema.starts_with("AbcGeom_")) return;  // It has no place.
  if (object.properties.find(".xform") == nullptr) {
    Object inner = std::exchange(object, new_object(object.name, "Xform"));
    object.children.push_back(std::move(inner));
  }
  move_unparented(file, object, in_world);
  Property& xform = *object.properties.find(".xform");
  if (inherits(xform, {})) prepend_matrix(file, xform, in_parent);
}

}  // namespace sinew::formats::alembic
