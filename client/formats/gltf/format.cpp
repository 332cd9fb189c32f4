#include "client/formats/format.h"

#include "client/formats/codecs.h"
#include "client/formats/gltf.h"

namespace sinew::formats {

Format gltf_format() {
  return {
      .name = "glTF",
      .extensions = {".glb", ".gltf"},
      .kinds = {Kind::kMesh, Kind::kCurves, Kind::kPoints},
      .space = Format::Space::kMetresYUp,
      .holds_rigs = true,
      .read = read_gltf,
      .read_character =
          [](const Source& source, Warnings& warnings) {
            return TimedCharacter{read_character(source.path, source.clip, warnings)};
          },
      .read_asset =
          [](const Source& source, Warnings& warnings) {
            Character character = read_character(source.path, source.clip, warnings);
            if (!character.is_skinned() && character.morphs.empty() && character.channels.empty())
              return Asset{};
            return Asset{.rig = TimedCharacter{std::move(character)}};
          },
      .write =
          [](const Geometry& geometry, AttributeSource& attributes, const Asset& /*asset*/,
             const Writing& writing) {
            return OutputFile{writing.path,
                              write_gltf(geometry, attributes, printable(writing.path.string()),
                                         /*is_binary=*/extension_of(writing.path) == ".glb")};
          },
      .write_character =
          [](const Character& character, AttributeSource& attributes, const Asset& /*asset*/,
             const Writing& writing) {
            return OutputFile{writing.path,
                              write_gltf(character, attributes,
                                         /*is_binary=*/extension_of(writing.path) == ".glb")};
          },
  };
}

}  // namespace sinew::formats
