#pragma once

#include <grpcpp/support/server_callback.h>

#include <deque>
#include <optional>

#include "core/geometry/errors.h"
#include "server/call_record.h"
#include "server/intake.h"
#include "wire/messages.h"

namespace sinew::server {

/// What a bake and a preview share. gRPC's threads read and write, and a worker solves. Neither
/// ever waits for the other: a call whose client reads slowly gives up its worker until there is
/// room.
template <class Request, class Response>
class Stream : public grpc::ServerBidiReactor<Request, Response>,
               public OpenCall,
               public std::enable_shared_from_this<Stream<Request, Response>> {
 public:
  Stream(const char* rpc, grpc::CallbackServerContext& context, Resources& resources, Quota& places,
         WorkerPool& workers)
      : resources_(resources),
        intake_(resources),
        record_(rpc, context, *resources.metrics),
        context_(&context),
        place_(places),
        workers_(workers) {}

  /// It then lives until the call is over.
  Stream* open() {
    resources_.calls.add(this->shared_from_this());
    guarded([&] { place_.resize(1); });
    read_next();
    return this;
  }

  void OnReadDone(bool ok) final {
    if (!ok && context_->IsCancelled()) return abort(grpc::Status::CANCELLED);
    std::unique_lock lock(mutex_);
    const bool has_ended = status_.has_value();
    lock.unlock();
    if (!ok) return has_ended ? void() : guarded([&] { receive_end(); });
    // What comes after a fault is read and dropped, since the client may not read until it is sent.
    bool reads_on = true;
    if (!has_ended) {
      guarded([&] { reads_on = receive(request_); });
      lock.lock();
      last_heard_ = Clock::now();
      awaits_upload_ = !intake_.is_complete();
      lock.unlock();
    }
    if (reads_on) read_next();
  }

  void OnWriteDone(bool ok) final {
    if (!ok) abort(grpc::Status::CANCELLED);
    std::unique_lock lock(mutex_);
    last_heard_ = Clock::now();
    is_writing_ = false;
    if (is_answer(response_)) --frames_in_flight_;
    advance(lock);
  }

  void OnCancel() final { abort(grpc::Status::CANCELLED); }

  void OnDone() final {
    const auto last_owner = resources_.calls.remove(this);
    const std::lock_guard lock(context_mutex_);
    context_ = nullptr;
  }

  void drop_if_stalled(Clock::time_point time) final {
    std::unique_lock lock(mutex_);
    if (!(awaits_upload_ || is_writing_) || last_heard_ >= time) return;
    lock.unlock();
    abort({grpc::StatusCode::UNAVAILABLE, "The client stalled."});
    const std::lock_guard context_lock(context_mutex_);
    if (context_ != nullptr) context_->TryCancel();
  }

 protected:
  /// Both run on gRPC's threads, one at a time. The first says whether to read on.
  virtual bool receive(Request& request) = 0;
  virtual void receive_end() = 0;
  /// Runs on a worker, never twice at once, and solves at most one frame. True if there is more.
  virtual bool solve() = 0;

  void request_solve() {
    std::unique_lock lock(mutex_);
    has_work_ = true;
    advance(lock);
  }

  void send(Response response) { post({std::move(response)}); }

  /// With those of its arrays that are neither `known` nor in the frame before. `held` may have
  /// more.
  void send_frame(Response response, const wire::Blobs& held, const wire::Blobs& known) {
    for (std::string& warning : *response.mutable_frame()->mutable_warnings())
      warning = as_utf8(warning);
    wire::Blobs arrays;
    for (const v1::Blob* blob : wire::find_all<v1::Blob>(response.frame())) {
      if (const auto found = held.find(blob->sha256()); found != held.end()) arrays.insert(*found);
    }
    for (const auto& [hash, bytes] : arrays) {
      if (known.contains(hash) || last_frame_.contains(hash)) continue;
      Response piece;
      piece.mutable_chunk()->set_sha256(hash);
      post({std::move(piece), bytes});
    }
    last_frame_ = std::move(arrays);
    send(std::move(response));
  }

  /// Ends the call once all that was sent has gone.
  void finish() { end(grpc::Status::OK); }

  void abort(const grpc::Status& status) {
    end(status);
    stop_.request_stop();
    workers_.withdraw(this);
  }

  [[nodiscard]] std::stop_token stop() const { return stop_.get_token(); }

  /// A frame that is packed on top of these need not hash or copy what has not changed.
  [[nodiscard]] const wire::Blobs& last_frame() const { return last_frame_; }

  Resources& resources_;
  Intake intake_;
  CallRecord record_;

 private:
  static constexpr int kMostFramesInFlight = 2;

  struct Parcel {
    Response message;
    wire::Bytes array;  // If there is one, the message is a chunk, and is sent for each piece.
    std::size_t sent = 0;
  };

  static bool is_answer(const Response& response) {
    if constexpr (requires { response.has_failure(); }) {
      if (response.has_failure()) return true;
    }
    return response.has_frame();
  }

  template <class Action>
  void guarded(const Action& action) {
    try {
      action();
    } catch (const InputError&) {
      end(current_status());  // After the frames that came before the fault.
    } catch (const SolveError&) {
      end(current_status());
    } catch (const std::exception&) {
      abort(current_status());
    }
  }

  /// gRPC allows no read to start after Finish, which any thread may call.
  void read_next() {
    std::unique_lock lock(mutex_);
    if (is_finished_) return;
    ++reads_starting_;
    lock.unlock();
    this->StartRead(&request_);
    lock.lock();
    --reads_starting_;
    advance(lock);
  }

  void post(Parcel parcel) {
    std::unique_lock lock(mutex_);
    if (status_) return;
    if (is_answer(parcel.message)) ++frames_in_flight_;
    outbox_.push_back(std::move(parcel));
    advance(lock);
  }

  void end(const grpc::Status& status) {
    std::unique_lock lock(mutex_);
    if (status.error_code() == grpc::StatusCode::CANCELLED) outbox_.clear();
    if (!status_) status_ = status;
    advance(lock);
  }

  [[nodiscard]] bool may_solve() const {
    return has_work_ && !status_ && frames_in_flight_ < kMostFramesInFlight;
  }

  void work() {
    std::unique_lock lock(mutex_);
    while (may_solve()) {
      has_work_ = false;
      lock.unlock();
      bool has_more = false;
      guarded([&] { has_more = solve(); });
      lock.lock();
      has_work_ = has_work_ || has_more;
      if (takes_turns()) break;
    }
    is_solving_ = false;
    advance(lock);
  }

  /// Whether it goes to the back of the queue after each frame.
  [[nodiscard]] virtual bool takes_turns() const = 0;

  /// Starts whatever can start. gRPC may call back at once, so it is called without the lock.
  void advance(std::unique_lock<std::mutex>& lock) {
    if (!is_solving_ && may_solve()) {
      is_solving_ = true;
      workers_.submit(this, [self = this->shared_from_this()] { self->work(); });
    }
    if (is_writing_ || is_finished_) return;
    if (!outbox_.empty()) {
      is_writing_ = true;
      last_heard_ = Clock::now();
      take_next_message();
      lock.unlock();
      this->StartWrite(&response_);
    } else if (status_ && reads_starting_ == 0) {
      is_finished_ = true;
      const grpc::Status status = *status_;
      lock.unlock();
      stop_.request_stop();
      place_.give_back();
      record_.end(status);
      this->Finish(status);
    }
  }

  void take_next_message() {
    Parcel& next = outbox_.front();
    if (next.array) {
      response_.mutable_chunk()->set_sha256(next.message.chunk().sha256());
      response_.mutable_chunk()->mutable_data()->assign(*next.array, next.sent, wire::kChunkBytes);
      next.sent += wire::kChunkBytes;
      if (next.sent < next.array->size()) return;
    } else {
      response_ = std::move(next.message);
    }
    outbox_.pop_front();
  }

  std::recursive_mutex context_mutex_;
  grpc::CallbackServerContext* context_;  // Null once the call is over.
  Quota::Share place_;
  WorkerPool& workers_;
  std::stop_source stop_;
  Request request_;
  wire::Blobs last_frame_;

  std::mutex mutex_;  // For all below.
  std::deque<Parcel> outbox_;
  Response response_;
  std::optional<grpc::Status> status_;
  Clock::time_point last_heard_ = Clock::now();
  int frames_in_flight_ = 0;
  int reads_starting_ = 0;
  bool awaits_upload_ = true;
  bool has_work_ = false;
  bool is_solving_ = false;
  bool is_writing_ = false;
  bool is_finished_ = false;
};

/// Each serves one call, and deletes itself when that is over.
[[nodiscard]] grpc::ServerBidiReactor<v1::BakeRequest, v1::BakeResponse>* open_bake(
    grpc::CallbackServerContext& context, Resources& resources);
[[nodiscard]] grpc::ServerBidiReactor<v1::PreviewRequest, v1::PreviewResponse>* open_preview(
    grpc::CallbackServerContext& context, Resources& resources);

}  // namespace sinew::server
