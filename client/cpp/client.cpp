#include "client/cpp/client.h"

#include <fmt/format.h>
#include <grpcpp/create_channel.h>

#include <condition_variable>
#include <random>

#include "client/cpp/exchange.h"
#include "sinew/v1/service.grpc.pb.h"

namespace sinew::client {
namespace {

using BakeCall = grpc::ClientReaderWriter<v1::BakeRequest, v1::BakeResponse>;

// Retries then get new connections, which a balancer of connections may send to another replica.
constexpr int kRetriesPerChannel = 4;

/// Pauses that double, each cut by a random share so that clients do not return in step.
class BackOff {
 public:
  explicit BackOff(std::chrono::milliseconds patience) : patience_(patience) {}

  /// False, at once, if there have been failures for too long.
  bool wait(const std::stop_token& stop) {
    const auto now = std::chrono::steady_clock::now();
    if (failures_ == 0) give_up_at_ = now + patience_;
    if (now >= give_up_at_) return false;
    std::random_device random;
    const std::chrono::duration<double> pause(0.05 * (1 << std::min(failures_++, 6)) *
                                              std::uniform_real_distribution(0.5, 1.0)(random));
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(
        lock, stop, std::min<decltype(pause)>(pause, give_up_at_ - now), [] { return false; });
    return true;
  }

  void reset() { failures_ = 0; }

 private:
  std::chrono::milliseconds patience_;
  std::chrono::steady_clock::time_point give_up_at_;
  int failures_ = 0;
};

/// Calls on a client's own channel stay with one replica, whose caches then serve them. Calls on a
/// channel `for_retries` go to each replica in turn, over connections of its own.
std::shared_ptr<grpc::Channel> open_channel(const std::string& address, const wire::Tls& tls,
                                            bool for_retries) {
  grpc::ChannelArguments arguments;
  // A studio's web proxy, named in the environment, is no way to its own servers.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetMaxReceiveMessageSize(wire::kMostMessageBytes);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  if (for_retries) {
    arguments.SetLoadBalancingPolicyName("round_robin");
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  }
  const auto credentials = tls.authority.empty() && tls.key.empty()
                               ? grpc::InsecureChannelCredentials()
                               : grpc::SslCredentials({tls.authority, tls.key, tls.certificate});
  return grpc::CreateCustomChannel(address, credentials, arguments);
}

/// A channel reconnects only while something waits on it, and else every five seconds.
void await_connection(grpc::Channel& channel, const std::stop_token& stop) {
  for (int tries = 0; tries < 10 && !stop.stop_requested(); ++tries) {
    if (channel.WaitForConnected(std::chrono::system_clock::now() + std::chrono::milliseconds(50)))
      return;
  }
}

/// Two versions may solve a rig differently, and the change would show in the middle of a shot.
void require_one_version(std::optional<std::string>& first, const std::string& version) {
  if (!first) first = version;
  if (version == *first) return;
  throw Unavailable(fmt::format(
      "The server changed from version {:?} to {:?} during the bake. Run all of it again.", *first,
      version));
}

grpc::Status run_bake_call(BakeCall& stream, const v1::BakeRequest& request,
                           const wire::Blobs& blobs,
                           const std::function<void(const v1::Progress&)>& on_progress,
                           const std::function<void(Frame)>& on_frame) {
  stream.Write(request);
  FrameAssembler assembler;
  for (v1::BakeResponse response; stream.Read(&response);) {
    if (response.has_missing()) {
      for (const std::string& hash : response.missing().sha256())
        send_array<v1::BakeRequest>(hash, blobs, stream);
      stream.WritesDone();
    }
    if (response.has_chunk()) assembler.add(*response.mutable_chunk());
    if (response.has_frame()) on_frame(assembler.finish(response.frame(), blobs));
    if (response.has_progress()) on_progress(response.progress());
  }
  return stream.Finish();
}

}  // namespace

