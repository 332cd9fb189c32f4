#include <gtest/gtest.h>

#include <numbers>
#include <numeric>

#include "client/examples/bust.h"
#include "core/geometry/point_values.h"
#include "core/geometry/space.h"
#include "tests/server/nodes/wig/refits.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"
#include "wire/parameters.h"

namespace sinew::test::wig_tests {
namespace {

TEST(Attributes, PassThroughAndRootsGetTheTargetsUvs) {
  Geometry hair = examples::bob(50);
  std::vector<std::int32_t> ids(50);
  std::iota(ids.begin(), ids.end(), 900);
  hair.set_attribute({"id", Domain::kElement, 1, ids});
  hair.set_attribute({"width", Domain::kPoint, 1, std::vector<float>(1000, 0.25F)});
  const Geometry target = wide_bust();
  const Geometry result = refit(examples::bust(), {{"hair", hair}}, target).geometry("hair");
  EXPECT_EQ(values<std::int32_t>(result, "id"), ids);
  EXPECT_EQ(values<float>(result, "width"), values<float>(hair, "width"));
  for (int s = 5; s < 50; ++s) {
    const Vec3 root = result.position(20 * s);
    const int face = values<std::int32_t>(result, "root_face")[s];
    EXPECT_LT((target.position(target.element(face)[0]) - root).norm(), 0.015);
    // The bust's V is the share of its rings that lie below, and its dome takes three tenths.
    if (root.y() > 0) {
      const double v = 1 - 0.3 * std::acos(root.y() / 0.09) / (std::numbers::pi / 2);
      EXPECT_NEAR(values<float>(result, "root_uv")[2 * s + 1], v, 0.01);
    }
    EXPECT_NEAR(values<float>(result, "rest_position")[60 * s + 1], root.y(), 1e-6);
  }
}

/// A bob in metres, with a width, a velocity, and a normal across its strand at each point.
Geometry dressed_bob() {
  Geometry hair = examples::bob(50);
  Positions normals(3, hair.point_count());
  for (int point = 0; point < hair.point_count(); ++point) {
    const Vec3 tangent = hair.position(point % 20 < 19 ? point + 1 : point) -
                         hair.position(point % 20 > 0 ? point - 1 : point);
    normals.col(point) = tangent.unitOrthogonal();
  }
  hair.set_attribute(point_attribute("normal", normals));
  hair.set_attribute(point_attribute("velocity", Vec3::UnitY().replicate(1, hair.point_count())));
  hair.set_attribute(constant_attribute("width", 0.25));
  hair.set_attribute(constant_attribute("meters_per_unit", 1));
  return hair;
}

double attribute_gap(const Geometry& a, const Geometry& b, const std::string& name) {
  return largest_gap(point_values(a, name, 3).cast<double>(),
                     point_values(b, name, 3).cast<double>());
}

TEST(Attributes, TakeTheTargetsUnitsAxesAndRootUvs) {
  const Axes z_up = usual_axes(Vec3::UnitZ());
  Geometry hair = dressed_bob();
  hair.set_attribute({"groom_root_uv", Domain::kElement, 2, std::vector<float>(100, 7)});
  hair.set_attribute({"surface_uv_coordinate", Domain::kElement, 2, std::vector<float>(100, 7)});
  Geometry truth = hair;
  change_space(truth, {z_up.rotation(), 100});
  Geometry target = examples::bust();
  change_space(target, {z_up.rotation(), 100});
  target.axes = z_up;
  const Service service;
  const auto solve = [&](const char* scales_widths) {
    client::Rig rig = wig_rig(examples::bust(), hair, target);
    wire::set_from_text(rig.node("hair_result"), "scale_widths", scales_widths);
    return service.client.solve(rig, {.outputs = {"hair"}}).geometry("hair");
  };
  // The target states no units yet.
  EXPECT_NEAR(constant_value(solve("false"), "width"), 25, 0.05);
  EXPECT_EQ(solve("false").find_attribute("meters_per_unit"), nullptr);
  EXPECT_NEAR(constant_value(solve("true"), "width"), 25, 0.05);
  const client::Frame on_wider = service.client.solve(wig_rig(examples::bust(), hair, wide_bust()));
  EXPECT_EQ(constant_value(on_wider.geometry("hair"), "width"), 0.25);

  target.set_attribute(constant_attribute("meters_per_unit", 0.01));
  const Geometry result = solve("false");
  EXPECT_EQ(constant_value(result, "width"), 25);
  EXPECT_EQ(constant_value(result, "meters_per_unit"), 0.01F);
  EXPECT_LT(attribute_gap(result, truth, "normal"), 0.01);
  EXPECT_LT(attribute_gap(result, truth, "velocity"), 0.5);  // Of 100.
  EXPECT_EQ(values<float>(result, "groom_root_uv"), values<float>(result, "root_uv"));
  EXPECT_EQ(values<float>(result, "surface_uv_coordinate"), values<float>(result, "root_uv"));
  EXPECT_EQ(values<float>(result, "source_root_uv"), std::vector<float>(100, 7));
}

TEST(Attributes, NormalsStayAcrossStrandsThatBendAndTurnWithAMovingHead) {
  const Geometry hair = dressed_bob();
  const Geometry still = refit(examples::bust(), {{"hair", hair}}, wide_bust()).geometry("hair");
  const auto normals = point_values(still, "normal", 3);
  for (int point = 0; point < hair.point_count(); ++point) {
    if (point % 20 == 0 || point % 20 == 19) continue;
    const Vec3 tangent = (still.position(point + 1) - still.position(point - 1)).normalized();
    ASSERT_NEAR(normals.col(point).cast<double>().dot(tangent), 0, 1e-4) << point;
  }

  const Mat3 turn(Eigen::AngleAxisd(0.5, Vec3::UnitX()));
  client::Rig rig = files_of(examples::bust(), {{"hair", hair}}, wide_bust());
  rig.upload("animated_target", mapped(wide_bust(), Similarity{turn}));
  Geometry truth = still;
  change_space(truth, {turn});
  const Geometry moving = refit(rig, {{"hair", hair}}).geometry("hair");
  EXPECT_LT(attribute_gap(moving, truth, "velocity"), 0.01);
  EXPECT_LT((point_values(moving, "normal", 3) - point_values(truth, "normal", 3))
                .colwise()
                .norm()
                .mean(),
            0.02);  // Of 0.4, if they did not turn.
}

}  // namespace
}  // namespace sinew::test::wig_tests
