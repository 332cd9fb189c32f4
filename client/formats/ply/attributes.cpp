#include "client/formats/ply/attributes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <utility>

#include "client/formats/files.h"
#include "client/formats/obj/statements.h"
#include "client/formats/text.h"

namespace sinew::formats {
namespace {

bool is_whole(double number) {
  return number == std::floor(number) && number >= std::numeric_limits<std::int32_t>::min() &&
         number <= std::numeric_limits<std::int32_t>::max();
}

class AttributeReader {
 public:
  AttributeReader(const PlyElement& vertices, const std::set<std::string>& positions,
                  const PlyElementRows& elements, Geometry& geometry, Warnings& warnings)
      : elements_(elements), geometry_(geometry), warnings_(warnings) {
    for (const PlyProperty& property : vertices.properties) {
      if (property.length_type) {
        leave_out(property.name, "is a list for each vertex");
      } else if (!positions.contains(property.name)) {
        unused_[Domain::kPoint].emplace(property.name, &property);
      }
    }
    if (elements.table == nullptr) return;
    for (const PlyProperty& property : elements.table->properties) {
      if (&property == elements.indices) continue;
      unused_[property.length_type ? Domain::kCorner : Domain::kElement].emplace(property.name,
                                                                                 &property);
    }
  }

  /// A note whose properties are gone, as after another program's edit, is passed over.
  void add_declared(const PlyTables& tables) {
    bool takes_labels = false;
    for (const auto& words : tables.notes) {
      if (words[0] == "attribute") takes_labels = words.size() > 5 && add_declared(words);
      if (words[0] == "label" && takes_labels)
        geometry_.attributes.back().labels.push_back(text_of_ply_word(words[1]));
    }
  }

  void add_others() {
    for (const auto& [name, list] : std::exchange(unused_[Domain::kCorner], {}))
      add_list({name == "texcoord" ? "uv" : name, Domain::kCorner, 0}, *list);
    for (const Domain domain : {Domain::kPoint, Domain::kElement}) {
      for (const PlyConvention& usual : ply_conventions())
        add_columns({usual.attribute, domain}, usual.properties, true);
      const Properties candidates = unused_[domain];
      for (const auto& [name, property] : candidates) {
        const std::vector<std::string> group = components_from(name, unused_[domain]);
        if (group.size() > 1) add_columns({name.substr(0, name.size() - 2), domain}, group, false);
      }
      for (const auto& [name, property] : candidates) add_columns({name, domain}, {name}, false);
    }
  }

  [[nodiscard]] const PlySources& sources() const { return sources_; }

 private:
  using Properties = std::map<std::string, const PlyProperty*>;

  /// NAME_x, NAME_y and NAME_z, or NAME_0 and so on, for as long as they are there.
  static std::vector<std::string> components_from(const std::string& first, const Properties& all) {
    const bool is_lettered = first.ends_with("_x");
    std::vector<std::string> names;
    if (!is_lettered && !first.ends_with("_0")) return names;
    const std::string stem = first.substr(0, first.size() - 1);
    for (int k = 0; !is_lettered || k < 4; ++k) {
      std::string name = is_lettered ? stem + "xyzw"[k] : stem + std::to_string(k);
      if (!all.contains(name)) break;
      names.push_back(std::move(name));
    }
    return names;
  }

  bool leave_out(const std::string& name, std::string_view cause) {
    warnings_.push_back(
        fmt::format("{}: \"{}\" {}, so it is left out.", geometry_.source, printable(name), cause));
    return false;
  }

  bool add(Attribute attribute, const std::vector<double>& numbers, bool is_float,
           PlySource source) {
    if (!is_float && std::ranges::all_of(numbers, is_whole)) {
      attribute.values = std::vector<std::int32_t>(numbers.begin(), numbers.end());
    } else {
      std::vector<float> floats(numbers.begin(), numbers.end());
      if (!std::ranges::all_of(floats, [](float v) { return std::isfinite(v); }))
        return leave_out(attribute.name, "has a number that is not finite");
      attribute.values = std::move(floats);
    }
    // Vertices and faces may use the same name, but attributes may not.
    const std::string stem = attribute.name;
    for (int& copies = copies_[stem]; !names_.insert(attribute.name).second;)
      attribute.name = fmt::format("{}{}", stem, ++copies + 1);
    sources_[attribute.name] = std::move(source);
    geometry_.attributes.push_back(std::move(attribute));
    return true;
  }

