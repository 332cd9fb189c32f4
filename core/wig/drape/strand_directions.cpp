#include "core/wig/drape/strand_directions.h"

#include <array>

#include "core/base/parallel.h"
#include "core/spatial/nearest_points.h"

namespace sinew {
namespace {

constexpr int kMostDirectingStrands = 500;
constexpr int kDirectingChords = 12;

}  // namespace

Positions strand_directions(const Geometry& hair, const Roots& roots, const Positions& places,
                            double chord) {
  Positions result = Positions::Zero(3, places.cols());
  if (hair.kind != Kind::kCurves) return result;
  std::vector<Eigen::Vector3f> middles;
  std::vector<Eigen::Vector3f> directions;
  const int stride = hair.element_count() / kMostDirectingStrands + 1;
  for (int strand = 0; strand < hair.element_count(); strand += stride) {
    const auto points = hair.element(strand);
    const float sign = roots.points[strand] == points.front() ? 1 : -1;
    Eigen::Vector3f from = hair.points.col(points.front());
    for (const int point : points) {
      const Eigen::Vector3f to = hair.points.col(point);
      if ((to - from).norm() < (point == points.back() ? chord / 2 : chord)) continue;
      middles.emplace_back((from + to) / 2);
      directions.emplace_back(sign * (to - from).normalized());
      from = to;
    }
  }
  if (middles.empty()) return result;
  const NearestPoints<3> tree(Points::Map(middles.front().data(), 3, std::ssize(middles)));
  parallel_for(static_cast<int>(places.cols()), 256, [&](int k) {
    std::array<NearestPoints<3>::Match, kDirectingChords> matches{};
    const int found = tree.nearest((places.col(k) - hair.origin).cast<float>(), matches);
    double total = 0;
    for (const auto& [index, distance] : std::span(matches).first(found)) {
      const double weight = 1 / square(1 + square(distance / chord));
      result.col(k) += weight * directions[index].cast<double>();
      total += weight;
    }
    result.col(k) /= total;
  });
  return result;
}

}  // namespace sinew
