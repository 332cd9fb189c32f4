#include "server/memory/footprint.h"

#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "server/machine.h"
#include "server/memory/heap.h"

namespace sinew::server {
namespace {

constexpr std::chrono::milliseconds kSampleInterval(2);
// Stays free for the threads that gRPC may start, without which it can neither serve nor stop.
constexpr std::int64_t kUnusedAddresses = 64 << 20;

}  // namespace

Footprint::Footprint(std::int64_t most) : statm_(open("/proc/self/statm", O_RDONLY | O_CLOEXEC)) {
  least_overhead_ = measure_overhead();
  overhead_ = least_overhead_;
  if (const auto limit = address_space_limit()) {
    spare_addresses_ =
        std::max<std::int64_t>(static_cast<std::int64_t>(*limit) - kUnusedAddresses - most, 0);
  }
}

Footprint::~Footprint() { close(statm_); }

std::int64_t Footprint::bytes() const { return heap::total_bytes() + overhead_; }

void Footprint::sample(bool is_urgent) {
  const auto now = std::chrono::steady_clock::now();
  if (!is_urgent && now < sampled_at_.load() + kSampleInterval) return;
  sampled_at_ = now;
  if (const std::int64_t measured = measure_overhead(); measured > overhead_) overhead_ = measured;
}

void Footprint::trim() {
  if (!heap::is_metered()) return;
  malloc_trim(0);
  // Freed blocks keep their addresses, but the next allocations use those first.
  if (spare_addresses_ >= 0) free_heap_ = static_cast<std::int64_t>(mallinfo2().fordblks);
  overhead_ = measure_overhead();
}

std::int64_t Footprint::measure_overhead() const {
  std::array<char, 128> text{};
  if (!heap::is_metered() || pread(statm_, text.data(), text.size() - 1, 0) <= 0) return 0;
  char* rest = nullptr;
  const std::int64_t mapped = std::strtoll(text.data(), &rest, 10) * getpagesize();
  std::int64_t taken = std::strtoll(rest, nullptr, 10) * getpagesize();
  if (spare_addresses_ >= 0) taken = std::max(taken, mapped - free_heap_ - spare_addresses_);
  return std::max(taken - heap::total_bytes(), least_overhead_);
}

void fit_allocator(std::uint64_t budget_bytes) {
  if (!heap::is_metered()) return;
  // Each arena but the first reserves 64 MiB of addresses, and may keep as much from malloc_trim.
  const std::uint64_t further_arenas = address_space_limit() ? 0 : budget_bytes >> 31;
  mallopt(M_ARENA_MAX, static_cast<int>(1 + further_arenas));
}

}  // namespace sinew::server
