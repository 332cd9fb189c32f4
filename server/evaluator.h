#pragma once

#include <functional>
#include <stop_token>
#include <vector>

#include "server/plan.h"

namespace sinew::server {

/// Runs a plan's nodes, frame after frame. A node runs again only if what it is made from changed.
class Evaluator {
 public:
  /// Keeps references to its first three arguments.
  Evaluator(const Plan& plan, const wire::Blobs& blobs, Cache& bindings, std::stop_token stop);

  /// Calls `before_step` with the index of each step that has to run. An error's message gains
  /// the name of the node that raised it.
  void evaluate(double time, const std::function<void(int)>& before_step);

  [[nodiscard]] const NodeResult& result(int step) const { return slots_[step].result; }

 private:
  struct Slot {
    std::string hash;
    NodeResult result;
  };

  [[nodiscard]] Context::Resolved resolve(const v1::Input& input) const;
  [[nodiscard]] std::string hash_of(v1::Node node) const;

  const Plan& plan_;
  const wire::Blobs& blobs_;
  Cache& bindings_;
  std::stop_token stop_;
  std::vector<Slot> slots_;
};

}  // namespace sinew::server
