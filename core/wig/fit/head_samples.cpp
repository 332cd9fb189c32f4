#include "core/wig/fit/head_samples.h"

namespace sinew {
namespace {

/// How far off the skin a visibility ray starts, in widths of the head.
constexpr double kExposureRayOffset = 0.01;

}  // namespace

SurfaceSamples exposed_samples(const Head& head, const Similarity& frame,
                               const Eigen::AlignedBox3d& region, double spacing) {
  const SurfaceSamples samples = sample_surface(head.skin(), frame, region, spacing);
  return samples.where([&](int i) {
    const Vec3 normal = samples.normals.col(i);
    return !head.rays().is_blocked(frame(samples.points.col(i) + kExposureRayOffset * normal),
                                   frame.rotation * normal, frame.scale);
  });
}

}  // namespace sinew
