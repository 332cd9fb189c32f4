#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "server/memory/heap.h"
#include "server/nodes/turn.h"

namespace sinew::server {

using Clock = std::chrono::steady_clock;

/// Runs a fixed number of jobs at once, and shares that time out in slices. The job that has run
/// least goes first, so a short one never waits for a long one to end. A job that gives way keeps
/// its thread, and waits there. Each thread has a TBB arena of its own, so a job never waits behind
/// a piece of another. Callers bound the queue, by having at most one job each.
class WorkerPool {
 public:
  /// Who gets the cores when pools compete.
  enum class Rank { kLow, kUsual, kHigh };
  struct Options {
    int workers;    ///< Jobs that run at once.
    int threads;    ///< That one job may spread over.
    int most_jobs;  ///< That may have begun and not ended, each with a thread.
    Rank rank;
  };

  /// A job's view of the pool.
  class Shift final : public Turn {
   public:
    /// If the job's slice is spent and another is due, waits for its next turn or for `stop`, and
    /// returns true. It does nothing on the other threads of the job's parallel loops.
    bool offer(const std::stop_token& stop);
    /// Whether `offer` would wait. A job that can end here should, and be submitted again.
    [[nodiscard]] bool is_over();
    /// How long it has run, with the time that it was submitted with.
    [[nodiscard]] Clock::duration served();
    /// Charges what all the job's threads allocate to `tally`, or with null to nobody.
    void charge(heap::Tally* tally) { *payer_ = tally; }

    void leave() override;
    void resume(const std::stop_token& stop) override;
    void hurry() override;

   private:
    friend class WorkerPool;
    enum class State { kNew, kRunning, kOverdue, kAway, kWaiting };

    WorkerPool* pool_ = nullptr;
    const void* owner_ = nullptr;
    std::function<void(Shift&)> job_;
    heap::Payer* payer_ = nullptr;
    std::atomic<State> state_ = State::kNew;
    Clock::duration served_{};
    Clock::time_point since_;  // When it last began to run, or to wait.
    Clock::time_point due_;    // Of the jobs that wait, the earliest goes first.
    std::condition_variable_any has_turn_;
  };

  explicit WorkerPool(const Options& options);
  /// Runs what is still queued, then stops.
  ~WorkerPool();

  /// `job` must not throw. `served` is how long its owner's earlier jobs have run. False if it has
  /// to wait.
  bool submit(const void* owner, std::function<void(Shift&)> job, Clock::duration served = {});
  /// Drops its job, if that has not begun.
  void withdraw(const void* owner);
  /// Zero unless its job is waiting for a turn.
  [[nodiscard]] Clock::duration time_waiting(const void* owner) const;

  /// Lets a due job start beside one that has run far past its slice without offering its turn.
  /// Call it a few times a second.
  void pass_over_overdue();

  struct Load {
    std::size_t running;
    std::size_t waiting;
  };
  [[nodiscard]] Load load() const;

 private:
  using State = Shift::State;
  using Lock = std::unique_lock<std::mutex>;
  struct Worker {
    std::condition_variable has_shift;
    Shift* shift = nullptr;
    std::jthread thread;
  };

  [[nodiscard]] std::size_t count(State state) const;
  /// The waiting job to run next, or null.
  [[nodiscard]] Shift* next_due();
  [[nodiscard]] bool must_give_way(const Shift& shift, Clock::duration slice);
  void set_state(Shift& shift, State state);
  void await_turn(Shift& shift, Lock& lock, const std::stop_token& stop);
  void dispatch();
  void add_worker();
  void work(Worker& worker);

  Options options_;
  const int niceness_;
  std::shared_ptr<void> thread_limit_;
  mutable std::mutex mutex_;
  std::condition_variable has_emptied_;
  std::list<Shift> shifts_;
  std::atomic<bool> has_waiting_ = false;
  bool is_stopping_ = false;
  std::vector<Worker*> idle_;  // The last to have worked is at the back, with the warmest caches.
  std::list<Worker> workers_;  // Last, so that they end before the rest is destroyed.
};

}  // namespace sinew::server
