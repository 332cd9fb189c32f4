#include "server/machine.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <tbb/info.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "core/geometry/errors.h"
#include "server/memory/heap.h"

namespace sinew::server {
namespace {

constexpr double kPeakOverBudget = 1.12;
constexpr std::int64_t kStackBytes = 8 << 20;
constexpr std::int64_t kLeastAddressesForSolves = 128 << 20;

/// What the program maps beside its heap: its code, and the stacks of the threads that it will
/// start.
std::int64_t addresses_beside_heap(int threads) {
  std::int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  // gRPC sizes its pools by the host's cores, whatever the cgroup allows.
  const std::int64_t cores = sysconf(_SC_NPROCESSORS_CONF);
  const std::int64_t stacks =
      20 + std::min<std::int64_t>(cores, 32) + std::min<std::int64_t>(cores / 2, 16) + threads / 2;
  return pages * sysconf(_SC_PAGESIZE) - heap::total_bytes() + stacks * kStackBytes;
}

/// A file that is missing, or says "max" or -1, sets no limit.
void apply_cgroup(const std::filesystem::path& group, Machine& machine) {
  for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
    if (std::uint64_t bytes = 0; std::ifstream(group / name) >> bytes)
      machine.memory_bytes = std::min(machine.memory_bytes, bytes);
  }
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0)
    machine.threads =
        static_cast<int>(std::min<double>(machine.threads, std::ceil(quota / period)));
}

}  // namespace

Machine this_machine(const std::filesystem::path& root) {
  Machine machine{tbb::info::default_concurrency(),
                  static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))};
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    std::filesystem::path group = root / "sys/fs/cgroup" / controllers;
    apply_cgroup(group, machine);
    for (const auto& name : std::filesystem::path(path).relative_path())
      apply_cgroup(group /= name, machine);
  }
  return machine;
}

std::optional<std::uint64_t> address_space_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  if (limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return limit.rlim_cur;
}

std::uint64_t largest_budget(const Machine& machine, int threads) {
  std::uint64_t peak = machine.memory_bytes;
  if (const auto limit = address_space_limit()) {
    const auto taken = static_cast<std::uint64_t>(addresses_beside_heap(threads));
    if (*limit < taken + kLeastAddressesForSolves) {
      throw InputError(fmt::format(
          "A solve needs {} MB of address space or more, and has {} MB. Raise ulimit -v.",
          ((taken + kLeastAddressesForSolves) >> 20) + 1, *limit >> 20));
    }
    peak = std::min(peak, *limit - taken);
  }
  return static_cast<std::uint64_t>(static_cast<double>(peak) / kPeakOverBudget);
}

}  // namespace sinew::server
