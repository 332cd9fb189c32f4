#pragma once

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

// Checked access to a glTF file's JSON. A member that is absent, or null, has its default.
namespace sinew::formats::gltf {

using Json = nlohmann::json;

/// Damage, in words that follow the file's name. `naming_the_file` makes it an InputError.
class Damage : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Follows a path of keys. Null if one is missing.
template <class... Keys>
const Json& member(const Json& object, std::string_view key, const Keys&... further) {
  static const Json kNull;
  const auto found = object.find(key);
  const Json& value = found != object.end() ? *found : kNull;
  if constexpr (sizeof...(Keys) > 0) {
    return member(value, further...);
  } else {
    return value;
  }
}

inline const Json::array_t& list_in(const Json& object, std::string_view key) {
  static const Json::array_t kNone;
  const Json& list = member(object, key);
  if (list.is_null()) return kNone;
  if (!list.is_array()) throw Damage(fmt::format("a {:?} is not a list", key));
  return list.get_ref<const Json::array_t&>();
}

inline const Json::object_t& entries_in(const Json& object, std::string_view key) {
  static const Json::object_t kNone;
  const Json& entries = member(object, key);
  return entries.is_object() ? entries.get_ref<const Json::object_t&>() : kNone;
}

/// For changing its items. It adds no member.
inline std::span<Json> items_in(Json& object, std::string_view key) {
  if (list_in(object, key).empty()) return {};
  return object.find(key)->get_ref<Json::array_t&>();
}

inline int count_in(const Json& object, std::string_view key) {
  return static_cast<int>(list_in(object, key).size());
}

/// Returns the item's index.
inline int append_to(Json& object, const char* key, Json item) {
  object[key].push_back(std::move(item));
  return count_in(object, key) - 1;
}

inline int as_index(const Json& value) {
  const double number = value.is_number() ? value.get<double>() : 0.5;
  if (number == std::floor(number) && std::abs(number) < 2e9) return static_cast<int>(number);
  throw Damage(fmt::format("it has {} in place of an index",
                           value.is_number() ? value.dump() : value.type_name()));
}

inline int index_in(const Json& object, std::string_view key, int usual = -1) {
  const Json& value = member(object, key);
  return value.is_null() ? usual : as_index(value);
}

inline double number_in(const Json& object, std::string_view key, double usual) {
  const Json& value = member(object, key);
  return value.is_number() ? value.get<double>() : usual;
}

/// A length, an offset or a count.
inline std::size_t size_in(const Json& object, std::string_view key) {
  const double number = number_in(object, key, 0);
  if (number >= 0 && number < 1e19) return static_cast<std::size_t>(number);
  throw Damage(fmt::format("a {} is {}", key, number));
}

inline bool flag_in(const Json& object, std::string_view key, bool usual = false) {
  const Json& value = member(object, key);
  return value.is_boolean() ? value.get<bool>() : usual;
}

inline std::string_view as_text(const Json& value, std::string_view usual = {}) {
  return value.is_string() ? value.get_ref<const std::string&>() : usual;
}

inline std::string_view text_in(const Json& object, std::string_view key,
                                std::string_view usual = {}) {
  return as_text(member(object, key), usual);
}

/// `usual`, unless the member is a list of as many numbers.
template <class Vector>
Vector vector_in(const Json& object, std::string_view key, Vector usual) {
  const Json::array_t& list = list_in(object, key);
  if (std::ssize(list) != usual.size()) return usual;
  for (int k = 0; k < usual.size(); ++k) usual[k] = list[k].get<double>();
  return usual;
}

template <class Numbers>
Json as_list(const Numbers& numbers) {
  Json list = Json::array();
  for (const double number : numbers) list.push_back(number + 0.0);  // Makes -0 into 0.
  return list;
}

inline bool has_extension(const Json& owner, std::string_view name) {
  return !member(owner, "extensions", name).is_null();
}

inline void erase_extension(Json& owner, const char* name) {
  if (!has_extension(owner, name)) return;
  owner["extensions"].erase(name);
  if (owner["extensions"].empty()) owner.erase("extensions");
}

/// Calls `visit` with the key and value of each member at any depth, but for those inside "extras".
template <class AnyJson, class Visit>
void for_each_member(AnyJson& value, const Visit& visit) {
  if (!value.is_structured()) return;
  for (auto child = value.begin(); child != value.end(); ++child) {
    if (value.is_object()) visit(child.key(), *child);
    if (!value.is_object() || child.key() != "extras") for_each_member(*child, visit);
  }
}

}  // namespace sinew::formats::gltf
