#include <gmock/gmock.h>

#include <numbers>

#include "client/job/setup.h"
#include "core/geometry/point_values.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"

namespace sinew::test {
namespace {

using client::input;
using testing::HasSubstr;

TEST(CarriedByANest, SpinsWithItsAnchorThoughABallHidesTheTurn) {
  client::Rig rig;
  v1::Shape& ball = *rig.node("rig").mutable_shape_rig()->add_shapes();
  ball.set_name("ball");
  ball.mutable_sphere()->set_radius(1);
  job::add_track(rig.node("rig"), "shapes.ball.rotate.z", {{1, 0}, {25, 90}},
                 v1::Track::INTERPOLATION_LINEAR);
  v1::MeshField& mesh = *rig.node("mesh").mutable_mesh_field();
  *mesh.mutable_field() = input("rig");
  mesh.set_voxel_size(0.1);
  v1::Circuits& circuits = *rig.node("circuits").mutable_circuits();
  *circuits.mutable_body() = input("mesh");
  *circuits.mutable_proxies() = input("rig", "proxies");
  for (int k = 0; k < 2; ++k) {
    v1::Circuits::Nest& nest = *circuits.add_nests();
    *nest.mutable_surface() = input("mesh");
    nest.set_anchor("ball");
    nest.set_count(2);
  }
  rig.add_output("mesh", input("mesh"));
  rig.add_output("carried", input("circuits", "carried"));
  const Service service;
  const auto carried = [&] { return service.client.solve(rig, {{17}}).geometry("carried"); };
  const auto expect_spun = [](const Geometry& result, const Geometry& rest) {
    const Mat3 turn(Eigen::AngleAxisd(std::numbers::pi / 3, Vec3::UnitZ()));
    const Geometry truth = mapped(rest, Similarity{turn});
    const auto velocity = [](const Vec3& p) {
      return Vec3(Vec3(0, 0, std::numbers::pi / 2).cross(p));
    };
    ASSERT_EQ(result.corners, rest.corners);
    EXPECT_LT(largest_gap(result, truth), 0.03);  // A third of a voxel.
    EXPECT_LT(largest_gap(point_values(result, "velocity", 3).cast<double>(),
                          mapped(truth, velocity).positions()),
              0.05);
  };

  const Geometry rest = service.client.solve(rig).geometry("mesh");
  const Geometry both = carried();
  expect_spun(both, merged(rest, rest));
  EXPECT_LT(largest_gap(point_values(both, "normal", 3).cast<double>(), both.positions()), 0.03);

  Geometry wires = polylines({{{0, 0, 0}, {0.5, 0, 0}}, {{0, 0.3, 0.6}, {0, -0.7, 0}}});
  wires.set_attribute({"id", Domain::kElement, 1, std::vector<std::int32_t>{7, 8}});
  *circuits.mutable_nests(1)->mutable_carried() = rig.upload("wires", wires);
  const Geometry own = carried();
  expect_spun(own, wires);
  EXPECT_THAT(std::get<1>(own.find_attribute("id")->values), testing::ElementsAre(7, 8));
  EXPECT_THAT(std::get<1>(own.find_attribute("nest")->values), testing::ElementsAre(1, 1));

  *circuits.mutable_nests(0)->mutable_carried() = input("mesh");
  EXPECT_THAT(carried, testing::ThrowsMessage<std::exception>(HasSubstr("another kind")));
}

}  // namespace
}  // namespace sinew::test
