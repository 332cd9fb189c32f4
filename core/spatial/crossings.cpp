#include "core/spatial/crossings.h"

#include <Eigen/Geometry>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <set>
#include <utility>

#include "core/base/parallel.h"
#include "core/geometry/errors.h"
#include "core/spatial/triangle_contact.h"

// Space is halved into cells a few faces across. Within a cell, stacked sheets are nearly flat, so
// a sweep along their common normal parts what boxes cannot. Only what is left is tested exactly.

namespace sinew {
namespace {

constexpr std::size_t kMostCrossingPlaces = 1000;
constexpr std::size_t kSmallCrossingCell = 384;
constexpr int kCrossingCutSamples = 32;
constexpr std::size_t kCrossingNormalSamples = 16;
/// No half of a cell keeps more of its members. Below √½, a cut never adds to the pairs.
constexpr double kLargestHalfShare = 0.7;
constexpr std::uint32_t kStartsOnAllAxes = 0b111;
/// As a share of a member's largest coordinate: more than rounding can move its projection.
constexpr float kProjectionSlack = 0x1p-22F;

/// Two neighbouring triangles of a face's fan, 0 1 2 and 0 2 3. A lone one repeats its last corner.
struct FanPair {
  std::array<std::int32_t, 4> points;
  std::int32_t group;
};

/// A fan pair whose box reaches into a cell. Two belong to the one cell that holds the low corner
/// of their boxes' overlap: there, on each axis, at least one of the boxes starts.
struct CellMember {
  std::int32_t pair;
  std::uint32_t starts;  ///< A bit for each axis on which the box does not begin before the cell.
};

/// A row for each fan pair, so that a cut reads only its own axis.
struct PairBoxes {
  Eigen::ArrayX3f low, high;
};

struct CellCut {
  int axis = 0;
  float at = 0;
};

/// A cell's members, by their least height along its normal. Each field is an array of its own,
/// with a spare block at its end, so that a block of members is tested at once.
struct SweptCell {
  static constexpr int kBlock = 8;

  Eigen::Array<float, Eigen::Dynamic, 3> low, high;  ///< The height, and two directions across it.
  Eigen::ArrayXi pair, group, starts;
};

struct CrossingTally {
  std::int64_t triangle_pairs = 0;
  std::set<std::pair<std::int32_t, std::int32_t>> group_pairs;
  std::vector<Vec3> places;

  void add_place(const Vec3& place) {
    if (places.size() < kMostCrossingPlaces) places.push_back(place);
  }

  void absorb(CrossingTally& later) {
    triangle_pairs += later.triangle_pairs;
    group_pairs.merge(later.group_pairs);
    for (const Vec3& place : later.places) add_place(place);
  }
};

std::vector<FanPair> fan_pairs(const Geometry& mesh,
                               const std::vector<std::int32_t>& group_of_face) {
  std::vector<FanPair> pairs;
  pairs.reserve(mesh.element_count());
  for (int face = 0; face < mesh.element_count(); ++face) {
    const auto points = mesh.element(face);
    for (std::size_t k = 2; k < points.size(); k += 2) {
      pairs.push_back(
          {{points[0], points[k - 1], points[k], points[std::min(k + 1, points.size() - 1)]},
           group_of_face[face]});
    }
  }
  return pairs;
}

/// The median cut that best halves a sample of the cell, unless all cut too many boxes.
std::optional<CellCut> best_cell_cut(const std::vector<CellMember>& cell, const PairBoxes& boxes) {
  if (cell.size() <= kSmallCrossingCell) return std::nullopt;
  using Samples = Eigen::Array<float, kCrossingCutSamples, 3>;
  Samples lows, highs;
  for (int i = 0; i < kCrossingCutSamples; ++i) {
    // Steps of the golden ratio do not fall in with the rows of a regular mesh.
    const std::uint64_t fraction = static_cast<std::uint32_t>(i * 0x9e3779b9);
    const CellMember& member = cell[fraction * cell.size() >> 32];
    lows.row(i) = boxes.low.row(member.pair);
    highs.row(i) = boxes.high.row(member.pair);
  }
  std::optional<CellCut> best;
  double least = kLargestHalfShare * kCrossingCutSamples;
  for (int axis = 0; axis < 3; ++axis) {
    Eigen::Array<float, kCrossingCutSamples, 1> centres = lows.col(axis) / 2 + highs.col(axis) / 2;
    std::nth_element(centres.begin(), centres.begin() + kCrossingCutSamples / 2, centres.end());
    const float at = centres[kCrossingCutSamples / 2];
    const auto larger = static_cast<double>(
        std::max((lows.col(axis) < at).count(), (highs.col(axis) >= at).count()));
    if (larger >= least) continue;
    least = larger;
    best = CellCut{axis, at};
  }
  return best;
}

/// Leaves the members that reach below the cut in `cell`, and returns those that reach above it.
std::vector<CellMember> split_off_above(std::vector<CellMember>& cell, const PairBoxes& boxes,
                                        CellCut cut) {
  std::vector<CellMember> above(cell.size());
  std::size_t below_count = 0, above_count = 0;
  // Without branches, which would be mispredicted.
  for (const CellMember member : cell) {
    const auto is_below = static_cast<std::uint32_t>(boxes.low(member.pair, cut.axis) < cut.at);
    above[above_count] = {member.pair, member.starts & ~(is_below << cut.axis)};
    above_count += static_cast<std::size_t>(boxes.high(member.pair, cut.axis) >= cut.at);
    cell[below_count] = member;
    below_count += is_below;
  }
  cell.resize(below_count);
  above.resize(above_count);
  return above;
}

class CrossingSearch {
 public:
  CrossingSearch(const Points& points, std::vector<FanPair> pairs, std::stop_token stop)
      : points_(points), pairs_(std::move(pairs)), stop_(std::move(stop)) {
    boxes_.low.resize(std::ssize(pairs_), 3);
    boxes_.high.resize(std::ssize(pairs_), 3);
    for (int k = 0; k < std::ssize(pairs_); ++k) {
      for (int axis = 0; axis < 3; ++axis) {
        const auto at = [&](int corner) { return points_(axis, pairs_[k].points[corner]); };
        boxes_.low(k, axis) = std::min(std::min(at(0), at(1)), std::min(at(2), at(3)));
        boxes_.high(k, axis) = std::max(std::max(at(0), at(1)), std::max(at(2), at(3)));
      }
    }
  }

