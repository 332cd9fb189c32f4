#include "client/formats/codecs.h"
#include "client/formats/formats.h"
#include "tests/client/formats/scratch_files.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

using HairFiles = Formats;

TEST_F(HairFiles, AHeaderIsHeldToTheLimitAndToItsFile) {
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

TEST_F(HairFiles, NoHairAtAllIsAValidFile) {
  for (const std::string name : {"a.hair", "a.tfx"})
    EXPECT_EQ(read(encode({.kind = Kind::kCurves}, name), name).point_count(), 0) << name;
}

TEST_F(HairFiles, TfxKeepsStrandWidthsAndEvensOutStrands) {
  Geometry hair = polylines({{{0, 0, 0}, {1, 0, 0}}, {{0, 1, 0}, {1, 1, 0}}});
  hair.set_attribute({"width", Domain::kConstant, 1, std::vector{0.5F}});
  const Geometry back = read(encode(hair, "a.tfx"), "a.tfx");
  EXPECT_THAT(std::get<0>(back.find_attribute("width")->values), ElementsAre(0.5, 0.5));
  hair.add_element(std::array{0});
  EXPECT_THAT(read(encode(hair, "a.tfx"), "a.tfx").offsets, ElementsAre(0, 4, 8, 12));
  EXPECT_THAT(warnings_, Contains(HasSubstr("resampled to 4")));
}

TEST_F(HairFiles, HairKeepsWidthsAndObjWarnsOfThem) {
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

TEST(Tfx, AStrandThatIsPinnedOnlyAtItsRootStaysSo) {
  Geometry strand = polylines({{{0, 0, 0}, {0, 1, 0}, {1, 1, 0}, {1, 0, 0}}});
  const std::vector<float> flags = {0, 1, 1, 1};
  strand.set_attribute({"movable", Domain::kPoint, 1, flags});
  formats::Warnings warnings;
  const Geometry back =
      formats::parse_tfx(formats::encode_geometry(strand, "a.tfx", warnings), "a");
  ASSERT_NE(back.find_attribute("movable"), nullptr);
  EXPECT_EQ(std::get<std::vector<float>>(back.find_attribute("movable")->values), flags);
}

}  // namespace
}  // namespace sinew::test
