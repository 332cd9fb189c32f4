#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "core/geometry/errors.h"

namespace sinew::test {

/// A file of the real test data.
inline std::string data(const std::string& name) {
  const char* folder = std::getenv("SINEW_TEST_DATA");
  return (std::filesystem::path(folder != nullptr ? folder : SINEW_DEFAULT_TEST_DATA) / name)
      .string();
}

/// If there is none, this fails the test in CI.
inline bool has_data() {
  if (std::filesystem::exists(data("grooms"))) return true;
  const char* ci = std::getenv("CI");
  EXPECT_FALSE(ci != nullptr && std::string(ci) == "true") << "No test data at " << data("");
  return false;
}

/// For tests that read real data. Without it they are skipped, or in CI they fail.
class WithData : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_data()) GTEST_SKIP() << "No test data: set SINEW_TEST_DATA.";
  }
};

/// Matches a callable that throws InputError with all these words in its message.
template <class... Words>
auto is_refused(const Words&... words) {
  return testing::ThrowsMessage<InputError>(testing::AllOf(testing::HasSubstr(words)...));
}

/// The same for an exception of any type.
template <class... Words>
auto fails_with(const Words&... words) {
  return testing::ThrowsMessage<std::exception>(testing::AllOf(testing::HasSubstr(words)...));
}

}  // namespace sinew::test
