#include "client/formats/format.h"

#include <algorithm>

namespace sinew::formats {

const std::vector<Format>& all_formats() {
  static const std::vector<Format> kFormats = {
      alembic_format(),      //
      fbx_format(),          //
      gltf_format(),         //
      hair_format(),         //
      obj_format(),          //
      ply_format(),          //
      stl_format(),          //
      strand_data_format(),  //
      tfx_format(),          //
      usd_format(),          //
  };
  return kFormats;
}

const Format& format_of(const std::filesystem::path& path) {
  static const Format kUnknown;
  const std::string extension = extension_of(path);
  for (const Format& format : all_formats()) {
    if (std::ranges::count(format.extensions, extension) > 0) return format;
  }
  return kUnknown;
}

}  // namespace sinew::formats
