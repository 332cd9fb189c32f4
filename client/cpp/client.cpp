#include "client/cpp/client.h"

#include <grpcpp/create_channel.h>

#include <condition_variable>
#include <random>

#include "client/cpp/exchange.h"
#include "sinew/v1/service.grpc.pb.h"

namespace sinew::client {
namespace {

using BakeCall = grpc::ClientReaderWriter<v1::BakeRequest, v1::BakeResponse>;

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

/// A channel reconnects only while a call waits on it, and else every five seconds.
void await_connection(v1::SinewService::Stub& stub, const std::stop_token& stop) {
  grpc::ClientContext context;
  context.set_wait_for_ready(true);
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::milliseconds(500));
  const std::stop_callback cancel(stop, [&] { context.TryCancel(); });
  v1::GetCapabilitiesResponse ignored;
  stub.GetCapabilities(&context, {}, &ignored);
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
  grpc::ChannelArguments arguments;
  // A studio's web proxy, named in the environment, is no way to its own servers.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetMaxReceiveMessageSize(wire::kMostMessageBytes);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  const wire::Tls& tls = options.tls;
  const auto credentials = tls.authority.empty() && tls.key.empty()
                               ? grpc::InsecureChannelCredentials()
                               : grpc::SslCredentials({tls.authority, tls.key, tls.certificate});
  return Client(grpc::CreateCustomChannel(address, credentials, arguments), options);
}

v1::GetCapabilitiesResponse Client::capabilities() const {
  grpc::ClientContext context;
  if (options_.deadline) context.set_deadline(*options_.deadline);
  v1::GetCapabilitiesResponse response;
  throw_unless_ok(v1::SinewService::Stub(channel_).GetCapabilities(&context, {}, &response));
  return response;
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
  if (!stream->Read(&missing)) return throw_unless_ok(stream->Finish());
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
  v1::SinewService::Stub stub(channel_);
  BackOff back_off(options_.retry_time);
  for (auto next = frames.begin(); next != frames.end();) {
    start.mutable_frames()->Assign(next, frames.end());
    require_sendable(request);
    const double share = start.frames_size() / static_cast<double>(frames.size());
    const auto on_progress = [&](const v1::Progress& progress) {
      if (options.on_progress)
        options.on_progress(1 - share * (1 - progress.fraction()), progress.node());
    };
    grpc::ClientContext context;
    if (options_.deadline) context.set_deadline(*options_.deadline);
    const std::stop_callback cancel(options.stop, [&] { context.TryCancel(); });
    const std::unique_ptr<BakeCall> stream = stub.Bake(&context);
    grpc::Status status;
    try {
      status = run_bake_call(*stream, request, rig.blobs, on_progress, [&](Frame frame) {
        throw_if_stopped(options.stop);
        if (next == frames.end())
          throw SolveError("The server sent more frames than it was asked for.");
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
    if (!is_worth_retrying(status) || !back_off.wait(options.stop)) throw_unless_ok(status);
    await_connection(stub, options.stop);
  }
}

Frame Client::solve(const Rig& rig, const BakeOptions& options) const {
  Frame result;
  bake(rig, options, [&](Frame frame) { result = std::move(frame); });
  return result;
}

}  // namespace sinew::client
