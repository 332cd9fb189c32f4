#include "core/implicit/glsl/paths.h"

#include <functional>
#include <map>
#include <utility>

namespace sinew::implicit::glsl {

int PathTree::add(const Guard& guard) {
  guards_.push_back(guard);
  return static_cast<int>(guards_.size()) - 1;
}

Path PathTree::split(Path& path, Id condition) {
  algebra_.spend(path.memory.size() / 2);
  Path taken{add({path.guard, condition, true}), path.memory};
  path.guard = add({path.guard, condition, false});
  return taken;
}

Path PathTree::join(std::vector<Path> paths) {
  if (paths.size() == 1) return std::move(paths[0]);

  // Each path climbs the tree, youngest first, and is merged with whichever it meets.
  struct Climber {
    Value memory;
    Guard step;  // The node just left, if that is not yet part of `share`.
    Id share;    // Which of the node's positions it holds.
  };
  const Id all = algebra_.truth(true);
  const Guard no_step{.condition = all};
  const auto share_of_parent = [&](const Climber& climber) {
    const Guard& step = climber.step;
    return algebra_.both(step.outcome ? step.condition : algebra_.negation(step.condition),
                         climber.share);
  };
  std::map<int, Climber, std::greater<>> climbers;
  for (Path& path : paths) climbers[path.guard] = {std::move(path.memory), no_step, all};

  while (climbers.size() > 1) {
    const Guard step = guards_[climbers.begin()->first];
    Climber youngest = std::move(climbers.begin()->second);
    climbers.erase(climbers.begin());
    youngest.share = share_of_parent(youngest);
    youngest.step = step;
    const auto met = climbers.find(step.parent);
    if (met == climbers.end()) {
      climbers[step.parent] = std::move(youngest);
      continue;
    }
    Climber& other = met->second;
    if (other.step.condition == step.condition && other.step.outcome != step.outcome) {
      Climber& yes = step.outcome ? youngest : other;
      Climber& no = step.outcome ? other : youngest;
      other = {algebra_.choose(step.condition, yes.memory, std::move(no.memory)), no_step,
               algebra_.choose(step.condition, yes.share, no.share)};
    } else {
      const Id share = share_of_parent(youngest);
      other = {algebra_.choose(share, youngest.memory, std::move(other.memory)), no_step,
               algebra_.either(share, share_of_parent(other))};
    }
  }
  auto& [guard, joined] = *climbers.begin();
  return {joined.share == all ? guard : add({guard, joined.share, true}), std::move(joined.memory)};
}

}  // namespace sinew::implicit::glsl
