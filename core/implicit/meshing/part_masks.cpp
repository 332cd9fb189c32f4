#include "core/implicit/meshing/part_masks.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/scalar.h"
#include "core/geometry/errors.h"
#include "core/geometry/point_values.h"
#include "core/implicit/meshing/batched_evaluation.h"
#include "core/implicit/meshing/paint.h"

namespace sinew::implicit {
namespace {

/// In voxels. The field over its slope is a true distance near the surface, however it is scaled.
Eigen::ArrayXf distances(const Tape& tape, const Points& points, double voxel_size,
                         const std::stop_token& stop) {
  Eigen::ArrayXf result(points.cols());
  const auto visit = [&](Batch& batch, int first, int count) {
    batch.run_with_slopes();
    const auto slope = [&](int axis) { return lanes(batch.slope(0, axis)); };
    const Lanes steepness = (slope(0).square() + slope(1).square() + slope(2).square()).sqrt();
    const Lanes distance = lanes(batch.value(0)) / (steepness * static_cast<float>(voxel_size));
    for (int lane = 0; lane < count; ++lane)
      result[first + lane] = std::isnan(distance[lane]) ? INFINITY : distance[lane];
  };
  evaluate_in_batches(tape, points, voxel_size, visit, stop);
  return result;
}

}  // namespace

Geometry paint_masks(Geometry mesh, const Field& field, std::vector<Mask> masks,
                     const std::stop_token& stop) {
  if (masks.empty()) {
    for (const auto& part : field.parts) masks.push_back({part.first, {{part.first}}});
  }
  const double own_size = constant_value(mesh, "voxel_size");
  const double voxel_size = own_size > 0 ? own_size : field.voxel_size;
  const Points points = (mesh.positions().colwise() - field.origin).cast<float>();
  std::map<std::string, Eigen::ArrayXf> of_part;
  for (const Mask& mask : masks) {
    Eigen::ArrayXf cover = Eigen::ArrayXf::Ones(points.cols());
    for (const MaskTerm& term : mask.region) {
      if (!parameters::PartMasks::Mask::kFalloff.allows(mask.falloff) ||
          !std::isfinite(mask.falloff + term.offset)) {
        throw InputError(fmt::format(
            "The mask {:?} needs finite offsets, and a falloff of at least 0.", mask.name));
      }
      if (!of_part.contains(term.part)) {
        of_part[term.part] =
            distances(field.graph.tape({field.part(term.part).distance}), points, voxel_size, stop);
      }
      const double steepness = 1 / std::max(mask.falloff, 1e-9);
      const Eigen::ArrayXf inside = of_part[term.part].unaryExpr([&](float distance) {
        return static_cast<float>(fade_out((distance - term.offset) * steepness));
      });
      if (term.operation == Operation::kSubtract) {
        cover = cover.min(1 - inside);
      } else if (term.operation == Operation::kIntersect || &term == &mask.region.front()) {
        cover = cover.min(inside);
      } else {
        cover = cover.max(inside);
      }
    }
    paint(mesh, mask.name, paint_value(mask.name, mask.value), cover);
  }
  return mesh;
}

}  // namespace sinew::implicit
