#include <grpcpp/channel.h>

#include <future>

#include "sinew/v1/service.grpc.pb.h"
#include "tests/server/long_bakes.h"
#include "tests/support/checks.h"
#include "tests/support/wigs.h"

namespace sinew::test {
namespace {

using namespace std::chrono_literals;

TEST(Limits, ManyClientsWaitTheirTurnAtASmallServer) {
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

TEST(Limits, RefusesAnUploadThatCanNeverFitAndDropsAClientThatStalls) {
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

}  // namespace
}  // namespace sinew::test
