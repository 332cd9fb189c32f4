#pragma once

#include <stdexcept>
#include <stop_token>

namespace sinew {

/// The input is at fault. The message names the file, the element, the cause and the remedy.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Valid input for which a solver found no answer.
class SolveError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The caller asked for the work to stop.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("The work was cancelled.") {}
};

inline void throw_if_stopped(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Cancelled();
}

}  // namespace sinew
