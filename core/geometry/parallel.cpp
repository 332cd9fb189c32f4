#include "core/geometry/parallel.h"

#include <tbb/parallel_for.h>

#include <algorithm>

namespace sinew {

void parallel_blocks(int count, int block_size, const std::function<void(int, int)>& body) {
  if (count <= 0) return;
  if (count <= block_size) return body(0, count);
  tbb::parallel_for(0, (count - 1) / block_size + 1, [&](int block) {
    const int begin = block * block_size;
    body(begin, begin + std::min(block_size, count - begin));
  });
}

}  // namespace sinew
