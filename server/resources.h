#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "server/metrics.h"
#include "server/nodes/cache.h"
#include "server/quota.h"
#include "server/worker_pool.h"

namespace sinew::server {

using Clock = std::chrono::steady_clock;

/// A call, as the server that has to stop or make room sees it.
class OpenCall {
 public:
  virtual ~OpenCall() = default;
  /// Ends it if it has been waiting for its client since before `time`.
  virtual void drop_if_stalled(Clock::time_point time) = 0;
  /// Ends it unless it will end by itself.
  virtual void drain() = 0;
};

class OpenCalls {
 public:
  /// Keeps it alive until it is removed.
  void add(const std::shared_ptr<OpenCall>& call) {
    const std::lock_guard lock(mutex_);
    calls_[call.get()] = call;
  }
  /// Returns it, so that it is not destroyed under the lock.
  std::shared_ptr<OpenCall> remove(const OpenCall* call) {
    const std::lock_guard lock(mutex_);
    return std::move(calls_.extract(call).mapped());
  }
  [[nodiscard]] auto all() const {
    const std::lock_guard lock(mutex_);
    return calls_;
  }

 private:
  mutable std::mutex mutex_;
  std::map<const OpenCall*, std::shared_ptr<OpenCall>> calls_;
};

/// What all calls to one server share.
struct Resources {
  Quota bakes;
  Quota previews;
  Quota upload_bytes;
  Cache blobs;
  Cache bindings;
  std::shared_ptr<Metrics> metrics;
  OpenCalls calls;
  // Last, so that their jobs end before the rest goes.
  WorkerPool bake_workers;
  WorkerPool preview_workers;
};

}  // namespace sinew::server
