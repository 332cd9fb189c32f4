#include "server/machine.h"

#include <tbb/info.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>

namespace sinew::server {
namespace {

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

}  // namespace sinew::server
