#include "server/bake_stream.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <spdlog/stopwatch.h>

#include <optional>

#include "core/geometry/errors.h"
#include "server/bake.h"

namespace sinew::server {
namespace {

/// The one place where an exception becomes a status. Call it while handling one.
grpc::Status current_status() {
  // Clients drop a status whose text passes gRPC's 8 KiB limit on metadata, once escaped.
  const auto text = [](const std::exception& error) {
    return std::string(error.what()).substr(0, 2000);
  };
  try {
    throw;
  } catch (const InputError& error) {
    return {grpc::StatusCode::INVALID_ARGUMENT, text(error)};
  } catch (const Cancelled& error) {
    return {grpc::StatusCode::CANCELLED, text(error)};
  } catch (const std::bad_alloc&) {
    return {grpc::StatusCode::INTERNAL, "The server ran out of memory."};
  } catch (const std::exception& error) {
    return {grpc::StatusCode::INTERNAL, text(error)};
  }
}

/// gRPC's threads read the request and its uploads. A worker then takes over, solves and writes.
class BakeStream final : public grpc::ServerBidiReactor<v1::BakeRequest, v1::BakeResponse> {
 public:
  static BakeStream* start(Resources& resources) {
    const auto stream = std::make_shared<BakeStream>(resources);
    stream->self_ = stream;
    stream->StartRead(&stream->request_);
    return stream.get();
  }

  explicit BakeStream(Resources& resources) : resources_(resources) {}

  void OnReadDone(bool ok) override {
    try {
      if (!ok) throw InputError("The stream ended before the rig and all its arrays had come.");
      if (plan_) {
        receive_chunk();
      } else {
        receive_start();
      }
      if (missing_bytes_ > 0) return StartRead(&request_);
      if (!resources_.workers.submit([self = self_] { self->solve(); })) {
        finish(
            {grpc::StatusCode::RESOURCE_EXHAUSTED, "The server's queue is full. Try again later."});
      }
    } catch (const std::exception&) {
      finish(current_status());
    }
  }

  void OnWriteDone(bool ok) override {
    if (!ok) stop_.request_stop();
    std::unique_lock lock(mutex_);
    is_writing_ = false;
    can_write_.notify_one();
    const std::optional<grpc::Status> status = std::exchange(status_after_write_, std::nullopt);
    lock.unlock();
    if (status) Finish(*status);
  }

  void OnCancel() override { stop_.request_stop(); }

  void OnDone() override { const auto last_owner = std::move(self_); }

 private:
  void receive_start() {
    if (!request_.has_start()) throw InputError("The first message of a bake must be its start.");
    plan_ = std::make_unique<Plan>(std::move(*request_.mutable_start()));
    v1::BakeResponse response;
    v1::BakeResponse::Missing& missing = *response.mutable_missing();
    for (const auto& [hash, size] : plan_->blob_sizes()) {
      if (const auto known = resources_.blobs.find(hash)) {
        blobs_[hash] = std::static_pointer_cast<const std::string>(known);
      } else {
        arriving_[hash] = {{}, size};
        missing_bytes_ += size;
        missing.add_sha256(hash);
      }
    }
    send(std::move(response));
  }

  void receive_chunk() {
    const v1::Chunk& chunk = request_.chunk();
    const auto blob = arriving_.find(chunk.sha256());
    if (blob == arriving_.end() || chunk.data().empty() ||
        chunk.data().size() >
            std::min(wire::kChunkBytes, blob->second.size - blob->second.bytes.size())) {
      throw InputError(
          fmt::format("Expected the next 1 to {} bytes of a missing array.", wire::kChunkBytes));
    }
    blob->second.bytes += chunk.data();
    missing_bytes_ -= chunk.data().size();
  }

  void store_uploads() {
    for (auto& [hash, blob] : arriving_) {
      if (wire::sha256(blob.bytes) != hash) {
        throw InputError(fmt::format(
            "An array of {} bytes does not have the SHA-256 that names it.", blob.size));
      }
      Cache::Item item{std::make_shared<const std::string>(std::move(blob.bytes)), blob.size};
      blobs_[hash] = std::static_pointer_cast<const std::string>(
          resources_.blobs.find_or_make(hash, [&] { return item; }));
    }
  }

  void solve() {
    try {
      throw_if_stopped(stop_.get_token());
      store_uploads();
      run_bake(*plan_, blobs_, resources_.bindings, stop_.get_token(),
               [this](v1::BakeResponse response) { send(std::move(response)); });
      finish(grpc::Status::OK);
    } catch (const std::exception&) {
      finish(current_status());
    }
  }

  /// Waits for the write before, so that a slow reader slows only its own bake.
  void send(v1::BakeResponse response) {
    std::unique_lock lock(mutex_);
    can_write_.wait(lock, stop_.get_token(), [&] { return !is_writing_; });
    throw_if_stopped(stop_.get_token());
    is_writing_ = true;
    lock.unlock();
    response_ = std::move(response);
    StartWrite(&response_);
  }

  void finish(const grpc::Status& status) {
    spdlog::info("bake ended with code {} after {:.3f} s: {:?}",
                 static_cast<int>(status.error_code()), age_.elapsed().count(),
                 status.ok() ? "done" : status.error_message());
    std::unique_lock lock(mutex_);
    if (is_writing_) {
      status_after_write_ = status;
      return;
    }
    lock.unlock();
    Finish(status);
  }

  struct Arrival {
    std::string bytes;  // Grows with what has come, never with what was only claimed.
    std::size_t size;
  };

  Resources& resources_;
  std::shared_ptr<BakeStream> self_;
  spdlog::stopwatch age_;
  std::stop_source stop_;
  v1::BakeRequest request_;
  std::unique_ptr<const Plan> plan_;
  wire::Blobs blobs_;
  std::map<std::string, Arrival> arriving_;
  std::uint64_t missing_bytes_ = 0;

  std::mutex mutex_;
  std::condition_variable_any can_write_;
  bool is_writing_ = false;
  std::optional<grpc::Status> status_after_write_;
  v1::BakeResponse response_;
};

}  // namespace

grpc::ServerBidiReactor<v1::BakeRequest, v1::BakeResponse>* start_bake_stream(
    Resources& resources) {
  return BakeStream::start(resources);
}

}  // namespace sinew::server
