#include "server/call_record.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <random>

#include "core/geometry/errors.h"
#include "server/server.h"
#include "server/utf8.h"
#include "wire/remedies.h"

namespace sinew::server {
namespace {

constexpr const char* kRequestId = "x-request-id";
constexpr std::size_t kLongestRequestId = 128;

std::string request_id(const grpc::CallbackServerContext& context) {
  const auto given = context.client_metadata().find(kRequestId);
  if (given != context.client_metadata().end()) {
    std::string id(given->second.data(), std::min(given->second.size(), kLongestRequestId));
    // gRPC aborts on sending any other byte in metadata.
    if (std::ranges::all_of(id, [](char c) { return c >= ' ' && c <= '~'; })) return id;
  }
  thread_local std::mt19937_64 random(std::random_device{}());
  return fmt::format("{:016x}", random());
}

const char* code_name(grpc::StatusCode code) {
  switch (code) {
    case grpc::StatusCode::OK:
      return "OK";
    case grpc::StatusCode::CANCELLED:
      return "CANCELLED";
    case grpc::StatusCode::INVALID_ARGUMENT:
      return "INVALID_ARGUMENT";
    case grpc::StatusCode::RESOURCE_EXHAUSTED:
      return "RESOURCE_EXHAUSTED";
    case grpc::StatusCode::UNAVAILABLE:
      return "UNAVAILABLE";
    default:
      return "INTERNAL";
  }
}

std::string serialised_fault(const InputError& error) {
  constexpr std::size_t kMostBytes = 1000;  // With the longest text, within gRPC's limit.
  v1::Fault fault;
  if (error.remedy() != nullptr) *fault.mutable_remedy() = wire::encode(*error.remedy());
  if (fault.ByteSizeLong() > kMostBytes) fault.clear_remedy();
  fault.set_too_little_memory(dynamic_cast<const TooLittleMemory*>(&error) != nullptr);
  return fault.SerializeAsString();
}

double seconds_since(Clock::time_point time) {
  return std::chrono::duration<double>(Clock::now() - time).count();
}

}  // namespace

grpc::Status current_status() {
  // Clients drop a status whose text passes gRPC's 8 KiB limit on metadata, once escaped.
  const auto text = [](const std::exception& error) {
    return as_utf8(std::string(error.what()).substr(0, 2000));
  };
  try {
    throw;
  } catch (const InputError& error) {
    return {grpc::StatusCode::INVALID_ARGUMENT, text(error), serialised_fault(error)};
  } catch (const Busy& error) {
    return {grpc::StatusCode::RESOURCE_EXHAUSTED, text(error)};
  } catch (const Cancelled& error) {
    return {grpc::StatusCode::CANCELLED, text(error)};
  } catch (const std::bad_alloc&) {
    return {grpc::StatusCode::RESOURCE_EXHAUSTED, "The solver ran out of memory."};
  } catch (const std::exception& error) {
    return {grpc::StatusCode::INTERNAL, text(error)};
  }
}

CallRecord::CallRecord(std::string rpc, grpc::CallbackServerContext& context, Metrics& metrics)
    : rpc_(std::move(rpc)), id_(request_id(context)), metrics_(metrics) {
  context.AddTrailingMetadata(kRequestId, id_);
  if (const auto log = spdlog::get(kLoggerName))
    log->info("event=begin request={:?} rpc={} peer={:?}", id_, rpc_, context.peer());
}

void CallRecord::count_frame(Clock::time_point began) {
  ++frames_;
  metrics_.count_frame(rpc_, seconds_since(began));
}

void CallRecord::end(const grpc::Status& status) const {
  const char* code = code_name(status.error_code());
  metrics_.count_call(rpc_, code);
  const auto log = spdlog::get(kLoggerName);
  if (!log) return;
  log->log(
      status.error_code() == grpc::StatusCode::INTERNAL ? spdlog::level::err : spdlog::level::info,
      "event=end request={:?} rpc={} code={} frames={} seconds={:.3f} message={:?}", id_, rpc_,
      code, frames_.load(), seconds_since(began_), status.error_message());
}

}  // namespace sinew::server
