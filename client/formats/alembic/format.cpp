#include "client/formats/format.h"

#include "client/formats/alembic/reading/reader.h"
#include "client/formats/alembic/writing/writer.h"

namespace sinew::formats {

Format alembic_format() {
  return {
      .name = "Alembic",
      .extensions = {".abc"},
      .kinds = {Kind::kMesh, Kind::kCurves, Kind::kPoints},
      .holds_bezier_handles = true,
      .read_samples = alembic::read_frames,
      .read_asset = alembic::read_extras,
      .open_scene = alembic::open_scene,
      .copy = alembic::copy_archive,
  };
}

}  // namespace sinew::formats
