#include "client/formats/files.h"
#include "tests/client/formats/scratch_files.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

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
  const Geometry hair = polylines(
      {{{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {3, 0, 0}}, {{0, 1, 0}, {1, 1, 0}, {2, 1, 0}, {3, 1, 0}}});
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

TEST_F(Formats, AFailedWriteLeavesNoFile) {
  const std::string blocker = scratch_.write("blocker", "x");
  EXPECT_THROW(formats::write_files({{scratch_ / "new/a.obj", "a"}, {blocker + "/b.obj", "b"}}),
               formats::WriteError);
  EXPECT_TRUE(std::filesystem::is_empty(scratch_ / "new"));
}

}  // namespace
}  // namespace sinew::test
