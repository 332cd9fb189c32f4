#include "client/cpp/preview.h"
#include "tests/server/long_bakes.h"
#include "tests/support/checks.h"
#include "tests/support/programs.h"
#include "tests/support/wigs.h"

namespace sinew::test {
namespace {

using namespace std::chrono_literals;

TEST(BakeStream, ASlowReaderHoldsNeitherAWorkerNorItsWholeRange) {
  const Service service({.listen = {"127.0.0.1:0"}, .workers = 1});
  client::Client::connect(address_of(service.server))
      .bake(growing_sheet(120), first_frames(300), [&](const client::Frame& frame) {
        if (frame.time > 0) return expect_grown(frame);
        expect_grown(service.client.solve(growing_sheet(1)));
        EXPECT_LT(metric(service.server, "sinew_frame_seconds", "Bake"), 200);
      });
  EXPECT_EQ(metric(service.server, "sinew_frame_seconds", "Bake"), 301);
}

TEST(BakeStream, ABakeGoesOnFromItsNextFrameWhenItsServerIsReplaced) {
  const Scratch scratch;
  const std::string address = "unix:" + (scratch / "socket");
  std::optional<server::Server> replica;
  const server::ServerOptions options{.listen = {address}, .drain_time = 0ms};
  replica.emplace(options);
  std::vector<double> times;
  client::Client::connect(address, {.retry_time = 60s})
      .bake(growing_sheet(120), first_frames(200), [&](const client::Frame& frame) {
        expect_grown(frame);
        times.push_back(frame.time);
        if (frame.time == 3) replica.emplace(options);
      });
  EXPECT_EQ(times, first_frames(200).frames);
  EXPECT_GT(metric(replica.value(), "sinew_frame_seconds", "Bake"), 0);
}

TEST(BakeStream, AStopOrADeadlineEndsABakeAndFreesItsPlace) {
  Service service;
  std::stop_source stop;
  client::BakeOptions options = first_frames(100'000);
  options.stop = stop.get_token();
  EXPECT_THROW(service.client.bake(growing_sheet(100), options,
                                   [&](const client::Frame&) { stop.request_stop(); }),
               Cancelled);
  const client::Client hurried(service.server.in_process_channel(),
                               {.deadline = std::chrono::system_clock::now() + 100ms});
  EXPECT_THROW(std::ignore = hurried.solve(growing_sheet(100), first_frames(100'000)),
               client::Unavailable);
  eventually([&] {
    return metric(service.server, "sinew_calls_open", "Bake") +
               metric(service.server, "sinew_calls_running", "Bake") ==
           0;
  });
}

TEST(BakeStream, AFailureThatQuotesBytesOutsideUtf8IsStillRead) {
  const Service service;
  client::Rig rig;
  v1::GlslField field;
  *field.mutable_code() =
      rig.upload("text", Document{"blob.glsl", Document::Format::kGlsl, "#error \"caf\xe9\"\n"});
  wire::set_vector(*field.mutable_bounds()->mutable_max(), Vec3::Ones());
  *rig.node("field").mutable_glsl_field() = field;
  *rig.node("mesh").mutable_mesh_field()->mutable_field() = client::input("field");
  rig.add_output("mesh", client::input("mesh"));
  EXPECT_THAT([&] { return client::Preview(service.client, rig).latest(); }, is_refused("caf?"));
}

}  // namespace
}  // namespace sinew::test
