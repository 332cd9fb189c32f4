#include "server/worker_pool.h"

#include <sys/resource.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>

namespace sinew::server {
namespace {

constexpr int kLowNiceness = 10;

/// TBB's threads serve every arena, and have the niceness of whoever first needs them.
void start_shared_threads(int threads) {
  tbb::task_arena(threads).execute([&] {
    tbb::parallel_for(0, 8 * threads,
                      [](int) { std::this_thread::sleep_for(std::chrono::milliseconds(2)); });
  });
}

}  // namespace

WorkerPool::WorkerPool(int workers, int threads, Rank rank)
    : thread_limit_(std::make_shared<tbb::global_control>(
          tbb::global_control::max_allowed_parallelism, threads)) {
  if (rank == Rank::kLow) start_shared_threads(threads);
  workers_.reserve(workers);
  for (int k = 0; k < workers; ++k)
    workers_.emplace_back([=, this](const std::stop_token& stop) { work(stop, threads, rank); });
}

void WorkerPool::submit(const void* owner, std::function<void()> job) {
  const std::lock_guard lock(mutex_);
  queue_.emplace_back(owner, std::move(job));
  has_job_.notify_one();
}

void WorkerPool::withdraw(const void* owner) {
  std::function<void()> dropped;  // Outlives the lock, since it may own its owner.
  const std::lock_guard lock(mutex_);
  const auto entry =
      std::ranges::find(queue_, owner, [](const auto& queued) { return queued.first; });
  if (entry == queue_.end()) return;
  dropped = std::move(entry->second);
  queue_.erase(entry);
}

WorkerPool::Load WorkerPool::load() const {
  const std::lock_guard lock(mutex_);
  return {running_, queue_.size()};
}

void WorkerPool::work(const std::stop_token& stop, int threads, Rank rank) {
  // On Linux, this is for the one thread.
  if (rank == Rank::kLow)
    setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + kLowNiceness);
  using Priority = tbb::task_arena::priority;
  tbb::task_arena arena(threads, 1, rank == Rank::kHigh ? Priority::high : Priority::normal);
  std::unique_lock lock(mutex_);
  while (has_job_.wait(lock, stop, [&] { return !queue_.empty(); })) {
    std::function<void()> job = std::move(queue_.front().second);
    queue_.pop_front();
    ++running_;
    lock.unlock();
    arena.execute(job);
    job = nullptr;
    lock.lock();
    --running_;
  }
}

}  // namespace sinew::server
