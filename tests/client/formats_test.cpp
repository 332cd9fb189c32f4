#include "client/formats/formats.h"

#include <tiny_obj_loader.h>

#include <set>
#include <sstream>

#include "client/formats/files.h"
#include "tests/support/checks.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"

namespace sinew::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class Formats : public testing::Test {
 protected:
  Geometry read(const std::string& bytes, const std::string& name = "a.obj",
                Kind preferred = Kind::kMesh) {
    return formats::read_geometry(scratch_.write(name, bytes), preferred, warnings_);
  }
  auto reading(const std::string& bytes, const std::string& name = "a.obj") {
    return [this, bytes, name] { return read(bytes, name); };
  }
  std::string encode(const Geometry& geometry, const std::string& name = "a.obj") {
    return formats::encode_geometry(geometry, name, warnings_);
  }

  Scratch scratch_;
  formats::Warnings warnings_;
};

TEST_F(Formats, ObjReadsAlikeHoweverItWasSaved) {
  for (const std::string text :
       {"v 0 0 0\nv 1.5 0 0\nv 0 2 0\nf 1 2 3\n",
        "\xEF\xBB\xBFv 0 0 0\r\nv 1.5 0 0\r\n\r\nv 0 2 0\r\nf 1 2 3\r\n\x1a",
        "v 0 0 0\rv 1.5 0 0\rv 0 2 0\rf 1 2 3",
        "# caf\xE9\n  V\t0 0 0 1\nv +1.5e0 -0 .0 # note\nv 0 \\\n 2. 0\ns off\nF -3 -2 -1  \n",
        "f 1// 2// 3//\nv 0 0 0\nv 15E-1 0 0\nv 0 2 0\nvn nan -nan -1.#IND\n"}) {
    const Geometry mesh = read(text, "ünï cøde.OBJ");
    EXPECT_THAT(mesh.positions().reshaped().eval(), ElementsAre(0, 0, 0, 1.5, 0, 0, 0, 2, 0))
        << text;
    EXPECT_THAT(mesh.corners, ElementsAre(0, 1, 2)) << text;
  }
  EXPECT_THAT(warnings_, testing::IsEmpty());
}

TEST_F(Formats, ObjFaultsAreNamedByLine) {
  EXPECT_THAT(reading("v 0 0 0\nv 1 nan 0\n"), is_refused("a.obj", "line 2", "vertex 2", "NaN"));
  EXPECT_THAT(reading("v 0 0 0\r\nv 1,5 0 0\r\n"), is_refused("line 2", "decimal points"));
  EXPECT_THAT(reading("v 0 0 0\nv 1 0"), is_refused("line 2", "cut off"));
  EXPECT_THAT(reading("v 0 0 0\nv 1 0 0\nf 1 2"), is_refused("line 3", "cut off"));
  EXPECT_THAT(reading("v 0 0 0\nf 1 1 4\n"), is_refused("line 2", "vertex 4"));
  EXPECT_THAT(reading("v 0 0 0\nl 0 1\n"), is_refused("counts from 1"));
  EXPECT_THAT(reading("v 1e30 0 0\nv 0 0 0\n"), is_refused("not a finite position"));
  EXPECT_THAT(reading("<html>\x1b[2J"), is_refused("not an OBJ statement", "\\x1b"));
  EXPECT_THAT(reading(std::string("\xFF\xFEv\0 \0", 6)), is_refused("UTF-16"));
  EXPECT_THAT(reading(""), is_refused("empty"));
  EXPECT_THAT(reading("solid", "a.stl"), is_refused("a.stl", ".obj"));
}

TEST_F(Formats, AnObjCutAmongItsFacesIsRefused) {
  const std::string text = encode(sheet(20));
  const std::size_t line_end = text.find('\n', text.size() * 3 / 4);
  EXPECT_THAT(reading(text.substr(0, line_end - 1)), is_refused("cut off"));
}

