// Files that hold something a reader or a writer could pass over, and so give another shape.
#include "client/formats/codecs.h"
#include "tests/support/checks.h"

namespace sinew::test {
namespace {

Geometry arch_with(const std::string& statements, Kind preferred = Kind::kCurves) {
  formats::Warnings warnings;
  return formats::parse_obj("v 0 0 0\nv 0 1 0\nv 1 1 0\nv 1 0 0\n" + statements, "a.obj", preferred,
                            warnings);
}

TEST(Misreadings, AnObjCurveIsOfItsOwnDegreeOrRefused) {
  EXPECT_EQ(arch_with("cstype bspline\ndeg 1\ncurv 0 3 1 2 3 4\n").basis, Basis::kLinear);
  EXPECT_EQ(arch_with("cstype bezier\ndeg 3\ncurv 0 1 1 2 3 4\n").basis, Basis::kBezier);
  EXPECT_THAT([] { arch_with("cstype bezier\ndeg 2\ncurv 0 1 1 2 3\n"); },
              is_refused("a.obj: line 7", "degree 3"));
  EXPECT_THAT([] { arch_with("cstype taylor\ndeg 3\ncurv 0 1 1 2 3 4\n"); }, is_refused("taylor"));
  EXPECT_EQ(arch_with("cstype bezier\ndeg 2\ncurv 0 1 1 2 3\nf 1 2 4\n", Kind::kMesh).kind,
            Kind::kMesh);
}

TEST(Misreadings, ABezierCurveIsWrittenAsPointsOnIt) {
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

TEST(Misreadings, ObjFacesWithNoNormalsGetTheirOwn) {
  const Geometry mesh = arch_with("vn 0 0.6 -0.8\nf 1//1 2//1 3//1\nf 1 3 4\n", Kind::kMesh);
  const auto normals =
      Points::Map(std::get<std::vector<float>>(mesh.find_attribute("normal")->values).data(), 3, 6);
  EXPECT_EQ(normals.leftCols<3>(), Points(Eigen::Vector3f(0, 0.6F, -0.8F).replicate<1, 3>()));
  EXPECT_EQ(normals.rightCols<3>(), Points(Eigen::Vector3f(0, 0, -1).replicate<1, 3>()));
}

TEST(Misreadings, AStrandThatIsPinnedOnlyAtItsRootStaysSo) {
  Geometry strand = arch_with("l 1 2 3 4\n");
  const std::vector<float> flags = {0, 1, 1, 1};
  strand.set_attribute({"movable", Domain::kPoint, 1, flags});
  formats::Warnings warnings;
  const Geometry back =
      formats::parse_tfx(formats::encode_geometry(strand, "a.tfx", warnings), "a");
  ASSERT_NE(back.find_attribute("movable"), nullptr);
  EXPECT_EQ(std::get<std::vector<float>>(back.find_attribute("movable")->values), flags);
}

TEST(Misreadings, TriangleStripsAreNotTakenForAPointCloud) {
  formats::Warnings warnings;
  EXPECT_THAT(
      [&] {
        formats::parse_ply(
            "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
            "property float z\nelement tristrips 1\nproperty list int int vertex_indices\n"
            "end_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n",
            "a.ply", Kind::kMesh, warnings);
      },
      is_refused("a.ply", "triangle strips"));
}

}  // namespace
}  // namespace sinew::test
