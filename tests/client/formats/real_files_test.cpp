#include <set>
#include <sstream>

#include "client/formats/formats.h"
#include "tests/support/checks.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"

namespace sinew::test {
namespace {

using RealFiles = WithData;

TEST_F(RealFiles, AllOpenWithTheirPublishedCounts) {
  // The end of each file's path, its points, and its faces or strands. Where none are
  // published, they are counted from a glTF's accessors or an OBJ's lines.
  std::istringstream table(R"(
    sintel/head.obj 3046 5952 strands.tfx 182400 11400 guides_cm.tfx 7296 228
    guides.obj 7296 228 ponytail/head.obj 4236 4202 bands.obj 800 800 jacket.obj 2418 2348
    front_top.hair 14016 876 side.hair 49056 3066 back.hair 8272 517 tail.hair 7584 474
    front_top.tfx 14016 876 side.tfx 49056 3066 back.tfx 8272 517 tail.tfx 7584 474
    body.obj 12909 25814 mohawk.tfx 71296 2228 bob02.obj 1653 1124 long01.obj 3239 2054
    afro01.obj 2196 1096 makehuman_neutral.obj 4328 4304 makehuman_male.obj 4328 4304
    makehuman_baby.obj 4328 4304 makehuman_wide.obj 4328 4304 makehuman_long.obj 4328 4304
    ict_neutral_full.obj 26719 26384 ict_neutral_skin.obj 11248 11144
    ict_variant_skin.obj 11248 11144 lee_perry_smith.obj 8844 8842 suzanne.obj 507 500
    goat.obj 2763 5522 spot_control_mesh.obj 188 180 spot_triangles.obj 829 1654
    blub_control_mesh.obj 112 112 CesiumMan.glb 3273 4672 RiggedFigure.glb 370 256
    RiggedSimple.glb 96 188 Fox.glb 1728 576 base.obj 19158 18486 elbow_flex.glb 13380 26756
    bone_clavicle.obj 583 1146 brachioradialis.obj 3270 4874 bone_scapula.obj 13118 26172
    anconeus.obj 1105 1278 bone_humerus.obj 2233 3784 triceps_long.obj 1105 1588
    bone_radius.obj 388 672 triceps_lateral.obj 1678 2606 bone_ulna.obj 500 834
    triceps_medial.obj 620 832 biceps_long.obj 1053 1426 deltoid_clavicular.obj 2592 2206
    biceps_short.obj 1739 1856 deltoid_acromial.obj 916 1300 brachialis.obj 1266 1746
    deltoid_spinal.obj 1665 1900 coracobrachialis.obj 451 444 concave_polygon.obj 64 1
    cube_with_vertexcolors.obj 8 12 testmixed.obj 8 6 box_without_lineending.obj 8 6
    cornell_box.obj 76 18 catmark_torus_creases0.obj 32 32 cube.ply 8 6 cube_uv.ply 24 6
    points.ply 4 0 cube_binary.ply 8 12 suzanne_blender_binary.ply 556 500
    RiggedSimple.gltf 96 188 RiggedSimple_embedded.gltf 96 188
    CesiumMan_unnormalised_weights.glb 3273 4672 MorphStressTest.gltf 1528 2412
    Mesh_PrimitiveMode_11.gltf 4 2 Mesh_PrimitiveMode_12.gltf 4 2
    clips.glb 8722 13713 dragon.glb 2905 3498 gull.glb 1797 2166 horse.glb 2146 3414
    character.glb 1038 550 knight.glb 7024 6952 mage.glb 5279 5683 mannequiny.glb 10366 13932
    sintel.glb 25413 41306 moves.glb 13380 26756 cat.obj 7949 15894 penguin.obj 3362 6720
    max_transformed_skin_15.obj 90 88 max_transformed_skin_5.obj 90 88
    maya_game_sausage_wiggle_10.obj 24 22 maya_game_sausage_wiggle_18.obj 24 22
    maya_transformed_skin_0.obj 20 18 maya_transformed_skin_4.obj 20 18
    maya_transformed_skin_8.obj 20 18 braid01.obj 4493 2759 eyebrow001.obj 124 96
    eyelashes01.obj 250 184)");
  std::vector<std::string> unlisted;
  for (const auto& file : std::filesystem::recursive_directory_iterator(data(""))) {
    const std::set<std::string> known = {".obj", ".ply", ".gltf", ".glb", ".hair", ".tfx"};
    if (known.contains(formats::extension_of(file.path()))) unlisted.push_back(file.path());
  }
  std::string name;
  for (int points = 0, elements = 0; table >> name >> points >> elements;) {
    const auto path =
        std::ranges::find_if(unlisted, [&](const auto& p) { return p.ends_with('/' + name); });
    ASSERT_NE(path, unlisted.end()) << name;
    formats::Warnings warnings;
    const Geometry geometry = formats::read_geometry(*path, Kind::kMesh, warnings);
    EXPECT_EQ(geometry.point_count(), points) << name;
    EXPECT_EQ(geometry.element_count(), elements) << name;
    unlisted.erase(path);
  }
  EXPECT_THAT(unlisted, testing::IsEmpty());
}

TEST_F(RealFiles, ATfxIsWrittenWithTheArraysThatTressFxWrote) {
  formats::Warnings warnings;
  const std::string ours =
      formats::encode_geometry(load("grooms/ratboy/mohawk.tfx"), "a.tfx", warnings);
  const std::string theirs = contents(data("grooms/ratboy/mohawk.tfx"));
  EXPECT_EQ(ours.substr(0, 32), theirs.substr(0, 32));
  EXPECT_TRUE(ours.substr(160) == theirs.substr(160));
}

TEST_F(RealFiles, BinaryCurvesMatchTheirConvertedCopies) {
  const Similarity to_metres{Mat3::Identity(), 0.01, {0, 1.2, 0}};
  EXPECT_LT(largest_gap(mapped(load("grooms/sintel/guides_cm.tfx"), to_metres),
                        load("grooms/sintel/guides.obj")),
            2e-6);
  const auto mirror = [](const Vec3& p) { return Vec3(p.x(), p.y(), -p.z()); };
  EXPECT_LT(largest_gap(mapped(load("grooms/ponytail/original/tail.tfx"), mirror),
                        load("grooms/ponytail/tail.hair")),
            1e-5);
}

TEST_F(RealFiles, ACutOffOrLyingBinaryFileIsRefused) {
  const Scratch scratch;
  for (const std::string name : {"sintel/guides_cm.tfx", "ponytail/tail.hair"}) {
    const std::string whole = contents(data("grooms/" + name));
    const std::string copy = std::filesystem::path(name).filename();
    for (const std::string& bytes : {whole.substr(0, 10), whole.substr(0, whole.size() - 1),
                                     whole.substr(0, 4) + "\xff\xff\xff\x01" + whole.substr(8)}) {
      formats::Warnings warnings;
      EXPECT_THAT(
          [&] {
            return formats::read_geometry(scratch.write(copy, bytes), Kind::kCurves, warnings);
          },
          is_refused(copy));
    }
  }
}

}  // namespace
}  // namespace sinew::test
