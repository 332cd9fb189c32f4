#pragma once

#include <mutex>
#include <stop_token>

#include "core/base/supervisor.h"
#include "server/memory/account.h"
#include "server/worker_pool.h"
#include "wire/blobs.h"

namespace sinew::server {

/// The side of a call that runs on a worker: it solves one frame at a time, within the call's turn
/// and its memory.
class Solver : public MemoryUser, private Supervisor {
 protected:
  explicit Solver(MemoryBudget& budget) : memory_(budget) {}

  enum class Outcome {
    kDone,
    kMore,    ///< There is another frame to solve, or the same one again.
    kNoRoom,  ///< It has not begun, and `on_frame_room` will be called.
  };
  /// Never runs twice at once. `is_all_sent` says that no earlier frame is waiting to be read.
  Outcome try_frame(WorkerPool::Shift& shift, bool is_all_sent);
  /// For good. Any thread may call it.
  void stop_solving() { call_stop_.request_stop(); }
  /// Whether its frames fit in memory only one at a time.
  [[nodiscard]] bool is_tight() const { return memory_.is_tight(); }

  /// Solves a frame and keeps it for `deliver`. It is called again if the frame is set back. `stop`
  /// is the same each time, until `forget` is called.
  virtual void solve(const std::stop_token& stop) = 0;
  /// Sends that frame. True if there are more.
  virtual bool deliver() = 0;
  /// Called in place of `deliver`, while the error is being handled. It may throw.
  virtual void fail() = 0;
  /// Drops all that `solve` has kept.
  virtual void forget() = 0;
  /// Called when the frame runs on after waiting for its turn.
  virtual void on_resumed() {}

  MemoryAccount memory_;
  std::string running_node_;  ///< For the message if memory runs out.
  wire::Blobs last_frame_;    ///< Its arrays, which the next need not hash, copy or send.

 private:
  void offer_turn(const std::stop_token& stop) final;
  void expect_memory(const MemoryNeed& need) final;
  void reserve_memory(const MemoryNeed& need) final;
  void release_memory() noexcept final { memory_.release(); }
  void drop_results() final;

  bool begin_frame(bool is_all_sent);
  std::exception_ptr solve_metered(const std::stop_token& stop);
  bool end_frame(bool is_solved, const std::stop_token& stop);
  void forget_all();

  std::stop_source call_stop_;
  WorkerPool::Shift* shift_ = nullptr;
  std::mutex results_mutex_;  // For these two. Between frames, it also guards what `forget` drops.
  bool is_in_frame_ = false;
  bool has_results_ = false;
};

}  // namespace sinew::server
