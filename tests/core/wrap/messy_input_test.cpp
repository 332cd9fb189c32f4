#include "tests/support/messy_input.h"

#include <gtest/gtest.h>

#include "client/examples/bust.h"
#include "core/wrap/mesh_wrap.h"
#include "core/wrap/surface_binding.h"
#include "tests/support/spoilers.h"

namespace sinew::test::messy {
namespace {

TEST(MessyInput, FollowedSurface) {
  const Geometry coat = egg(9, 1.05);
  expect_clean_results(egg(20), gap_in_order, [&](const Geometry& mesh, const Vec3& place) {
    return SurfaceBinding(moved(coat, place), mesh).evaluate(curled(mesh, place));
  });
}

void expect_clean_wraps(WrapMode mode) {
  const Geometry source = examples::bust({.rings = 26, .sides = 20});
  const Geometry target = examples::bust({{1.3, 1, 1.1}, 1, 1, 30, 24});
  Report report;
  expect_clean_results(
      source, gap_of_twins,
      [&](const Geometry& mesh, const Vec3& place) {
        return wrap_mesh(mesh, moved(target, place), {mode}, report);
      },
      combined_spoilers());
  SCOPED_TRACE("the target");
  expect_clean_results(
      target, gap_in_order,
      [&](const Geometry& mesh, const Vec3&) { return wrap_mesh(source, mesh, {mode}, report); },
      combined_spoilers());
}

TEST(MessyInput, RelaxedWrap) { expect_clean_wraps(WrapMode::kRelax); }
TEST(MessyInput, AffineWrap) { expect_clean_wraps(WrapMode::kAffine); }

}  // namespace
}  // namespace sinew::test::messy
