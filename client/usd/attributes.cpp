#include "client/usd/attributes.h"

#include <algorithm>
#include <charconv>

namespace sinew::usd {
namespace {

void gather_domain(Geometry& geometry, Domain domain, const Indices& indices) {
  for (Attribute& attribute : geometry.attributes) {
    if (attribute.domain == domain) attribute = gathered(attribute, indices, domain);
  }
  if (domain != Domain::kCorner) return;
  Indices corners(indices.size());
  std::ranges::transform(indices, corners.begin(), [&](int i) { return geometry.corners[i]; });
  geometry.corners = std::move(corners);
}

}  // namespace

std::string uv_name(int set) { return set == 0 ? "uv" : "uv_" + std::to_string(set); }

int uv_set_named(std::string_view name) {
  int set = 0;
  if (name.starts_with("uv_")) std::from_chars(name.data() + 3, name.data() + name.size(), set);
  return set >= 0 && name == uv_name(set) ? set : -1;
}

Domain whole_part_domain(Kind kind) {
  return kind == Kind::kPoints ? Domain::kPoint : Domain::kElement;
}

std::size_t value_count(const Attribute& attribute) {
  return std::visit([](const auto& v) { return v.size(); }, attribute.values) / attribute.width;
}

Attribute gathered(const Attribute& attribute, const Indices& indices, Domain domain) {
  Attribute result{attribute.name, domain, attribute.width, {}, attribute.labels};
  const std::ptrdiff_t width = attribute.width;
  std::visit(
      [&]<class Values>(const Values& values) {
        Values picked(indices.size() * width);
        auto out = picked.begin();
        for (const int index : indices)
          out = std::copy_n(values.begin() + index * width, width, out);
        result.values = std::move(picked);
      },
      attribute.values);
  return result;
}

Attribute on_domain(const Geometry& geometry, const Attribute& attribute, Domain domain) {
  if (attribute.domain == domain) return attribute;
  Indices indices(geometry.count(domain));
  for (int element = 0; element < geometry.element_count(); ++element) {
    for (int corner = geometry.offsets[element]; corner < geometry.offsets[element + 1]; ++corner) {
      indices[geometry.value_index(domain, element, corner)] =
          geometry.value_index(attribute.domain, element, corner);
    }
  }
  return gathered(attribute, indices, domain);
}

Floats* floats_of(Geometry& geometry, std::string_view name, int width) {
  const auto found = std::ranges::find(geometry.attributes, name, &Attribute::name);
  if (found == geometry.attributes.end() || found->width != width) return nullptr;
  return std::get_if<Floats>(&found->values);
}

Attribute constant_label(const std::string& name, const std::string& label) {
  return {name, Domain::kConstant, 1, Indices{0}, {label}};
}

bool has_label(const Geometry& geometry, std::string_view name, std::string_view label) {
  const Attribute* found = geometry.find_attribute(name);
  return found != nullptr && found->labels.size() == 1 && found->labels[0] == label;
}

void remove_elements(Geometry& geometry, const std::vector<bool>& is_removed) {
  if (std::find(is_removed.begin(), is_removed.end(), true) == is_removed.end()) return;
  Indices elements;
  Indices corners;
  Indices offsets{0};
  for (int element = 0; element < geometry.element_count(); ++element) {
    if (is_removed[element]) continue;
    elements.push_back(element);
    for (int corner = geometry.offsets[element]; corner < geometry.offsets[element + 1]; ++corner)
      corners.push_back(corner);
    offsets.push_back(static_cast<int>(corners.size()));
  }
  gather_domain(geometry, Domain::kElement, elements);
  gather_domain(geometry, Domain::kCorner, corners);
  geometry.offsets = std::move(offsets);
}

std::string unique_name(const std::string& name, std::set<std::string>& taken) {
  if (taken.insert(name).second) return name;
  std::string result = name + "_2";
  // Counting on from the size keeps many copies of one name from taking long.
  for (std::size_t number = taken.size(); !taken.insert(result).second; ++number)
    result = name + '_' + std::to_string(number);
  return result;
}

}  // namespace sinew::usd
