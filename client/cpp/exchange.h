#pragma once

#include <grpcpp/client_context.h>
#include <grpcpp/support/status.h>

#include "client/cpp/client.h"
#include "core/geometry/errors.h"

// What a bake and a preview share. It is no part of the library's interface.
namespace sinew::client {

[[nodiscard]] bool is_worth_retrying(const grpc::Status& status);

/// What the server added to the status of a call that has finished.
[[nodiscard]] v1::Fault fault_of(const grpc::ClientContext& context);

void throw_unless_ok(const grpc::Status& status, const v1::Fault& fault = {});

/// Throws InputError for a message that no server would take.
void require_sendable(const google::protobuf::Message& request);

/// A write fails only once the call has ended, and its status then says why.
template <class Request, class Stream>
void send_array(const std::string& hash, const wire::Blobs& blobs, Stream& stream) {
  const auto blob = blobs.find(hash);
  if (blob == blobs.end()) throw InputError("The rig refers to an array that it does not hold.");
  Request request;
  request.mutable_chunk()->set_sha256(hash);
  bool is_open = true;
  wire::for_each_chunk(*blob->second, [&](std::string_view data) {
    if (!is_open) return;
    request.mutable_chunk()->mutable_data()->assign(data);
    is_open = stream.Write(request);
  });
}

/// Puts frames together from their chunks, and from the arrays that the server knows are here.
class FrameAssembler {
 public:
  void add(v1::Chunk& chunk);
  Frame finish(const v1::Frame& message, const wire::Blobs& uploaded);

 private:
  wire::Blobs known_;
  std::map<std::string, std::vector<std::string>> arriving_;
};

}  // namespace sinew::client
