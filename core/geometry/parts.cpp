#include "core/geometry/parts.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "core/geometry/errors.h"
#include "core/geometry/object_paths.h"
#include "core/geometry/splitting.h"
#include "core/geometry/subdivision.h"

namespace sinew {
namespace {

using Integers = std::vector<std::int32_t>;

Domain domain_of_parts(const Geometry& geometry) {
  return geometry.element_count() > 0 ? Domain::kElement : Domain::kPoint;
}

Part::Role role_of(const Attribute& attribute) {
  if (attribute.name == "object" || attribute.name == kObjectPaths) return Part::Role::kObject;
  return attribute.name == "material" ? Part::Role::kMaterial : Part::Role::kSubset;
}

/// Objects, then their paths, then subsets, then materials.
std::vector<const Attribute*> part_attributes(const Geometry& geometry) {
  std::vector<const Attribute*> found;
  for (const Attribute& attribute : geometry.attributes) {
    if (!attribute.labels.empty() && attribute.width == 1 &&
        attribute.domain == domain_of_parts(geometry) && attribute.name != kSchemeAttribute)
      found.push_back(&attribute);
  }
  std::ranges::stable_sort(found, {}, [](const Attribute* own) {
    return std::pair(role_of(*own), own->name == kObjectPaths);
  });
  return found;
}

std::vector<std::string> names_of_label(const std::string& label, Part::Role role) {
  std::vector<std::string> names = {label};
  if (role == Part::Role::kSubset) std::ranges::move(split_at(label, ' '), back_inserter(names));
  if (role != Part::Role::kObject || !label.starts_with('/')) return names;
  std::string path;
  for (const std::string& name : split_at(label, '/')) {
    names.push_back(name);
    names.push_back(path += '/' + name);
  }
  return names;
}

std::vector<std::string> names_of_label(const std::string& label, const Attribute& attribute) {
  if (attribute.name != kObjectPaths) return names_of_label(label, role_of(attribute));
  std::vector<std::string> names;
  for (const std::string& line : split_at(label, '\n'))
    std::ranges::move(names_of_label(line, Part::Role::kObject), back_inserter(names));
  return names;
}

/// Which labels of each attribute a name stands for.
using LabelMatches = std::map<const Attribute*, std::vector<bool>>;

LabelMatches matches_of(const std::string& name, const Geometry& geometry) {
  for (const int flags : {0, FNM_CASEFOLD}) {
    LabelMatches matches;
    for (const Attribute* attribute : part_attributes(geometry)) {
      const Part::Role role = role_of(*attribute);
      if (!matches.empty() && role != role_of(*matches.begin()->first)) break;
      const bool is_paths = attribute->name == kObjectPaths;
      // "H*" means the Hat and the Hair, and not the whole Hero that they are under.
      if (is_paths && !matches.empty() && !name.starts_with('/') &&
          name.find_first_of("*?[") != std::string::npos)
        break;
      const std::string prefix = is_paths ? "object=" : attribute->name + '=';
      const std::string pattern = name.substr(name.starts_with(prefix) ? prefix.size() : 0);
      const auto is_match = [&](const std::string& own) {
        return own == pattern || fnmatch(pattern.c_str(), own.c_str(), flags) == 0;
      };
      for (std::size_t k = 0; k < attribute->labels.size(); ++k) {
        if (std::ranges::any_of(names_of_label(attribute->labels[k], *attribute), is_match))
          matches.try_emplace(attribute, attribute->labels.size()).first->second[k] = true;
      }
    }
    if (!matches.empty()) return matches;
  }
  return {};
}

struct SelectionTerm {
  std::string name;
  bool excludes = false;
};

/// A comma after a backslash belongs to its name. Other escapes are left for fnmatch.
std::vector<std::string> names_in_list(const std::string& text) {
  std::vector<std::string> names(1);
  bool is_escaped = false;
  for (const char c : text) {
    if (c != ',') {
      names.back() += c;
    } else if (is_escaped) {
      names.back().back() = c;
    } else {
      names.emplace_back();
    }
    is_escaped = c == '\\' && !is_escaped;
  }
  std::erase(names, "");
  return names;
}

std::vector<SelectionTerm> terms_of(const std::string& text, const Geometry& geometry) {
  // A part's own name may hold a comma.
  if (text.find(',') != std::string::npos && !matches_of(text, geometry).empty()) return {{text}};
  std::vector<SelectionTerm> terms;
  for (std::string name : names_in_list(text)) {
    name.erase(0, name.find_first_not_of(' '));
    const bool excludes = name.starts_with('!') || name.starts_with('^');
    terms.push_back({name.substr(excludes ? 1 : 0), excludes});
  }
  return terms;
}

std::vector<int> indices_from(int first, int end) {
  std::vector<int> indices(end - first);
  std::iota(indices.begin(), indices.end(), first);
  return indices;
}

std::vector<int> indices_set_in(const std::vector<bool>& flags) {
  std::vector<int> indices;
  for (int k = 0; k < std::ssize(flags); ++k) {
    if (flags[k]) indices.push_back(k);
  }
  return indices;
}

/// -1 for a point that is not in the subset.
int place_in(const Subset& subset, int point) {
  const std::vector<int>& points = subset.points;
  if (points.empty() || point < points.front() || point > points.back()) return -1;
  if (points.back() - points.front() + 1 == std::ssize(points)) return point - points.front();
  const auto found = std::ranges::lower_bound(points, point);
  return *found == point ? static_cast<int>(found - points.begin()) : -1;
}

Attribute values_at(const Attribute& attribute, const std::vector<int>& indices) {
  Attribute some{attribute.name, attribute.domain, attribute.width};
  std::visit(
      [&]<class Values>(const Values& values) {
        Values& kept = some.values.emplace<Values>();
        kept.reserve(indices.size() * some.width);
        for (const std::ptrdiff_t index : indices)
          std::copy_n(values.begin() + index * some.width, some.width, std::back_inserter(kept));
      },
      attribute.values);
  if (attribute.labels.empty()) return some;
  auto& values = std::get<Integers>(some.values);
  std::map<int, int> used;
  for (const int value : values) used[value] = 0;
  for (auto& [old, label] : used) {
    label = static_cast<int>(some.labels.size());
    some.labels.push_back(attribute.labels[old]);
  }
  for (int& value : values) value = used[value];
  return some;
}

}  // namespace

std::vector<Part> parts_of(const Geometry& geometry) {
  std::vector<Part> parts;
  for (const Attribute* attribute : part_attributes(geometry)) {
    if (attribute->name == kObjectPaths) continue;
    std::vector<int> counts(attribute->labels.size());
    for (const int label : std::get<Integers>(attribute->values)) ++counts[label];
    const Part::Role role = role_of(*attribute);
    std::map<std::string, std::size_t> listed;
    for (std::size_t k = 0; k < counts.size(); ++k) {
      const std::string& label = attribute->labels[k];
      if (counts[k] == 0 || label.empty()) continue;
      for (auto& name : role == Part::Role::kSubset ? split_at(label, ' ') : std::vector{label}) {
        const auto [place, is_new] = listed.try_emplace(name, parts.size());
        if (is_new) parts.push_back({role, attribute->name, std::move(name)});
        parts[place->second].count += counts[k];
      }
    }
  }
  return parts;
}

bool PartSelection::is_matched_by(const Geometry& geometry) const {
  return std::ranges::none_of(terms_of(text_, geometry), [&](const SelectionTerm& term) {
    return matches_of(term.name, geometry).empty();
  });
}

void PartSelection::require_matched_by(std::span<const Geometry> geometries) const {
  if (selects_all()) return;
  const auto refuse = [&](const std::string& cause) {
    constexpr std::size_t kMostListed = 40;
    std::vector<std::string> names;
    for (const Geometry& geometry : geometries) {
      for (const Part& part : parts_of(geometry)) names.push_back(fmt::format("{:?}", part.name));
    }
    const bool has_comma = std::ranges::any_of(
        names, [](const std::string& name) { return name.find(',') != std::string::npos; });
    if (names.size() > kMostListed) {
      names.resize(kMostListed);
      names.emplace_back("...");
    }
    throw InputError(
        fmt::format("{}: {}. {}.{}", geometries.front().source, cause,
                    names.empty() ? "It has no named parts, so name none"
                                  : fmt::format("Its parts are {}", fmt::join(names, ", ")),
                    has_comma ? " In a list, put a backslash before a name's own comma." : ""));
  };
  const auto is_in_any = [&](const auto& test) { return std::ranges::any_of(geometries, test); };
  if (!is_in_any([&](const Geometry& own) { return is_matched_by(own); })) {
    for (const SelectionTerm& term : terms_of(text_, {})) {
      if (!is_in_any([&](const Geometry& own) { return !matches_of(term.name, own).empty(); }))
        refuse(fmt::format("it has no part {:?}", term.name));
    }
  }
  if (!is_in_any([&](const Geometry& own) { return !select(own).points.empty(); }))
    refuse(fmt::format("{:?} leaves none of it", text_));
}

Subset PartSelection::select(const Geometry& geometry) const {
  std::vector<SelectionTerm> terms = terms_of(text_, geometry);
  std::ranges::stable_sort(terms, {}, &SelectionTerm::excludes);
  std::vector<bool> chosen(geometry.count(domain_of_parts(geometry)),
                           terms.empty() || terms.front().excludes);
  for (const SelectionTerm& term : terms) {
    for (const auto& [attribute, is_matched] : matches_of(term.name, geometry)) {
      const auto& labels = std::get<Integers>(attribute->values);
      for (std::size_t k = 0; k < chosen.size(); ++k) {
        if (is_matched[labels[k]]) chosen[k] = !term.excludes;
      }
    }
  }
  if (geometry.element_count() == 0) return {{}, indices_set_in(chosen)};
  Subset subset{indices_set_in(chosen)};
  std::vector<bool> is_used(geometry.point_count(), subset.elements.size() == chosen.size());
  for (const int element : subset.elements) {
    for (const int point : geometry.element(element)) is_used[point] = true;
  }
  subset.points = indices_set_in(is_used);
  return subset;
}

Geometry restricted(const Geometry& geometry, const Subset& subset) {
  Geometry part{geometry.source, geometry.kind,   geometry.basis,
                geometry.axes,   geometry.origin, geometry.points(Eigen::all, subset.points)};
  std::vector<int> corners;
  for (const int element : subset.elements) {
    for (int corner = geometry.offsets[element]; corner < geometry.offsets[element + 1]; ++corner) {
      corners.push_back(corner);
      part.corners.push_back(place_in(subset, geometry.corners[corner]));
    }
    part.offsets.push_back(static_cast<int>(corners.size()));
  }
  for (const Attribute& attribute : geometry.attributes) {
    const Domain domain = attribute.domain;
    part.attributes.push_back(domain == Domain::kConstant
                                  ? attribute
                                  : values_at(attribute, domain == Domain::kElement
                                                             ? subset.elements
                                                         : domain == Domain::kPoint ? subset.points
                                                                                    : corners));
  }
  return part;
}

Character restricted(const Character& character, const Subset& subset) {
  Character part{character.source,
                 character.joints,
                 {},
                 character.channels,
                 restricted(character.mesh, subset)};
  if (character.weights.size() > 0) {
    part.influences = character.influences(Eigen::all, subset.points);
    part.weights = character.weights(Eigen::all, subset.points);
  }
  for (const Morph& morph : character.morphs) {
    Morph& kept = part.morphs.emplace_back(Morph{morph.name, morph.weight});
    std::vector<int> columns;
    for (int k = 0; k < std::ssize(morph.points); ++k) {
      const int place = place_in(subset, morph.points[k]);
      if (place < 0) continue;
      kept.points.push_back(place);
      columns.push_back(k);
    }
    kept.offsets = morph.offsets(Eigen::all, columns);
  }
  return part;
}

std::vector<NamedSubset> separate_objects(const Geometry& geometry) {
  const Attribute* objects = geometry.find_attribute("object");
  if (objects == nullptr || objects->labels.empty() || objects->domain != Domain::kElement)
    return {};
  const auto& labels = std::get<Integers>(objects->values);
  std::vector<NamedSubset> found;
  std::vector<bool> is_seen(objects->labels.size());
  int next_point = 0;
  for (int first = 0, end = 0; first < geometry.element_count(); first = end) {
    while (end < geometry.element_count() && labels[end] == labels[first]) ++end;
    const auto [low, high] = std::minmax_element(geometry.corners.begin() + geometry.offsets[first],
                                                 geometry.corners.begin() + geometry.offsets[end]);
    if (is_seen[labels[first]] || *low < next_point) return {};
    is_seen[labels[first]] = true;
    const int end_point = end == geometry.element_count() ? geometry.point_count() : *high + 1;
    found.push_back({objects->labels[labels[first]],
                     {indices_from(first, end), indices_from(next_point, end_point)}});
    next_point = end_point;
  }
  return found;
}

}  // namespace sinew
