#pragma once

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <utility>

#include "core/geometry/remedy.h"

namespace sinew {

/// The input is at fault. The message names the file, the element, the cause and the remedy.
class InputError : public std::runtime_error {
 public:
  explicit InputError(std::string message) : std::runtime_error(without_nuls(message)) {}
  InputError(std::string message, Remedy remedy)
      : std::runtime_error(without_nuls(message)),
        remedy_(std::make_shared<const Remedy>(std::move(remedy))) {}

  /// Null unless settings are known that cure it.
  [[nodiscard]] const Remedy* remedy() const { return remedy_.get(); }

 private:
  /// what() would end at a NUL in a quoted name.
  static const std::string& without_nuls(std::string& text) {
    std::ranges::replace(text, '\0', '?');
    return text;
  }

  std::shared_ptr<const Remedy> remedy_;  // Shared, since copying an exception must not throw.
};

/// The work can never fit in this server's memory, though a larger machine might serve it.
class TooLittleMemory : public InputError {
 public:
  using InputError::InputError;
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
