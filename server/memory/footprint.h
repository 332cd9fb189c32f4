#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace sinew::server {

/// The memory that this process takes, or will once it has written to all that it has allocated.
/// It is the heap's count plus an overhead that the kernel reports: code, stacks, other mappings,
/// and freed blocks that the allocator keeps. Always 0 if the heap is not metered.
class Footprint {
 public:
  /// `most` is the most that it will be allowed to reach. Under a limit on address space, the
  /// overhead grows so that it reaches `most` before the addresses run out.
  explicit Footprint(std::int64_t most);
  ~Footprint();
  Footprint(const Footprint&) = delete;
  Footprint& operator=(const Footprint&) = delete;

  [[nodiscard]] std::int64_t bytes() const;

  /// Asks the kernel again, unless it has just done so and `is_urgent` is false. This only raises
  /// the overhead, since a block that has not been written yet would hide some of it.
  void sample(bool is_urgent);
  /// Hands the allocator's freed blocks back to the kernel, and measures the overhead afresh.
  void trim();

 private:
  [[nodiscard]] std::int64_t measure_overhead() const;

  int statm_;
  std::int64_t spare_addresses_ = -1;  // Beyond `most`. Negative when there is no limit.
  std::int64_t least_overhead_ = 0;
  std::atomic<std::int64_t> free_heap_ = 0;
  std::atomic<std::int64_t> overhead_ = 0;
  std::atomic<std::chrono::steady_clock::time_point> sampled_at_;
};

/// Bounds what glibc keeps of freed memory by a thirtieth of the budget. It sets the whole
/// process's allocator, so it does nothing unless the heap is metered.
void fit_allocator(std::uint64_t budget_bytes);

}  // namespace sinew::server
