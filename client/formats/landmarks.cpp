#include <fmt/format.h>
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <numeric>
#include <optional>

#include "client/formats/codecs.h"
#include "client/formats/files.h"
#include "core/geometry/errors.h"

namespace sinew::formats {
namespace {

Geometry named_points(const std::string& file, const std::vector<double>& numbers,
                      std::vector<std::string> names) {
  Geometry landmarks{.source = file};
  landmarks.set_positions(Positions::Map(numbers.data(), 3, std::ssize(names)));
  if (std::ranges::count(names, "") == std::ssize(names)) return landmarks;
  std::vector<std::int32_t> indices(names.size());
  std::iota(indices.begin(), indices.end(), 0);
  landmarks.set_attribute({"name", Domain::kPoint, 1, std::move(indices), std::move(names)});
  return landmarks;
}

/// The pieces of `text` between any of `separators`, leaving out empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (auto start = text.find_first_not_of(separators); start != text.npos;) {
    const auto end = text.find_first_of(separators, start);
    pieces.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return pieces;
}

std::optional<double> to_number(std::string_view word) {
  std::string text(word.substr(word.starts_with('+') ? 1 : 0));
  std::ranges::replace(text, ',', '.');
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value)
                                                                  : std::nullopt;
}

}  // namespace

Geometry parse_landmark_table(std::string_view text, const std::string& name) {
  std::vector<double> numbers;
  std::vector<std::string> names;
  for (const std::string_view row : split(text, "\r\n")) {
    // Where semicolons or tabs part the cells, a comma is a decimal point.
    const auto words = split(row, row.find_first_of(";\t") == row.npos ? ", \"" : "; \t\"");
    if (words.empty() || words[0].starts_with('#')) continue;
    const auto tail =
        std::find_if(words.rbegin(), words.rend(), [](auto word) { return !to_number(word); }) -
        words.rbegin();
    if (tail == 0 && names.empty()) continue;  // A title or a header.
    if (tail < 3 || tail > 4) {
      throw InputError(
          fmt::format("{}: the row \"{}\" is not a landmark. Write a name, then x, y and z.", name,
                      printable(row.substr(0, 80))));
    }
    for (auto word = words.end() - 3; word != words.end(); ++word)
      numbers.push_back(*to_number(*word));
    names.push_back(fmt::format("{}", fmt::join(words.begin(), words.end() - 3, " ")));
  }
  return named_points(name, numbers, std::move(names));
}

Geometry parse_landmark_json(std::string_view text, const std::string& name) {
  const auto fail = [&] {
    throw InputError(fmt::format(
        R"({}: it is not a set of landmarks. Write {{"nose": [0, 1.5, 0.1], ...}}.)", name));
  };
  google::protobuf::Struct object;
  if (!google::protobuf::util::JsonStringToMessage(std::string(text), &object).ok()) fail();
  std::vector<double> numbers;
  std::vector<std::string> names;
  for (const auto& [key, value] : std::map<std::string, google::protobuf::Value>(
           object.fields().begin(), object.fields().end())) {
    const auto& list = value.list_value().values();
    if (list.size() != 3 || !std::ranges::all_of(list, &google::protobuf::Value::has_number_value))
      fail();
    for (const auto& number : list) numbers.push_back(number.number_value());
    names.push_back(key);
  }
  return named_points(name, numbers, std::move(names));
}

}  // namespace sinew::formats
