#include "server/solver.h"

namespace sinew::server {

Solver::Outcome Solver::try_frame(WorkerPool::Shift& shift, bool is_all_sent) {
  if (!begin_frame(is_all_sent)) return Outcome::kNoRoom;
  shift_ = &shift;
  std::stop_source stop = memory_.stop_source();
  const std::stop_callback ends_with_call(call_stop_.get_token(), [&] { stop.request_stop(); });
  std::exception_ptr error = solve_metered(stop.get_token());
  bool has_more = false;
  try {
    if (!error) has_more = deliver();
  } catch (const std::exception&) {
    error = std::current_exception();
  }
  try {
    if (!end_frame(!error, stop.get_token())) return Outcome::kMore;
    if (error) std::rethrow_exception(error);
  } catch (const std::exception&) {
    fail();
  }
  return has_more ? Outcome::kMore : Outcome::kDone;
}

bool Solver::begin_frame(bool is_all_sent) {
  const std::lock_guard lock(results_mutex_);
  if (is_tight()) forget_all();
  is_in_frame_ = memory_.begin_frame(is_all_sent && !has_results_);
  return is_in_frame_;
}

std::exception_ptr Solver::solve_metered(const std::stop_token& stop) {
  const SupervisorScope supervised(this);
  std::exception_ptr error;
  running_node_.clear();
  shift_->charge(&memory_);
  try {
    solve(stop);
  } catch (const std::bad_alloc&) {
    error = std::current_exception();
    memory_.note_failed_allocation();
  } catch (const std::exception&) {
    error = std::current_exception();
  }
  shift_->charge(nullptr);
  return error;
}

bool Solver::end_frame(bool is_solved, const std::stop_token& stop) {
  const std::lock_guard lock(results_mutex_);
  is_in_frame_ = false;
  has_results_ = true;
  // Before the budget hears, since it then counts on the memory being free.
  if (stop.stop_requested()) forget_all();
  const bool has_ended = memory_.end_frame(is_solved, running_node_);
  // A stop that came in between would cancel every frame that was solved with what is kept.
  if (stop.stop_requested()) forget_all();
  return has_ended;
}

void Solver::forget_all() {
  forget();
  last_frame_.clear();
  has_results_ = false;
}

void Solver::drop_results() {
  const std::lock_guard lock(results_mutex_);
  if (!is_in_frame_) forget_all();
}

void Solver::offer_turn(const std::stop_token& stop) {
  if (shift_->offer(stop)) on_resumed();
}

void Solver::expect_memory(const MemoryNeed& need) {
  const heap::PayerScope unmetered(nullptr);
  memory_.expect(need);
}

void Solver::reserve_memory(const MemoryNeed& need) {
  const heap::PayerScope unmetered(nullptr);
  memory_.reserve(need);
}

}  // namespace sinew::server