TEST_F(Formats, EdgesAreJoinedIntoStrands) {
  const std::string points = "v 0 0 0\nv 0 1 0\nv 0 2 0\nv 1 0 0\nv 1 1 0\nv 1 2 0\n";
  const Geometry hair = read(points + "l 5 4\nl 3 2\nl 1 2\nl 6 5\n");
  EXPECT_THAT(hair.corners, ElementsAre(0, 1, 2, 5, 4, 3));
  EXPECT_THAT(hair.offsets, ElementsAre(0, 3, 6));
}

TEST_F(Formats, AFileOfHeadAndHairGivesWhicheverIsWanted) {
  const std::string both = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 5 5 5\nv 6 6 6\nf 1 2 3\nl 4 5\n";
  EXPECT_EQ(read(both, "a.obj", Kind::kMesh).kind, Kind::kMesh);
  EXPECT_THAT(read(both, "a.obj", Kind::kCurves).points.reshaped().eval(),
              ElementsAre(5, 5, 5, 6, 6, 6));
}

TEST_F(Formats, AnotherProgramReadsTheObjThatIsWritten) {
  const Geometry mesh = read(
      "v 0 0 0\nv 1 0 0\nv 0 1 0.1\nv 1 1 0\nvt 0 0\nvt 0.5 1\nvn 0 0 1\n"
      "g left lock\nf 1/1/1 2/2/1 3/1/1\ng right\nf 2/2/1 4/2/1 3/1/1\n");
  tinyobj::ObjReader reader;
  ASSERT_TRUE(reader.ParseFromString(encode(mesh), ""));
  EXPECT_THAT(reader.GetAttrib().vertices,
              testing::Pointwise(testing::FloatEq(), mesh.points.reshaped().eval()));
  ASSERT_EQ(reader.GetShapes().size(), 2);
  EXPECT_EQ(reader.GetShapes()[0].name, "left lock");
  const tinyobj::index_t corner = reader.GetShapes()[1].mesh.indices[1];
  EXPECT_EQ(corner.vertex_index, 3);
  EXPECT_EQ(reader.GetAttrib().texcoords[2L * corner.texcoord_index], 0.5F);

  reader = {};
  ASSERT_TRUE(reader.ParseFromString(encode(polylines({{{0, 0, 0}, {1, 0, 0}, {2, 0, 0}}})), ""));
  EXPECT_THAT(reader.GetShapes().at(0).lines.num_line_vertices, ElementsAre(3));
}

TEST_F(Formats, FarGeometryKeepsItsDigits) {
  const Geometry far =
      mapped(sphere(5), [](const Vec3& p) { return Vec3(0.1 * p + Vec3(1e6, 2e6, 0)); });
  EXPECT_LT(largest_gap(read(encode(far)), far), 1e-7);
}

TEST_F(Formats, AStrayPointDoesNotCostFarGeometryItsDigits) {
  Geometry far = sphere(5);
  far.origin = {1e6, 2e6, 0};
  far.points.col(0) << -1e6, -2e6, 0;
  for (const std::string name : {"a.obj", "a.ply", "a.glb"}) {
    const Positions gaps = read(encode(far, name), name).positions() - far.positions();
    EXPECT_LT(gaps.rightCols(gaps.cols() - 1).cwiseAbs().maxCoeff(), 1e-6) << name;
  }
}

TEST_F(Formats, EachOpensUnderAnyNameAndIsRefusedWhenCutOff) {
  const Geometry hair =
      polylines({{{0, 0, 0}, {1, 0, 0}, {2, 0, 0}}, {{0, 1, 0}, {1, 1, 0}, {2, 1, 0}}});
  for (const std::string extension : {".PLY", ".GLB", ".Gltf", ".HAIR", ".TFX"}) {
    const std::string name = "crème brûlée" + extension;
    const std::string whole = encode(hair, name);
    const Geometry back = read(whole, name, Kind::kCurves);
    EXPECT_EQ(back.points, hair.points) << name;
    EXPECT_EQ(back.offsets, hair.offsets) << name;
    for (std::size_t size = 0; size + 1 < whole.size(); size += 1 + size / 16)
      EXPECT_THAT(reading(whole.substr(0, size), name), is_refused(name)) << size;
  }
  std::string text = "\xEF\xBB\xBF";
  for (const char c : encode(hair, "a.gltf")) text += c == '\n' ? "\r\n" : std::string{c};
  EXPECT_EQ(read(text, "a.gltf").points, hair.points);
}

