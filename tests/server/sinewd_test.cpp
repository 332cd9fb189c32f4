#include <gmock/gmock.h>

#include <future>

#include "client/cpp/preview.h"
#include "tests/server/long_bakes.h"
#include "tests/support/programs.h"

namespace sinew::test {
namespace {

using namespace std::chrono_literals;

TEST(Sinewd, SigtermLetsABakeFinishEndsPreviewsAndLogsEachCall) {
  Process daemon("sinewd", {"--listen", "127.0.0.1:0"});
  const auto remote = client::Client::connect(daemon.address(), {.retry_time = 0s});
  client::Preview preview(remote, growing_sheet(1));
  expect_grown(preview.latest());
  std::future<Outcome> outcome;
  remote.bake(growing_sheet(120), first_frames(200), [&](const client::Frame& frame) {
    if (frame.time > 0) return expect_grown(frame);
    outcome = std::async(std::launch::async, [&] { return daemon.terminate(); });
    EXPECT_THROW(std::ignore = preview.next(), client::Unavailable);
  });
  const Outcome ended = outcome.get();
  EXPECT_EQ(ended.exit_code, 0);
  EXPECT_THAT(ended.output, testing::ContainsRegex(
                                R"(event=end request="[0-9a-f]{16}" rpc=Bake code=OK frames=200)"));
}

}  // namespace
}  // namespace sinew::test
