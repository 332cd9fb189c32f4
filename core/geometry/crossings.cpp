#include "core/geometry/crossings.h"

#include <Eigen/Geometry>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <utility>

#include "core/geometry/errors.h"
#include "core/geometry/parallel.h"
#include "core/geometry/triangle_contact.h"

// Space is halved into cells a little larger than the triangles in them. Within a cell, stacked
// sheets are nearly flat, so a sweep along their common normal parts what boxes cannot.

namespace sinew {
namespace {

constexpr std::size_t kMostCrossingPlaces = 1000;
constexpr std::size_t kSmallCrossingCell = 64;
constexpr std::size_t kCrossingCutSamples = 96;
/// No half of a cell keeps more of its triangles. Below √½, a cut never adds to the pairs.
constexpr double kLargestHalfShare = 0.7;
constexpr std::uint8_t kStartsOnAllAxes = 0b111;

struct GroupedTriangle {
  TriangleCorners corners;
  std::int32_t group;
};

/// A triangle whose box reaches into a cell. A pair belongs to the one cell that holds the low
/// corner of its boxes' overlap: there, on each axis, at least one of the boxes starts.
struct CellMember {
  Eigen::Vector3f low, high;
  std::int32_t triangle;
  std::uint8_t starts;  ///< A bit for each axis on which the box does not begin before the cell.
};

struct CellCut {
  int axis = 0;
  float at = 0;
};

/// A member's extent along its cell's normal, and in four directions across it.
struct SweptMember {
  Eigen::Array4f low, high;
  float bottom, top;
  std::int32_t triangle, group;
  std::uint8_t starts;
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

std::vector<GroupedTriangle> grouped_fans(const Geometry& mesh,
                                          const std::vector<std::int32_t>& group_of_face) {
  std::vector<GroupedTriangle> triangles;
  triangles.reserve(mesh.corners.size() / 2);
  for (int face = 0; face < mesh.element_count(); ++face) {
    const auto points = mesh.element(face);
    for (std::size_t last = 2; last < points.size(); ++last) {
      const TriangleCorners corners = {mesh.points.col(points[0]),
                                       mesh.points.col(points[last - 1]),
                                       mesh.points.col(points[last])};
      if (has_area(corners)) triangles.push_back({corners, group_of_face[face]});
    }
  }
  return triangles;
}

/// The median cut that best halves a sample of the cell, unless all cut too many boxes.
std::optional<CellCut> best_cell_cut(const std::vector<CellMember>& cell) {
  if (cell.size() <= kSmallCrossingCell) return std::nullopt;
  const std::size_t count = std::min(cell.size(), kCrossingCutSamples);
  std::array<const CellMember*, kCrossingCutSamples> sample;
  for (std::size_t i = 0; i < count; ++i) {
    // Steps of the golden ratio do not fall in with the rows of a regular mesh.
    const std::uint64_t fraction = static_cast<std::uint32_t>(i * 0x9e3779b9);
    sample[i] = &cell[count == cell.size() ? i : fraction * cell.size() >> 32];
  }
  std::optional<CellCut> best;
  double least = kLargestHalfShare * static_cast<double>(count);
  for (int axis = 0; axis < 3; ++axis) {
    std::array<float, kCrossingCutSamples> centres{};
    for (std::size_t i = 0; i < count; ++i) {
      centres[i] = sample[i]->low[axis] / 2 + sample[i]->high[axis] / 2;
    }
    std::nth_element(centres.begin(), centres.begin() + count / 2, centres.begin() + count);
    const float at = centres[count / 2];
    int below = 0, above = 0;
    for (std::size_t i = 0; i < count; ++i) {
      below += static_cast<int>(sample[i]->low[axis] < at);
      above += static_cast<int>(sample[i]->high[axis] >= at);
    }
    if (std::max(below, above) >= least) continue;
    least = std::max(below, above);
    best = CellCut{axis, at};
  }
  return best;
}

std::array<std::vector<CellMember>, 2> cell_halves(std::vector<CellMember> cell, CellCut cut) {
  std::vector<CellMember> above;
  above.reserve(cell.size());
  for (const CellMember& member : cell) {
    if (member.high[cut.axis] < cut.at) continue;
    above.push_back(member);
    if (member.low[cut.axis] < cut.at) above.back().starts &= ~(1U << cut.axis);
  }
  std::erase_if(cell, [&](const CellMember& member) { return member.low[cut.axis] >= cut.at; });
  return {std::move(cell), std::move(above)};
}

class CrossingSearch {
 public:
  CrossingSearch(std::vector<GroupedTriangle> triangles, std::stop_token stop)
      : triangles_(std::move(triangles)), stop_(std::move(stop)) {}

  [[nodiscard]] CrossingTally run() const {
    std::vector<CellMember> all;
    all.reserve(triangles_.size());
    for (const GroupedTriangle& triangle : triangles_) {
      const auto& [a, b, c] = triangle.corners;
      all.push_back({a.cwiseMin(b).cwiseMin(c), a.cwiseMax(b).cwiseMax(c),
                     static_cast<std::int32_t>(all.size()), kStartsOnAllAxes});
    }
    return search(std::move(all));
  }

