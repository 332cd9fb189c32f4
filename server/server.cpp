#include "server/server.h"

#include <fmt/format.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "core/base/ranges.h"
#include "server/limits.h"
#include "server/listening.h"
#include "server/machine.h"
#include "server/stream.h"
#include "sinew/v1/service.grpc.pb.h"

namespace sinew::server {

// The server looks over its calls this often, and calls itself. After an idle second, gRPC's
// callback threads would sleep for 100 ms, and an edit or a cancel would wait for them.
constexpr std::chrono::milliseconds kPulse(250);
constexpr std::chrono::seconds kLongestSelfCall(5);

class Service final : public v1::SinewService::CallbackService {
 public:
  explicit Service(Resources& resources) : resources_(resources) {}

  grpc::ServerUnaryReactor* GetCapabilities(grpc::CallbackServerContext* context,
                                            const v1::GetCapabilitiesRequest* /*request*/,
                                            v1::GetCapabilitiesResponse* response) override {
    response->set_version(SINEW_VERSION);
    for (const std::string& kind : wire::kind_names()) response->add_node_kinds(kind);
    v1::GetCapabilitiesResponse::Limits& limits = *response->mutable_limits();
    limits.set_nodes(kMostNodes);
    limits.set_frames(kMostFrames);
    limits.set_upload_bytes(std::min(kMostUploadBytes, resources_.memory.upload_limit()));
    limits.set_chunk_bytes(wire::kChunkBytes);
    limits.set_message_bytes(resources_.most_message_bytes());
    limits.set_bakes(static_cast<int>(resources_.bakes.limit()));
    limits.set_previews(static_cast<int>(resources_.previews.limit()));
    grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
    reactor->Finish(grpc::Status::OK);
    return reactor;
  }

  grpc::ServerBidiReactor<v1::BakeRequest, v1::BakeResponse>* Bake(
      grpc::CallbackServerContext* context) override {
    return open_bake(*context, resources_);
  }

  grpc::ServerBidiReactor<v1::PreviewRequest, v1::PreviewResponse>* Preview(
      grpc::CallbackServerContext* context) override {
    return open_preview(*context, resources_);
  }

 private:
  Resources& resources_;
};

namespace {

ServerOptions with_defaults(ServerOptions options) {
  const Machine machine = this_machine();
  if (options.threads <= 0) options.threads = machine.threads;
  const std::uint64_t most = largest_budget(machine, options.threads);
  if (options.memory_bytes == 0 || options.memory_bytes > most) options.memory_bytes = most;
  fit_allocator(options.memory_bytes);
  return options;
}

std::size_t cache_size(const ServerOptions& options) {
  return options.cache_bytes.value_or(std::min(options.memory_bytes / 4, std::uint64_t{2} << 30));
}

/// As messages. A parsed rig takes several times as much.
std::uint64_t most_rig_bytes(const ServerOptions& options) {
  return std::max(options.memory_bytes / 32, std::uint64_t{4} << 20);
}

WorkerPool::Options pool_options(const ServerOptions& options, WorkerPool::Rank rank) {
  constexpr int kJobsPerWorker = 32;
  int most_jobs = kJobsPerWorker * options.workers;
  // Each job's stack takes 8 MiB of addresses. A pool may have a sixteenth of the budget for those.
  if (address_space_limit())
    most_jobs =
        std::clamp(static_cast<int>(options.memory_bytes >> 27), options.workers + 2, most_jobs);
  return {options.workers, options.threads, most_jobs, rank};
}

}  // namespace

struct Server::State {
  explicit State(ServerOptions given)
      : options(std::move(given)),
        resources{
            Quota(options.workers + options.queue_length, "The server's queue is full."),
            Quota(options.previews, "The server has all the previews that it may."),
            Quota(most_rig_bytes(options), "The server's memory for rigs is full."),
            Cache(cache_size(options) / 4),
            Cache(cache_size(options) / 4 * 3),
            // A server inside a command has no other client, and no previews to make way for.
            MemoryBudget({options.memory_bytes,
                          !options.listen.empty(),
                          // NOLINTNEXTLINE(clang-diagnostic-uninitialized): only their addresses.
                          {&resources.blobs, &resources.bindings}}),
            std::make_shared<Metrics>(),
            {},
            WorkerPool(pool_options(options, options.listen.empty() ? WorkerPool::Rank::kUsual
                                                                    : WorkerPool::Rank::kLow)),
            WorkerPool(pool_options(options, WorkerPool::Rank::kHigh))} {}

