#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "server/memory/footprint.h"
#include "server/nodes/cache.h"

namespace sinew::server {

class MemoryAccount;

/// Keeps the process within its memory, and decides which call gets it.
///
/// A frame's solve takes what it allocates. When the budget is full, room comes from freed blocks,
/// then the caches, then results that idle calls keep, and then frames that began later. A frame
/// that loses its memory, or finds none, is *set back*: it is dropped, and solved again when there
/// is room for it. So the earliest frame always goes on, and no two calls wait for each other.
class MemoryBudget {
 public:
  struct Options {
    std::uint64_t bytes;
    bool is_shared;              ///< Then no call may take the last tenth, which is for the others.
    std::vector<Cache*> caches;  ///< In the order that they give up memory.
  };
  explicit MemoryBudget(Options options);

  /// Nothing that waits is woken after this.
  void stop() { keeper_ = {}; }

  struct Usage {
    std::int64_t limit;
    std::int64_t used;
    std::int64_t uploads;
    std::uint64_t setbacks;
    std::size_t waiting_calls;
  };
  [[nodiscard]] Usage usage() const;
  /// Of all open calls' uploads together.
  [[nodiscard]] std::uint64_t upload_limit() const { return upload_limit_; }
  /// False while memory that no call can free leaves too little to solve in.
  [[nodiscard]] bool has_room() const;

 private:
  friend class MemoryAccount;
  using Lock = std::unique_lock<std::mutex>;
  using Ticket = std::uint64_t;  // A place in the order of arrival. Lower is earlier.
  enum class Relief { kDone, kUnderWay, kNone };

  /// What others hold, as a frame or an upload with some ticket sees it.
  struct Rivals {
    std::int64_t yielding = 0;  // They would give it up.
    std::int64_t firm = 0;      // They would not.
    std::int64_t promised = 0;  // What earlier frames are known to need on top of that.
    bool has_earlier_frame = false;
  };

  [[nodiscard]] std::int64_t used() const;
  /// The heap that no call or cache accounts for, such as buffers of the network's, or a leak.
  [[nodiscard]] std::int64_t unexplained() const;
  [[nodiscard]] std::int64_t cached() const;
  [[nodiscard]] Rivals rivals_of(const MemoryAccount& account, Ticket ticket) const;
  /// Whether waiting could bring it no more room.
  [[nodiscard]] bool is_alone(const Rivals& rivals) const;
  /// Whether it could have `bytes` more, once all that yields to it has.
  [[nodiscard]] bool could_fit(const Rivals& rivals, std::int64_t bytes) const;
  [[nodiscard]] bool may_begin(const MemoryAccount& account) const;
  [[nodiscard]] bool has_upload_quota(const MemoryAccount& account, std::int64_t bytes) const;
  void wake_keeper();

  void keep(const std::stop_token& stop);
  // The keeper's steps. Each returns true, or kDone, if it has released the lock: accounts may then
  // have come and gone, so the keeper looks at all of them again.
  bool serve_next(Lock& lock);
  bool serve_growth(MemoryAccount& account, Lock& lock);
  bool serve_upload(MemoryAccount& account, Lock& lock);
  bool trim(Lock& lock);
  bool shrink_caches(std::int64_t bytes, Lock& lock);
  Relief make_room(const MemoryAccount& account, Ticket ticket, std::int64_t bytes, Lock& lock);

  const Options options_;
  const std::uint64_t upload_limit_;
  Footprint footprint_;
  const std::int64_t idle_bytes_;  // The footprint before any call.
  const std::int64_t limit_;
  const std::int64_t ceiling_;       // Past the limit, allocations go on up to here, and then wait.
  const std::int64_t last_ceiling_;  // For a solve that is on its way out.
  const std::int64_t share_;         // The most that one call may hold.
  const std::int64_t small_;         // A call that needs less does not wait behind larger ones.

  mutable std::mutex mutex_;  // For all below, and for every account.
  std::condition_variable_any has_work_;
  std::condition_variable has_changed_;
  std::vector<MemoryAccount*> accounts_;
  std::vector<const MemoryAccount*> reserving_;  // Those of them that have a reservation.
  Ticket last_ticket_ = 0;
  std::int64_t uploads_ = 0;
  std::int64_t unallocated_uploads_ = 0;
  std::uint64_t setbacks_ = 0;
  bool is_keeper_wanted_ = false;
  // Whether the keeper has got all that it can from each, since anything was last freed.
  bool is_trimmed_ = false;
  bool are_caches_bare_ = false;
  std::chrono::steady_clock::time_point trimmed_at_;
  std::jthread keeper_;  // Makes room, so that no allocation has to take another's locks.
};

}  // namespace sinew::server
