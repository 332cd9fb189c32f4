#include "client/job/frames.h"

#include "tests/support/checks.h"

namespace sinew::test {
namespace {

using testing::ElementsAre;

TEST(Frames, FollowFileseq) {
  EXPECT_THAT(job::parse_frames("-2-1"), ElementsAre(-2, -1, 0, 1));
  EXPECT_THAT(job::parse_frames("-3--5"), ElementsAre(-3, -4, -5));
  EXPECT_THAT(job::parse_frames("3, 1,2,1"), ElementsAre(3, 1, 2));
  EXPECT_THAT(job::parse_frames("1-1.3x0.1"), ElementsAre(1, 1.1, 1.2, 1.3));
  EXPECT_THAT(job::parse_frames("10-1x-4"), ElementsAre(10, 6, 2));
  EXPECT_THAT(job::parse_frames("1-7y3"), ElementsAre(2, 3, 5, 6));
  EXPECT_THAT(job::parse_frames("1-6:3"), ElementsAre(1, 4, 3, 5, 2, 6));
  for (const char* bad : {"", "a", "1-", "1-5x0", "1,,2", "1-999999999"}) {
    EXPECT_THAT([&] { return job::parse_frames(bad); }, is_refused("frame range")) << bad;
  }
}

TEST(Frames, AreLimitedByHowManyThereAre) {
  EXPECT_EQ(job::parse_frames("1-100000:1000").size(), 100'000);
  EXPECT_THAT([] { return job::parse_frames("1-100000,0"); }, is_refused("over 100000"));
  EXPECT_THAT([] { return job::parse_frames("1-90000:999,1-90000:999"); }, is_refused("repeats"));
}

TEST(Frames, FillPatterns) {
  EXPECT_EQ(job::frame_path("shot#2/a.####.obj", 7), "shot#2/a.0007.obj");
  EXPECT_EQ(job::frame_path("a.%04d.obj", -2), "a.-002.obj");
  EXPECT_EQ(job::frame_path("a.$F.obj", 12), "a.12.obj");
  EXPECT_EQ(job::frame_path("a.##.###.obj", 1.25), "a.01.250.obj");
  EXPECT_EQ(job::frame_path("shot#2/a.obj", 7), "shot#2/a.obj");
}

}  // namespace
}  // namespace sinew::test
