#include <gtest/gtest.h>

#include "client/formats/formats.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

using Words = std::vector<std::string>;

TEST(WrapCommand, KeepsTheSourcesFacesAndTakesTheTargetsShape) {
  const Scratch scratch;
  formats::Warnings ignored;
  const Geometry source = sphere(16, 0.2);
  const Geometry truth = mapped(source, [](const Vec3& x) {
    return Vec3(1.2 * x.x() + 5, x.y() + 0.1 * x.x(), 0.9 * x.z());
  });
  const Words words = {
      "wrap",
      "--source",
      scratch.write("a.obj", formats::encode_geometry(source, "a.obj", ignored)),
      "--target",
      scratch.write("b.ply", formats::encode_geometry(triangle_soup(truth), "b.ply", ignored)),
      "--affine",
      "-o",
      scratch / "c.obj"};
  const Outcome outcome = run_sinew(words);
  ASSERT_EQ(outcome.exit_code, 0) << outcome.output;
  const Geometry result = formats::read_geometry(scratch / "c.obj", Kind::kMesh, ignored);
  EXPECT_EQ(result.corners, source.corners);
  EXPECT_LT(largest_gap(result, truth), 0.01);
}

}  // namespace
}  // namespace sinew::test
