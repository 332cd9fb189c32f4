#include <algorithm>
#include <numbers>

#include "core/anatomy/limb.h"
#include "core/base/scalar.h"
#include "core/base/similarity.h"

namespace sinew {
namespace {

constexpr std::size_t kMostTips = 24;
/// A limb stands out from the trunk by this share of the body's spread, at least.
constexpr double kShortestLimb = 0.2;
/// What is thinner than this share of the trunk is part of a limb, and bears none.
constexpr double kThinnestGirdle = 0.3;
/// Of a ring around a limb, this share is in the air. Around the rind of a trunk it is a half.
constexpr double kLeastAir = 0.65;
/// Two branches that differ by more are no pair.
constexpr double kMostDifference = 0.9;
/// A wing lies this many times as far from its middle line as it is thick.
constexpr double kFlatBreadth = 1.5;
/// The share of a limb that is above its wrist or ankle.
constexpr double kWristShare = 0.78;

using Chain = std::vector<int>;  // Nodes, from the trunk outwards.

class MedialLimbFinder {
 public:
  MedialLimbFinder(const Body& body, const Skull& skull, const Trunk& trunk)
      : tree_(body.tree),
        solid_(body.solid),
        skull_(skull),
        trunk_(trunk),
        inward_(tree_.size()),
        is_spine_(tree_.size()),
        volumes_(tree_.size()) {
    // The tree, hung from the trunk.
    const Chain to_root = tree_.path(trunk.thickest, 0);
    order_ = to_root;
    for (int node = 0; node < tree_.size(); ++node) {
      inward_[node] = tree_[node].parent;
      if (std::ranges::count(to_root, node) == 0) order_.push_back(node);
    }
    for (std::size_t k = 0; k < to_root.size(); ++k)
      inward_[to_root[k]] = k > 0 ? to_root[k - 1] : -1;
    for (auto node = order_.rbegin(); node != order_.rend(); ++node) {
      volumes_[*node] += tree_[*node].volume;
      if (inward_[*node] >= 0) volumes_[inward_[*node]] += volumes_[*node];
    }
    for (const int node : tree_.path(trunk.thickest, trunk.head)) is_spine_[node] = true;
  }

  [[nodiscard]] Limbs run() const {
    const std::vector<Chain> chains = free_chains();
    struct Match {
      double difference;
      std::array<std::size_t, 2> chains;
      std::array<Limb, 2> limbs;
    };
    std::vector<Match> matches;
    for (std::size_t a = 0; a < chains.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        const Chain one = beyond_fork(chains[a], chains[b]);
        const Chain other = beyond_fork(chains[b], chains[a]);
        if (!leaves_trunk(one) || !leaves_trunk(other)) continue;
        std::array limbs = {limb_along(one), limb_along(other)};
        if (trunk_.left.dot(limbs[0].root - limbs[1].root) < 0) std::swap(limbs[0], limbs[1]);
        matches.push_back({difference(limbs[0], limbs[1]), {a, b}, limbs});
      }
    }
    std::ranges::stable_sort(matches, {}, &Match::difference);
    Limbs limbs;
    std::vector<bool> is_paired(chains.size());
    std::vector<Chain> paired;
    for (const Match& match : matches) {
      const auto [a, b] = match.chains;
      if (match.difference > kMostDifference || is_paired[a] || is_paired[b]) continue;
      is_paired[a] = is_paired[b] = true;
      limbs.pairs.push_back(match.limbs);
      paired.insert(paired.end(), {chains[a], chains[b]});
    }
    for (std::size_t k = 0; k < chains.size(); ++k) {
      if (is_paired[k]) continue;
      Chain own = chains[k];
      for (const Chain& other : paired)
        own = std::min(own, beyond_fork(chains[k], other),
                       [](const Chain& a, const Chain& b) { return a.size() < b.size(); });
      if (leaves_trunk(own)) limbs.singles.push_back(limb_along(own));
    }
    return limbs;
  }

 private:
  [[nodiscard]] Polyline line_of(const Chain& chain) const {
    std::vector<Vec3> places(chain.size());
    std::ranges::transform(chain, places.begin(), [&](int node) { return tree_[node].centre; });
    return Polyline(std::move(places));
  }

