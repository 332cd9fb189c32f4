#include "server/worker_pool.h"

#include <sys/resource.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_scheduler_observer.h>
#include <unistd.h>

#include <algorithm>

namespace sinew::server {
namespace {

constexpr int kLowNiceness = 10;
constexpr std::chrono::milliseconds kSlice(50);
constexpr std::chrono::milliseconds kOverdueSlice(250);
// A job that has just come goes ahead of one that waits, until that one has waited so many times as
// long as it has run, or so long.
constexpr int kHandicap = 16;
constexpr std::chrono::seconds kMostHandicap(60);

/// TBB's threads serve every arena, and have the niceness of whoever first needs them.
void start_shared_threads(int threads) {
  tbb::task_arena(threads).execute([&] {
    tbb::parallel_for(0, 8 * threads,
                      [](int) { std::this_thread::sleep_for(std::chrono::milliseconds(2)); });
  });
}

Clock::time_point due_time(Clock::time_point now, Clock::duration served) {
  return now + std::min<Clock::duration>(kHandicap * served, kMostHandicap);
}

/// Charges each thread that is in an arena to one payer. That also covers the loops of Embree and
/// OpenVDB.
class ArenaPayer final : public tbb::task_scheduler_observer {
 public:
  explicit ArenaPayer(tbb::task_arena& arena) : task_scheduler_observer(arena) { observe(true); }
  ~ArenaPayer() override { observe(false); }

  [[nodiscard]] heap::Payer* payer() const { return payer_.get(); }

  void on_scheduler_entry(bool /*is_worker*/) override {
    // One of TBB's threads may still be in the arena when this goes, and is then never told.
    thread_local struct Hold {
      ~Hold() { heap::set_payer(nullptr); }
      std::shared_ptr<heap::Payer> payer;
    } hold;
    heap::set_payer(payer_.get());
    hold.payer = payer_;
  }
  void on_scheduler_exit(bool /*is_worker*/) override { heap::set_payer(nullptr); }

