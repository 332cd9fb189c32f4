#include "core/wrap/character/curve_skeleton.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <ranges>

namespace sinew {
namespace {

using Tips = LimbTree::Tips;

// As shares of the tree's height.
constexpr double kShortestFork = 0.05;       // Forks that are closer count as one.
constexpr double kShortestSpareLimb = 0.15;  // What is shorter is wrapped as a mere bump.
constexpr double kMittenCuff = 0.015;        // Enough to take in a little toe, which is no digit.
constexpr int kFewestRings = 4;
constexpr int kMostRings = 14;
constexpr int kGirthBlurs = 8;

/// The least and the greatest level of the vertices that have just these tips beyond them.
using Spans = std::map<Tips, std::pair<double, double>>;

struct TippedBody {
  TippedBody(const LimbTree& of, std::vector<int> paired)
      : tree(of), tips(std::move(paired)), beyond(of.tips_beyond(tips)) {
    for (const int vertex : tree.order) {
      if (beyond[vertex] == 0) continue;
      const double level = tree.levels[vertex];
      spans.try_emplace(beyond[vertex], level, level).first->second.first =
          tree.levels[tree.below[vertex]];
    }
  }

  const LimbTree& tree;
  std::vector<int> tips;
  std::vector<Tips> beyond;
  Spans spans;
};

/// The last of `forks` that has all of `tips`. They are in order of falling size.
int smallest_with(std::span<const Tips> forks, Tips tips) {
  int found = -1;
  for (int k = 0; k < std::ssize(forks); ++k) {
    if ((forks[k] & tips) == tips) found = k;
  }
  return found;
}

std::vector<bool> spare_vertices(const TippedBody& body) {
  const LimbTree& tree = body.tree;
  std::vector<int> spare_tips;
  for (const Extremity& limb : tree.limbs) {
    const auto is_paired = [&](const Extremity& part) { return body.beyond[part.tip] != 0; };
    const auto paired = std::ranges::count_if(limb.digits, is_paired);
    if (paired == 0 && !is_paired(limb) && limb.length > kShortestSpareLimb * tree.height)
      spare_tips.push_back(limb.tip);
    for (const Extremity& digit : limb.digits) {
      if (paired > 1 && !is_paired(digit)) spare_tips.push_back(digit.tip);
    }
  }
  const std::vector<Tips> beyond = tree.tips_beyond(spare_tips);
  std::vector<bool> is_spare(tree.proxy.count());
  for (const int vertex : std::views::reverse(tree.order)) {
    is_spare[vertex] =
        body.beyond[vertex] == 0 && (beyond[vertex] != 0 || is_spare[tree.below[vertex]]);
  }
  return is_spare;
}

/// A ring takes in the segment's side branches, so the toes of a foot make one ring together.
void fit_rings(const LimbTree& tree, int tip, int index, CurveSkeleton& skeleton) {
  Segment& segment = skeleton.segments[index];
  const int count = static_cast<int>(segment.rings.size());
  const double spacing = segment.length / count;
  std::vector<RingSum> sums(count, RingSum(tree.proxy.at(tip)));
  for (int vertex = 0; vertex < tree.proxy.count(); ++vertex) {
    if (skeleton.segment_of[vertex] != index || skeleton.is_spare[vertex]) continue;
    const double place = (tree.levels[vertex] - segment.start) / spacing - 0.5;
    if (place < -0.5 || place > count - 0.5) continue;
    const int first = static_cast<int>(std::floor(place));
    for (int ring = std::max(first, 0); ring <= std::min(first + 1, count - 1); ++ring)
      sums[ring].add(tree.proxy, vertex, 1 - std::abs(place - ring));
  }
  for (int ring = 0; ring < count; ++ring) {
    segment.rings[ring] = sums[ring].is_empty()
                              ? tree.ring(tip, segment.start + (ring + 0.5) * spacing, spacing)
                              : sums[ring].ring(spacing, 1e-4 * tree.height);
  }
}

/// Marks the digits of a limb whose partner ends in a mitten, a shoe or a stump.
void mark_mitten(const LimbTree& tree, const LimbPair& pair, CurveSkeleton& skeleton) {
  const std::vector<Extremity>& digits = pair.from->digits;
  if (!pair.digits.empty() || digits.size() < pair.to->digits.size() + 2) return;
  // The thumb parts early, so it is the others that say where the digits start.
  const double start =
      digits.front().start - std::max(digits.front().length / 2, kMittenCuff * tree.height);
  const int segment = skeleton.segment_of[pair.from->tip];
  for (int vertex = 0; vertex < tree.proxy.count(); ++vertex) {
    if (skeleton.segment_of[vertex] == segment && tree.levels[vertex] > start)
      skeleton.is_in_mitten[vertex] = true;
  }
}

Eigen::VectorXd smooth_girths(const LimbTree& tree, const CurveSkeleton& skeleton) {
  Eigen::VectorXd logs(tree.proxy.count());
  for (int vertex = 0; vertex < logs.size(); ++vertex) {
    const int segment = skeleton.segment_of[vertex];
    logs[vertex] =
        std::log(segment == 0 ? tree.character.skull.radius
                              : skeleton.segments[segment].ring_at(skeleton.along[vertex]).radius);
  }
  for (int pass = 0; pass < kGirthBlurs; ++pass) {
    const Eigen::VectorXd before = logs;
    for (int vertex = 0; vertex < logs.size(); ++vertex) {
      const std::vector<int>& around = tree.proxy.neighbours[vertex];
      for (const int near : around) logs[vertex] += before[near];
      logs[vertex] /= static_cast<double>(around.size() + 1);
    }
  }
  return logs.array().exp();
}

CurveSkeleton skeleton_of(const TippedBody& body, const std::vector<Tips>& forks,
                          const std::vector<int>& ring_counts) {
  const LimbTree& tree = body.tree;
  CurveSkeleton skeleton;
  skeleton.segments.reserve(forks.size());
  for (std::size_t k = 0; k < forks.size(); ++k) {
    const auto [start, end] = body.spans.at(forks[k]);
    Segment segment{smallest_with(std::span(forks).first(k), forks[k]), start,
                    std::max(end - start, 1e-6 * tree.height)};
    segment.is_leaf = std::has_single_bit(forks[k]);
    segment.rings.resize(ring_counts[k]);
    skeleton.segments.push_back(std::move(segment));
  }
  skeleton.segment_of.resize(tree.proxy.count());
  skeleton.along.resize(tree.proxy.count());
  for (const int vertex : std::views::reverse(tree.order)) {
    const int own = body.beyond[vertex] == 0 ? skeleton.segment_of[tree.below[vertex]]
                                             : smallest_with(forks, body.beyond[vertex]);
    const Segment& segment = skeleton.segments[own];
    skeleton.segment_of[vertex] = own;
    skeleton.along[vertex] =
        std::clamp((tree.levels[vertex] - segment.start) / segment.length, 0.0, 1.0);
  }
  skeleton.is_spare = spare_vertices(body);
  for (std::size_t k = 0; k < forks.size(); ++k)
    fit_rings(tree, body.tips[std::countr_zero(forks[k])], static_cast<int>(k), skeleton);
  skeleton.girths = smooth_girths(tree, skeleton);
  skeleton.is_in_mitten.resize(tree.proxy.count());
  return skeleton;
}

}  // namespace

Ring Segment::ring_at(double along) const {
  const int count = static_cast<int>(rings.size());
  const double place = along * count - 0.5;
  const int first = std::clamp(static_cast<int>(std::floor(place)), 0, count - 2);
  const double share = place - first;
  return {rings[first].centre + share * (rings[first + 1].centre - rings[first].centre),
          std::lerp(rings[first].radius, rings[first + 1].radius, std::clamp(share, 0.0, 1.0))};
}

Vec3 Segment::tangent_at(double along) const {
  const double reach = 1.2 / static_cast<double>(rings.size());
  const double middle = std::clamp(along, 1.4 * reach, 1 - 1.4 * reach);
  const Vec3 chord = ring_at(middle + reach).centre - ring_at(middle - reach).centre;
  return chord.isZero(0) ? Vec3(Vec3::UnitY()) : chord.normalized();
}

std::array<CurveSkeleton, 2> curve_skeletons(const LimbTree& source, const LimbTree& target,
                                             const std::vector<LimbPair>& pairs) {
  std::vector<int> from_tips;
  std::vector<int> to_tips;
  std::map<Tips, Mat3> hand_turns;
  for (const LimbPair& pair : pairs) {
    Tips hand = 0;
    for (const auto& [from, to] :
         pair.digits.empty() ? decltype(pair.digits){{pair.from, pair.to}} : pair.digits) {
      hand |= Tips{1} << from_tips.size();
      from_tips.push_back(from->tip);
      to_tips.push_back(to->tip);
    }
    if (const auto& turn = pair.hand_turn) hand_turns.insert_or_assign(hand, *turn);
  }
  const TippedBody from(source, std::move(from_tips));
  const TippedBody to(target, std::move(to_tips));
  std::vector<Tips> forks;
  for (const auto& [tips, span] : from.spans) {
    const auto other = to.spans.find(tips);
    if (other == to.spans.end()) continue;
    const double length = std::min((span.second - span.first) / source.height,
                                   (other->second.second - other->second.first) / target.height);
    if (length > kShortestFork || std::has_single_bit(tips) || tips == from.spans.rbegin()->first)
      forks.push_back(tips);
  }
  std::ranges::stable_sort(forks, std::greater(), [](Tips tips) { return std::popcount(tips); });
  std::vector<int> ring_counts(forks.size());
  std::ranges::transform(forks, ring_counts.begin(), [&](Tips tips) {
    const auto [start, end] = from.spans.at(tips);
    const Ring middle =
        source.ring(from.tips[std::countr_zero(tips)], (start + end) / 2, (end - start) / 4);
    return std::clamp(static_cast<int>((end - start) / (1.3 * middle.radius)), kFewestRings,
                      kMostRings);
  });
  std::array skeletons = {skeleton_of(from, forks, ring_counts),
                          skeleton_of(to, forks, ring_counts)};
  for (std::size_t k = 0; k < forks.size(); ++k) {
    if (const auto turn = hand_turns.find(forks[k]); turn != hand_turns.end())
      skeletons[0].segments[k].hand_turn = turn->second;
  }
  for (const LimbPair& pair : pairs) mark_mitten(source, pair, skeletons[0]);
  return skeletons;
}

}  // namespace sinew
