#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace sinew::server {

/// A fixed set of workers. Each runs its job in a TBB arena of its own, so a job never waits behind
/// a piece of another. Callers bound the queue, by having at most one job each.
class WorkerPool {
 public:
  /// Who gets the cores when pools compete.
  enum class Rank { kLow, kUsual, kHigh };

  /// One job spreads over at most `threads` threads.
  WorkerPool(int workers, int threads, Rank rank);
  /// Runs what is still queued, then stops.
  ~WorkerPool() = default;

  /// `job` must not throw.
  void submit(const void* owner, std::function<void()> job);
  /// Drops its job, if that has not begun.
  void withdraw(const void* owner);

  struct Load {
    std::size_t running;
    std::size_t waiting;
  };
  [[nodiscard]] Load load() const;

 private:
  void work(const std::stop_token& stop, int threads, Rank rank);

  std::shared_ptr<void> thread_limit_;
  mutable std::mutex mutex_;
  std::condition_variable_any has_job_;
  std::deque<std::pair<const void*, std::function<void()>>> queue_;
  std::size_t running_ = 0;
  std::vector<std::jthread> workers_;  // Last, so that they end before the rest is destroyed.
};

}  // namespace sinew::server
