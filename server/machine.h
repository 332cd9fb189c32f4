#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace sinew::server {

/// What this process may use: the host's cores and memory, cut down by its affinity and its
/// cgroups.
struct Machine {
  int threads;
  std::uint64_t memory_bytes;
};

/// `root` holds proc and sys.
[[nodiscard]] Machine this_machine(const std::filesystem::path& root = "/");

/// What `ulimit -v` allows, in bytes.
[[nodiscard]] std::optional<std::uint64_t> address_space_limit();

/// The largest budget whose peak stays within the machine's memory and the address space, when a
/// call has that many threads. Throws InputError if the address space leaves too little.
[[nodiscard]] std::uint64_t largest_budget(const Machine& machine, int threads);

}  // namespace sinew::server
