#include "core/wrap/character/limb_tree.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/base/disjoint_sets.h"

namespace sinew {
namespace {

// Each tip needs a bit of Tips.
constexpr std::size_t kMostLimbs = 8;
constexpr std::size_t kMostDigits = 6;
// As shares of the tree's height.
constexpr double kShortestLimbShare = 0.07;
constexpr double kShortestStubShare = 0.04;
constexpr double kShortestDigitShare = 0.006;
/// A branch's length over its mean radius. A flat patch has 2.
constexpr double kLeastSlenderness = 2.6;
constexpr double kLeastStubSlenderness = 1.2;
constexpr double kLeastOpenShare = 0.4;
/// Digits start in this last share of their limb.
constexpr double kHandShare = 0.33;
/// What is shorter than this share of a hand's longest digit is a knuckle or a nail.
constexpr double kShortestOfDigits = 0.3;
/// In a ring. What is hidden may be the far side of a limb, or only the cap of a piece.
constexpr double kHiddenWeight = 0.2;

int crown_of(const BodyProxy& proxy, const Skull& skull) {
  const Vec3 top = skull.centre + skull.radius * skull.axes.up;
  std::pair<double, int> nearest{HUGE_VAL, 0};
  for (int vertex = 0; vertex < proxy.count(); ++vertex) {
    const double penalty = proxy.is_open[vertex] ? 0 : skull.radius;
    nearest = std::min(nearest, {(proxy.at(vertex) - top).norm() + penalty, vertex});
  }
  return nearest.second;
}

}  // namespace

LimbTree::LimbTree(const CharacterSurface& of)
    : character(of),
      proxy(of),
      levels(proxy.distances_from(crown_of(proxy, of.skull))),
      order(proxy.count()),
      below(proxy.count()) {
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int vertex) { return levels[vertex]; });
  find_branches();
  height = branches_.front().length;
  add_limbs(kMostLimbs, /*takes_stubs=*/false);
}

/// By the elder rule of persistence: where two branches meet, the one with the lower tip ends.
void LimbTree::find_branches() {
  struct Crest {
    int tip = -1;
    int lowest = -1;
    double area = 0;
    double open_area = 0;
  };
  const auto end_branch = [&](const Crest& crest, int saddle) {
    const double length = levels[crest.tip] - levels[saddle];
    const double slenderness = 2 * std::numbers::pi * square(length) / crest.area;
    if (slenderness > kLeastStubSlenderness && crest.open_area > kLeastOpenShare * crest.area)
      branches_.push_back({crest.tip, saddle, length, slenderness > kLeastSlenderness});
  };
  DisjointSets sets(proxy.count());
  std::vector<Crest> crests(proxy.count());
  for (const int vertex : order) {
    below[vertex] = vertex;
    Crest own{vertex, vertex, proxy.areas[vertex], proxy.is_open[vertex] ? proxy.areas[vertex] : 0};
    crests[vertex] = own;
    for (const int near : proxy.neighbours[vertex]) {
      const int set = sets.find(near);
      if (crests[set].tip < 0 || set == sets.find(vertex)) continue;
      const Crest other = crests[set];
      below[other.lowest] = vertex;
      const bool is_elder = levels[other.tip] >= levels[own.tip];
      if (own.tip != vertex) end_branch(is_elder ? own : other, vertex);
      own = {is_elder ? other.tip : own.tip, vertex, own.area + other.area,
             own.open_area + other.open_area};
      sets.join(vertex, near);
    }
    crests[sets.find(vertex)] = own;
  }
  branches_.push_back({order.front(), order.back(), levels[order.front()], true});
  std::ranges::stable_sort(branches_, std::greater(), &Branch::length);
}

std::vector<LimbTree::Tips> LimbTree::tips_beyond(const std::vector<int>& tips) const {
  std::vector<Tips> beyond(proxy.count());
  for (std::size_t k = 0; k < tips.size(); ++k) beyond[tips[k]] |= Tips{1} << k;
  for (const int vertex : order) beyond[below[vertex]] |= beyond[vertex];
  return beyond;
}