  /// The shares of a line that run within a tube, and within a sheet. The rest is in the trunk, or
  /// in the rind of something thicker.
  [[nodiscard]] std::pair<double, double> tube_and_sheet(const Polyline& line) const {
    constexpr int kStations = 24;
    constexpr int kProbes = 12;
    std::pair<double, double> shares;
    for (int station = 0; station < kStations; ++station) {
      const double distance = (station + 0.5) / kStations * line.length();
      const Vec3 place = line.at(distance);
      const double depth = solid_.depth_at(place);
      const double reach = 1.7 * depth + 1.5 * solid_.voxel();
      const Vec3 along = (line.at(distance + reach) - line.at(distance - reach)).normalized();
      const Vec3 across = along.unitOrthogonal();
      int air = 0;
      bool goes_on = false;
      for (int probe = 0; probe < kProbes / 2; ++probe) {
        const double angle = 2 * std::numbers::pi * probe / kProbes;
        const Vec3 out = std::cos(angle) * across + std::sin(angle) * along.cross(across);
        const auto is_solid = [&](double by) { return solid_.depth_at(place + by * out) > 0; };
        air += (is_solid(reach) ? 0 : 1) + (is_solid(-reach) ? 0 : 1);
        goes_on |= is_solid(1.4 * reach) && is_solid(-1.4 * reach);
      }
      if (depth > 0 && air > kLeastAir * kProbes)
        (goes_on ? shares.second : shares.first) += 1.0 / kStations;
    }
    return shares;
  }

  /// Whether it gets well clear of all that is much thicker, as a mere corner does not.
  [[nodiscard]] bool stands_out(const Chain& chain) const {
    const Polyline line = line_of(chain);
    const double girth = line.girth(solid_, 0.5, 1);
    const double trunk = tree_[trunk_.thickest].radius;
    const double thick = std::min(1.6 * girth + 2 * solid_.voxel(), 0.8 * trunk);
    Eigen::Vector3d clearances = Eigen::Vector3d::Constant(HUGE_VAL);
    const std::array places = {line.at(0.6 * line.length()), line.at(0.8 * line.length()),
                               line.at(line.length())};
    for (const Ball& ball : tree_.nodes()) {
      for (int k = 0; k < 3 && ball.radius > thick; ++k)
        clearances[k] = std::min(clearances[k], (ball.centre - places[k]).norm() - ball.radius);
    }
    const auto [tube, sheet] = tube_and_sheet(line);
    return clearances.maxCoeff() > std::max(1.2 * girth, 0.25 * trunk) &&
           (tube + sheet) * line.length() >
               std::max(1.2 * girth, kShortestLimb * tree_.spread() / 2);
  }

  /// Whether it is a wall, or the edge of a sheet that is spread out to one side.
  [[nodiscard]] bool is_flat(const Polyline& line) const {
    const auto [tube, sheet] = tube_and_sheet(line);
    if (sheet > tube) return true;
    const Vec3 root = line.at(0);
    const double span = trunk_.left.dot(line.at(line.length()) - root);
    if (std::abs(span) < 0.6 * line.length()) return false;
    double moment = 0;
    double volume = 0;
    for (const MedialTree::Node& node : tree_.nodes()) {
      if (trunk_.left.dot(node.centre - root) / span < 0.3) continue;
      const double gap = line.gap_to(node.centre);
      if (gap > line.length() / 2) continue;
      moment += node.volume * gap;
      volume += node.volume;
    }
    return moment > kFlatBreadth * (line.girth(solid_, 0.3, 0.9) + solid_.voxel()) * volume;
  }

  /// Again and again, the path to the node that is farthest from all paths so far.
  [[nodiscard]] std::vector<Chain> free_chains() const {
    std::vector<bool> is_taken = is_spine_;
    std::vector<double> reaches(tree_.size());
    std::vector<Chain> chains;
    for (std::size_t round = 0; round < kMostTips; ++round) {
      std::vector<int> forks(tree_.size());
      for (const int node : order_) {
        const int fork = forks[node] = is_taken[node] ? node : forks[inward_[node]];
        reaches[node] = (tree_[node].centre - tree_[fork].centre).norm() - tree_[fork].radius;
      }
      const auto tip = static_cast<int>(std::ranges::max_element(reaches) - reaches.begin());
      if (reaches[tip] < kShortestLimb * tree_.spread()) break;
      const Chain part = tree_.path(forks[tip], tip);
      for (const int node : part) is_taken[node] = true;
      const bool is_on_head =
          trunk_.thickest != trunk_.head
              ? (tree_[part[0]].centre - skull_.centre).norm() < 1.2 * skull_.radius
              : tree_[tip].centre.y() > skull_.centre.y() + skull_.radius / 2;
      if (!is_on_head && leaves_trunk(part) && stands_out(part))
        chains.push_back(tree_.path(trunk_.thickest, tip));
    }
    return chains;
  }

  [[nodiscard]] bool leaves_trunk(const Chain& chain) const {
    return chain.size() > 1 &&
           tree_[chain[0]].radius > kThinnestGirdle * tree_[trunk_.thickest].radius;
  }

