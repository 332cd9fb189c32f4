#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace sinew::server {

/// A fixed set of workers behind a bounded queue. Each runs its job in a TBB arena of its own, so
/// a job never waits behind a piece of another.
class WorkerPool {
 public:
  /// One job spreads over at most `threads` threads, and `queue_length` more jobs may wait.
  WorkerPool(int workers, int threads, int queue_length);
  /// Runs what is still queued, then stops.
  ~WorkerPool() = default;

  /// False if the queue is full. `job` must not throw.
  [[nodiscard]] bool submit(std::function<void()> job);

 private:
  void work(const std::stop_token& stop, int threads);

  std::size_t capacity_;
  std::shared_ptr<void> thread_limit_;
  std::mutex mutex_;
  std::condition_variable_any has_job_;
  std::deque<std::function<void()>> queue_;
  std::size_t running_ = 0;
  std::vector<std::jthread> workers_;  // Last, so that they end before the rest is destroyed.
};

/// The cores that this process may run on.
[[nodiscard]] int available_threads();

}  // namespace sinew::server
