#include "client/usd/subset_reader.h"

#include <map>

#include "client/usd/attributes.h"
#include "client/usd/messages.h"

namespace sinew::usd {
namespace {

/// One attribute of labels, in the making.
class Family {
 public:
  explicit Family(int count) : values_(count) {}

  void set(const VtIntArray& elements, const std::string& name) {
    const int label = number_of(name);
    for (const int element : elements) values_[element] = label;
  }

  void set_all(const std::string& name) { std::ranges::fill(values_, number_of(name)); }

  /// An element that has a name already gets both.
  void add(const VtIntArray& elements, const std::string& name) {
    std::map<int, int> joined;
    for (const int element : elements) {
      int& label = values_[element];
      if (!joined.contains(label)) {
        const int both = number_of(label == 0 ? name : labels_[label] + ' ' + name);
        joined[label] = joined[both] = both;
      }
      label = joined[label];
    }
  }

  /// With only the labels that are used, in the order of their first use.
  [[nodiscard]] Attribute as_attribute(const std::string& name, Domain domain) const {
    Attribute result{name, domain, 1, values_};
    Indices numbers(labels_.size(), -1);
    for (int& value : std::get<Indices>(result.values)) {
      if (numbers[value] < 0) {
        numbers[value] = static_cast<int>(result.labels.size());
        result.labels.push_back(labels_[value]);
      }
      value = numbers[value];
    }
    return result;
  }

 private:
  int number_of(const std::string& label) {
    const auto [entry, is_new] = numbers_.emplace(label, labels_.size());
    if (is_new) labels_.push_back(label);
    return entry->second;
  }

  Indices values_;
  std::vector<std::string> labels_ = {kNoLabel};
  std::map<std::string, int> numbers_ = {{kNoLabel, 0}};
};

}  // namespace

void read_subsets(const Scene& scene, const UsdPrim& prim, UsdTimeCode time, Geometry& geometry) {
  const Domain domain = whole_part_domain(geometry.kind);
  const int count = geometry.count(domain);
  std::map<std::string, Family> families;
  const auto family = [&](const std::string& name) -> Family& {
    return families.try_emplace(name, count).first->second;
  };
  const std::string whole = scene.material_label(prim);
  bool is_bound = !whole.empty();
  if (is_bound) family("material").set_all(whole);
  for (const UsdGeomSubset& subset : face_subsets(prim)) {
    const auto faces = value_of<VtIntArray>(subset.GetIndicesAttr(), time);
    if (faces.empty()) continue;
    for (const int face : faces) {
      if (face < 0 || face >= count)
        refuse(subset.GetPrim(), fmt::format("lists face {}, but there are {}", face, count));
    }
    const std::string name = original_name(subset.GetPrim());
    const std::string kin = value_of<TfToken>(subset.GetFamilyNameAttr());
    const bool is_for_material = kin == UsdShadeTokens->materialBind.GetString();
    const std::string material = scene.material_label(subset.GetPrim());
    if (!material.empty() && (is_for_material || material != whole)) {
      family("material").set(faces, material);
      is_bound = true;
    } else if (is_for_material) {
      family("material").set(faces, name);
    }
    if (!is_for_material || (!material.empty() && material != name))
      family(kin.empty() ? "group" : kin).add(faces, name);
  }
  // A primvar of the same name says more, unless a material has been bound since it was written.
  for (const auto& [name, own] : families) {
    if (count > 0 && (geometry.find_attribute(name) == nullptr || (name == "material" && is_bound)))
      geometry.set_attribute(own.as_attribute(name, domain));
  }
}

}  // namespace sinew::usd
