#include "client/formats/formats.h"

#include <tiny_obj_loader.h>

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

TEST_F(RealFiles, OpenWithTheirPublishedCounts) {
  for (const auto& [name, points, elements] : std::vector<std::tuple<std::string, int, int>>{
           {"formats/obj/concave_polygon.obj", 64, 1},
           {"formats/obj/cube_with_vertexcolors.obj", 8, 12},
           {"formats/obj/testmixed.obj", 8, 6},
           {"formats/obj/box_without_lineending.obj", 8, 6},
           {"formats/obj/cornell_box.obj", 76, 18},
           {"formats/obj/catmark_torus_creases0.obj", 32, 32},
           {"heads/ict_neutral_full.obj", 26'719, 26'384},
           {"grooms/sintel/strands.tfx", 182'400, 11'400},
           {"grooms/ratboy/mohawk.tfx", 71'296, 2228},
           {"grooms/ponytail/side.hair", 49'056, 3066}}) {
    const Geometry geometry = load(name);
    EXPECT_EQ(geometry.point_count(), points) << name;
    EXPECT_EQ(geometry.element_count(), elements) << name;
  }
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
