#include "client/formats/format.h"

#include "client/formats/codecs.h"
#include "client/formats/input_limits.h"
#include "client/formats/text.h"

namespace sinew::formats {

Format obj_format() {
  return {
      .name = "OBJ",
      .extensions = {".obj"},
      .kinds = {Kind::kMesh, Kind::kCurves},
      .space = Format::Space::kUnstated,
      .read =
          [](const std::filesystem::path& path, Kind preferred, Warnings& warnings) {
            const std::string text =
                read_within(path, kMostInputBytes, "any file", check_obj_start);
            return parse_obj(without_byte_order_mark(text), printable(path.string()), preferred,
                             warnings);
          },
      .write =
          [](const Geometry& geometry, AttributeSource& attributes, const Asset& /*asset*/,
             const Writing& writing) {
            return OutputFile{writing.path,
                              write_obj(geometry, attributes, printable(writing.path.string()))};
          },
  };
}

}  // namespace sinew::formats