  void keep_watch(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::optional<v1::SinewService::Stub> self;
    while (!std::condition_variable_any().wait_for(lock, stop,
                                                   std::min(options.stall_time / 4, kPulse),
                                                   [&] { return stop.stop_requested(); })) {
      resources.bake_workers.pass_over_overdue();
      resources.preview_workers.pass_over_overdue();
      for (const auto& entry : resources.calls.all()) entry.second->watch(options.stall_time);
      if (!self) self.emplace(server->InProcessChannel({}));
      grpc::ClientContext context;
      context.set_deadline(std::chrono::system_clock::now() + kLongestSelfCall);
      v1::GetCapabilitiesResponse ignored;
      report_health(self->GetCapabilities(&context, {}, &ignored).ok());
    }
  }

  /// The server as a whole is healthy while it answers. Its service is while it can take a bake.
  void report_health(bool is_answering) {
    const bool takes_bakes = is_answering && resources.bakes.used() < resources.bakes.limit() &&
                             resources.memory.has_room();
    if (std::exchange(health, {is_answering, takes_bakes}) == std::pair(is_answering, takes_bakes))
      return;
    server->GetHealthCheckService()->SetServingStatus("", is_answering);
    server->GetHealthCheckService()->SetServingStatus(v1::SinewService::service_full_name(),
                                                      takes_bakes);
  }

  ServerOptions options;
  Resources resources;
  Service service{resources};
  std::vector<int> ports;
  std::unique_ptr<grpc::Server> server;
  std::pair<bool, bool> health;  // As last reported.
  std::jthread watchman;
};

Server::Server(const ServerOptions& options)
    : state_(std::make_unique<State>(with_defaults(options))) {
  static std::once_flag once;
  std::call_once(once, grpc::EnableDefaultHealthCheckService, true);
  grpc::ServerBuilder builder;
  builder.RegisterService(&state_->service);
  builder.SetMaxReceiveMessageSize(state_->resources.most_message_bytes());
  // Otherwise a second server on the port would quietly take half of the calls.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Each side finds out that the other has vanished.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 120'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 120'000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
  state_->server = start_listening(builder, options, state_->ports);
  state_->report_health(/*is_answering=*/true);
  state_->resources.metrics->watch(&state_->resources);
  state_->watchman =
      std::jthread([this](const std::stop_token& stop) { state_->keep_watch(stop); });
}

Server::~Server() {
  state_->watchman = {};
  state_->server->GetHealthCheckService()->Shutdown();
  for (const auto& entry : state_->resources.calls.all()) entry.second->drain();
  state_->server->Shutdown(std::chrono::system_clock::now() + state_->options.drain_time);
  state_->resources.memory.stop();
  state_->resources.metrics->watch(nullptr);
}

std::uint64_t Server::memory_bytes() const { return state_->resources.memory.usage().limit; }

int Server::port(int address) const { return state_->ports.at(address); }

std::shared_ptr<grpc::Channel> Server::in_process_channel() {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(wire::kMostMessageBytes);
  return state_->server->InProcessChannel(arguments);
}

std::shared_ptr<prometheus::Collectable> Server::metrics() const {
  return state_->resources.metrics;
}

std::uint64_t Server::binds_computed() const { return state_->resources.bindings.counts().misses; }

}  // namespace sinew::server
