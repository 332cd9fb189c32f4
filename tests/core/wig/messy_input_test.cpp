#include "tests/support/messy_input.h"

#include <gmock/gmock.h>

#include "client/examples/bust.h"
#include "core/curvenet/profile_mover.h"
#include "core/geometry/point_values.h"
#include "core/wig/fit/curvenet_fit.h"
#include "core/wig/fit/proposal.h"
#include "core/wig/seat/attachment.h"
#include "core/wig/seat/seating.h"
#include "core/wig/shell/shell_binding.h"
#include "core/wig/shell/shell_builder.h"
#include "core/wig/shell/shell_refit.h"
#include "tests/support/spoilers.h"

namespace sinew::test::messy {
namespace {

Geometry refitted(const Geometry& source_mesh, const Geometry& hair, const Geometry& target_mesh) {
  const Head source(source_mesh);
  const Head target(target_mesh);
  const Roots roots = find_roots(hair, source);
  const Proposal net = propose_curvenet(source, roots.positions);
  const Scalp scalp(net.scalp);
  const Geometry fit = HeadFit(source, net.scalp, target).curvenet(net.curvenet, source, target);
  const ScalpPose pose =
      scalp.pose(scalp.conform(ProfileMover::bind(net.scalp, net.curvenet).evaluate(fit), target));
  const Geometry shell = build_shell(hair, scalp.size(), {.vertices = 300});
  const Collider collider(target);
  const ShellTarget body{source, target, collider};
  const Geometry rough =
      ShellBinding(hair, shell)
          .evaluate(ShellRefit({{shell, hair, roots}}, source, scalp).evaluate(pose, &body)[0]);
  const HairPaths paths(hair, roots, source, scalp);
  return seat_groom({{paths, rough, hair, false}}, scalp, pose, collider)[0];
}

Geometry plain_bust() { return examples::bust({.rings = 44, .sides = 36}); }
Geometry wide_bust() { return examples::bust({{1.3, 1, 1.1}, 1, 1, 40, 32}); }

TEST(MessyInput, WigSource) {
  const Geometry hair = examples::bob(80, 8);
  expect_clean_results(
      plain_bust(), gap_in_order,
      [&](const Geometry& mesh, const Vec3& place) {
        return refitted(mesh, moved(hair, place), moved(wide_bust(), place));
      },
      combined_spoilers());
}

TEST(MessyInput, WigTarget) {
  const Geometry hair = examples::bob(80, 8);
  expect_clean_results(
      wide_bust(), gap_in_order,
      [&](const Geometry& mesh, const Vec3&) { return refitted(plain_bust(), hair, mesh); },
      combined_spoilers());
}

TEST(MessyInput, WigCards) {
  const Geometry strands = examples::bob(60, 8);
  Geometry cards{.source = "cards", .kind = Kind::kMesh};
  for (int strand = 0; strand < strands.element_count(); ++strand) {
    const auto line = strands.element(strand);
    const Vec3 across = strands.position(line.back()).cross(Vec3::UnitY()).normalized();
    cards = merged(cards, grid(1, 7, [&](double u, double v) -> Vec3 {
                     return strands.position(line[std::lround(7 * v)]) + 0.01 * (u - 0.5) * across;
                   }));
  }
  expect_clean_results(
      cards, gap_of_twins,
      [&](const Geometry& mesh, const Vec3& place) {
        return refitted(moved(plain_bust(), place), mesh, moved(wide_bust(), place));
      },
      combined_spoilers());
}

TEST(MessyInput, WigShell) {
  expect_clean_results(egg(14), gap_in_order, [](const Geometry& mesh, const Vec3& place) {
    return ShellBinding(moved(strands_in_egg(), place), mesh).evaluate(curled(mesh, place));
  });
}

TEST(MessyInput, RootsOnOverlappingUvsAreReported) {
  const Geometry hair = examples::bob(80, 8);
  const auto warnings = [&](const auto& uv_of) {
    Geometry bust = plain_bust();
    Eigen::Matrix2Xd uvs(2, bust.point_count());
    for (int point = 0; point < uvs.cols(); ++point) uvs.col(point) = uv_of(bust.position(point));
    bust.set_attribute(point_attribute("uv", uvs));
    const Head head(bust);
    Report report;
    EXPECT_EQ(attach(hair, find_roots(hair, head), head, UvOverlaps(head), report).points,
              hair.points);
    return report.warnings;
  };
  // Seen from the side, the two halves lie on one another.
  EXPECT_THAT(warnings([](const Vec3& p) -> Eigen::Vector2d { return p.tail<2>(); }),
              testing::ElementsAre(testing::HasSubstr("80 of the 80 roots")));
  const Head head(plain_bust());
  Report report;
  EXPECT_NE(attach(hair, find_roots(hair, head), head, UvOverlaps(head), report)
                .find_attribute("root_uv"),
            nullptr);
  EXPECT_THAT(report.warnings, testing::IsEmpty());
}

}  // namespace
}  // namespace sinew::test::messy
