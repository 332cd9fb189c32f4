#include <tiny_obj_loader.h>

#include "client/formats/codecs.h"
#include "client/formats/formats.h"
#include "tests/client/formats/scratch_files.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

using testing::ElementsAre;

using Obj = Formats;

TEST_F(Obj, ObjReadsAlikeHoweverItWasSaved) {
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

TEST_F(Obj, ObjFaultsAreNamedByLine) {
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
  EXPECT_THAT(reading("solid", "a.3ds"), is_refused("a.3ds", ".obj"));
}

TEST_F(Obj, AnObjCutAmongItsFacesIsRefused) {
  const std::string text = encode(sheet(20));
  const std::size_t line_end = text.find('\n', text.size() * 3 / 4);
  EXPECT_THAT(reading(text.substr(0, line_end - 1)), is_refused("cut off"));
}

TEST_F(Obj, EdgesAreJoinedIntoStrands) {
  const std::string points = "v 0 0 0\nv 0 1 0\nv 0 2 0\nv 1 0 0\nv 1 1 0\nv 1 2 0\n";
  const Geometry hair = read(points + "l 5 4\nl 3 2\nl 1 2\nl 6 5\n");
  EXPECT_THAT(hair.corners, ElementsAre(0, 1, 2, 5, 4, 3));
  EXPECT_THAT(hair.offsets, ElementsAre(0, 3, 6));
}

TEST_F(Obj, AFileOfHeadAndHairGivesWhicheverIsWanted) {
  const std::string both = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 5 5 5\nv 6 6 6\nf 1 2 3\nl 4 5\n";
  EXPECT_EQ(read(both, "a.obj", Kind::kMesh).kind, Kind::kMesh);
  EXPECT_THAT(read(both, "a.obj", Kind::kCurves).points.reshaped().eval(),
              ElementsAre(5, 5, 5, 6, 6, 6));
}

TEST_F(Obj, AnotherProgramReadsTheObjThatIsWritten) {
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

TEST_F(Obj, ALabelCannotAddStatements) {
  Geometry mesh = sheet(1);
  mesh.set_attribute(
      {"group", Domain::kElement, 1, std::vector<std::int32_t>{0}, {"a\nv 9 9 9\\"}});
  const Geometry back = read(encode(mesh));
  EXPECT_EQ(back.point_count(), 4);
  EXPECT_EQ(back.element_count(), 1);
}

Geometry arch_with(const std::string& statements, Kind preferred = Kind::kCurves) {
  formats::Warnings warnings;
  return formats::parse_obj("v 0 0 0\nv 0 1 0\nv 1 1 0\nv 1 0 0\n" + statements, "a.obj", preferred,
                            warnings);
}

TEST(ObjCurves, AreOfTheirOwnDegreeOrRefused) {
  EXPECT_EQ(arch_with("cstype bspline\ndeg 1\ncurv 0 3 1 2 3 4\n").basis, Basis::kLinear);
  EXPECT_EQ(arch_with("cstype bezier\ndeg 3\ncurv 0 1 1 2 3 4\n").basis, Basis::kBezier);
  EXPECT_THAT([] { arch_with("cstype bezier\ndeg 2\ncurv 0 1 1 2 3 4\n"); },
              is_refused("a.obj: line 7", "degree 2"));
  EXPECT_THAT([] { arch_with("cstype spiral\ndeg 3\ncurv 0 1 1 2 3 4\n"); }, is_refused("spiral"));
  EXPECT_EQ(arch_with("cstype bezier\ndeg 2\ncurv 0 1 1 2 3 4\nf 1 2 4\n", Kind::kMesh).kind,
            Kind::kMesh);
}

TEST(ObjCurves, ABezierIsWrittenAsPointsOnIt) {
  const Geometry arch = arch_with("cstype bezier\ndeg 3\ncurv 0 1 1 2 3 4\n");
  formats::Warnings warnings;
  const auto written = [&](const char* name) {
    return formats::encode_geometry(arch, name, warnings);
  };
  for (const Geometry& line :
       {formats::parse_hair(written("a.hair"), "a"), formats::parse_tfx(written("a.tfx"), "a"),
        formats::parse_obj(written("a.obj"), "a", Kind::kCurves, warnings)}) {
    ASSERT_EQ(line.point_count(), 4);
    for (int k = 0; k < 4; ++k) {
      const double t = k / 3.0;
      EXPECT_LT((line.position(k) - Vec3(t * t * (3 - 2 * t), 3 * t * (1 - t), 0)).norm(), 1e-6);
    }
  }
  EXPECT_EQ(formats::parse_ply(written("a.ply"), "a", Kind::kCurves, warnings).points, arch.points);
}

TEST(ObjFaces, WithNoNormalsGetTheirOwn) {
  const Geometry mesh = arch_with("vn 0 0.6 -0.8\nf 1//1 2//1 3//1\nf 1 3 4\n", Kind::kMesh);
  const auto normals =
      Points::Map(std::get<std::vector<float>>(mesh.find_attribute("normal")->values).data(), 3, 6);
  EXPECT_EQ(normals.leftCols<3>(), Points(Eigen::Vector3f(0, 0.6F, -0.8F).replicate<1, 3>()));
  EXPECT_EQ(normals.rightCols<3>(), Points(Eigen::Vector3f(0, 0, -1).replicate<1, 3>()));
}

}  // namespace
}  // namespace sinew::test
