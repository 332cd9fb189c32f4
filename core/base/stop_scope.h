#pragma once

#include <stop_token>

namespace sinew {

/// While it lasts, every parallel loop that this thread starts throws Cancelled between its blocks
/// once a stop is requested. So a solver is cancelled soon, wherever it is.
class StopScope {
 public:
  /// With a null `stop`, nothing is cancelled.
  explicit StopScope(const std::stop_token* stop);
  ~StopScope();
  StopScope(const StopScope&) = delete;
  StopScope& operator=(const StopScope&) = delete;

 private:
  const std::stop_token* outer_;
};

}  // namespace sinew
