#include "server/server.h"

#include <fmt/format.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <regex>

#include "server/bake_stream.h"
#include "server/limits.h"
#include "server/nodes/kinds.h"
#include "sinew/v1/service.grpc.pb.h"

namespace sinew::server {
namespace {

constexpr std::chrono::seconds kGracePeriod(5);

class Service final : public v1::SinewService::CallbackService {
 public:
  explicit Service(Resources& resources) : resources_(resources) {}

  grpc::ServerUnaryReactor* GetCapabilities(grpc::CallbackServerContext* context,
                                            const v1::GetCapabilitiesRequest* /*request*/,
                                            v1::GetCapabilitiesResponse* response) override {
    response->set_version(SINEW_VERSION);
    for (const NodeKind& kind : node_kinds()) response->add_node_kinds(kind.field->name());
    v1::GetCapabilitiesResponse::Limits& limits = *response->mutable_limits();
    limits.set_nodes(kMostNodes);
    limits.set_frames(kMostFrames);
    limits.set_upload_bytes(kMostUploadBytes);
    limits.set_chunk_bytes(wire::kChunkBytes);
    grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
    reactor->Finish(grpc::Status::OK);
    return reactor;
  }

  grpc::ServerBidiReactor<v1::BakeRequest, v1::BakeResponse>* Bake(
      grpc::CallbackServerContext* /*context*/) override {
    return start_bake_stream(resources_);
  }

 private:
  Resources& resources_;
};

bool is_local(const std::string& address) {
  return std::regex_match(address,
                          std::regex(R"(unix:.+|(localhost|127(\.\d{1,3}){3}|\[::1\]):\d+)"));
}

}  // namespace

struct Server::State {
  explicit State(const ServerOptions& options)
      : resources{
            Cache(options.cache_bytes / 4), Cache(options.cache_bytes / 4 * 3),
            WorkerPool(options.workers, options.threads > 0 ? options.threads : available_threads(),
                       options.queue_length)} {}

  Resources resources;
  Service service{resources};
  int port = 0;
  std::unique_ptr<grpc::Server> server;
};

Server::Server(const ServerOptions& options) : state_(std::make_unique<State>(options)) {
  grpc::ServerBuilder builder;
  builder.RegisterService(&state_->service);
  if (!options.listen.empty()) {
    if (!is_local(options.listen) && !options.allow_insecure) {
      throw std::invalid_argument(fmt::format(
          "{} is not a loopback HOST:PORT, and Sinew neither encrypts nor authenticates. Use "
          "127.0.0.1:PORT, or pass --insecure on a network that you trust.",
          options.listen));
    }
    // Otherwise a second server on the port would quietly take half of the calls.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.AddListeningPort(options.listen, grpc::InsecureServerCredentials(), &state_->port);
  }
  state_->server = builder.BuildAndStart();
  if (!state_->server) {
    throw std::runtime_error(
        fmt::format("Cannot listen on {}. Is another program using it?", options.listen));
  }
}

Server::~Server() { state_->server->Shutdown(std::chrono::system_clock::now() + kGracePeriod); }

int Server::port() const { return state_->port; }

std::shared_ptr<grpc::Channel> Server::in_process_channel() {
  return state_->server->InProcessChannel({});
}

std::uint64_t Server::binds_computed() const { return state_->resources.bindings.counts().misses; }

}  // namespace sinew::server
