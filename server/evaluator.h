#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "server/plan.h"

namespace sinew::server {

/// Runs a plan's nodes, frame after frame. A node runs again only if what it is made from changed.
class Evaluator {
 public:
  /// Keeps references to its first three arguments. Throws InputError if one of the plan's frames
  /// is far outside an upload's.
  Evaluator(const Plan& plan, const wire::Blobs& blobs, Cache& bindings, std::stop_token stop);

  /// Takes over the results of another, for an earlier form of the same rig.
  void inherit(const Evaluator& earlier);

  /// Calls `before_step` with the index of each step that has to run. An error's message gains
  /// the name of the node that raised it.
  void evaluate(double time, const std::function<void(int)>& before_step);

  /// The outputs, figures and warnings of the last evaluation. Its arrays are added to `blobs`.
  [[nodiscard]] v1::Frame frame(double time, wire::Blobs& blobs) const;

 private:
  class PlanFrame;
  struct Slot {
    std::string hash;
    NodeResult result;
  };

  const Plan& plan_;
  Environment environment_;
  std::vector<std::string> animation_hashes_;  // Of each step, over all time.
  std::vector<std::string> still_hashes_;      // Of each step that never changes, and else empty.
  mutable std::vector<std::string> setup_hashes_;  // This and the next are made when first wanted.
  mutable std::map<const v1::Node*, wire::Timeline> timelines_;
  std::vector<Slot> latest_;
};

}  // namespace sinew::server
