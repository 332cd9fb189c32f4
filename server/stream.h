#pragma once

#include <grpcpp/support/server_callback.h>

#include <deque>
#include <optional>

#include "core/geometry/errors.h"
#include "server/call_record.h"
#include "server/intake.h"
#include "server/solver.h"
#include "server/utf8.h"
#include "wire/messages.h"
#include "wire/remedies.h"

namespace sinew::server {

/// What a bake and a preview share. gRPC's threads read and write, and a worker solves. Neither
/// ever waits for the other: a call whose client reads slowly gives up its worker until there is
/// room.
template <class Request, class Response>
class Stream : public grpc::ServerBidiReactor<Request, Response>,
               public OpenCall,
               public Solver,
               public std::enable_shared_from_this<Stream<Request, Response>> {
 public:
  Stream(const char* rpc, grpc::CallbackServerContext& context, Resources& resources, Quota& places,
         WorkerPool& workers)
      : Solver(resources.memory),
        resources_(resources),
        intake_(resources),
        record_(rpc, context, *resources.metrics),
        context_(&context),
        place_(places),
        rig_bytes_(resources.rig_bytes),
        workers_(workers) {}

  /// It then lives until the call is over.
  Stream* open() {
    resources_.calls.add(this->shared_from_this());
    memory_.open(this->shared_from_this());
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
    if (has_ended) return read_next();
    take_in([&] { return receive(request_); });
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

  void watch(Clock::duration stall_time) final {
    if (memory_.is_in_the_way()) stall_time = std::min<Clock::duration>(stall_time, kShortStall);
    if (workers_.time_waiting(this) > kNoticeableWait) tell_waiting(kWorker);
    std::unique_lock lock(mutex_);
    if (!(awaits_upload_ || is_writing_) || Clock::now() - last_heard_ <= stall_time) return;
    lock.unlock();
    abort({grpc::StatusCode::UNAVAILABLE, "The client stalled."});
    const std::lock_guard context_lock(context_mutex_);
    if (context_ != nullptr) context_->TryCancel();
  }

 protected:
  /// What a call does once it has dealt with a message.
  enum class Next { kRead, kStopReading, kAwaitRoom };

  /// These three run one at a time, and not on a worker.
  virtual Next receive(Request& request) = 0;
  virtual void receive_end() = 0;
  /// The arrays of the last `admit` now have their memory.
  virtual Next on_admitted() = 0;

  /// Reserves memory for a rig and its arrays. `receive` returns the result.
  Next admit(std::size_t rig_bytes, const BlobSizes& arrays, bool must_fit_quota) {
    rig_bytes_.resize(rig_bytes);
    {
      const std::lock_guard lock(mutex_);
      awaits_upload_ = false;
    }
    return memory_.reserve_uploads(arrays.total, must_fit_quota) ? take_admitted()
                                                                 : Next::kAwaitRoom;
  }

  /// Tells the client what the call waits for, if its protocol can. Any thread may call it.
  virtual void tell_waiting(std::string_view /*for_what*/) {}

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
    stop_solving();
    workers_.withdraw(this);
  }

  static constexpr std::string_view kWorker = "a worker";
  static constexpr std::string_view kMemory = "memory";

  Resources& resources_;
  Intake intake_;
  CallRecord record_;

 private:
  static constexpr int kMostFramesInFlight = 2;
  // That a client may stall for while another call waits for the memory that it holds.
  static constexpr std::chrono::seconds kShortStall{10};
  static constexpr std::chrono::milliseconds kNoticeableWait{500};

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

  /// Runs a step of the reading side, and then does what that returns.
  template <class Step>
  void take_in(const Step& step) {
    Next next = Next::kRead;
    std::unique_lock reading(reading_mutex_);
    guarded([&] { next = step(); });
    if (next == Next::kAwaitRoom) return tell_waiting(kMemory);
    if (next == Next::kStopReading) Request().Swap(&request_);
    std::unique_lock lock(mutex_);
    last_heard_ = Clock::now();
    awaits_upload_ = !intake_.is_complete();
    lock.unlock();
    reading.unlock();
    if (next == Next::kRead) read_next();
  }

  Next take_admitted() {
    const Next next = on_admitted();
    memory_.note_uploads_allocated();
    return next;
  }

  void on_upload_room() final {
    take_in([&] { return take_admitted(); });
  }

  void on_frame_room() final {
    std::unique_lock lock(mutex_);
    awaits_room_ = false;
    advance(lock);
  }

  void turn_away(std::exception_ptr error) final {
    guarded([&] { std::rethrow_exception(error); });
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
    const heap::PayerScope unmetered(nullptr);  // gRPC aborts if it is refused memory.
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
    return has_work_ && !status_ && !awaits_room_ &&
           frames_in_flight_ < (is_tight() ? 1 : kMostFramesInFlight);
  }

  void work(WorkerPool::Shift& shift) {
    std::unique_lock lock(mutex_);
    while (may_solve()) {
      has_work_ = false;
      awaits_room_ =
          true;  // Set first, since the room may come before the answer that there is none.
      const bool is_all_sent = frames_in_flight_ == 0;
      lock.unlock();
      Outcome outcome = Outcome::kDone;
      guarded([&] { outcome = try_frame(shift, is_all_sent); });
      if (outcome == Outcome::kNoRoom) tell_waiting(kMemory);
      lock.lock();
      awaits_room_ = awaits_room_ && outcome == Outcome::kNoRoom;
      has_work_ = has_work_ || outcome != Outcome::kDone;
      if (is_interactive() || shift.is_over()) break;
    }
    if (!is_interactive()) served_ = shift.served();
    has_begun_ = true;
    is_solving_ = false;
    advance(lock);
  }

  /// Whether each frame counts as new work, which goes to the back of the queue.
  [[nodiscard]] virtual bool is_interactive() const = 0;

  /// Starts whatever can start. gRPC may call back at once, so it is called without the lock.
  void advance(std::unique_lock<std::mutex>& lock) {
    if (!is_solving_ && may_solve()) {
      is_solving_ = true;
      const auto job = [self = this->shared_from_this()](auto& shift) { self->work(shift); };
      if (!workers_.submit(this, job, served_) && !has_begun_) {
        lock.unlock();
        tell_waiting(kWorker);
        lock.lock();
      }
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
      stop_solving();
      place_.give_back();
      record_.end(status);
      // Other gRPC libraries would take a status's own details for a google.rpc.Status. The context
      // lasts until after Finish.
      if (!status.error_details().empty())
        context_->AddTrailingMetadata(wire::kFaultTrailer, status.error_details());
      this->Finish({status.error_code(), status.error_message()});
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
  Quota::Share rig_bytes_;
  WorkerPool& workers_;
  std::mutex reading_mutex_;  // Room may come while the message that asked for it is being handled.
  Request request_;

  std::mutex mutex_;  // For all below.
  std::deque<Parcel> outbox_;
  Response response_;
  std::optional<grpc::Status> status_;
  Clock::time_point last_heard_ = Clock::now();
  Clock::duration served_{};
  int frames_in_flight_ = 0;
  int reads_starting_ = 0;
  bool awaits_upload_ = true;
  bool awaits_room_ = false;
  bool has_work_ = false;
  bool has_begun_ = false;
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
