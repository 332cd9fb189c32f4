#include "client/formats/format.h"

#include "client/formats/codecs.h"
#include "client/formats/input_limits.h"

namespace sinew::formats {

Format hair_format() {
  return {
      .name = "HAIR",
      .extensions = {".hair"},
      .space = Format::Space::kUnstated,
      .read =
          [](const std::filesystem::path& path, Kind /*preferred*/, Warnings& /*warnings*/) {
            return parse_hair(read_within(path, kMostInputBytes, "any file", check_hair_start),
                              printable(path.string()));
          },
      .write =
          [](const Geometry& geometry, AttributeSource& attributes, const Asset& /*asset*/,
             const Writing& writing) {
            return OutputFile{writing.path,
                              write_hair(geometry, attributes, printable(writing.path.string()))};
          },
  };
}

Format tfx_format() {
  return {
      .name = "TFX",
      .extensions = {".tfx"},
      .space = Format::Space::kUnstated,
      .read =
          [](const std::filesystem::path& path, Kind /*preferred*/, Warnings& /*warnings*/) {
            return parse_tfx(read_within(path, kMostInputBytes, "any file", check_tfx_start),
                             printable(path.string()));
          },
      .write =
          [](const Geometry& geometry, AttributeSource& attributes, const Asset& /*asset*/,
             const Writing& writing) {
            return OutputFile{writing.path,
                              write_tfx(geometry, attributes, printable(writing.path.string()))};
          },
  };
}

}  // namespace sinew::formats
