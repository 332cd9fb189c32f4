#pragma once

#include <cstdint>
#include <filesystem>

namespace sinew::server {

/// What this process may use: the host's cores and memory, cut down by its affinity and its
/// cgroups.
struct Machine {
  int threads;
  std::uint64_t memory_bytes;
};

/// `root` holds proc and sys.
[[nodiscard]] Machine this_machine(const std::filesystem::path& root = "/");

}  // namespace sinew::server
