#include <gmock/gmock.h>

#include "client/examples/bust.h"
#include "core/anatomy/stored.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"

namespace sinew::test {
namespace {

using testing::Contains;
using testing::Not;

struct Groom {
  Geometry hair;
  Geometry refitted;
};

/// The figures of `layer`, which is said to have been refitted to `target`.
client::Frame verdict(const Groom& layer, const std::vector<Groom>& others = {},
                      const Geometry& target = examples::bust()) {
  client::Rig rig;
  v1::MeasureRefit node;
  *node.mutable_rest_hair() = rig.upload("hair", layer.hair);
  *node.mutable_posed_hair() = rig.upload("refitted", layer.refitted);
  *node.mutable_source() = rig.upload("source", examples::bust());
  *node.mutable_target() = rig.upload("target", target);
  for (const Groom& other : others) {
    const std::string number = std::to_string(node.other_rest_hair_size());
    *node.add_other_rest_hair() = rig.upload("hair" + number, other.hair);
    *node.add_other_posed_hair() = rig.upload("refitted" + number, other.refitted);
  }
  *rig.node("hair_quality").mutable_measure_refit() = node;
  rig.add_output("buried", client::input("hair_quality"));
  return Service().client.solve(rig);
}

/// Combed away from the middle, which leaves a wide parting.
Vec3 parted(const Vec3& p) { return {p.x() + std::copysign(0.03, p.x()), p.y(), p.z()}; }

TEST(Quality, ACrownMayBeCoveredByAnyLayer) {
  const Geometry hair = examples::bob(200);
  const Groom layer{hair, mapped(hair, parted)};
  EXPECT_THAT(failed_figures(verdict(layer)), Contains("crown_gap_growth"));
  EXPECT_THAT(failed_figures(verdict(layer, {{hair, hair}})), Not(Contains("crown_gap_growth")));
}

TEST(Quality, AWigUnderAHelmetFails) {
  const Geometry hair = examples::bob(200);
  const Geometry bust = examples::bust();
  Anatomy anatomy = find_anatomy(bust, clean(bust));
  const Skull skull = anatomy.skull("bust");
  const Geometry target = merged(
      bust, mapped(sphere(16), Similarity{Mat3::Identity(), 1.7 * skull.radius, skull.centre}));
  anatomy.roles.resize(target.element_count(), Role::kWorn);
  EXPECT_THAT(failed_figures(verdict({hair, hair}, {}, stored_anatomy(target, anatomy))),
              Contains("covered_root_share"));
}

TEST(Quality, MeasuresKnownFaults) {
  const Geometry hair = examples::bob(200);
  const auto judged = [&](const std::function<Vec3(const Vec3&)>& map) {
    return verdict({hair, mapped(hair, map)});
  };
  const client::Frame same = judged([](const Vec3& p) { return p; });
  for (const v1::Figure& measured : same.figures) {
    if (measured.node() != "hair_quality") continue;
    EXPECT_NEAR(measured.value(), measured.name() == "scale" ? 1 : 0, 1e-4) << measured.name();
  }

  const client::Frame turned =
      judged(Similarity{Eigen::AngleAxisd(0.5, Vec3::UnitY()).toRotationMatrix()});
  EXPECT_NEAR(figure(turned, "turn_degrees"), 28.648, 1e-2);
  EXPECT_NEAR(figure(turned, "segment_stretch"), 0, 1e-4);
  const client::Frame shrunk = judged(Similarity{Mat3::Identity(), 0.7});
  EXPECT_NEAR(figure(shrunk, "width_error"), -std::log(0.7), 1e-4);
  EXPECT_GT(figure(shrunk, "newly_inside_share"), 0.8);
  EXPECT_THAT(failed_figures(judged(Similarity{Mat3::Identity(), 1, {0, 0.02, 0}})),
              Contains("root_distance_growth"));
  const double middle = hair.positions().row(1).mean();
  EXPECT_THAT(failed_figures(judged([&](const Vec3& p) {
                const double drop = 4 * std::max(middle - p.y(), 0.0);
                return Vec3(p.x() + 0.004 * std::sin(900 * p.y()), p.y() - drop, p.z());
              })),
              testing::IsSupersetOf(
                  {"segment_stretch", "bend_change_degrees", "neighbour_distance_change"}));
  const Vec3 tip = hair.position(hair.element(0).back());
  const Vec3 last_segment = tip - hair.position(hair.element(0).back() - 1);
  const client::Frame torn =
      judged([&](const Vec3& p) { return p == tip ? Vec3(tip + 10 * last_segment) : p; });
  EXPECT_NEAR(figure(torn, "worst_stretch"), std::log(11), 1e-3);
  EXPECT_THAT(failed_figures(torn), Contains("worst_stretch"));
}

}  // namespace
}  // namespace sinew::test