 private:
  [[nodiscard]] CrossingTally search(std::vector<CellMember> cell) const {
    throw_if_stopped(stop_);
    const auto group = [&](const CellMember& member) { return triangles_[member.triangle].group; };
    if (std::ranges::adjacent_find(cell, std::not_equal_to(), group) == cell.end()) return {};
    const std::optional<CellCut> cut = best_cell_cut(cell);
    if (!cut) return sweep(project(cell));
    auto halves = cell_halves(std::move(cell), *cut);
    std::array<CrossingTally, 2> tallies;
    parallel_for(2, 1, [&](int half) { tallies[half] = search(std::move(halves[half])); });
    tallies[0].absorb(tallies[1]);
    return std::move(tallies[0]);
  }

  /// Any direction would give the same pairs; this one gives the fewest candidates.
  [[nodiscard]] Vec3 common_normal(const std::vector<CellMember>& cell) const {
    Vec3 sum = Vec3::Zero();
    for (std::size_t i = 0; i < cell.size(); i += 1 + cell.size() / kCrossingCutSamples) {
      const auto& [a, b, c] = triangles_[cell[i].triangle].corners;
      const Vec3 apex = a.cast<double>();
      const Vec3 normal = (b.cast<double>() - apex).cross(c.cast<double>() - apex).normalized();
      sum += normal.dot(sum) < 0 ? Vec3(-normal) : normal;
    }
    return sum.isZero() ? Vec3(Vec3::UnitZ()) : sum.normalized();
  }

  [[nodiscard]] std::vector<SweptMember> project(const std::vector<CellMember>& cell) const {
    const Vec3 normal = common_normal(cell), u = normal.unitOrthogonal(), v = normal.cross(u);
    Eigen::Matrix<double, 4, 3> across;
    across << u.transpose(), v.transpose(), (u + v).transpose(), (u - v).transpose();

    std::vector<SweptMember> swept;
    swept.reserve(cell.size());
    for (const CellMember& member : cell) {
      const GroupedTriangle& triangle = triangles_[member.triangle];
      const Vec3 a = triangle.corners[0].cast<double>(), b = triangle.corners[1].cast<double>(),
                 c = triangle.corners[2].cast<double>();
      const Eigen::Array4d pa = across * a, pb = across * b, pc = across * c;
      const Vec3 heights(normal.dot(a), normal.dot(b), normal.dot(c));
      // Covers the rounding in double. Rounding to float keeps order, so it parts no intervals.
      const double slack = 0x1p-48 * (-member.low).cwiseMax(member.high).maxCoeff();
      swept.push_back({(pa.min(pb).min(pc) - slack).cast<float>(),
                       (pa.max(pb).max(pc) + slack).cast<float>(),
                       static_cast<float>(heights.minCoeff() - slack),
                       static_cast<float>(heights.maxCoeff() + slack), member.triangle,
                       triangle.group, member.starts});
    }
    std::ranges::sort(swept, {}, &SweptMember::bottom);
    return swept;
  }

  [[nodiscard]] CrossingTally sweep(const std::vector<SweptMember>& swept) const {
    CrossingTally tally;
    std::vector<const SweptMember*> candidates(swept.size());
    for (auto first = swept.begin(); first != swept.end(); ++first) {
      throw_if_stopped(stop_);
      std::size_t count = 0;
      for (auto other = first + 1; other != swept.end() && other->bottom <= first->top; ++other) {
        // Without branches, which would be mispredicted.
        const float gap = (first->low.max(other->low) - first->high.min(other->high)).maxCoeff();
        candidates[count] = &*other;
        count += static_cast<int>(gap <= 0) & static_cast<int>(first->group != other->group) &
                 static_cast<int>((first->starts | other->starts) == kStartsOnAllAxes);
      }
      for (const SweptMember* other : std::span(candidates).first(count)) {
        const std::optional<Vec3> place = triangle_contact(triangles_[first->triangle].corners,
                                                           triangles_[other->triangle].corners);
        if (!place) continue;
        ++tally.triangle_pairs;
        tally.group_pairs.insert(
            {std::min(first->group, other->group), std::max(first->group, other->group)});
        tally.add_place(*place);
      }
    }
    return tally;
  }

  std::vector<GroupedTriangle> triangles_;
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
  const CrossingTally tally = CrossingSearch(grouped_fans(mesh, group_of_face), stop).run();
  Crossings crossings{tally.triangle_pairs, static_cast<int>(tally.group_pairs.size()),
                      Positions(3, std::ssize(tally.places))};
  for (int index = 0; index < crossings.places.cols(); ++index) {
    crossings.places.col(index) = mesh.origin + tally.places[index];
  }
  return crossings;
}

}  // namespace sinew
