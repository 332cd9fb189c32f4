#include "core/wig/seat/probe_grid.h"

#include <cmath>

#include "core/base/parallel.h"

namespace sinew {

ProbeGrid::ProbeGrid(const Geometry& hair, const std::function<SurfacePoint(const Vec3&)>& closest)
    : probes_(1) {
  constexpr double kPointsPerCube = 8;  // On average over the hair's box, most of which is empty.
  constexpr int kFewestPoints = 4;      // In a cube that gets a probe.
  Eigen::AlignedBox3f box;
  for (const auto& point : hair.points.colwise()) box.extend(point);
  corner_ = hair.origin + box.min().cast<double>();
  const Vec3 sizes = box.sizes().cast<double>().cwiseMax(0);
  const double per_longest = std::cbrt(hair.point_count() / kPointsPerCube);
  if (sizes.maxCoeff() > 0) inverse_side_ = per_longest / sizes.maxCoeff();
  counts_ = (sizes.array() * inverse_side_).min(per_longest).cast<int>() + 1;

  std::vector<Eigen::Vector4f> sums(counts_.prod(), Eigen::Vector4f::Zero());
  for (int point = 0; point < hair.point_count(); ++point)
    sums[cube_at(hair.position(point))] += hair.points.col(point).homogeneous();
  probe_of_cube_.resize(sums.size());
  for (std::size_t cube = 0; cube < sums.size(); ++cube) {
    if (sums[cube].w() < kFewestPoints) continue;
    probe_of_cube_[cube] = static_cast<int>(probes_.size());
    probes_.push_back({hair.origin + sums[cube].hnormalized().cast<double>()});
  }
  parallel_for(static_cast<int>(probes_.size()) - 1, 256, [&](int k) {
    Probe& probe = probes_[k + 1];
    const SurfacePoint nearest = closest(probe.at);
    // Beside an open border, a point may count as inside without having crossed the skin.
    if (nearest.distance > 0 && !nearest.on_border)
      probe = {probe.at, nearest.distance, nearest.outward};
  });
}

}  // namespace sinew
