#include "server/memory/budget.h"

#include <algorithm>
#include <cmath>

#include "core/geometry/errors.h"
#include "server/memory/account.h"
#include "server/quota.h"

namespace sinew::server {
namespace {

// A budget that the program's own code would fill is raised to leave this much.
constexpr std::int64_t kLeastWorkingBytes = 32 << 20;
// As parts of the budget.
constexpr double kCeiling = 1.04;
constexpr double kLastCeiling = 1.08;
constexpr double kSharedPortion = 0.9;
constexpr double kSmallPortion = 0.05;
constexpr double kEvictionStep = 0.02;  // Dropped from a cache beyond what is needed at once.

// How often the keeper looks of its own accord, since a free tells nobody.
constexpr std::chrono::milliseconds kIdleLook(250);
constexpr std::chrono::milliseconds kBusyLook(20);

std::int64_t part_of(std::int64_t bytes, double portion) {
  return std::llround(portion * static_cast<double>(bytes));
}

/// Calls a user with the lock released. The user may end there, and take its account with it.
template <class Action>
void tell(const std::weak_ptr<MemoryUser>& user, std::unique_lock<std::mutex>& lock,
          const Action& action) {
  std::shared_ptr<MemoryUser> held = user.lock();
  lock.unlock();
  if (held) std::invoke(action, *held);
  held = nullptr;
  lock.lock();
}

}  // namespace

MemoryBudget::MemoryBudget(Options options)
    : options_(std::move(options)),
      upload_limit_(options_.bytes / 3),
      footprint_(part_of(static_cast<std::int64_t>(options_.bytes), kLastCeiling)),
      idle_bytes_(footprint_.bytes()),
      limit_(std::max(static_cast<std::int64_t>(options_.bytes), idle_bytes_ + kLeastWorkingBytes)),
      ceiling_(part_of(limit_, kCeiling)),
      last_ceiling_(part_of(limit_, kLastCeiling)),
      share_(part_of(limit_, options_.is_shared ? kSharedPortion : 1) - idle_bytes_),
      small_(part_of(limit_, kSmallPortion)),
      keeper_([this](const std::stop_token& stop) { keep(stop); }) {}

MemoryBudget::Usage MemoryBudget::usage() const {
  const Lock lock(mutex_);
  const auto waiting = std::ranges::count_if(accounts_, &MemoryAccount::is_waiting);
  return {limit_, used(), uploads_, setbacks_, static_cast<std::size_t>(waiting)};
}

bool MemoryBudget::has_room() const {
  const Lock lock(mutex_);
  return unexplained() <= limit_ / 2;
}

std::int64_t MemoryBudget::used() const {
  std::int64_t bytes = footprint_.bytes() + unallocated_uploads_;
  for (const MemoryAccount* account : reserving_) bytes += account->unspent();
  return bytes;
}

std::int64_t MemoryBudget::unexplained() const {
  std::int64_t bytes = heap::total_bytes() - cached() - uploads_;
  for (const MemoryAccount* account : accounts_) bytes -= account->bytes();
  return bytes;
}

std::int64_t MemoryBudget::cached() const {
  std::size_t bytes = 0;
  for (const Cache* cache : options_.caches) bytes += cache->bytes();
  return static_cast<std::int64_t>(bytes);
}

MemoryBudget::Rivals MemoryBudget::rivals_of(const MemoryAccount& account, Ticket ticket) const {
  Rivals rivals;
  for (const MemoryAccount* other : accounts_) {
    if (other == &account) continue;
    if (other->has_frame_before(ticket)) {
      rivals.has_earlier_frame = true;
      rivals.promised += std::max<std::int64_t>(std::min(other->need_, share_) - other->held(), 0);
    }
    (other->yields_results_to(ticket) ? rivals.yielding : rivals.firm) += other->held();
    (other->yields_uploads_to(ticket) ? rivals.yielding : rivals.firm) += other->uploads_;
  }
  return rivals;
}

bool MemoryBudget::is_alone(const Rivals& rivals) const {
  return !rivals.has_earlier_frame && rivals.firm <= small_;
}

bool MemoryBudget::could_fit(const Rivals& rivals, std::int64_t bytes) const {
  const std::int64_t room = limit_ - used() + cached() + rivals.yielding;
  return bytes <= room - (bytes <= small_ ? 0 : rivals.promised);
}

bool MemoryBudget::may_begin(const MemoryAccount& account) const {
  if (account.need_ == 0) return true;
  const Rivals rivals = rivals_of(account, account.ticket_);
  return is_alone(rivals) || could_fit(rivals, account.need_ - account.held());
}

bool MemoryBudget::has_upload_quota(const MemoryAccount& account, std::int64_t bytes) const {
  // Small rigs have a margin of their own, so that large ones cannot keep them out.
  const auto quota = static_cast<std::int64_t>(upload_limit_);
  return uploads_ - account.uploads_ + bytes <= quota + (bytes <= quota / 16 ? quota / 8 : 0);
}

void MemoryBudget::wake_keeper() {
  is_keeper_wanted_ = true;
  has_work_.notify_one();
}

void MemoryBudget::keep(const std::stop_token& stop) {
  Lock lock(mutex_);
  while (!stop.stop_requested()) {
    is_keeper_wanted_ = is_trimmed_ = are_caches_bare_ = false;
    footprint_.sample(/*is_urgent=*/true);
    while (!stop.stop_requested() && serve_next(lock)) has_changed_.notify_all();
    const bool is_busy = std::ranges::any_of(accounts_, [](const MemoryAccount* account) {
      return account->is_growing() || account->is_waiting();
    });
    has_work_.wait_for(lock, stop, is_busy ? kBusyLook : kIdleLook,
                       [&] { return is_keeper_wanted_; });
  }
}

bool MemoryBudget::serve_next(Lock& lock) {
  const auto ticket_of = [](const MemoryAccount* account) {
    return account->upload_ticket_ != 0 ? account->upload_ticket_ : account->ticket_;
  };
  std::ranges::sort(accounts_, {}, ticket_of);
  for (MemoryAccount* account : accounts_) {
    if (account->is_growing() && serve_growth(*account, lock)) return true;
    if (account->upload_ticket_ != 0 && serve_upload(*account, lock)) return true;
    if (account->awaits_frame_room_ && may_begin(*account)) {
      account->awaits_frame_room_ = false;
      tell(account->user_, lock, &MemoryUser::on_frame_room);
      return true;
    }
  }
  // What waits is judged by the footprint, which counts freed blocks until they are trimmed.
  if (std::ranges::any_of(accounts_, &MemoryAccount::is_waiting) &&
      std::chrono::steady_clock::now() > trimmed_at_ + kIdleLook && trim(lock))
    return true;
  return used() > limit_ && (trim(lock) || shrink_caches(used() - limit_, lock));
}

bool MemoryBudget::serve_growth(MemoryAccount& account, Lock& lock) {
  const std::int64_t more = account.awaited_;
  if (account.passes_share(more)) {
    account.set_back(/*is_hopeless=*/true, more);
    return false;
  }
  const std::int64_t lack = used() + more - limit_;
  if (lack <= 0) {
    account.is_overdrawn_ = false;
    return false;
  }
  const Relief relief = make_room(account, account.ticket_, lack, lock);
  if (relief == Relief::kNone)
    account.set_back(is_alone(rivals_of(account, account.ticket_)), more);
  return relief == Relief::kDone;
}

bool MemoryBudget::serve_upload(MemoryAccount& account, Lock& lock) {
  if (!has_upload_quota(account, account.wanted_uploads_)) return false;
  const std::int64_t more = account.wanted_uploads_ - account.uploads_;
  const Rivals rivals = rivals_of(account, account.upload_ticket_);
  if (!is_alone(rivals) && !could_fit(rivals, more)) return false;
  if (const std::int64_t lack = used() + more - limit_; lack > 0) {
    const Relief relief = make_room(account, account.upload_ticket_, lack, lock);
    if (relief != Relief::kNone || !is_alone(rivals) || account.is_solving_)
      return relief == Relief::kDone;
    account.upload_ticket_ = 0;
    const TooLittleMemory error(account.refusal("the rig", "over", used() + more - idle_bytes_));
    tell(account.user_, lock,
         [&](MemoryUser& user) { user.turn_away(std::make_exception_ptr(error)); });
    return true;
  }
  account.upload_ticket_ = 0;
  account.take_uploads(account.wanted_uploads_);
  tell(account.user_, lock, &MemoryUser::on_upload_room);
  return true;
}

bool MemoryBudget::trim(Lock& lock) {
  if (std::exchange(is_trimmed_, true)) return false;
  lock.unlock();
  footprint_.trim();
  lock.lock();
  trimmed_at_ = std::chrono::steady_clock::now();
  return true;
}

bool MemoryBudget::shrink_caches(std::int64_t bytes, Lock& lock) {
  if (are_caches_bare_) return false;
  lock.unlock();
  const bool has_shrunk = std::ranges::any_of(options_.caches, [&](Cache* cache) {
    return cache->shrink(bytes + part_of(limit_, kEvictionStep));
  });
  lock.lock();
  is_trimmed_ = !has_shrunk;
  are_caches_bare_ = !has_shrunk;
  return true;
}

MemoryBudget::Relief MemoryBudget::make_room(const MemoryAccount& account, Ticket ticket,
                                             std::int64_t bytes, Lock& lock) {
  if (trim(lock) || shrink_caches(bytes, lock)) return Relief::kDone;
  const auto is_leaving = [&](const MemoryAccount* other) {
    return other != &account &&
           (other->setback_ != MemoryAccount::Setback::kNone || other->is_turned_away_);
  };
  if (std::ranges::any_of(accounts_, is_leaving)) return Relief::kUnderWay;
  const Rivals rivals = rivals_of(account, ticket);
  if (rivals.has_earlier_frame && rivals.yielding < bytes) return Relief::kNone;

  // Large holders go before small ones, idle ones before those that solve, and later before
  // earlier.
  const auto rank = [&](const MemoryAccount* other) {
    return std::tuple(other != &account && other->yields_results_to(ticket),
                      other->held() > small_ / 4, !other->is_solving_, other->ticket_);
  };
  if (MemoryAccount* holder = std::ranges::max(accounts_, {}, rank); std::get<0>(rank(holder))) {
    if (holder->is_solving_) {
      holder->set_back(/*is_hopeless=*/false, 0);
      return Relief::kUnderWay;
    }
    holder->has_results_ = false;
    tell(holder->user_, lock, &MemoryUser::drop_results);
    is_trimmed_ = are_caches_bare_ = false;
    return Relief::kDone;
  }

  // Calls that wait with their uploads in hand would otherwise wait for each other for ever.
  const auto uploads_of = [&](const MemoryAccount* other) {
    return other->yields_uploads_to(ticket) ? other->uploads_ : 0;
  };
  if (rivals.has_earlier_frame || rivals.yielding <= small_) return Relief::kNone;
  MemoryAccount* holder = std::ranges::max(accounts_, {}, uploads_of);
  if (uploads_of(holder) == 0) return Relief::kNone;
  holder->is_turned_away_ = true;
  tell(holder->user_, lock, [](MemoryUser& user) {
    user.turn_away(std::make_exception_ptr(Busy("An earlier call needs the server's memory.")));
  });
  is_trimmed_ = are_caches_bare_ = false;
  return Relief::kDone;
}

}  // namespace sinew::server
