#include <grpcpp/channel.h>
#include <prometheus/collectable.h>
#include <prometheus/metric_family.h>

#include <future>
#include <numeric>

#include "client/cpp/preview.h"
#include "core/base/parallel.h"
#include "core/base/stop_scope.h"
#include "server/machine.h"
#include "sinew/v1/service.grpc.pb.h"
#include "tests/support/checks.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"

namespace sinew::test::operation {
namespace {

using namespace std::chrono_literals;

/// A sheet that doubles in size from frame 0 to frame 1000, so that every frame has new points.
client::Rig growing_sheet(int cells) {
  client::Rig rig;
  for (const double size : {1, 2}) {
    v1::Upload::Sample& sample = *rig.node("sheet").mutable_upload()->add_samples();
    sample.set_time(1000 * (size - 1));
    *sample.mutable_value() = wire::encode(
        mapped(sheet(cells), [&](const Vec3& p) -> Vec3 { return size * p; }), rig.blobs);
  }
  rig.node("sheet").mutable_upload()->set_outside(v1::OUTSIDE_HOLD);
  rig.add_output("sheet", client::input("sheet"));
  return rig;
}

client::BakeOptions first_frames(int count) {
  client::BakeOptions options{std::vector<double>(count)};
  std::iota(options.frames.begin(), options.frames.end(), 0);
  return options;
}

void expect_grown(const client::Frame& frame) {
  EXPECT_NEAR(frame.geometry("sheet").positions().maxCoeff(), 1 + frame.time / 1000, 1e-6);
}

std::string address_of(const server::Server& server) {
  return "127.0.0.1:" + std::to_string(server.port());
}

/// Summed over the samples that have the label's value.
double metric(const server::Server& server, const std::string& name, const std::string& label) {
  double sum = 0;
  for (const prometheus::MetricFamily& family : server.metrics()->Collect()) {
    for (const prometheus::ClientMetric& sample : family.metric) {
      if (family.name != name ||
          std::ranges::count(sample.label, label, &prometheus::ClientMetric::Label::value) == 0)
        continue;
      sum += std::max(sample.counter.value, sample.gauge.value) +
             static_cast<double>(sample.histogram.sample_count);
    }
  }
  return sum;
}

template <class Condition>
void eventually(const Condition& condition) {
  for (int attempt = 0; attempt < 6000 && !condition(); ++attempt)
    std::this_thread::sleep_for(10ms);
  ASSERT_TRUE(condition());
}

TEST(Operation, ASlowReaderHoldsNeitherAWorkerNorItsWholeRange) {
  const Service service({.listen = {"127.0.0.1:0"}, .workers = 1});
  client::Client::connect(address_of(service.server))
      .bake(growing_sheet(120), first_frames(300), [&](const client::Frame& frame) {
        if (frame.time > 0) return expect_grown(frame);
        expect_grown(service.client.solve(growing_sheet(1)));
        EXPECT_LT(metric(service.server, "sinew_frame_seconds", "Bake"), 200);
      });
  EXPECT_EQ(metric(service.server, "sinew_frame_seconds", "Bake"), 301);
}

TEST(Operation, ManyClientsWaitTheirTurnAtASmallServer) {
  const Service service({.listen = {"127.0.0.1:0"}, .workers = 2, .queue_length = 2});
  const auto remote = client::Client::connect(address_of(service.server), {.retry_time = 120s});
  std::vector<std::future<void>> clients(16);
  for (int k = 0; k < 16; ++k) {
    clients[k] = std::async(std::launch::async, [&, k] {
      remote.bake(growing_sheet(20 + k), first_frames(20), expect_grown);
    });
  }
  for (auto& done : clients) done.get();
  eventually([&] { return metric(service.server, "sinew_calls_total", "OK") == 16; });
  eventually([&] { return metric(service.server, "sinew_memory_bytes", "open_uploads") == 0; });
}

TEST(Operation, ABakeGoesOnFromItsNextFrameWhenItsServerIsReplaced) {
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

TEST(Operation, AStopOrADeadlineEndsABakeAndFreesItsPlace) {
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

TEST(Operation, AParallelLoopStopsBetweenBlocks) {
  std::stop_source stop;
  const std::stop_token token = stop.get_token();
  std::atomic<int> blocks = 0;
  const StopScope scope(&token);
  EXPECT_THROW(parallel_for(100'000, 1,
                            [&](int) {
                              ++blocks;
                              stop.request_stop();
                            }),
               Cancelled);
  EXPECT_LT(blocks, 1000);
}

TEST(Operation, ALoopEndsWholeThoughTheLoopAroundItFails) {
  const auto block = [](int outer) {
    if (outer == 7) throw Cancelled();
    std::atomic<int> done = 0;
    parallel_for(2000, 1, [&](int) { ++done; });
    EXPECT_EQ(done, 2000);
  };
  for (int round = 0; round < 100; ++round) EXPECT_THROW(parallel_for(12, 1, block), Cancelled);
}

TEST(Operation, RefusesAnUploadThatCanNeverFitAndDropsAClientThatStalls) {
  Service service({.memory_bytes = 3 << 20, .stall_time = 200ms});
  EXPECT_EQ(service.client.capabilities().limits().upload_bytes(), 1 << 20);
  EXPECT_THAT([&] { return service.client.solve(growing_sheet(300)); },
              is_refused("has memory for"));
  v1::SinewService::Stub stub(service.server.in_process_channel());
  grpc::ClientContext context;
  const auto silent = stub.Bake(&context);
  EXPECT_FALSE(silent->Finish().ok());
  eventually([&] { return metric(service.server, "sinew_calls_total", "UNAVAILABLE") == 1; });
}

TEST(Operation, SigtermLetsABakeFinishEndsPreviewsAndLogsEachCall) {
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

TEST(Operation, TakesItsCoresAndMemoryFromTheTightestCgroup) {
  const Scratch root;
  for (const char* folder : {"proc/self", "sys/fs/cgroup/farm/task", "sys/fs/cgroup/memory/old"})
    std::filesystem::create_directories(root / folder);
  root.write("proc/self/cgroup", "0::/farm/task\n");
  root.write("sys/fs/cgroup/farm/task/memory.max", "max\n");
  root.write("sys/fs/cgroup/farm/task/cpu.max", "max 100000\n");
  EXPECT_GT(server::this_machine(root / "").memory_bytes, 1 << 28);
  root.write("sys/fs/cgroup/farm/memory.max", "5000\n");
  root.write("sys/fs/cgroup/farm/cpu.max", "50000 100000\n");
  EXPECT_EQ(server::this_machine(root / "").memory_bytes, 5000);
  EXPECT_EQ(server::this_machine(root / "").threads, 1);
  root.write("proc/self/cgroup", "4:memory:/old\n");
  root.write("sys/fs/cgroup/memory/old/memory.limit_in_bytes", "7000\n");
  EXPECT_EQ(server::this_machine(root / "").memory_bytes, 7000);
}

}  // namespace
}  // namespace sinew::test::operation
