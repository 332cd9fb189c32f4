#include "client/formats/format.h"

#include "client/formats/fbx/scene.h"

namespace sinew::formats {

Format fbx_format() {
  return {
      .name = "FBX",
      .extensions = {".fbx"},
      .space = Format::Space::kDeclared,
      .read = [](const std::filesystem::path& path, Kind /*preferred*/,
                 Warnings& /*warnings*/) { return fbx::Scene(path).still(); },
      .read_character =
          [](const Source& source, Warnings& warnings) {
            return TimedCharacter{fbx::Scene(source.path).character(source.clip, warnings)};
          },
      .read_asset =
          [](const Source& source, Warnings& /*warnings*/) {
            return fbx::Scene(source.path).asset(source.clip);
          },
  };
}

}  // namespace sinew::formats
