#include "core/tail/feather.h"

#include "tests/support/checks.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

TEST(Feather, IsRefusedIfFloatsCannotSplitIt) {
  Geometry far = sheet(1);
  far.points.row(1).array() += 1e7F;
  EXPECT_THAT([&] { return tail::Feather(far); }, is_refused("from the origin"));
  Geometry tiny = sheet(1);
  tiny.points *= 1e-44F;
  EXPECT_THAT([&] { return tail::Feather(tiny); }, is_refused("from the origin"));
}

}  // namespace
}  // namespace sinew::test
