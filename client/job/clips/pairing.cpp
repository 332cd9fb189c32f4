#include "client/job/clips/pairing.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/formats/names.h"
#include "client/job/clips/joint_names.h"
#include "core/geometry/errors.h"

namespace sinew::job {
namespace {

std::vector<std::string> joint_names_of(const Character& character) {
  std::vector<std::string> names(character.joints.size());
  std::ranges::transform(character.joints, names.begin(), &Joint::name);
  return names;
}

/// Those with weights. Of a bare skeleton, all.
std::vector<bool> joints_with_weight(const Character& character) {
  std::vector<bool> has_weight(character.joints.size(), character.weights.size() == 0);
  for (Eigen::Index k = 0; k < character.weights.size(); ++k) {
    if (character.weights(k) > 0) has_weight[character.influences(k)] = true;
  }
  return has_weight;
}

/// Some joints, and the names of those among them that have no partner.
struct Shortfall {
  std::size_t count = 0;
  std::vector<std::string> names;

  void add(const Joint& joint, bool is_paired) {
    ++count;
    if (!is_paired) names.push_back(joint.name);
  }
  [[nodiscard]] bool is_over_half() const { return 2 * names.size() > count; }
};

void require_enough(const Character& character, const Character& clip, const Pairing& pairing,
                    const std::vector<bool>& has_weight, formats::Warnings& warnings) {
  std::vector<bool> is_paired(clip.joints.size());
  Shortfall own;
  for (std::size_t k = 0; k < character.joints.size(); ++k) {
    if (pairing.source[k] >= 0) is_paired[pairing.source[k]] = true;
    if (has_weight[k]) own.add(character.joints[k], pairing.source[k] >= 0);
  }
  std::vector<bool> is_keyed(clip.joints.size());
  for (const Channel& channel : clip.channels) {
    if (channel.target != Channel::Target::kMorph) is_keyed[channel.index] = true;
  }
  Shortfall keyed;
  for (std::size_t k = 0; k < clip.joints.size(); ++k) {
    if (is_keyed[k]) keyed.add(clip.joints[k], is_paired[k]);
  }
  if (keyed.names.empty()) return;
  // Either may have many more, such as fingers or a face.
  if (keyed.names.size() == keyed.count || (keyed.is_over_half() && own.is_over_half())) {
    throw InputError(fmt::format(
        "{}: only {} of the {} joints that its clip moves are named as those of {}. The clip has "
        "{}, and the character has {}. Rename the joints of one, or take a clip that was made for "
        "this skeleton.",
        clip.source, keyed.count - keyed.names.size(), keyed.count, character.source,
        formats::some_of(keyed.names),
        formats::some_of(own.names.empty() ? joint_names_of(character) : own.names)));
  }
  warnings.push_back(fmt::format("{}: its clip moves joints that {} lacks: {}.{}", clip.source,
                                 character.source, formats::some_of(keyed.names),
                                 own.names.empty() ? ""
                                                   : " These only follow their parents: " +
                                                         formats::some_of(own.names) + '.'));
}

int find_hips(const Character& character, const Pairing& pairing) {
  const auto count = static_cast<int>(character.joints.size());
  std::vector<double> lengths_below(count);
  std::vector<double> lengths_from(count);  // With the bone that leads to it.
  int top = -1;
  for (int joint = count - 1; joint >= 0; --joint) {
    for (const int child : pairing.below[joint]) {
      lengths_from[child] = lengths_below[child] + (character.joints[child].bind.translation() -
                                                    character.joints[joint].bind.translation())
                                                       .norm();
      lengths_below[joint] += lengths_from[child];
    }
    if (pairing.source[joint] >= 0 && (top < 0 || lengths_below[joint] >= lengths_below[top]))
      top = joint;
  }
  for (int joint = top; joint >= 0 && !pairing.below[joint].empty();) {
    const int main =
        std::ranges::max(pairing.below[joint], {}, [&](int child) { return lengths_from[child]; });
    constexpr double kTrunkShare = 0.9;  // Less beside it is a prop, and no limb.
    if (lengths_from[main] < kTrunkShare * lengths_below[joint]) return joint;
    joint = main;
  }
  return top;
}

}  // namespace

bool Pairing::is_under_hips(int joint) const {
  while (joint > hips) joint = above[joint];
  return joint == hips;
}

Pairing pair_joints(const Character& character, const Character& clip,
                    formats::Warnings& warnings) {
  const auto count = static_cast<int>(character.joints.size());
  Pairing pairing{match_names(joint_names_of(character), joint_names_of(clip)),
                  std::vector(count, -1), std::vector<std::vector<int>>(count)};
  const std::vector<bool> has_weight = joints_with_weight(character);
  require_enough(character, clip, pairing, has_weight, warnings);
  for (int joint = 0; joint < count; ++joint) {
    const int parent = character.joints[joint].parent;
    if (parent >= 0)
      pairing.above[joint] = pairing.source[parent] >= 0 ? parent : pairing.above[parent];
  }
  std::vector<bool> carries = has_weight;
  for (int joint = count - 1; joint >= 0; --joint) {
    if (!carries[joint]) continue;
    if (const int parent = character.joints[joint].parent; parent >= 0) carries[parent] = true;
    if (pairing.source[joint] >= 0 && pairing.above[joint] >= 0)
      pairing.below[pairing.above[joint]].push_back(joint);
  }
  pairing.hips = find_hips(character, pairing);
  return pairing;
}

}  // namespace sinew::job
