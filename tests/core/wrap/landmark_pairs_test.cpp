#include "core/wrap/landmark_pairs.h"

#include "client/formats/codecs.h"
#include "tests/support/checks.h"

namespace sinew::test {
namespace {

TEST(LandmarkPairing, OneSetMayHoldTheOtherButAMisspeltNameIsRefused) {
  const auto pair_up = [](const std::string& source, const std::string& target) {
    std::vector<std::string> warnings;
    return pair_landmarks(formats::parse_landmark_table(source, "a.csv"),
                          formats::parse_landmark_table(target, "b.csv"), warnings)
        .from.cols();
  };
  const std::string named = "a,0,0,0\nb,1,0,0\nc,0,1,0\n";
  EXPECT_EQ(pair_up(named + "nose,0,0,1", named), 3);
  EXPECT_THAT([&] { pair_up(named + "nose,0,0,1", named + "noze,0,0,1"); },
              is_refused("nose", "noze"));
  const std::string bare = "0,0,0\n1,0,0\n0,1,0\n";
  EXPECT_THAT([&] { pair_up("0,0,1\n" + bare, bare); }, is_refused("do not pair up"));
}

}  // namespace
}  // namespace sinew::test
