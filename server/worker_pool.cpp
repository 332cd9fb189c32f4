#include "server/worker_pool.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

namespace sinew::server {

WorkerPool::WorkerPool(int workers, int threads, int queue_length)
    : capacity_(workers + queue_length),
      thread_limit_(std::make_shared<tbb::global_control>(
          tbb::global_control::max_allowed_parallelism, threads)) {
  workers_.reserve(workers);
  for (int k = 0; k < workers; ++k) {
    workers_.emplace_back([this, threads](const std::stop_token& stop) { work(stop, threads); });
  }
}

bool WorkerPool::submit(std::function<void()> job) {
  const std::lock_guard lock(mutex_);
  if (queue_.size() + running_ >= capacity_) return false;
  queue_.push_back(std::move(job));
  has_job_.notify_one();
  return true;
}

void WorkerPool::work(const std::stop_token& stop, int threads) {
  tbb::task_arena arena(threads);
  std::unique_lock lock(mutex_);
  while (has_job_.wait(lock, stop, [&] { return !queue_.empty(); })) {
    std::function<void()> job = std::move(queue_.front());
    queue_.pop_front();
    ++running_;
    lock.unlock();
    arena.execute(job);
    job = nullptr;
    lock.lock();
    --running_;
  }
}

int available_threads() { return tbb::info::default_concurrency(); }

}  // namespace sinew::server
