#include "client/formats/obj/library.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "client/formats/input_limits.h"
#include "client/formats/obj/document.h"
#include "client/formats/obj/statements.h"
#include "core/geometry/errors.h"

namespace sinew::formats {
namespace {

constexpr std::uintmax_t kMostLibraryBytes = std::uintmax_t{64} << 20;

ObjLibrary open_library(const std::filesystem::path& folder, std::string_view name) {
  ObjLibrary library{std::string(name), find_named_file(folder, name).value_or("")};
  if (library.path.empty()) return library;
  std::string text;
  try {
    text = read_within(library.path, kMostLibraryBytes, "a material library");
  } catch (const InputError&) {
    return library;  // It counts as missing, which does not stop the geometry from being read.
  }
  for (ObjStatements statements(without_byte_order_mark(text)); statements.next();) {
    if (statements.keyword() != "newmtl") continue;
    library.text = without_byte_order_mark(text);
    break;
  }
  return library;
}

struct MapOption {
  std::string_view name;
  std::size_t most_words;  // After the first, only numbers count.
};

constexpr std::array<MapOption, 14> kMapOptions = {{{"-o", 3},
                                                    {"-s", 3},
                                                    {"-t", 3},
                                                    {"-mm", 2},
                                                    {"-bm", 1},
                                                    {"-blendu", 1},
                                                    {"-blendv", 1},
                                                    {"-boost", 1},
                                                    {"-cc", 1},
                                                    {"-clamp", 1},
                                                    {"-colorspace", 1},
                                                    {"-imfchan", 1},
                                                    {"-texres", 1},
                                                    {"-type", 1}}};

void apply_map_option(std::string_view name, std::span<const std::string_view> words,
                      MapStatement& map) {
  const auto number = [&](std::size_t k, double usual) {
    const double given = k < words.size() ? number_in_word(words[k]).value_or(usual) : usual;
    return std::isfinite(static_cast<float>(given)) ? given : usual;
  };
  if (name == "-o") {
    map.placement.uv_offset = Eigen::Vector2d(number(0, 0), number(1, 0));
  } else if (name == "-s") {
    map.placement.uv_scale = Eigen::Vector2d(number(0, 1), number(1, 1));
  } else if (name == "-clamp") {
    map.placement.repeats = words[0] != "on";
  } else if (name == "-imfchan") {
    const std::size_t channel = std::string_view("rgbm").find(words[0][0]);
    map.placement.channel = channel == std::string_view::npos ? 0 : static_cast<int>(channel);
    map.names_channel = true;
  } else if ((name == "-bm" && number(0, 1) != 1) ||
             (name == "-mm" && (number(0, 0) != 0 || number(1, 1) != 1)) ||
             (name == "-t" && (number(0, 0) != 0 || number(1, 0) != 0))) {
    map.other_options.emplace_back(name);
  }
}

}  // namespace

std::vector<ObjLibrary> find_libraries(const std::filesystem::path& obj,
                                       std::span<const std::string_view> words) {
  // A space may be part of a name, so only an extension shows where one ends.
  std::vector<ObjLibrary> libraries;
  std::set<std::string_view> seen;
  for (std::size_t first = 0, end = 1; end <= words.size(); ++end) {
    const std::string word = lower_case(std::string(words[end - 1]));
    if (end < words.size() && !word.ends_with(".mtl") && !word.ends_with(".mtl\"")) continue;
    const std::string_view name = text_of_words(words.subspan(first, end - first));
    if (seen.insert(name).second) libraries.push_back(open_library(obj.parent_path(), name));
    first = end;
  }
  // A pair of files is often renamed with no change to the statement.
  if (libraries.size() == 1 && libraries[0].path.empty()) {
    ObjLibrary twin = open_library(obj.parent_path(), obj.stem().string() + ".mtl");
    if (!twin.text.empty()) libraries[0] = std::move(twin);
  }
  return libraries;
}

MapStatement parse_map_statement(std::span<const std::string_view> words) {
  MapStatement map;
  const auto option_named = [](std::string_view word) {
    return std::ranges::find(kMapOptions, word, &MapOption::name);
  };
  // Maya writes options after the name.
  while (!words.empty()) {
    const auto* option = option_named(words[0]);
    std::size_t end = 1;
    if (option == kMapOptions.end()) {
      while (end < words.size() && option_named(words[end]) == kMapOptions.end()) ++end;
      if (map.file.empty()) map.file = text_of_words(words.first(end));
    } else if (words.size() > 1) {
      end = 2;
      while (end <= option->most_words && end < words.size() && number_in_word(words[end])) ++end;
      apply_map_option(words[0], words.subspan(1, end - 1), map);
    }
    words = words.subspan(end);
  }
  return map;
}

std::vector<std::filesystem::path> files_named_by_obj(const std::filesystem::path& path) {
  const std::string text = read_obj_text(path);
  std::set<std::filesystem::path> named;
  for (ObjStatements statements(text); statements.next();) {
    if (statements.keyword() != "mtllib") continue;
    for (const ObjLibrary& library : find_libraries(path, statements.arguments())) {
      if (library.path.empty() || !named.insert(library.path).second) continue;
      for (ObjStatements own(library.text); own.next();) {
        if (!ObjStatements::is_map(own.keyword())) continue;
        const std::string_view name = parse_map_statement(own.arguments()).file;
        if (const auto found = find_named_file(library.path.parent_path(), name))
          named.insert(*found);
      }
    }
  }
  return {named.begin(), named.end()};
}

}  // namespace sinew::formats
