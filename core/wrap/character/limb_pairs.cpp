#include "core/wrap/character/limb_pairs.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace sinew {
namespace {

/// In skull radii. What starts nearer than this to the skull's centre is an ear, a horn or a snout.
constexpr double kLeastLimbDistance = 1.5;
constexpr std::size_t kFewestDigits = 3;
// The costs of a pairing of limbs. A limb on the wrong side costs about 2.
constexpr double kUnpairedCost = 0.3;
constexpr double kDirectionCost = 0.15;
constexpr double kLengthCost = 0.3;
constexpr double kLandmarkCost = 10;
// The costs of a pairing of digits, against the squared misfit of their bases in hand radii.
constexpr double kFingertipWeight = 0.1;
constexpr double kHandTwistCost = 0.01;

/// A partner for each of some things, or -1.
using Assignment = std::vector<int>;

/// Tries each way to give `count` things different ones of `choices` partners, with at most
/// `most_unpaired` left out. `allows` prunes the search.
Assignment cheapest_assignment(int count, int choices, int most_unpaired,
                               const std::function<bool(int, int)>& allows,
                               const std::function<double(const Assignment&)>& cost) {
  std::pair<double, Assignment> best{HUGE_VAL, Assignment(count, -1)};
  Assignment partial;
  const std::function<void()> extend = [&] {
    const int next = static_cast<int>(partial.size());
    if (next == count) {
      if (const double own = cost(partial); own < best.first) best = {own, partial};
      return;
    }
    for (int choice = -1; choice < choices; ++choice) {
      const auto uses = std::ranges::count(partial, choice);
      if (choice < 0 ? uses >= most_unpaired : uses > 0 || !allows(next, choice)) continue;
      partial.push_back(choice);
      extend();
      partial.pop_back();
    }
  };
  extend();
  return best.second;
}

/// Which of `parts` each place lies well along, or -1.
std::vector<int> parts_at(const LimbTree& tree, const std::vector<Extremity>& parts,
                          const Positions& places) {
  std::vector<int> found(places.cols(), -1);
  if (found.empty()) return found;
  std::vector<int> tips(parts.size());
  std::ranges::transform(parts, tips.begin(), &Extremity::tip);
  const std::vector<LimbTree::Tips> beyond = tree.tips_beyond(tips);
  const NearbySites sites(tree.proxy.mesh.vertices);
  for (int k = 0; k < places.cols(); ++k) {
    int vertex = sites.nearest(places.col(k));
    while (beyond[vertex] == 0) vertex = tree.below[vertex];
    for (int part = 0; part < std::ssize(parts); ++part) {
      if (beyond[vertex] == LimbTree::Tips{1} << part &&
          tree.levels[vertex] > parts[part].start + parts[part].length / 4)
        found[k] = part;
    }
  }
  return found;
}

/// A negative cost for each pair of parts that a pair of landmarks lies on.
Eigen::MatrixXd landmark_rewards(const LimbTree& source, const std::vector<Extremity>& from,
                                 const LimbTree& target, const std::vector<Extremity>& to,
                                 const PointPairs& landmarks) {
  Eigen::MatrixXd costs = Eigen::MatrixXd::Zero(std::ssize(from), std::ssize(to));
  const std::vector<int> rows = parts_at(source, from, landmarks.from);
  const std::vector<int> columns = parts_at(target, to, landmarks.to);
  for (std::size_t k = 0; k < rows.size(); ++k) {
    if (rows[k] >= 0 && columns[k] >= 0) costs(rows[k], columns[k]) = -kLandmarkCost;
  }
  return costs;
}

double total_cost(const Eigen::MatrixXd& costs, const Assignment& partners) {
  double total = 0;
  for (int k = 0; k < std::ssize(partners); ++k)
    total += partners[k] < 0 ? 0 : costs(k, partners[k]);
  return total;
}

Vec3 direction_of(const LimbTree& tree, const Extremity& limb, double from, double to) {
  return (tree.ring(limb, to).centre - tree.ring(limb, from).centre).normalized();
}

/// The base and the tip of each digit, and then the wrist.
Positions hand_points(const LimbTree& tree, const Extremity& limb) {
  const auto count = std::ssize(limb.digits);
  Positions points(3, 2 * count + 1);
  double start = 0;
  for (Eigen::Index k = 0; k < count; ++k) {
    points.col(2 * k) = tree.ring(limb.digits[k], 0.15).centre;
    points.col(2 * k + 1) = tree.proxy.at(limb.digits[k].tip);
    start += limb.digits[k].start / static_cast<double>(count);
  }
  const double span = std::max(tree.levels[limb.tip] - start, 0.1 * limb.length);
  points.col(2 * count) = tree.ring(limb.tip, start - span, span / 3).centre;
  return points;
}

void pair_digits(const LimbTree& source, const LimbTree& target, const Mat3& turn,
                 const PointPairs& landmarks, LimbPair& pair) {
  const std::vector<Extremity>& from = pair.from->digits;
  const std::vector<Extremity>& to = pair.to->digits;
  if (std::min(from.size(), to.size()) < kFewestDigits) return;
  const Positions from_points = hand_points(source, *pair.from);
  const Positions to_points = hand_points(target, *pair.to);
  const Mat3 untwisted = rotation_between(turn * direction_of(source, *pair.from, 0.6, 0.85),
                                          direction_of(target, *pair.to, 0.6, 0.85)) *
                         turn;
  const auto fit_hand = [&](const Assignment& partners) {
    std::vector<int> own = {static_cast<int>(from_points.cols()) - 1};
    std::vector<int> other = {static_cast<int>(to_points.cols()) - 1};
    for (int k = 0; k < std::ssize(partners); ++k) {
      if (partners[k] < 0) continue;
      own.insert(own.end(), {2 * k, 2 * k + 1});
      other.insert(other.end(), {2 * partners[k], 2 * partners[k] + 1});
    }
    Eigen::VectorXd weights = Eigen::VectorXd::Ones(std::ssize(own));
    weights(Eigen::seq(2, Eigen::last, 2)).setConstant(kFingertipWeight);
    const Positions a = from_points(Eigen::all, own);
    const Positions b = to_points(Eigen::all, other);
    const Similarity fit = fit_similarity(a, b, weights);
    const Vec3 centre = b * weights / weights.sum();
    return std::pair(fit.rotation, (fit.apply(a) - b).colwise().squaredNorm().dot(weights) /
                                       (b.colwise() - centre).colwise().squaredNorm().dot(weights));
  };
  const Eigen::MatrixXd rewards = landmark_rewards(source, from, target, to, landmarks);
  const int count = static_cast<int>(from.size());
  const int choices = static_cast<int>(to.size());
  const Assignment partners = cheapest_assignment(
      count, choices, std::max(0, count - choices), [](int, int) { return true; },
      [&](const Assignment& tried) {
        const auto [rotation, misfit] = fit_hand(tried);
        const double twist = rotation_degrees(rotation * untwisted.transpose()) / 90;
        return misfit + kHandTwistCost * square(twist) + total_cost(rewards, tried);
      });
  for (int k = 0; k < count; ++k) {
    if (partners[k] >= 0) pair.digits.emplace_back(&from[k], &to[partners[k]]);
  }
  if (!pair.digits.empty()) pair.hand_turn = fit_hand(partners).first;
}

}  // namespace

