#include "client/formats/dependencies.h"

#include <fmt/format.h>

#include "client/formats/codecs.h"
#include "client/formats/files.h"
#include "client/formats/gltf/side_files.h"
#include "client/formats/input_limits.h"
#include "client/formats/obj/statements.h"
#include "client/formats/text.h"
#include "client/formats/usd/shots.h"
#include "core/geometry/errors.h"

namespace sinew::formats {
namespace {

using Paths = std::vector<std::filesystem::path>;

/// Of an OBJ file or a material library. A name may hold spaces, and follow options or other names,
/// so each word counts, and so does all from there to the line's end.
Paths names_in_statements(const std::filesystem::path& path, bool is_library) {
  std::string text = read_within(path, kMostInputBytes, "any file", check_obj_start);
  std::ranges::replace(text, '\\', '/');  // As Windows writes paths.
  Paths named;
  for (ObjStatements statements(without_byte_order_mark(text)); statements.next();) {
    const std::vector<std::string_view>& words = statements.words();
    if (!is_library && words[0] != "mtllib") continue;
    for (auto word = words.end() - 1; word != words.begin() && words.end() - word < 20; --word) {
      named.push_back(path.parent_path() / *word);
      named.push_back(path.parent_path() / fmt::to_string(fmt::join(word, words.end(), " ")));
    }
  }
  return named;
}

void add_obj_dependencies(const std::filesystem::path& path, Paths& named) {
  for (const auto& library : names_in_statements(path, /*is_library=*/false)) {
    if (std::error_code error; !is_regular_file(library, error) || is_empty(library, error))
      continue;
    named.push_back(library);
    std::ranges::move(names_in_statements(library, /*is_library=*/true), std::back_inserter(named));
  }
}

}  // namespace

Paths dependencies_of(const Paths& files) {
  Paths named;
  Paths stages;
  for (const auto& path : files) {
    if (std::error_code error; !is_regular_file(path, error)) continue;
    if (is_usd(path)) stages.push_back(path);
    try {
      if (is_gltf(path)) std::ranges::move(gltf::side_files(path), std::back_inserter(named));
      if (extension_of(path) == ".obj") add_obj_dependencies(path, named);
    } catch (const InputError&) {
      continue;  // Whoever needs it will say what is wrong.
    }
  }
  if (!stages.empty()) std::ranges::move(usd_dependencies(stages), std::back_inserter(named));
  return named;
}

}  // namespace sinew::formats
