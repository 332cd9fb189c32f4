#include "client/formats/format.h"

#include "client/formats/gltf.h"
#include "client/formats/gltf/reader.h"
#include "client/formats/gltf/write/writers.h"

namespace sinew::formats {

Format gltf_format() {
  return {
      .name = "glTF",
      .extensions = {".glb", ".gltf", ".vrm"},
      .kinds = {Kind::kMesh, Kind::kCurves, Kind::kPoints},
      .space = Format::Space::kMetresYUp,
      .holds_materials = true,
      .holds_rigs = true,
      .holds_many_clips = true,
      .read = gltf::read_still,
      .read_character =
          [](const Source& source, Warnings& warnings) {
            return TimedCharacter{read_character(source.path, source.clip, warnings)};
          },
      .read_asset = gltf::read_whole_asset,
      .write = gltf::write_geometry,
      .write_character = gltf::write_character,
      .write_back = gltf::write_back,
      .copy = gltf::write_copy,
  };
}

}  // namespace sinew::formats