TEST_F(Formats, AHeaderIsHeldToTheLimitAndToItsFile) {
  const Geometry strand = polylines({{{0, 0, 0}, {1, 0, 0}}});
  for (const std::string name : {"a.hair", "a.tfx"}) {
    // In both, the third number is the count of this one strand's points.
    const auto claiming = [&](std::uint32_t points) {
      return encode(strand, name).replace(8, 4, reinterpret_cast<const char*>(&points), 4);
    };
    EXPECT_THAT(reading(claiming(500'000'001), name), is_refused(name, "limit is 500000000"));
    EXPECT_THAT(reading(claiming(500'000'000), name), is_refused(name, "cut off"));
  }
}

TEST_F(Formats, NoHairAtAllIsAValidFile) {
  for (const std::string name : {"a.hair", "a.tfx"})
    EXPECT_EQ(read(encode({.kind = Kind::kCurves}, name), name).point_count(), 0) << name;
}

TEST_F(Formats, TfxKeepsStrandWidthsAndRefusesUnequalStrands) {
  Geometry hair = polylines({{{0, 0, 0}, {1, 0, 0}}, {{0, 1, 0}, {1, 1, 0}}});
  hair.set_attribute({"width", Domain::kConstant, 1, std::vector{0.5F}});
  const Geometry back = read(encode(hair, "a.tfx"), "a.tfx");
  EXPECT_THAT(std::get<0>(back.find_attribute("width")->values), ElementsAre(0.5, 0.5));
  hair.add_element(std::array{0});
  EXPECT_THAT([&] { encode(hair, "a.tfx"); }, is_refused("a.tfx", "strand 2", ".hair"));
}

TEST_F(Formats, ALabelCannotAddStatements) {
  Geometry mesh = sheet(1);
  mesh.set_attribute(
      {"group", Domain::kElement, 1, std::vector<std::int32_t>{0}, {"a\nv 9 9 9\\"}});
  const Geometry back = read(encode(mesh));
  EXPECT_EQ(back.point_count(), 4);
  EXPECT_EQ(back.element_count(), 1);
}

TEST_F(Formats, HairKeepsWidthsAndObjWarnsOfThem) {
  Geometry hair = polylines({{{0, 0, 0}, {1, 0, 0}, {2, 0, 0}}, {{0, 1, 0}}});
  hair.set_attribute({"width", Domain::kElement, 1, std::vector<float>{0.5F, 0.25F}});
  const Geometry back = read(encode(hair, "a.hair"), "a.hair");
  EXPECT_EQ(back.points, hair.points);
  EXPECT_EQ(back.offsets, hair.offsets);
  EXPECT_THAT(std::get<0>(back.find_attribute("width")->values), ElementsAre(0.5, 0.5, 0.5, 0.25));
  EXPECT_THAT(warnings_, testing::IsEmpty());
  encode(hair);
  EXPECT_THAT(warnings_, Contains(HasSubstr("width")));
}

TEST_F(Formats, AFailedWriteLeavesNoFile) {
  const std::string blocker = scratch_.write("blocker", "x");
  EXPECT_THROW(formats::write_files({{scratch_ / "new/a.obj", "a"}, {blocker + "/b.obj", "b"}}),
               formats::WriteError);
  EXPECT_TRUE(std::filesystem::is_empty(scratch_ / "new"));
}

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
