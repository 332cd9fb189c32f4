#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "server/memory/budget.h"
#include "server/metrics.h"
#include "server/nodes/cache.h"
#include "server/quota.h"
#include "server/worker_pool.h"
#include "wire/transport.h"

namespace sinew::server {

/// A call, as the server that has to stop or make room sees it.
class OpenCall {
 public:
  virtual ~OpenCall() = default;
  /// Tells its client of a long wait, and ends it if that client has stalled for so long.
  virtual void watch(Clock::duration stall_time) = 0;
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
  [[nodiscard]] int most_message_bytes() const {
    return static_cast<int>(std::min<std::uint64_t>(rig_bytes.limit(), wire::kMostMessageBytes));
  }

  Quota bakes;
  Quota previews;
  Quota rig_bytes;  ///< Without their arrays.
  Cache blobs;
  Cache bindings;
  MemoryBudget memory;
  std::shared_ptr<Metrics> metrics;
  OpenCalls calls;
  // Last, so that their jobs end before the rest goes.
  WorkerPool bake_workers;
  WorkerPool preview_workers;
};

}  // namespace sinew::server