bool has_limbs(const LimbTree& tree) {
  const Skull& skull = tree.character.skull;
  const auto is_limb = [&](const Extremity& limb) {
    const Ring ring = tree.ring(limb, 0.5);
    return (tree.ring(limb, 0.1).centre - skull.centre).norm() >
               kLeastLimbDistance * skull.radius &&
           limb.length > 2 * ring.radius;
  };
  return std::ranges::count_if(tree.limbs, is_limb) >= 3;
}

double side_of(const LimbTree& tree, const Extremity& limb, const Vec3& left) {
  const Ring trunk = tree.ring(limb.tip, limb.start - 0.08 * tree.height, 0.03 * tree.height);
  return std::clamp(2 * left.dot(tree.ring(limb, 0.15).centre - trunk.centre) / trunk.radius, -1.0,
                    1.0);
}

std::vector<LimbPair> pair_limbs(const LimbTree& source, const LimbTree& target, const Mat3& turn,
                                 const PointPairs& landmarks) {
  struct Traits {
    double start, length, side;
    Vec3 direction;
  };
  const auto traits_of = [](const LimbTree& tree, const Vec3& left) {
    std::vector<Traits> all;
    all.reserve(tree.limbs.size());
    for (const Extremity& limb : tree.limbs) {
      all.push_back({limb.start / tree.height, limb.length / tree.height, side_of(tree, limb, left),
                     direction_of(tree, limb, 0.1, 0.9)});
    }
    return all;
  };
  const Vec3 left = source.character.skull.axes.rotation().col(0);
  const std::vector<Traits> from = traits_of(source, left);
  const std::vector<Traits> to = traits_of(target, turn * left);
  Eigen::MatrixXd costs = landmark_rewards(source, source.limbs, target, target.limbs, landmarks);
  for (int a = 0; a < costs.rows(); ++a) {
    for (int b = 0; b < costs.cols(); ++b) {
      costs(a, b) += 3 * square(from[a].start - to[b].start) +
                     0.6 * square(from[a].side - to[b].side) +
                     kLengthCost * square(std::log(from[a].length / to[b].length)) +
                     kDirectionCost * (1 - to[b].direction.dot(turn * from[a].direction)) -
                     (2 * kUnpairedCost + from[a].length + to[b].length);
    }
  }
  const int count = static_cast<int>(from.size());
  const Assignment partners = cheapest_assignment(
      count, static_cast<int>(to.size()), count, [&](int a, int b) { return costs(a, b) < 0; },
      [&](const Assignment& tried) { return total_cost(costs, tried); });
  std::vector<LimbPair> pairs;
  for (int k = 0; k < count; ++k) {
    if (partners[k] < 0) continue;
    pairs.push_back({&source.limbs[k], &target.limbs[partners[k]]});
    pair_digits(source, target, turn, landmarks, pairs.back());
  }
  return pairs;
}

}  // namespace sinew
