// All that Sinew does with a whole glTF file: decompressing, copying and writing back.

#include "client/formats/reading.h"
#include "client/formats/writing.h"
#include "tests/fuzz/subjects.h"
#include "tests/support/programs.h"

namespace sinew::fuzz {
namespace {

void exercise_gltf_asset(std::string_view bytes) {
  static const test::Scratch folder;
  formats::Warnings ignored;
  const formats::Source source{folder.write("in.glb", std::string(bytes))};
  Geometry mesh = formats::read_geometry(source.path, Kind::kMesh, ignored);
  const auto require_same_faces = [&](const formats::OutputFile& file) {
    const Geometry back = without_fail("read its own glTF", [&] {
      return formats::read_geometry(folder.write("out.glb", file.bytes), Kind::kMesh, ignored);
    });
    require(back.element_count() == mesh.element_count(), "glTF keeps the faces");
  };
  const formats::Origin origin{source, formats::read_asset(source, ignored)};
  if (const auto copy = formats::copy_within_format({source}, {"out.glb", ignored}))
    require_same_faces(*copy);
  mesh.points.row(1) *= 1.5F;
  formats::FileWriter writer("out.glb", {});
  writer.add(1, "mesh", mesh, &origin);
  require_same_faces(writer.finish(ignored));
}

}  // namespace

Subject gltf_asset_subject() {
  const auto seeds = [] {
    std::vector<std::string> files;
    for (const std::string name : {"draco_limb.glb", "meshopt_limb.glb", "card.gltf",
                                   "skinned_no_clip.gltf", "animation_pointer.gltf"})
      files.push_back(formats::read_file(seed_path("../../../formats/inputs/gltf/" + name)));
    return files;
  };
  return {seeds, exercise_gltf_asset};
}

}  // namespace sinew::fuzz
