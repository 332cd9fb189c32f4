#pragma once

#include <array>

#include "core/base/parallel.h"

namespace sinew {

/// Runs jobs that do not depend on each other, side by side. List the longest first.
template <class... Jobs>
void run_together(const Jobs&... jobs) {
  const std::array<std::function<void()>, sizeof...(Jobs)> all = {std::cref(jobs)...};
  parallel_for(sizeof...(Jobs), 1, [&](int k) { all[k](); });
}

}  // namespace sinew
