#include "client/formats/alembic/reading/attributes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/geometry/space.h"

namespace sinew::formats::alembic {
namespace {

void map_vectors(std::span<float> numbers, const Mat3& map, bool are_directions) {
  for (std::size_t at = 0; at < numbers.size(); at += 3) {
    auto vector = Eigen::Vector3f::Map(&numbers[at]);
    const Vec3 mapped = map * vector.cast<double>();
    vector = (are_directions ? mapped.normalized() : mapped).cast<float>();
  }
}

}  // namespace

Domain domain_of_parts(const Geometry& geometry) {
  return geometry.kind == Kind::kPoints ? Domain::kPoint : Domain::kElement;
}

Attribute one_label(const Geometry& geometry, std::string name, std::string label, Domain domain) {
  return {std::move(name), domain, 1, Indices(geometry.count(domain)), {std::move(label)}};
}

bool has_label(const Geometry& geometry, std::string_view name, std::string_view label) {
  const Attribute* found = geometry.find_attribute(name);
  return found != nullptr && found->labels.size() == 1 && found->labels[0] == label;
}

void erase_attribute(Geometry& geometry, std::string_view name) {
  std::erase_if(geometry.attributes, [&](const Attribute& own) { return own.name == name; });
}

Indices counting(int first, int count) {
  Indices indices(count);
  std::iota(indices.begin(), indices.end(), first);
  return indices;
}

std::size_t value_count(const Attribute& attribute) {
  return std::visit([](const auto& values) { return values.size(); }, attribute.values) /
         attribute.width;
}

Attribute gathered(const Attribute& attribute, const Indices& indices, Domain domain) {
  Attribute result{attribute.name, domain, attribute.width, {}, attribute.labels};
  const std::ptrdiff_t width = attribute.width;
  std::visit(
      [&]<class Values>(const Values& values) {
        auto out = result.values.emplace<Values>(indices.size() * width).begin();
        for (const int index : indices) {
          for (std::ptrdiff_t k = 0; k < width; ++k) *out++ = values[index * width + k];
        }
      },
      attribute.values);
  return result;
}

Attribute on_domain(const Geometry& geometry, const Attribute& attribute, Domain domain) {
  if (attribute.domain == domain) return attribute;
  Indices indices(geometry.count(domain));
  if (value_count(attribute) == 0) {
    Attribute blank = attribute;
    std::visit([&](auto& values) { values.resize(attribute.width); }, blank.values);
    return gathered(blank, indices, domain);
  }
  for (int element = 0; element < geometry.element_count(); ++element) {
    for (int corner = geometry.offsets[element]; corner < geometry.offsets[element + 1]; ++corner) {
      indices[geometry.value_index(domain, element, corner)] =
          geometry.value_index(attribute.domain, element, corner);
    }
  }
  return gathered(attribute, indices, domain);
}

void reverse_winding(Geometry& mesh) {
  Indices order = counting(0, mesh.count(Domain::kCorner));
  for (int face = 0; face < mesh.element_count(); ++face) {
    for (Indices* list : {&order, &mesh.corners})
      std::reverse(list->begin() + mesh.offsets[face], list->begin() + mesh.offsets[face + 1]);
  }
  for (Attribute& attribute : mesh.attributes) {
    if (attribute.domain == Domain::kCorner)
      attribute = gathered(attribute, order, Domain::kCorner);
  }
}

void transform(Geometry& geometry, const Eigen::Affine3d& map) {
  geometry.origin = map * geometry.origin;
  const Mat3 linear = map.linear();
  if (linear == Mat3::Identity()) return;
  map_vectors({geometry.points.data(), static_cast<std::size_t>(geometry.points.size())}, linear,
              false);
  const double volume = linear.determinant();
  for (Attribute& attribute : geometry.attributes) {
    auto* numbers = std::get_if<Floats>(&attribute.values);
    if (numbers == nullptr) continue;
    const std::string& name = attribute.name;
    if (name == "velocity" && attribute.width == 3) map_vectors(*numbers, linear, false);
    if (name == "normal" && attribute.width == 3 && volume != 0)
      map_vectors(*numbers, linear.inverse().transpose(), true);
    if (name != "width" && name != "groom_width") continue;
    const double scale = std::cbrt(std::abs(volume));
    for (float& width : *numbers) width = static_cast<float>(width * scale);
  }
  if (volume < 0 && geometry.kind == Kind::kMesh) flip_faces(geometry);
}

}  // namespace sinew::formats::alembic
