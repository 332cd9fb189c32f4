#pragma once

#include <grpcpp/server_context.h>

#include <string>

#include "server/resources.h"

namespace sinew::server {

/// The one place where an exception becomes a status. Call it while handling one. The status's
/// details are a serialised v1::Fault, or empty.
[[nodiscard]] grpc::Status current_status();

/// What the log and the metrics are told of one call.
class CallRecord {
 public:
  CallRecord(std::string rpc, grpc::CallbackServerContext& context, Metrics& metrics);

  void count_frame(Clock::time_point began);
  void end(const grpc::Status& status) const;

 private:
  std::string rpc_;
  std::string id_;
  Metrics& metrics_;
  Clock::time_point began_ = Clock::now();
  std::atomic<int> frames_ = 0;
};

}  // namespace sinew::server
