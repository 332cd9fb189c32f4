#include "client/formats/format.h"

#include "client/formats/codecs.h"
#include "client/formats/input_limits.h"
#include "client/formats/text.h"

namespace sinew::formats {

Format ply_format() {
  return {
      .name = "PLY",
      .extensions = {".ply"},
      .holds_bezier_handles = true,
      .read =
          [](const std::filesystem::path& path, Kind preferred, Warnings& warnings) {
            const std::string bytes =
                read_within(path, kMostInputBytes, "any file", check_ply_start);
            return parse_ply(without_byte_order_mark(bytes), printable(path.string()), preferred,
                             warnings);
          },
      .write =
          [](const Geometry& geometry, AttributeSource& attributes, const Asset& /*asset*/,
             const Writing& writing) {
            return OutputFile{writing.path, write_ply(geometry, attributes, writing.as_text)};
          },
  };
}

}  // namespace sinew::formats
