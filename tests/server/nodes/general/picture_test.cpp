#include <gmock/gmock.h>

#include "tests/support/shapes.h"
#include "tests/support/wigs.h"

namespace sinew::test {
namespace {

using client::input;

TEST(PictureNode, DrawsABallAsADiscWithItsFaultsInRed) {
  client::Rig rig;
  v1::Picture picture;
  picture.set_tile_size(100);
  picture.add_views(v1::Picture::VIEW_FRONT);
  *picture.add_panels()->add_bodies() = rig.upload("ball", sphere(30));
  *picture.mutable_panels(0)->add_faults() = rig.upload("inside", polylines({{{0.6, 0.6, 0}}}));
  *rig.node("picture").mutable_picture() = picture;
  rig.add_output("image", input("picture"));
  const Image image = std::get<Image>(Service().client.solve(rig).outputs.at("image"));
  ASSERT_EQ(image.pixels.size(), 3 * 100 * 100);
  int covered = 0;
  for (std::size_t k = 2; k < image.pixels.size(); k += 3) covered += image.pixels[k] < 215 ? 1 : 0;
  EXPECT_NEAR(covered, 3.1416 * 42 * 42, 200);  // The ball spans 84% of the tile.
  EXPECT_THAT(std::span(image.pixels).subspan(3L * (29 * 100 + 75), 3),
              testing::ElementsAre(255, 0, 0));
}

}  // namespace
}  // namespace sinew::test
