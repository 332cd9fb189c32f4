#include "server/memory/account.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/geometry/errors.h"
#include "server/quota.h"

namespace sinew::server {
namespace {

constexpr std::int64_t kMegabyte = 1 << 20;
constexpr std::int64_t kVastBytes = std::int64_t{1} << 56;
// An allocation below this may be inside any library, so it is the last to be refused.
constexpr std::int64_t kSmallBlockBytes = 64 << 10;
// An allocation may hold a lock that the call which should make room is waiting for.
constexpr std::chrono::seconds kLongestAllocation(5);
constexpr std::chrono::milliseconds kAllocationPoll(5);

}  // namespace

MemoryAccount::~MemoryAccount() {
  const Lock lock(budget_.mutex_);
  take_uploads(0);
  std::erase(budget_.accounts_, this);
  if (std::ranges::any_of(budget_.accounts_, &MemoryAccount::is_waiting)) budget_.wake_keeper();
}

void MemoryAccount::open(std::weak_ptr<MemoryUser> user) {
  const Lock lock(budget_.mutex_);
  user_ = std::move(user);
  budget_.accounts_.push_back(this);
}

bool MemoryAccount::reserve_uploads(std::uint64_t bytes, bool must_fit_quota) {
  if (bytes > budget_.upload_limit_) {
    throw InputError(fmt::format(
        "The rig has {} bytes of arrays, and this server has memory for {}. Split it, or give the "
        "server more.",
        bytes, budget_.upload_limit_));
  }
  const Lock lock(budget_.mutex_);
  wanted_uploads_ = static_cast<std::int64_t>(bytes);
  const std::int64_t growth = wanted_uploads_ - uploads_;
  const bool has_quota = growth <= 0 || budget_.has_upload_quota(*this, wanted_uploads_);
  if (!has_quota && must_fit_quota) throw Busy("The server's memory for uploads is full.");
  const Ticket ticket = ++budget_.last_ticket_;
  if (growth <= 0 || (has_quota && budget_.used() + growth <= budget_.limit_ &&
                      budget_.could_fit(budget_.rivals_of(*this, ticket), growth))) {
    take_uploads(wanted_uploads_);
    return true;
  }
  upload_ticket_ = ticket;
  budget_.wake_keeper();
  return false;
}

void MemoryAccount::note_uploads_allocated() {
  const Lock lock(budget_.mutex_);
  take_uploads(uploads_);
}

void MemoryAccount::take_uploads(std::int64_t bytes) {
  const std::int64_t growth = bytes - std::exchange(uploads_, bytes);
  budget_.uploads_ += growth;
  budget_.unallocated_uploads_ -= unallocated_uploads_;
  unallocated_uploads_ = std::max<std::int64_t>(growth, 0);
  budget_.unallocated_uploads_ += unallocated_uploads_;
}

bool MemoryAccount::begin_frame(bool is_fresh) {
  const Lock lock(budget_.mutex_);
  if (ticket_ == 0) ticket_ = ++budget_.last_ticket_;
  awaits_frame_room_ = !budget_.may_begin(*this);
  if (awaits_frame_room_) {
    budget_.wake_keeper();
    return false;
  }
  is_solving_ = true;
  is_fresh_ = is_fresh;
  was_refused_ = false;
  peak_ = bytes();
  estimate_ = 0;
  return true;
}

bool MemoryAccount::passes_share(std::int64_t more) const {
  // Any of the cache's bytes may be on this tally, though the frame could do without them.
  return std::max<std::int64_t>(held() - budget_.cached(), 0) + uploads_ + more > budget_.share_;
}

void MemoryAccount::expect(const MemoryNeed& need) {
  if (need.likely < kMegabyte) return;
  Lock lock(budget_.mutex_);
  expect(need, lock);
}

void MemoryAccount::reserve(const MemoryNeed& need) {
  Lock lock(budget_.mutex_);
  const std::int64_t more = expect(need, lock);
  reserved_up_to_ = held() + more;
  peak_ = std::max(peak_, reserved_up_to_);
  if (reservations_++ == 0) budget_.reserving_.push_back(this);
  note_if_overdrawn();
}

void MemoryAccount::release() {
  const Lock lock(budget_.mutex_);
  if (--reservations_ == 0) std::erase(budget_.reserving_, this);
}

std::int64_t MemoryAccount::expect(const MemoryNeed& need, Lock& lock) {
  const std::int64_t sure = std::llround(std::min(need.least, static_cast<double>(kVastBytes)));
  const std::int64_t likely = std::llround(std::min(need.likely, static_cast<double>(kVastBytes)));
  if (held() + likely > estimate_) purpose_ = need.purpose;
  estimate_ = std::max(estimate_, held() + likely);
  need_ = std::max(need_, estimate_);
  if (passes_share(sure)) {
    set_back(/*is_hopeless=*/true, sure);
  } else if (!budget_.may_begin(*this)) {
    set_back(/*is_hopeless=*/false, 0);
  }
  if (!await_room(sure, lock)) throw Cancelled();
  return sure;
}

bool MemoryAccount::admit(std::int64_t size) noexcept {
  budget_.footprint_.sample(size >= 4 * kMegabyte);
  Lock lock(budget_.mutex_);
  if (size > unspent() && !await_room(size - unspent(), lock) && reservations_ == 0) {
    // The solve ends at its next poll. Until then it is refused only what would break the budget.
    const bool is_spared = was_refused_ || size < kSmallBlockBytes;
    if (budget_.used() + size > (is_spared ? budget_.last_ceiling_ : budget_.ceiling_)) {
      was_refused_ = true;
      return false;
    }
  }
  charge(size);
  peak_ = std::max(peak_, bytes());
  note_if_overdrawn();
  return true;
}

void MemoryAccount::note_if_overdrawn() {
  if (budget_.used() <= budget_.limit_ && !passes_share(0)) return;
  is_overdrawn_ = true;
  budget_.wake_keeper();
}

bool MemoryAccount::await_room(std::int64_t size, Lock& lock) {
  const auto is_settled = [&] {
    return stop_.stop_requested() || budget_.used() + size <= budget_.ceiling_;
  };
  if (!is_settled()) {
    awaited_ += size;
    budget_.wake_keeper();
    const auto give_up_at = std::chrono::steady_clock::now() + kLongestAllocation;
    while (!budget_.has_changed_.wait_for(lock, kAllocationPoll, is_settled)) {
      if (std::chrono::steady_clock::now() > give_up_at) set_back(/*is_hopeless=*/false, awaited_);
    }
    awaited_ -= size;
  }
  return !stop_.stop_requested();
}

void MemoryAccount::set_back(bool is_hopeless, std::int64_t more) {
  if (setback_ != Setback::kNone) return;
  setback_ = is_hopeless && is_fresh_ ? Setback::kForGood : Setback::kForNow;
  if (is_hopeless && !is_fresh_) is_tight_ = true;
  peak_ = std::max(peak_, held() + more);
  stop_.request_stop();
  budget_.has_changed_.notify_all();
}

void MemoryAccount::note_failed_allocation() {
  const Lock lock(budget_.mutex_);
  const auto is_other_solving = [&](const MemoryAccount* other) {
    return other != this && other->is_solving_;
  };
  if (!stop_.stop_requested())
    set_back(std::ranges::none_of(budget_.accounts_, is_other_solving), 0);
}

bool MemoryAccount::end_frame(bool is_solved, const std::string& node) {
  const Lock lock(budget_.mutex_);
  const Setback setback = std::exchange(setback_, Setback::kNone);
  if (stop_.stop_requested()) stop_ = {};
  is_solving_ = is_overdrawn_ = false;
  has_results_ = true;
  if (std::ranges::any_of(budget_.accounts_, &MemoryAccount::is_waiting)) budget_.wake_keeper();
  if (is_solved || setback == Setback::kNone) {
    ticket_ = 0;
    need_ = is_solved ? peak_ : 0;
    return true;
  }
  if (setback == Setback::kForNow) {
    ++budget_.setbacks_;
    // With no estimate, doubling bounds the work that is lost to further setbacks.
    need_ = estimate_ > peak_ ? std::max(need_, estimate_)
                              : std::min(2 * std::max({need_, peak_, kMegabyte}), kVastBytes);
    return false;
  }
  ticket_ = 0;
  need_ = 0;
  if (budget_.options_.is_shared && peak_ + uploads_ <= budget_.share_ &&
      budget_.unexplained() > budget_.limit_ / 4)
    throw Busy("Its memory is taken up by other things than solves.");
  const bool is_estimated = estimate_ >= peak_ && estimate_ + uploads_ > budget_.share_;
  const std::string cause = is_estimated ? refusal(purpose_, "about", estimate_ + uploads_)
                                         : refusal("this frame", "over", peak_ + uploads_);
  throw TooLittleMemory(node.empty() ? cause : fmt::format("{} (node \"{}\")", cause, node));
}

std::string MemoryAccount::refusal(std::string_view what, std::string_view how_many,
                                   std::int64_t bytes) const {
  // Stated as the budget under which one call may hold that much.
  const double portion = static_cast<double>(budget_.share_ + budget_.idle_bytes_) /
                         static_cast<double>(budget_.limit_);
  const double need = std::max(static_cast<double>(bytes + budget_.idle_bytes_) / portion,
                               static_cast<double>(budget_.limit_));
  return fmt::format(
      "Too little memory: {} needs {} {:.0f} MB, and the budget is {} MB. Ask for less detail, or "
      "allow more memory: {}the limit of the task or container, and ulimit -v.",
      what, how_many, std::ceil(need / kMegabyte), budget_.limit_ / kMegabyte,
      budget_.options_.is_shared ? "sinewd's --memory-mb, " : "");
}

void MemoryAccount::forget_need() {
  const Lock lock(budget_.mutex_);
  if (is_solving_) return;
  need_ = 0;
  is_tight_ = false;
  if (awaits_frame_room_) budget_.wake_keeper();
}

bool MemoryAccount::is_in_the_way() const {
  const Lock lock(budget_.mutex_);
  const std::int64_t claimed = std::max(bytes(), ticket_ != 0 ? need_ : 0) + uploads_;
  return claimed > budget_.small_ / 4 &&
         std::ranges::any_of(budget_.accounts_, [&](const MemoryAccount* other) {
           return other != this && other->is_waiting();
         });
}

}  // namespace sinew::server
