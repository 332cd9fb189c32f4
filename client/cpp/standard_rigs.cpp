// Reads the files of client/python/sinew/standard_rigs, whose README gives their form.
// _standard_rigs.py does the same for Python, and a test compares the two.
#include "client/cpp/standard_rigs.h"

#include <fmt/format.h>
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <array>
#include <functional>
#include <set>
#include <stdexcept>

#include "core/geometry/errors.h"
#include "sinew/v1/job.pb.h"

namespace sinew::client {
namespace {

using Json = google::protobuf::Value;
using Names = std::vector<std::string>;

/// The text of each file by its stem, without comments. CMakeLists.txt writes the list.
const std::map<std::string, std::string>& definition_texts() {
  static const std::map<std::string, std::string> texts = {
#include "standard_rigs.inc"
  };
  return texts;
}

template <class Map>
std::string listed_keys(const Map& map) {
  std::string list;
  for (const auto& [key, value] : map) list += (list.empty() ? "" : ", ") + key;
  return list.empty() ? "none" : list;
}

Json read_definition(const std::string& name) {
  if (!definition_texts().contains(name)) {
    throw InputError(fmt::format("There is no standard rig '{}'. There are: {}.", name,
                                 listed_keys(definition_texts())));
  }
  Json definition;
  const auto status =
      google::protobuf::util::JsonStringToMessage(definition_texts().at(name), &definition);
  if (!status.ok()) throw std::logic_error(name + ".jsonc: " + status.ToString());
  return definition;
}

bool has_key(const Json& object, const std::string& key) {
  return object.struct_value().fields().contains(key);
}
const Json& value_at(const Json& object, const std::string& key) {
  return object.struct_value().fields().at(key);
}
Json& place_at(Json& object, const std::string& key) {
  return (*object.mutable_struct_value()->mutable_fields())[key];
}
void append_to(Json& list, const Json& member) {
  *list.mutable_list_value()->add_values() = member;
}

RigOptions options_in(const Json& object) {
  RigOptions options;
  for (const auto& [key, value] : object.struct_value().fields()) {
    if (value.has_bool_value()) {
      options[key] = value.bool_value();
    } else if (value.has_string_value()) {
      options[key] = value.string_value();
    } else {
      Names& names = options[key].emplace<Names>();
      for (const Json& member : value.list_value().values()) names.push_back(member.string_value());
    }
  }
  return options;
}

void require_known_options(const std::string& name, const RigOptions& options) {
  const RigOptions defaults = options_in(value_at(read_definition(name), "options"));
  for (const auto& [key, value] : options) {
    if (!defaults.contains(key)) {
      throw InputError(fmt::format("The rig '{}' has no option '{}'. It has: {}.", name, key,
                                   listed_keys(defaults)));
    }
    constexpr std::array kTypes = {"true or false", "a string", "a list of strings"};
    if (const std::size_t type = defaults.at(key).index(); type != value.index())
      throw InputError(fmt::format("The option '{}' must be {}.", key, kTypes.at(type)));
  }
}

/// The text before and after the first `separator`. If there is none, the second is empty.
std::pair<std::string, std::string> split_once(const std::string& text,
                                               const std::string& separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string::npos) return {text, ""};
  return {text.substr(0, at), text.substr(at + separator.size())};
}

/// Puts an option's value in the place of each {NAME}.
std::string filled(const std::string& text, const RigOptions& options) {
  const auto [before, rest] = split_once(text, "{");
  if (rest.empty()) return text;
  const auto [name, after] = split_once(rest, "}");
  return before + std::get<std::string>(options.at(name)) + filled(after, options);
}

void claim_name(const Json& name, std::set<std::string>& taken) {
  if (taken.insert(name.string_value()).second) return;
  throw InputError(
      fmt::format("'{}' has the name of another node or output. Rename it.", name.string_value()));
}

/// Finds what one standard rig adds to a rig.
class Expansion {
 public:
  explicit Expansion(const v1::Rig& rig) {
    for (const v1::Node& node : rig.nodes()) nodes_.insert(node.name());
    for (const v1::Output& output : rig.outputs()) outputs_.insert(output.name());
  }

  /// What is added, as a job's JSON.
  Json job(const std::string& name, const RigOptions& options) {
    Json added;
    use(name, options, [&](const Json& step) {
      if (has_key(step, "check")) {
        append_to(place_at(added, "checks"), value_at(step, "check"));
      } else if (has_key(step, "output")) {
        Json output;
        claim_name(place_at(output, "name") = value_at(step, "output"), outputs_);
        place_at(output, "from") = value_at(step, "from");
        append_to(place_at(place_at(added, "rig"), "outputs"), output);
      } else {
        claim_name(value_at(step, "name"), nodes_);
        append_to(place_at(place_at(added, "rig"), "nodes"), step);
      }
    });
    return added;
  }

