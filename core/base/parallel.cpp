#include "core/base/parallel.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <utility>

#include "core/base/stop_scope.h"
#include "core/base/supervisor.h"
#include "core/geometry/errors.h"

namespace sinew {
namespace {

thread_local const std::stop_token* current_stop = nullptr;
thread_local Supervisor* current_supervisor = nullptr;

void between_blocks(Supervisor* supervisor, const std::stop_token* stop) {
  if (stop == nullptr) return;
  if (supervisor != nullptr) supervisor->offer_turn(*stop);
  throw_if_stopped(*stop);
}

}  // namespace

StopScope::StopScope(const std::stop_token* stop) : outer_(std::exchange(current_stop, stop)) {}
StopScope::~StopScope() { current_stop = outer_; }

SupervisorScope::SupervisorScope(Supervisor* supervisor)
    : outer_(std::exchange(current_supervisor, supervisor)) {}
SupervisorScope::~SupervisorScope() { current_supervisor = outer_; }

void expect_memory(const MemoryNeed& need) {
  if (current_supervisor != nullptr) current_supervisor->expect_memory(need);
}

MemoryReservation::MemoryReservation(double bytes, std::string purpose)
    : supervisor_(current_supervisor) {
  if (supervisor_ != nullptr) supervisor_->reserve_memory({bytes, bytes, std::move(purpose)});
}

MemoryReservation::~MemoryReservation() {
  if (supervisor_ != nullptr) supervisor_->release_memory();
}

void parallel_blocks(int count, int block_size, const std::function<void(int, int)>& body) {
  if (count <= 0) return;
  const std::stop_token* stop = current_stop;
  Supervisor* supervisor = current_supervisor;
  between_blocks(supervisor, stop);
  if (count <= block_size) return body(0, count);
  // Else an exception beside an outer loop's block would cut this loop short without a word.
  tbb::task_group_context own(tbb::task_group_context::isolated);
  tbb::parallel_for(
      0, (count - 1) / block_size + 1,
      [&](int block) {
        between_blocks(supervisor, stop);
        const StopScope scope(stop);
        const SupervisorScope supervised(supervisor);
        const int begin = block * block_size;
        body(begin, begin + std::min(block_size, count - begin));
      },
      own);
}

}  // namespace sinew