 private:
  std::shared_ptr<heap::Payer> payer_ = std::make_shared<heap::Payer>();
};

}  // namespace

bool WorkerPool::Shift::offer(const std::stop_token& stop) {
  if (current != this || !is_over()) return false;
  const heap::PayerScope unmetered(nullptr);
  Lock lock(pool_->mutex_);
  pool_->await_turn(*this, lock, stop);
  return true;
}

bool WorkerPool::Shift::is_over() {
  if (state_ != State::kRunning) return true;
  // Others change `since_` only while the job waits.
  if (!pool_->has_waiting_ || Clock::now() < since_ + kSlice) return false;
  const Lock lock(pool_->mutex_);
  if (pool_->must_give_way(*this, kSlice)) return true;
  if (state_ == State::kRunning) pool_->set_state(*this, State::kRunning);  // A new slice.
  return false;
}

Clock::duration WorkerPool::Shift::served() {
  const Lock lock(pool_->mutex_);
  return served_ + (Clock::now() - since_);
}

void WorkerPool::Shift::leave() {
  const heap::PayerScope unmetered(nullptr);
  const Lock lock(pool_->mutex_);
  pool_->set_state(*this, State::kAway);
  pool_->dispatch();
}

void WorkerPool::Shift::resume(const std::stop_token& stop) {
  const heap::PayerScope unmetered(nullptr);
  Lock lock(pool_->mutex_);
  pool_->await_turn(*this, lock, stop);
}

void WorkerPool::Shift::hurry() {
  const Lock lock(pool_->mutex_);
  served_ = {};
  due_ = std::min(due_, Clock::now());
}

WorkerPool::WorkerPool(const Options& options)
    : options_(options),
      niceness_(getpriority(PRIO_PROCESS, gettid()) +
                (options.rank == Rank::kLow ? kLowNiceness : 0)),
      thread_limit_(std::make_shared<tbb::global_control>(
          tbb::global_control::max_allowed_parallelism, options.threads)) {
  if (options.rank == Rank::kLow) start_shared_threads(options.threads);
  const Lock lock(mutex_);
  add_worker();
}

WorkerPool::~WorkerPool() {
  Lock lock(mutex_);
  has_emptied_.wait(lock, [&] { return shifts_.empty(); });
  is_stopping_ = true;
  for (Worker& worker : workers_) worker.has_shift.notify_one();
}

bool WorkerPool::submit(const void* owner, std::function<void(Shift&)> job,
                        Clock::duration served) {
  const Lock lock(mutex_);
  Shift& shift = shifts_.emplace_back();
  shift.pool_ = this;
  shift.owner_ = owner;
  shift.job_ = std::move(job);
  shift.served_ = served;
  set_state(shift, State::kNew);
  dispatch();
  return shift.state_ == State::kRunning;
}

void WorkerPool::withdraw(const void* owner) {
  std::list<Shift> dropped;  // Outlives the lock, since it may own its owner.
  const Lock lock(mutex_);
  const auto shift = std::ranges::find_if(shifts_, [&](const Shift& queued) {
    return queued.owner_ == owner && queued.state_ == State::kNew;
  });
  if (shift != shifts_.end()) dropped.splice(dropped.end(), shifts_, shift);
}

Clock::duration WorkerPool::time_waiting(const void* owner) const {
  const Lock lock(mutex_);
  for (const Shift& shift : shifts_) {
    if (shift.owner_ == owner && (shift.state_ == State::kNew || shift.state_ == State::kWaiting))
      return Clock::now() - shift.since_;
  }
  return {};
}

void WorkerPool::pass_over_overdue() {
  const Lock lock(mutex_);
  for (Shift& shift : shifts_) {
    if (shift.state_ != State::kRunning || !must_give_way(shift, kOverdueSlice)) continue;
    if (std::cmp_greater_equal(count(State::kOverdue), 2 * options_.workers)) return;
    shift.state_ = State::kOverdue;
    dispatch();
  }
}

WorkerPool::Load WorkerPool::load() const {
  const Lock lock(mutex_);
  const std::size_t running = count(State::kRunning) + count(State::kOverdue);
  return {running, shifts_.size() - running};
}

std::size_t WorkerPool::count(State state) const {
  return std::ranges::count_if(shifts_, [&](const Shift& shift) { return shift.state_ == state; });
}

WorkerPool::Shift* WorkerPool::next_due() {
  const bool has_thread = !idle_.empty() || std::ssize(workers_) < options_.most_jobs;
  Shift* next = nullptr;
  for (Shift& shift : shifts_) {
    const bool is_ready =
        shift.state_ == State::kWaiting || (shift.state_ == State::kNew && has_thread);
    if (is_ready && (next == nullptr || shift.due_ < next->due_)) next = &shift;
  }
  return next;
}

bool WorkerPool::must_give_way(const Shift& shift, Clock::duration slice) {
  const Clock::time_point now = Clock::now();
  const Shift* next = next_due();
  return next != nullptr && now >= shift.since_ + slice &&
         next->due_ < due_time(now, shift.served_ + (now - shift.since_));
}

void WorkerPool::set_state(Shift& shift, State state) {
  const Clock::time_point now = Clock::now();
  if (shift.state_ == State::kRunning || shift.state_ == State::kOverdue)
    shift.served_ += now - shift.since_;
  shift.since_ = now;
  shift.due_ = due_time(now, shift.served_);
  shift.state_ = state;
}

void WorkerPool::await_turn(Shift& shift, Lock& lock, const std::stop_token& stop) {
  set_state(shift, State::kWaiting);
  dispatch();
  // A job that is stopped needs no turn to end.
  if (!shift.has_turn_.wait(lock, stop, [&] { return shift.state_ == State::kRunning; }))
    set_state(shift, State::kOverdue);
}

void WorkerPool::dispatch() {
  while (std::cmp_less(count(State::kRunning), options_.workers)) {
    Shift* next = next_due();
    if (next == nullptr) break;
    if (next->state_ == State::kNew && idle_.empty()) {
      try {
        add_worker();
      } catch (const std::system_error&) {
        options_.most_jobs = static_cast<int>(workers_.size());  // The system allows no more.
      }
      continue;
    }
    if (next->state_ == State::kNew) {
      idle_.back()->shift = next;
      idle_.back()->has_shift.notify_one();
      idle_.pop_back();
    }
    set_state(*next, State::kRunning);
    next->has_turn_.notify_one();
  }
  has_waiting_ = count(State::kNew) + count(State::kWaiting) > 0;
}

void WorkerPool::add_worker() {
  std::list<Worker> added(1);
  added.back().thread = std::jthread([this, &worker = added.back()] { work(worker); });
  idle_.push_back(&added.back());
  workers_.splice(workers_.end(), added);
}

void WorkerPool::work(Worker& worker) {
  setpriority(PRIO_PROCESS, gettid(), niceness_);  // On Linux, this is for the one thread.
  using Priority = tbb::task_arena::priority;
  tbb::task_arena arena(options_.threads, 1,
                        options_.rank == Rank::kHigh ? Priority::high : Priority::normal);
  arena.initialize();
  const ArenaPayer arena_payer(arena);
  Lock lock(mutex_);
  while (true) {
    worker.has_shift.wait(lock, [&] { return worker.shift != nullptr || is_stopping_; });
    Shift* shift = std::exchange(worker.shift, nullptr);
    if (shift == nullptr) return;
    lock.unlock();
    shift->payer_ = arena_payer.payer();
    Turn::current = shift;
    arena.execute([&] { shift->job_(*shift); });
    Turn::current = nullptr;
    shift->job_ = nullptr;
    lock.lock();
    shifts_.remove_if([&](const Shift& other) { return &other == shift; });
    idle_.push_back(&worker);
    dispatch();
    has_emptied_.notify_all();
  }
}

}  // namespace sinew::server
