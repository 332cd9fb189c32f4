#include "core/geometry/parallel.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <utility>

#include "core/geometry/errors.h"
#include "core/geometry/stop_scope.h"

namespace sinew {
namespace {

thread_local const std::stop_token* current_stop = nullptr;

}  // namespace

StopScope::StopScope(const std::stop_token* stop) : outer_(std::exchange(current_stop, stop)) {}
StopScope::~StopScope() { current_stop = outer_; }

void parallel_blocks(int count, int block_size, const std::function<void(int, int)>& body) {
  if (count <= 0) return;
  const std::stop_token* stop = current_stop;
  if (stop != nullptr) throw_if_stopped(*stop);
  if (count <= block_size) return body(0, count);
  // Else an exception beside an outer loop's block would cut this loop short without a word.
  tbb::task_group_context own(tbb::task_group_context::isolated);
  tbb::parallel_for(
      0, (count - 1) / block_size + 1,
      [&](int block) {
        if (stop != nullptr) throw_if_stopped(*stop);
        const StopScope scope(stop);
        const int begin = block * block_size;
        body(begin, begin + std::min(block_size, count - begin));
      },
      own);
}

}  // namespace sinew
