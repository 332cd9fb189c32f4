#pragma once

#include <functional>

namespace sinew {

/// Calls `body(begin, end)` on consecutive blocks of `block_size` indices, in the caller's TBB
/// arena. The blocks never depend on the thread count, so neither does a result.
void parallel_blocks(int count, int block_size, const std::function<void(int, int)>& body);

/// Calls `body(index)` for each index below `count`, `block_size` at a time.
template <class Body>
void parallel_for(int count, int block_size, const Body& body) {
  parallel_blocks(count, block_size, [&](int begin, int end) {
    for (int index = begin; index < end; ++index) body(index);
  });
}

}  // namespace sinew
