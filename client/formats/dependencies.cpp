#include "client/formats/dependencies.h"

#include "client/formats/codecs.h"
#include "client/formats/fbx/textures.h"
#include "client/formats/files.h"
#include "client/formats/gltf/side_files.h"
#include "client/formats/obj/library.h"
#include "client/formats/ply/textures.h"
#include "client/formats/usd/shots.h"
#include "core/geometry/errors.h"

namespace sinew::formats {
namespace {

using Paths = std::vector<std::filesystem::path>;

}  // namespace

Paths dependencies_of(const Paths& files) {
  Paths named;
  Paths stages;
  for (const auto& path : files) {
    if (std::error_code error; !is_regular_file(path, error)) continue;
    if (is_usd(path)) stages.push_back(path);
    try {
      if (is_gltf(path)) std::ranges::move(gltf::side_files(path), std::back_inserter(named));
      if (extension_of(path) == ".obj")
        std::ranges::move(files_named_by_obj(path), std::back_inserter(named));
      if (extension_of(path) == ".ply")
        std::ranges::move(files_named_by_ply(path), std::back_inserter(named));
      if (extension_of(path) == ".fbx")
        std::ranges::move(fbx::texture_paths(path), std::back_inserter(named));
    } catch (const InputError&) {
      continue;  // Whoever needs it will say what is wrong.
    }
  }
  if (!stages.empty()) std::ranges::move(usd_dependencies(stages), std::back_inserter(named));
  return named;
}

}  // namespace sinew::formats
