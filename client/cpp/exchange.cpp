#include "client/cpp/exchange.h"

#include <fmt/format.h>

#include "wire/messages.h"
#include "wire/remedies.h"

namespace sinew::client {
namespace {

/// gRPC gives this the code of a busy server, though it would be refused every time.
bool is_too_large(const grpc::Status& status) {
  return status.error_code() == grpc::StatusCode::RESOURCE_EXHAUSTED &&
         status.error_message().find("larger than max") != std::string::npos;
}

}  // namespace

bool is_worth_retrying(const grpc::Status& status) {
  if (is_too_large(status)) return false;
  const grpc::StatusCode code = status.error_code();
  // A server that is stopping cancels, and a proxy that loses one resets the stream or ends it with
  // no status, which is UNKNOWN. Sinew itself never sends that code.
  return code == grpc::StatusCode::UNAVAILABLE || code == grpc::StatusCode::RESOURCE_EXHAUSTED ||
         code == grpc::StatusCode::CANCELLED || code == grpc::StatusCode::UNKNOWN ||
         (code == grpc::StatusCode::INTERNAL &&
          status.error_message().starts_with("Received RST_STREAM"));
}

v1::Fault fault_of(const grpc::ClientContext& context) {
  const auto& trailers = context.GetServerTrailingMetadata();
  const auto found = trailers.find(wire::kFaultTrailer);
  v1::Fault fault;
  if (found != trailers.end())
    fault.ParseFromArray(found->second.data(), static_cast<int>(found->second.size()));
  return fault;
}

void throw_unless_ok(const grpc::Status& status, const v1::Fault& fault) {
  if (status.ok()) return;
  if (fault.too_little_memory()) throw TooLittleMemory(status.error_message());
  if (fault.has_remedy()) throw InputError(status.error_message(), wire::decode(fault.remedy()));
  if (status.error_code() == grpc::StatusCode::INVALID_ARGUMENT)
    throw InputError(status.error_message());
  if (is_too_large(status)) {
    throw InputError(
        fmt::format("{}. Use fewer samples or keys in the rig, or give the server more memory.",
                    status.error_message()));
  }
  if (status.error_code() == grpc::StatusCode::DEADLINE_EXCEEDED)
    throw Unavailable("The time allowed has run out. Allow more, or ask for fewer frames.");
  if (status.error_code() == grpc::StatusCode::RESOURCE_EXHAUSTED)
    throw Unavailable(
        fmt::format("The server is busy. {} Try again later.", status.error_message()));
  if (!is_worth_retrying(status)) throw SolveError(status.error_message());
  throw Unavailable(fmt::format(
      "The server is unreachable: {}. Check its address, and both sides' TLS certificates.",
      status.error_message()));
}

void require_sendable(const google::protobuf::Message& request) {
  if (request.ByteSizeLong() <= wire::kMostMessageBytes) return;
  throw InputError(fmt::format(
      "The rig has {} bytes without its arrays, and the limit is {}. Use fewer samples or keys.",
      request.ByteSizeLong(), wire::kMostMessageBytes));
}

void FrameAssembler::add(v1::Chunk& chunk) {
  arriving_[chunk.sha256()].push_back(std::move(*chunk.mutable_data()));
}

Frame FrameAssembler::finish(const v1::Frame& message, const wire::Blobs& uploaded) {
  for (auto& [hash, pieces] : arriving_) {
    auto bytes = std::make_shared<std::string>();
    bytes->reserve((pieces.size() - 1) * wire::kChunkBytes + pieces.back().size());
    for (std::string& piece : pieces) *bytes += std::exchange(piece, {});
    known_[hash] = std::move(bytes);
  }
  arriving_.clear();
  wire::Blobs used;
  for (const v1::Blob* blob : wire::find_all<v1::Blob>(message)) {
    const wire::Blobs& holder = known_.contains(blob->sha256()) ? known_ : uploaded;
    if (const auto found = holder.find(blob->sha256()); found != holder.end()) used.insert(*found);
  }
  known_ = std::move(used);
  Frame frame{message.time(),
              {},
              {message.figures().begin(), message.figures().end()},
              {message.warnings().begin(), message.warnings().end()},
              message.version()};
  for (const auto& [text, remedy] : message.remedies()) frame.remedies[text] = wire::decode(remedy);
  for (const auto& [name, value] : message.outputs())
    frame.outputs[name] = wire::decode(value, known_);
  return frame;
}

}  // namespace sinew::client