std::vector<Extremity> LimbTree::extremities(const std::vector<int>& tips) const {
  const std::vector<Tips> beyond = tips_beyond(tips);
  std::vector<Extremity> all;
  all.reserve(tips.size());
  for (const int tip : tips) {
    int saddle = tip;
    while (beyond[saddle] == beyond[tip] && below[saddle] != saddle) saddle = below[saddle];
    all.push_back({tip, levels[saddle], levels[tip] - levels[saddle]});
  }
  return all;
}

int LimbTree::limb_with_digit(const Branch& branch, const std::vector<Tips>& beyond) const {
  if (!std::has_single_bit(beyond[branch.saddle]) || limbs.size() < 2) return -1;
  const int limb = std::countr_zero(beyond[branch.saddle]);
  const double rest = levels[limbs[limb].tip] - levels[branch.saddle];
  return rest < kHandShare * limbs[limb].length ? limb : -1;
}

void LimbTree::seek_limbs(std::size_t count) { add_limbs(count, /*takes_stubs=*/true); }

void LimbTree::add_limbs(std::size_t count, bool takes_stubs) {
  std::vector<int> tips(limbs.size());
  std::ranges::transform(limbs, tips.begin(), &Extremity::tip);
  std::vector<Tips> beyond = tips_beyond(tips);
  const double shortest = (takes_stubs ? kShortestStubShare : kShortestLimbShare) * height;
  for (const Branch& branch : branches_) {
    if (branch.length < shortest || tips.size() >= count) break;
    if (!(branch.is_slender || takes_stubs) || beyond[branch.tip] != 0 ||
        limb_with_digit(branch, beyond) >= 0)
      continue;
    tips.push_back(branch.tip);
    limbs = extremities(tips);
    beyond = tips_beyond(tips);
  }
  find_digits(beyond);
}

void LimbTree::find_digits(const std::vector<Tips>& beyond) {
  for (int limb = 0; limb < std::ssize(limbs); ++limb) {
    std::vector<int> tips = {limbs[limb].tip};
    double shortest = kShortestDigitShare * height;
    for (const Branch& branch : branches_) {
      if (branch.length < shortest || tips.size() == kMostDigits) break;
      if (!branch.is_slender || limb_with_digit(branch, beyond) != limb) continue;
      tips.push_back(branch.tip);
      shortest = std::max(shortest, kShortestOfDigits * branch.length);
    }
    if (tips.size() > 1) limbs[limb].digits = extremities(tips);
  }
}

void RingSum::add(const BodyProxy& proxy, int vertex, double share) {
  const double weight = share * proxy.areas[vertex] * (proxy.is_open[vertex] ? 1 : kHiddenWeight);
  const Vec3 offset = proxy.at(vertex) - origin_;
  total_ += weight;
  sum_ += weight * offset;
  squares_ += weight * offset.squaredNorm();
}

Ring RingSum::ring(double width, double least_radius) const {
  if (is_empty()) return {origin_, least_radius};
  const double spread = squares_ / total_ - (sum_ / total_).squaredNorm();
  // The blur along the limb adds a sixth of the squared width.
  return {origin_ + sum_ / total_,
          std::sqrt(std::max({spread - square(width) / 6, spread / 4, square(least_radius)}))};
}

Ring LimbTree::ring(int tip, double level, double width) const {
  RingSum sum(proxy.at(tip));
  for (int vertex = tip;; vertex = below[vertex]) {
    const double off = (levels[vertex] - level) / (width + 1e-9 * height);
    // The faint tail gives the nearest vertices, where a gap between pieces has none.
    sum.add(proxy, vertex, std::max(0.0, 1 - std::abs(off)) + 1e-9 / (1 + square(square(off))));
    if (off < -1 || below[vertex] == vertex) break;
  }
  return sum.ring(width, 1e-4 * height);
}

}  // namespace sinew