  bool add_columns(Attribute attribute, const std::vector<std::string>& names, bool is_float) {
    Properties& unused = unused_[attribute.domain];
    if (!std::ranges::all_of(names, [&](const auto& name) { return unused.contains(name); }) ||
        std::set(names.begin(), names.end()).size() < names.size()) {
      return false;
    }
    const bool is_colour = (attribute.name == "color" || attribute.name == "alpha") && is_float;
    PlySource source{names};
    const std::size_t count = geometry_.count(attribute.domain);
    std::vector<double> numbers(count * names.size());
    for (std::size_t k = 0; k < names.size(); ++k) {
      const PlyProperty& property = *unused.extract(names[k]).mapped();
      const bool has_floats = property.type >= PlyType::kFloat32;
      const double full = !is_colour || has_floats            ? 1
                          : property.type == PlyType::kUint16 ? 65535
                                                              : 255;
      is_float = is_float || has_floats;
      source.is_scaled = source.is_scaled || full != 1;
      for (std::size_t i = 0; i < count; ++i) {
        numbers[i * names.size() + k] =
            property.numbers[attribute.domain == Domain::kPoint ? i : elements_.rows[i]] / full;
      }
    }
    attribute.width = static_cast<int>(names.size());
    return add(std::move(attribute), numbers, is_float, std::move(source));
  }

  /// A width of 0 is found from the list's length.
  bool add_list(Attribute attribute, const PlyProperty& list) {
    std::vector<double> numbers;
    numbers.reserve(list.numbers.size());
    for (int e = 0; e < geometry_.element_count(); ++e) {
      const auto values = list.row(elements_.rows[e]);
      const std::size_t corners = geometry_.element(e).size();
      if (attribute.width == 0) attribute.width = static_cast<int>(values.size() / corners);
      if (values.empty() || values.size() != corners * attribute.width)
        return leave_out(list.name, "does not have a value for each corner");
      numbers.insert(numbers.end(), values.begin(), values.end());
    }
    return attribute.width > 0 &&
           add(std::move(attribute), numbers, list.type >= PlyType::kFloat32, {{list.name}});
  }

  bool add_declared(const std::vector<std::string_view>& words) {
    const auto* domain = std::ranges::find(kPlyDomains, words[2]);
    const double width = number_in_word(words[4]).value_or(0);
    if (domain == kPlyDomains.end() || !is_whole(width) || width < 1) return false;
    Attribute attribute{text_of_ply_word(words[1]),
                        static_cast<Domain>(domain - kPlyDomains.begin()), static_cast<int>(width)};
    const bool is_float = words[3] == "float";
    const std::vector<std::string> content(words.begin() + 5, words.end());
    if (attribute.domain == Domain::kCorner) {
      const auto list = unused_[Domain::kCorner].extract(content.front());
      return !list.empty() && add_list(std::move(attribute), *list.mapped());
    }
    if (attribute.domain != Domain::kConstant)
      return add_columns(std::move(attribute), content, is_float);
    std::vector<double> numbers(content.size());
    std::ranges::transform(content, numbers.begin(), [](const std::string& word) {
      return number_in_word(word).value_or(std::numeric_limits<double>::quiet_NaN());
    });
    return add(std::move(attribute), numbers, is_float, {});
  }

  const PlyElementRows& elements_;
  Geometry& geometry_;
  Warnings& warnings_;
  std::map<Domain, Properties> unused_;
  std::set<std::string> names_;
  std::map<std::string, int> copies_;
  PlySources sources_;
};

}  // namespace

// A header cannot hold an empty word, so a lone "%" stands for one.
std::string text_of_ply_word(std::string_view word) {
  return word == "%" ? "" : percent_decoded(word);
}

PlySources add_ply_attributes(const PlyTables& tables, const PlyElement& vertices,
                              const std::set<std::string>& positions,
                              const PlyElementRows& elements, Geometry& geometry,
                              Warnings& warnings) {
  AttributeReader reader(vertices, positions, elements, geometry, warnings);
  reader.add_declared(tables);
  reader.add_others();
  return reader.sources();
}

}  // namespace sinew::formats
