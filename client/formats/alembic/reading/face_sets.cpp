#include <fmt/format.h>

#include <algorithm>

#include "client/formats/alembic/reading/attributes.h"
#include "client/formats/alembic/reading/parameters.h"
#include "client/formats/text.h"

namespace sinew::formats::alembic {
namespace {

/// Label 0 is that of the faces in no set.
void add_face_set(FrameReading& reading, const std::string& name, const Indices& faces,
                  Attribute& sets) {
  auto& labels = std::get<Indices>(sets.values);
  const auto first_new = static_cast<int>(sets.labels.size());
  std::map<int, int> joined;
  for (const int face : faces) {
    if (face < 0 || face >= std::ssize(labels)) {
      reading.warn("a face set lists faces that its mesh lacks, and those are left out.");
      continue;
    }
    int& label = labels[face];
    if (label >= first_new) continue;  // It is listed twice.
    const auto [place, is_new] = joined.emplace(label, static_cast<int>(sets.labels.size()));
    if (is_new) {
      reading.spend(sets.labels[label].size() + name.size() + sizeof(std::string));
      sets.labels.push_back(label == 0 ? name : sets.labels[label] + ' ' + name);
    }
    label = place->second;
  }
}

void drop_unused_labels(Attribute& attribute) {
  auto& values = std::get<Indices>(attribute.values);
  Indices numbers(attribute.labels.size());
  for (const int value : values) numbers[value] = 1;
  std::vector<std::string> used;
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    if (std::exchange(numbers[k], static_cast<int>(used.size())) == 1)
      used.push_back(std::move(attribute.labels[k]));
  }
  for (int& value : values) value = numbers[value];
  attribute.labels = std::move(used);
}

}  // namespace

void read_face_sets(FrameReading& reading, const Object& shape, Moment moment, Geometry& mesh) {
  std::map<std::string, Attribute> families;
  for (const Object& set : shape.children) {
    const Property* schema = set.properties.find(".faceset");
    if (schema == nullptr) continue;
    const Indices faces = reading.numbers<std::int32_t>(schema->find(".faces"), moment);
    if (faces.empty() || mesh.element_count() == 0) continue;
    std::string family = as_attribute_name(percent_decoded(value_in(set.metadata, kAttributeKey)));
    if (family.empty()) family = set.properties.find(".material.assign") ? "material" : "group";
    std::string name = noted_name(set.metadata, set.name);
    if (family != "material") std::ranges::replace(name, ' ', '_');  // A space parts two names.
    if (!families.contains(family)) {
      reading.spend(mesh.offsets.size() * sizeof(std::int32_t));
      families[family] = one_label(mesh, family, kNoLabel, Domain::kElement);
    }
    add_face_set(reading, name, faces, families[family]);
  }
  for (auto& [name, sets] : families) {
    drop_unused_labels(sets);
    if (mesh.find_attribute(name) != nullptr) sets.name = "face_set_" + name;
    mesh.set_attribute(std::move(sets));
  }
}

}  // namespace sinew::formats::alembic
