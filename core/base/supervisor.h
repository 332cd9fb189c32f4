#pragma once

#include <stop_token>
#include <string>

namespace sinew {

/// The bytes that some work is about to take, on top of what its solve holds already.
struct MemoryNeed {
  double least;         ///< The fewest bytes that the work can run in.
  double likely;        ///< The expected bytes, with a copy of the result for the client.
  std::string purpose;  ///< Names it in a refusal, as in "a mesh of 9 million faces".
};

/// Shares cores and memory between solves. A solve with no supervisor has the machine to itself.
class Supervisor {
 public:
  virtual ~Supervisor() = default;
  /// Called between the blocks of every parallel loop, from any of its threads. It may hold the
  /// calling thread while another solve runs, or until `stop` is requested.
  virtual void offer_turn(const std::stop_token& stop) = 0;
  /// Implements the free function `expect_memory`.
  virtual void expect_memory(const MemoryNeed& need) = 0;
  /// Called when a MemoryReservation begins.
  virtual void reserve_memory(const MemoryNeed& need) = 0;
  /// Called when a MemoryReservation ends.
  virtual void release_memory() noexcept = 0;
};

/// Puts this thread, and the parallel loops that it starts, under a supervisor while it lasts.
class SupervisorScope {
 public:
  explicit SupervisorScope(Supervisor* supervisor);
  ~SupervisorScope();
  SupervisorScope(const SupervisorScope&) = delete;
  SupervisorScope& operator=(const SupervisorScope&) = delete;

 private:
  Supervisor* outer_;
};

/// Lets work that cannot fit end before it begins. Throws Cancelled if the supervisor has no room.
void expect_memory(const MemoryNeed& need);

/// Sets that many bytes aside, and while it lasts the solve is refused no allocation. It is for
/// code that cannot survive a refusal: OpenVDB leaks its nodes then, and its destructors allocate.
class MemoryReservation {
 public:
  /// Throws as `expect_memory` does.
  MemoryReservation(double bytes, std::string purpose);
  ~MemoryReservation();
  MemoryReservation(const MemoryReservation&) = delete;
  MemoryReservation& operator=(const MemoryReservation&) = delete;

 private:
  Supervisor* supervisor_;
};

}  // namespace sinew