 private:
  /// Takes each value as soon as it is expanded, so that a step sees the nodes before it.
  using Take = std::function<void(const Json&)>;

  void use(const std::string& name, const RigOptions& given, const Take& take) const {
    const Json definition = read_definition(name);
    RigOptions options = options_in(value_at(definition, "options"));
    for (auto& [key, value] : options) {
      if (given.contains(key)) value = given.at(key);
    }
    expand_each(value_at(definition, "steps"), options, take);
  }

  void expand_each(const Json& values, const RigOptions& options, const Take& take) const {
    if (!values.has_list_value()) return expand(values, options, take);
    for (const Json& value : values.list_value().values()) expand(value, options, take);
  }

  /// Gives `take` whatever takes the value's place: nothing, one value or several.
  void expand(const Json& value, const RigOptions& options, const Take& take) const {
    if (value.string_value().starts_with('@')) {
      expand_input(value.string_value(), options, take);
    } else if (has_key(value, "if")) {
      const char* branch = holds(value_at(value, "if").string_value(), options) ? "then" : "else";
      if (has_key(value, branch)) expand_each(value_at(value, branch), options, take);
    } else if (has_key(value, "for")) {
      RigOptions inner = options;
      for (const auto& member : std::get<Names>(options.at(value_at(value, "in").string_value()))) {
        inner[value_at(value, "for").string_value()] = member;
        expand_each(value_at(value, "then"), inner, take);
      }
    } else if (has_key(value, "use")) {
      RigOptions given;
      if (has_key(value, "with"))
        given = options_in(expand_parts(value_at(value, "with"), options));
      given.insert(options.begin(), options.end());
      use(value_at(value, "use").string_value(), given, take);
    } else {
      take(expand_parts(value, options));
    }
  }

  [[nodiscard]] Json expand_parts(const Json& value, const RigOptions& options) const {
    Json result;
    if (value.has_string_value()) {
      result.set_string_value(filled(value.string_value(), options));
    } else if (value.has_list_value()) {
      result.mutable_list_value();
      expand_each(value, options, [&](const Json& member) { append_to(result, member); });
    } else if (value.has_struct_value()) {
      result.mutable_struct_value();
      for (const auto& field : value.struct_value().fields())
        expand(field.second, options,
               [&](const Json& own) { place_at(result, field.first) = own; });
    } else {
      result = value;
    }
    return result;
  }

  [[nodiscard]] bool holds(const std::string& condition, const RigOptions& options) const {
    if (condition.starts_with('@')) return nodes_.contains(filled(condition.substr(1), options));
    const auto [member, list] = split_once(condition, " in ");
    if (list.empty()) return std::get<bool>(options.at(condition));
    return std::ranges::count(std::get<Names>(options.at(list)), filled(member, options)) > 0;
  }

  void expand_input(const std::string& text, const RigOptions& options, const Take& take) const {
    const bool is_optional = text.ends_with('?');
    std::string choices = text.substr(1, text.size() - (is_optional ? 2 : 1));
    while (!choices.empty()) {
      // Split before it is filled in, since a layer's name may hold any character.
      const auto [choice, others] = split_once(choices, " | ");
      const auto [node, output] = split_once(choice, ".");
      if ((others.empty() && !is_optional) || nodes_.contains(filled(node, options))) {
        Json found;
        place_at(found, "node").set_string_value(filled(node, options));
        place_at(found, "output").set_string_value(filled(output, options));
        return take(found);
      }
      choices = others;
    }
  }

  std::set<std::string> nodes_;
  std::set<std::string> outputs_;
};

}  // namespace

std::vector<std::string> add_standard_rig(Rig& rig, const std::string& name,
                                          const RigOptions& options) {
  require_known_options(name, options);
  std::string text;
  v1::Job added;
  auto status =
      google::protobuf::util::MessageToJsonString(Expansion(rig.message).job(name, options), &text);
  if (status.ok()) status = google::protobuf::util::JsonStringToMessage(text, &added);
  if (!status.ok()) throw std::logic_error(name + ".jsonc: " + status.ToString());
  rig.message.MergeFrom(added.rig());
  return {added.checks().begin(), added.checks().end()};
}

}  // namespace sinew::client
