#include <gtest/gtest.h>

#include "client/job/setup.h"
#include "core/geometry/point_values.h"
#include "tests/support/wigs.h"

namespace sinew::test {
namespace {

using client::input;

TEST(ShapeRig, GivesVelocitiesPerSecondAtAnyFrameRate) {
  client::Rig rig;
  v1::Shape& ball = *rig.node("rig").mutable_shape_rig()->add_shapes();
  ball.set_name("ball");
  ball.mutable_sphere()->set_radius(1);
  job::add_track(rig.node("rig"), "shapes.ball.translate.x", {{1, 0}, {11, 1}},
                 v1::Track::INTERPOLATION_LINEAR);
  *rig.node("mesh").mutable_mesh_field()->mutable_field() = input("rig");
  rig.add_output("body", input("mesh"));
  const Service service;
  for (const double rate : {24.0, 48.0}) {
    rig.message.set_frames_per_second(rate);
    for (const double time : {1.0, 5.5, 11.0}) {
      const client::Frame frame = service.client.solve(rig, {{time}});
      const Positions velocities =
          point_values(frame.geometry("body"), "velocity", 3).cast<double>();
      EXPECT_LT((velocities.colwise() - Vec3(rate / 10, 0, 0)).cwiseAbs().maxCoeff(), 1e-3) << time;
    }
  }
}

}  // namespace
}  // namespace sinew::test