  [[nodiscard]] CrossingTally run() const {
    std::vector<CellMember> all(pairs_.size());
    for (int k = 0; k < std::ssize(all); ++k) all[k] = {k, kStartsOnAllAxes};
    return search(std::move(all));
  }

 private:
  [[nodiscard]] std::array<Eigen::Vector3f, 4> corners_of(int pair) const {
    const auto [a, b, c, d] = pairs_[pair].points;
    return {points_.col(a), points_.col(b), points_.col(c), points_.col(d)};
  }

  [[nodiscard]] CrossingTally search(std::vector<CellMember> cell) const {
    throw_if_stopped(stop_);
    const auto group = [&](const CellMember& member) { return pairs_[member.pair].group; };
    if (std::ranges::adjacent_find(cell, std::not_equal_to(), group) == cell.end()) return {};
    const std::optional<CellCut> cut = best_cell_cut(cell, boxes_);
    if (!cut) return sweep(project(cell));
    std::array<std::vector<CellMember>, 2> halves;
    halves[1] = split_off_above(cell, boxes_, *cut);
    halves[0] = std::move(cell);
    std::array<CrossingTally, 2> tallies;
    parallel_for(2, 1, [&](int half) { tallies[half] = search(std::move(halves[half])); });
    tallies[0].absorb(tallies[1]);
    return std::move(tallies[0]);
  }

  /// Its columns are the common normal, an edge, and the direction across both. Any would give the
  /// same pairs; these give the fewest candidates.
  [[nodiscard]] Mat3 frame_of(const std::vector<CellMember>& cell) const {
    Vec3 sum = Vec3::Zero();
    Vec3 edge = Vec3::Zero();
    for (std::size_t i = 0; i < cell.size(); i += 1 + cell.size() / kCrossingNormalSamples) {
      const auto [a, b, c, d] = corners_of(cell[i].pair);
      edge = b.cast<double>() - a.cast<double>();
      const Vec3 normal = edge.cross(c.cast<double>() - a.cast<double>()).normalized();
      sum += normal.dot(sum) < 0 ? Vec3(-normal) : normal;
    }
    const Vec3 normal = sum.isZero() ? Vec3(Vec3::UnitZ()) : sum.normalized();
    Vec3 across = normal.cross(edge.normalized());
    across = across.isZero() ? normal.unitOrthogonal() : across.normalized();
    Mat3 frame;
    frame << normal, across.cross(normal), across;
    return frame;
  }

