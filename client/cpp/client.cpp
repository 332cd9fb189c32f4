#include "client/cpp/client.h"

#include <fmt/format.h>
#include <grpcpp/create_channel.h>

#include "core/geometry/errors.h"
#include "sinew/v1/service.grpc.pb.h"
#include "wire/messages.h"

namespace sinew::client {
namespace {

using Stream = grpc::ClientReaderWriter<v1::BakeRequest, v1::BakeResponse>;

void throw_unless_ok(const grpc::Status& status) {
  switch (status.error_code()) {
    case grpc::StatusCode::OK:
      return;
    case grpc::StatusCode::INVALID_ARGUMENT:
      throw InputError(status.error_message());
    case grpc::StatusCode::CANCELLED:  // By a server that is stopping: this side never asks.
    case grpc::StatusCode::DEADLINE_EXCEEDED:
    case grpc::StatusCode::RESOURCE_EXHAUSTED:
    case grpc::StatusCode::UNAVAILABLE:
      throw Unavailable(
          fmt::format("The server is busy or unreachable: {}", status.error_message()));
    default:
      throw SolveError(status.error_message());
  }
}

void upload(const v1::BakeResponse::Missing& missing, const wire::Blobs& blobs, Stream& stream) {
  for (const std::string& hash : missing.sha256()) {
    const auto blob = blobs.find(hash);
    if (blob == blobs.end()) throw InputError("The rig refers to an array that it does not hold.");
    wire::for_each_chunk(*blob->second, [&](std::string_view data) {
      v1::BakeRequest request;
      request.mutable_chunk()->set_sha256(hash);
      request.mutable_chunk()->set_data(data.data(), data.size());
      stream.Write(request);
    });
  }
  stream.WritesDone();
}

/// Puts frames together from their chunks, and from the arrays that the server knows are here.
class FrameAssembler {
 public:
  explicit FrameAssembler(const wire::Blobs& uploaded) : uploaded_(uploaded) {}

  void add(const v1::Chunk& chunk) { arriving_[chunk.sha256()] += chunk.data(); }

  Frame finish(const v1::BakeResponse::Frame& message) {
    for (auto& [hash, bytes] : arriving_)
      known_[hash] = std::make_shared<std::string>(std::move(bytes));
    arriving_.clear();
    known_.insert(uploaded_.begin(), uploaded_.end());
    Frame frame{message.time(),
                {},
                {message.figures().begin(), message.figures().end()},
                {message.warnings().begin(), message.warnings().end()}};
    for (const auto& [name, value] : message.outputs())
      frame.outputs[name] = wire::decode(value, known_);
    wire::Blobs used;
    for (const v1::Blob* blob : wire::find_all<v1::Blob>(message))
      used.insert(known_.extract(blob->sha256()));
    known_ = std::move(used);
    return frame;
  }

 private:
  const wire::Blobs& uploaded_;
  wire::Blobs known_;
  std::map<std::string, std::string> arriving_;
};

}  // namespace

Client Client::connect(const std::string& address) {
  grpc::ChannelArguments arguments;
  // A studio's web proxy, named in the environment, is no way to its own servers.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return Client(grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));
}

v1::GetCapabilitiesResponse Client::capabilities() const {
  grpc::ClientContext context;
  v1::GetCapabilitiesResponse response;
  throw_unless_ok(v1::SinewService::Stub(channel_).GetCapabilities(&context, {}, &response));
  return response;
}

void Client::validate(const Rig& rig) const {
  v1::BakeRequest request;
  *request.mutable_start()->mutable_rig() = rig.message;
  grpc::ClientContext context;
  const std::unique_ptr<Stream> stream = v1::SinewService::Stub(channel_).Bake(&context);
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
  start.mutable_frames()->Assign(options.frames.begin(), options.frames.end());
  start.mutable_outputs()->Assign(options.outputs.begin(), options.outputs.end());

  v1::SinewService::Stub stub(channel_);
  grpc::ClientContext context;
  const std::unique_ptr<Stream> stream = stub.Bake(&context);
  try {
    // A write fails only once the call has ended, and its status then says why.
    stream->Write(request);
    FrameAssembler assembler(rig.blobs);
    for (v1::BakeResponse response; stream->Read(&response);) {
      if (response.has_missing()) upload(response.missing(), rig.blobs, *stream);
      if (response.has_chunk()) assembler.add(response.chunk());
      if (response.has_frame()) on_frame(assembler.finish(response.frame()));
      if (response.has_progress() && options.on_progress) {
        options.on_progress(response.progress().fraction(), response.progress().node());
      }
    }
  } catch (...) {
    context.TryCancel();
    stream->Finish();
    throw;
  }
  throw_unless_ok(stream->Finish());
}

Frame Client::solve(const Rig& rig, const BakeOptions& options) const {
  Frame result;
  bake(rig, options, [&](Frame frame) { result = std::move(frame); });
  return result;
}

}  // namespace sinew::client
