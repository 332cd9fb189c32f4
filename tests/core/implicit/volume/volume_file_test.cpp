#include <gtest/gtest.h>

#include "core/geometry/errors.h"
#include "core/implicit/volume/regions.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

TEST(VolumeFile, CanBeCancelled) {
  const std::stop_source stop;
  stop.request_stop();
  EXPECT_THROW(std::ignore = implicit::volume_file(sphere(8), 0.01, stop.get_token()), Cancelled);
}

}  // namespace
}  // namespace sinew::test