  [[nodiscard, gnu::flatten]] SweptCell project(const std::vector<CellMember>& cell) const {
    // A quarter of each length, so that no sum overflows.
    Eigen::Matrix<float, 4, 3> turn = Eigen::Matrix<float, 4, 3>::Zero();
    turn.topRows<3>() = frame_of(cell).transpose().cast<float>() / 4;
    const auto count = static_cast<int>(cell.size());
    Eigen::Array4Xf lows(4, count), highs(4, count);
    std::vector<std::pair<float, int>> order(count);
    for (int k = 0; k < count; ++k) {
      const auto turned = [&](int corner) -> Eigen::Array4f {
        const float* point = &points_(0, pairs_[cell[k].pair].points[corner]);
        return turn.col(0) * point[0] + turn.col(1) * point[1] + turn.col(2) * point[2];
      };
      const Eigen::Array4f a = turned(0), b = turned(1), c = turned(2), d = turned(3);
      const float slack =
          kProjectionSlack *
              (-boxes_.low.row(cell[k].pair)).max(boxes_.high.row(cell[k].pair)).maxCoeff() +
          std::numeric_limits<float>::min();
      lows.col(k) = a.min(b).min(c.min(d)) - slack;
      highs.col(k) = a.max(b).max(c.max(d)) + slack;
      order[k] = {lows(0, k), k};
    }
    std::ranges::sort(order, {}, &std::pair<float, int>::first);

    const int size = count + SweptCell::kBlock;
    SweptCell swept{Eigen::ArrayX3f::Constant(size, 3, HUGE_VALF), Eigen::ArrayX3f::Zero(size, 3),
                    Eigen::ArrayXi::Zero(size), Eigen::ArrayXi::Zero(size),
                    Eigen::ArrayXi::Zero(size)};
    for (int k = 0; k < count; ++k) {
      const int from = order[k].second;
      swept.low.row(k) = lows.col(from).head<3>();
      swept.high.row(k) = highs.col(from).head<3>();
      swept.pair[k] = cell[from].pair;
      swept.group[k] = pairs_[cell[from].pair].group;
      swept.starts[k] = static_cast<int>(cell[from].starts);
    }
    return swept;
  }

  [[nodiscard]] CrossingTally sweep(const SweptCell& cell) const {
    constexpr int kBlock = SweptCell::kBlock;
    CrossingTally tally;
    const auto& [low, high, pair, group, starts] = cell;
    for (Eigen::Index a = 0; a + kBlock < pair.size(); ++a) {
      throw_if_stopped(stop_);
      for (Eigen::Index first = a + 1; low(first, 0) <= high(a, 0); first += kBlock) {
        std::array<int, kBlock> is_near;
        int is_any_near = 0;
        for (int k = 0; k < kBlock; ++k) {  // Without branches, so that it is vectorised.
          const Eigen::Index b = first + k;
          is_near[k] = static_cast<int>(low(b, 0) <= high(a, 0)) &
                       static_cast<int>(low(b, 1) <= high(a, 1)) &
                       static_cast<int>(low(a, 1) <= high(b, 1)) &
                       static_cast<int>(low(b, 2) <= high(a, 2)) &
                       static_cast<int>(low(a, 2) <= high(b, 2)) &
                       static_cast<int>(group[a] != group[b]) &
                       static_cast<int>((starts[a] | starts[b]) == kStartsOnAllAxes);
          is_any_near |= is_near[k];
        }
        for (int k = 0; is_any_near != 0 && k < kBlock; ++k) {
          if (is_near[k] != 0) test_exactly(pair[a], pair[first + k], tally);
        }
      }
    }
    return tally;
  }

  void test_exactly(int first, int second, CrossingTally& tally) const {
    const auto one = corners_of(first), other = corners_of(second);
    for (int i = 1; i <= 2; ++i) {
      const TriangleCorners a = {one[0], one[i], one[i + 1]};
      if (!has_area(a)) continue;
      for (int j = 1; j <= 2; ++j) {
        const TriangleCorners b = {other[0], other[j], other[j + 1]};
        const std::optional<Vec3> place = has_area(b) ? triangle_contact(a, b) : std::nullopt;
        if (!place) continue;
        ++tally.triangle_pairs;
        tally.group_pairs.insert(std::minmax(pairs_[first].group, pairs_[second].group));
        tally.add_place(*place);
      }
    }
  }

  const Points& points_;
  std::vector<FanPair> pairs_;
  PairBoxes boxes_;
  std::stop_token stop_;
};

}  // namespace

Crossings count_crossings(const Geometry& mesh, const std::vector<std::int32_t>& group_of_face,
                          const std::stop_token& stop) {
  validate(mesh);
  if (mesh.kind != Kind::kMesh && mesh.element_count() > 0) {
    throw InputError(
        fmt::format("{}: it has no faces, so no triangles can cross. Give a mesh.", mesh.source));
  }
  if (std::ssize(group_of_face) != mesh.element_count()) {
    throw InputError(fmt::format("{}: {} faces, but {} group numbers. Give one for each face.",
                                 mesh.source, mesh.element_count(), group_of_face.size()));
  }
  const CrossingTally tally =
      CrossingSearch(mesh.points, fan_pairs(mesh, group_of_face), stop).run();
  Crossings crossings{tally.triangle_pairs, static_cast<int>(tally.group_pairs.size()),
                      Positions(3, std::ssize(tally.places))};
  for (int index = 0; index < crossings.places.cols(); ++index) {
    crossings.places.col(index) = mesh.origin + tally.places[index];
  }
  return crossings;
}

}  // namespace sinew
