#pragma once

#include <stop_token>

namespace sinew::server {

/// A solve's right to run, as the cache sees it when one solve waits for another's binding.
class Turn {
 public:
  /// That of the solve on this thread, if the thread is a worker.
  static inline thread_local Turn* current = nullptr;

  virtual ~Turn() = default;
  /// Lets another solve run in this one's place, until `resume`.
  virtual void leave() = 0;
  /// Waits until this solve may run again, or is stopped.
  virtual void resume(const std::stop_token& stop) = 0;
  /// Ranks this solve with those that have just come, since another waits for it. Any thread may
  /// call it.
  virtual void hurry() = 0;
};

}  // namespace sinew::server
