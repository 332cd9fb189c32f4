#include <gtest/gtest.h>

#include "tests/fuzz/mutation.h"

namespace sinew::fuzz {
namespace {

class AnyInput : public testing::TestWithParam<std::string> {};

int rounds_for(const std::string& name) {
  if (name.starts_with("glsl")) return 40;         // Each starts a compiler.
  if (name == "fbx" || name == "stl") return 200;  // Many start assimp.
  return name == "rig" ? 200 : 500;
}

// Each subject checks its own answers. --gtest_random_seed chooses other inputs.
TEST_P(AnyInput, IsAnsweredSoundlyOrRefused) {
  const Subject subject = subject_named(GetParam());
  const std::vector<std::string> seeds = subject.seeds();
  for (const std::string& seed : seeds) ASSERT_NO_THROW(subject.exercise(seed)) << seed;

  const int random_seed = GTEST_FLAG_GET(random_seed);
  std::mt19937 random(random_seed);
  int accepted = 0;
  for (int round = 0; round < rounds_for(GetParam()); ++round) {
    std::string input = seeds[round % seeds.size()];
    for (int changes = 0; changes <= round % 3; ++changes) input = mutated(input, random);
    if (subject.takes_choices) input = random_bytes(256, random);
    ASSERT_NO_THROW(accepted += subject.accepts(input) ? 1 : 0)
        << "seed " << random_seed << ", round " << round << ": " << testing::PrintToString(input);
  }
  EXPECT_GT(accepted, 0) << "No changed input got past the first checks.";
}

INSTANTIATE_TEST_SUITE_P(Fuzz, AnyInput, testing::ValuesIn(subject_names()),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace sinew::fuzz