Client Client::connect(const std::string& address, const ClientOptions& options) {
  Client client(open_channel(address, options.tls, /*for_retries=*/false), options);
  client.address_ = address;
  return client;
}

v1::GetCapabilitiesResponse Client::capabilities() const {
  BackOff back_off(options_.retry_time);
  for (;;) {
    grpc::ClientContext context;
    if (options_.deadline) context.set_deadline(*options_.deadline);
    v1::GetCapabilitiesResponse response;
    const grpc::Status status =
        v1::SinewService::Stub(channel_).GetCapabilities(&context, {}, &response);
    if (status.ok()) return response;
    if (!is_worth_retrying(status) || !back_off.wait({})) throw_unless_ok(status);
    await_connection(*channel_, {});
  }
}

void Client::validate(const Rig& rig) const {
  v1::BakeRequest request;
  *request.mutable_start()->mutable_rig() = rig.message;
  require_sendable(request);
  v1::SinewService::Stub stub(channel_);
  grpc::ClientContext context;
  if (options_.deadline) context.set_deadline(*options_.deadline);
  const std::unique_ptr<BakeCall> stream = stub.Bake(&context);
  stream->Write(request);
  v1::BakeResponse missing;
  if (!stream->Read(&missing)) {
    const grpc::Status status = stream->Finish();
    return throw_unless_ok(status, fault_of(context));
  }
  context.TryCancel();
  stream->Finish();
}

void Client::bake(const Rig& rig, const BakeOptions& options,
                  const std::function<void(Frame)>& on_frame) const {
  v1::BakeRequest request;
  v1::BakeRequest::Start& start = *request.mutable_start();
  *start.mutable_rig() = rig.message;
  start.mutable_outputs()->Assign(options.outputs.begin(), options.outputs.end());
  const std::vector<double> frames = options.frames.empty() ? std::vector{1.0} : options.frames;
  std::shared_ptr<grpc::Channel> channel = channel_;
  BackOff back_off(options_.retry_time);
  int retries = 0;
  std::optional<std::string> version;
  for (auto next = frames.begin(); next != frames.end();) {
    start.mutable_frames()->Assign(next, frames.end());
    require_sendable(request);
    const double share = start.frames_size() / static_cast<double>(frames.size());
    const auto on_progress = [&](const v1::Progress& progress) {
      if (!progress.waiting().empty()) {
        back_off.reset();
        if (options.on_waiting) options.on_waiting(progress.waiting());
      } else if (options.on_progress) {
        options.on_progress(1 - share * (1 - progress.fraction()), progress.node());
      }
    };
    grpc::ClientContext context;
    if (options_.deadline) context.set_deadline(*options_.deadline);
    const std::stop_callback cancel(options.stop, [&] { context.TryCancel(); });
    v1::SinewService::Stub stub(channel);
    const std::unique_ptr<BakeCall> stream = stub.Bake(&context);
    grpc::Status status;
    try {
      status = run_bake_call(*stream, request, rig.blobs, on_progress, [&](Frame frame) {
        throw_if_stopped(options.stop);
        if (next == frames.end())
          throw SolveError("The server sent more frames than it was asked for.");
        require_one_version(version, frame.version);
        on_frame(std::move(frame));
        ++next;
        back_off.reset();
      });
    } catch (...) {
      context.TryCancel();
      stream->Finish();
      throw;
    }
    if (next == frames.end()) return;
    throw_if_stopped(options.stop);
    if (status.ok()) throw SolveError("The server ended the bake before its last frame.");
    if (!is_worth_retrying(status) || !back_off.wait(options.stop))
      throw_unless_ok(status, fault_of(context));
    if (!address_.empty() && retries++ % kRetriesPerChannel == 0)
      channel = open_channel(address_, options_.tls, /*for_retries=*/true);
    await_connection(*channel, options.stop);
  }
}

Frame Client::solve(const Rig& rig, const BakeOptions& options) const {
  Frame result;
  bake(rig, options, [&](Frame frame) { result = std::move(frame); });
  return result;
}

}  // namespace sinew::client
