#include "client/formats/format.h"

#include "client/formats/obj/asset_reader.h"
#include "client/formats/obj/document.h"
#include "client/formats/obj/write_back.h"
#include "client/formats/obj/writer.h"

namespace sinew::formats {

Format obj_format() {
  return {
      .name = "OBJ",
      .extensions = {".obj"},
      .kinds = {Kind::kMesh, Kind::kCurves},
      .space = Format::Space::kUnstated,
      .holds_materials = true,
      .read =
          [](const std::filesystem::path& path, Kind preferred, Warnings& warnings) {
            return parse_obj(read_obj_text(path), printable(path.string()), preferred, warnings);
          },
      .read_asset = [](const Source& source,
                       Warnings& /*warnings*/) { return read_obj_asset(source); },
      .write = write_obj,
      .write_back = write_obj_back,
      .copy = copy_obj,
  };
}

}  // namespace sinew::formats
