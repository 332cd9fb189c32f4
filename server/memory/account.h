#pragma once

#include <algorithm>
#include <memory>
#include <stop_token>
#include <string>

#include "core/base/supervisor.h"
#include "server/memory/budget.h"
#include "server/memory/heap.h"

namespace sinew::server {

/// A call, as the memory budget sees it. These are called from the budget's thread, with no lock.
class MemoryUser {
 public:
  virtual ~MemoryUser() = default;
  /// The uploads that `reserve_uploads` put off are now reserved.
  virtual void on_upload_room() = 0;
  /// The frame that had to wait may try `begin_frame` again.
  virtual void on_frame_room() = 0;
  /// Drops what it keeps from one frame to the next, unless it is solving.
  virtual void drop_results() = 0;
  /// Ends the call with an error, to free its uploads.
  virtual void turn_away(std::exception_ptr error) = 0;
};

/// One call's part of the budget: its uploads, and what its solves allocate.
class MemoryAccount final : public heap::Tally {
 public:
  explicit MemoryAccount(MemoryBudget& budget) : budget_(budget) {}
  ~MemoryAccount() override;

  /// Comes before all else.
  void open(std::weak_ptr<MemoryUser> user);

  /// Sets the size of the call's uploads, and then `note_uploads_allocated` must follow. False if
  /// there is no room yet, and the user is told when there is. Throws InputError if they can never
  /// fit. With `must_fit_quota`, throws Busy rather than wait for other calls' uploads to end.
  [[nodiscard]] bool reserve_uploads(std::uint64_t bytes, bool must_fit_quota);
  void note_uploads_allocated();

  /// False if the frame has to wait, and the user is told when it may try again. `is_fresh` says
  /// that the call holds nothing from earlier frames, so that a shortage is this frame's own.
  [[nodiscard]] bool begin_frame(bool is_fresh);
  /// Requested when the frame is set back. It is the same from frame to frame until then.
  [[nodiscard]] std::stop_source stop_source() const { return stop_; }
  /// As sinew::expect_memory.
  void expect(const MemoryNeed& need);
  /// As sinew::MemoryReservation. Those that overlap all last until the last is released.
  void reserve(const MemoryNeed& need);
  void release();
  /// Sets the frame back, since the system itself has refused it memory.
  void note_failed_allocation();
  /// False if the frame was set back, and is to be tried again. Throws InputError, with the need
  /// and the name of `node`, if it can never fit, or Busy if the fault is the server's.
  [[nodiscard]] bool end_frame(bool is_solved, const std::string& node);
  /// Says that the next frame may need far less than the last.
  void forget_need();

  /// Whether a frame has failed to fit beside what the call kept from the one before.
  [[nodiscard]] bool is_tight() const { return is_tight_; }
  /// Whether it holds much while another call waits for memory.
  [[nodiscard]] bool is_in_the_way() const;

  bool admit(std::int64_t size) noexcept override;

 private:
  friend class MemoryBudget;
  using Lock = MemoryBudget::Lock;
  using Ticket = MemoryBudget::Ticket;
  enum class Setback { kNone, kForNow, kForGood };

  /// Of its reservation.
  [[nodiscard]] std::int64_t unspent() const {
    return reservations_ > 0 ? std::max<std::int64_t>(reserved_up_to_ - bytes(), 0) : 0;
  }
  [[nodiscard]] std::int64_t held() const { return bytes() + unspent(); }
  /// Returns the bytes that it has made room for.
  std::int64_t expect(const MemoryNeed& need, Lock& lock);
  /// Whether `more` bytes would take it past the most that one call may hold.
  [[nodiscard]] bool passes_share(std::int64_t more) const;
  [[nodiscard]] bool is_waiting() const { return awaits_frame_room_ || upload_ticket_ != 0; }
  [[nodiscard]] bool is_growing() const {
    return is_solving_ && !stop_.stop_requested() && (is_overdrawn_ || awaited_ > 0);
  }
  [[nodiscard]] bool has_frame_before(Ticket ticket) const {
    return ticket_ != 0 && ticket_ < ticket && !awaits_frame_room_;
  }
  [[nodiscard]] bool yields_results_to(Ticket ticket) const {
    return is_solving_ ? ticket_ > ticket : has_results_;
  }
  [[nodiscard]] bool yields_uploads_to(Ticket ticket) const {
    return uploads_ > 0 && awaits_frame_room_ && ticket_ > ticket;
  }
  /// False if the frame is set back or stopped instead.
  bool await_room(std::int64_t size, Lock& lock);
  void note_if_overdrawn();
  void set_back(bool is_hopeless, std::int64_t more);
  void take_uploads(std::int64_t bytes);
  [[nodiscard]] std::string refusal(std::string_view what, std::string_view how_many,
                                    std::int64_t bytes) const;

  MemoryBudget& budget_;
  std::atomic<bool> is_tight_ = false;

  // All below are guarded by the budget's mutex.
  std::weak_ptr<MemoryUser> user_;
  std::stop_source stop_;

  std::int64_t uploads_ = 0;
  std::int64_t unallocated_uploads_ = 0;
  std::int64_t wanted_uploads_ = 0;
  Ticket upload_ticket_ = 0;  // While it waits for those.

  Ticket ticket_ = 0;  // From a frame's first try until it is solved or fails.
  bool awaits_frame_room_ = false;
  bool is_solving_ = false;
  bool is_fresh_ = true;
  bool has_results_ = false;
  bool is_turned_away_ = false;
  bool is_overdrawn_ = false;  // It has allocated past a limit, and the keeper has yet to look.
  bool was_refused_ = false;   // An allocation of this try.
  Setback setback_ = Setback::kNone;
  int reservations_ = 0;
  std::int64_t reserved_up_to_ = 0;  // As a value of `bytes`.
  std::int64_t awaited_ = 0;         // Bytes that its threads are waiting for.
  std::int64_t peak_ = 0;            // Of this try, with what it was refused.
  std::int64_t need_ = 0;            // What the frame is thought to take, without the uploads.
  std::int64_t estimate_ = 0;
  std::string purpose_;  // Of the estimate.
};

}  // namespace sinew::server
