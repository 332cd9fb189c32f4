#include <gtest/gtest.h>

#include "server/server.h"

namespace sinew::test {
namespace {

TEST(Listening, GoesBeyondLoopbackOnlyWhenToldTo) {
  EXPECT_THROW(server::Server({.listen = {"0.0.0.0:0"}}), std::invalid_argument);
  const server::Server first({.listen = {"127.0.0.1:0"}});
  EXPECT_THROW(server::Server({.listen = {"127.0.0.1:" + std::to_string(first.port())}}),
               std::runtime_error);
}

}  // namespace
}  // namespace sinew::test