  /// From the last of its nodes that is in the trunk. Paths may part early, and then run side by
  /// side within it.
  [[nodiscard]] Chain beyond_fork(const Chain& chain, const Chain& other) const {
    auto start = std::ranges::mismatch(chain, other).in1 - 1;
    const Ball& fork = tree_[*start];
    for (auto node = start; node + 1 != chain.end(); ++node) {
      const Ball& ball = tree_[*node];
      const double aside = std::abs(trunk_.left.dot(ball.centre - fork.centre));
      if (is_spine_[*node] || (aside < 0.4 * ball.radius && ball.radius > 0.7 * fork.radius))
        start = node;
    }
    return {start, chain.end()};
  }

  /// The elbow or knee: where the limb is farthest from straight, if it is plainly bent.
  [[nodiscard]] static Vec3 hinge_of(const Polyline& line, double girth) {
    const Polyline chord({line.at(0), line.at(kWristShare * line.length())});
    constexpr int kSteps = 10;
    constexpr double kWidestShift = 0.15;
    Vec3 best = Vec3::Zero();
    double most = -HUGE_VAL;
    for (int step = -kSteps; step <= kSteps; ++step) {
      const double shift = kWidestShift * step / kSteps;
      const double distance = (kHingeShare + shift) * line.length();
      const Vec3 place =
          (line.at(distance - girth) + 2 * line.at(distance) + line.at(distance + girth)) / 4;
      const double worth = chord.gap_to(place) - 2 * square(shift) * line.length();
      if (worth > most) best = place;
      most = std::max(most, worth);
    }
    return best;
  }

  [[nodiscard]] Limb limb_along(const Chain& chain) const {
    const Ball& girdle = tree_[chain[0]];
    const Polyline whole = line_of(chain);
    const double outside = std::min(girdle.radius / whole.length(), 0.8);
    const double girth = whole.girth(solid_, outside, std::lerp(outside, 1.0, 0.5));
    // The limb starts where it is out of the trunk's ball, and has narrowed to its own girth.
    double start = outside * whole.length();
    while (start < whole.length() / 2 && solid_.depth_at(whole.at(start)) > 1.35 * girth)
      start += solid_.voxel();
    // Unless it points sideways, its joint lies further back, within the trunk.
    const Vec3 first = whole.at(start);
    const Vec3 along = (whole.at(std::lerp(start, whole.length(), 0.35)) -
                        whole.at(std::lerp(start, whole.length(), 0.05)))
                           .normalized();
    const Vec3 on_axis = whole.at(std::lerp(start, whole.length(), 0.15));
    const double sunk = 0.6 * std::max(along.dot(first - girdle.centre), 0.0) *
                        (1 - square(along.dot(trunk_.left)));
    Vec3 root = on_axis + (along.dot(first - on_axis) - sunk) * along;
    if (solid_.depth_at(root) < girth / 2) root = first;

    std::vector<Vec3> places = {root};
    double volume = 0;
    for (std::size_t k = 1; k < chain.size(); ++k) {
      if (whole.distance_of(k) <= start && k + 1 < chain.size()) continue;
      volume = std::max(volume, volumes_[chain[k]]);
      places.push_back(tree_[chain[k]].centre);
    }
    const Vec3 tip = places.back();
    const Polyline line(std::move(places));
    return {root, hinge_of(line, girth), tip, volume, is_flat(line)};
  }

  /// How unlike a left and a right limb two are, from 0 up. Their poses count for little.
  [[nodiscard]] double difference(const Limb& left, const Limb& right) const {
    const Vec3 between = left.root - right.root;
    const double length = std::max(left.length(), right.length());
    const auto askew = [&](const Vec3& offset) { return offset.cross(trunk_.left).norm(); };
    const double aside =
        trunk_.left.dot((left.root + right.root) / 2 - tree_[trunk_.thickest].centre);
    if (std::abs(aside) > between.norm() || between.isZero(0)) return HUGE_VAL;
    return square(askew(between.normalized())) + askew(between) / length +
           askew(left.tip - right.tip) / length / 6 +
           std::abs(std::log(left.length() / right.length())) +
           std::abs(std::log(left.size / right.size)) / 4;
  }

  const MedialTree& tree_;
  const Solid& solid_;
  const Skull& skull_;
  const Trunk& trunk_;
  std::vector<int> inward_;  // The next node towards the trunk.
  std::vector<int> order_;   // Each node comes after that one.
  std::vector<bool> is_spine_;
  std::vector<double> volumes_;  // Of each node, with all that is beyond it.
};

}  // namespace

Limbs medial_limbs(const Body& body, const Skull& skull, const Trunk& trunk) {
  return MedialLimbFinder(body, skull, trunk).run();
}

}  // namespace sinew
