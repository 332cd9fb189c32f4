#include <gtest/gtest.h>

#include "client/cpp/wig_rig.h"
#include "client/examples/bust.h"
#include "tests/server/nodes/wig/refits.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"

namespace sinew::test::wig_tests {
namespace {

TEST(LandmarkMethod, MovesEachStrandRigidlyOntoTheSkin) {
  const Layers layers = {{"hair", examples::bob(150)}};
  const client::Frame frame =
      refit(files_of(examples::bust(), layers, wide_bust()), layers, client::WigMethod::kLandmarks);
  EXPECT_LT(figure(frame, "bend_change_degrees"), 0.01);
  EXPECT_LT(figure(frame, "width_error"), 0.25);
  EXPECT_GT(figure(frame, "neighbour_distance_change"),
            figure(refit(examples::bust(), layers, wide_bust()), "neighbour_distance_change"));

  const Similarity doubled{Mat3::Identity(), 2};
  const client::Frame same =
      refit(files_of(examples::bust(), layers, mapped(examples::bust(), doubled)), layers,
            client::WigMethod::kLandmarks);
  EXPECT_LT(largest_gap(same.geometry("hair"), mapped(layers.at("hair"), doubled)), 0.01);
}

}  // namespace
}  // namespace sinew::test::wig_tests
