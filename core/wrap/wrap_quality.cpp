#include "core/wrap/wrap_quality.h"

#include <Eigen/SVD>

#include <cmath>

#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/wrap/affine_icp.h"

namespace sinew {
namespace {

constexpr double kNear = 0.005;
constexpr double kCollapsedArea = 0.05;

struct Gaps {
  double left = 0;
  double overhang = 0;
  double reversed = 0;
};

/// A vertex well past an open border has nothing to reach, so it is counted apart.
Gaps measure_gaps(const WrapOutcome& outcome) {
  const int count = outcome.placed.skin.rest.vertex_count();
  std::vector<SurfacePoint> feet(count);
  parallel_for(count, 512, [&](int vertex) {
    feet[vertex] = outcome.target.closest(outcome.wrapped.col(vertex));
  });
  const Eigen::VectorXd areas = vertex_areas(outcome.placed.skin.rest);
  const Positions normals = vertex_normals({outcome.wrapped, outcome.placed.skin.rest.triangles});
  std::vector<double> gaps;
  gaps.reserve(count);
  double free_area = 0;
  double overhanging_area = 0;
  double reversed_area = 0;
  for (int vertex = 0; vertex < count; ++vertex) {
    if (outcome.placed.skin.freedom[vertex] < 0.5) continue;
    const double gap = std::abs(feet[vertex].distance) / outcome.diagonal;
    free_area += areas[vertex];
    if (feet[vertex].on_border && gap > kNear) {
      overhanging_area += areas[vertex];
    } else {
      gaps.push_back(gap);
      const double cosine = normals.col(vertex).dot(outcome.target.smooth_normal(feet[vertex]));
      if (gap <= kNear && cosine < -0.5) reversed_area += areas[vertex];
    }
  }
  if (free_area == 0) return {};
  return {percentile(std::move(gaps), 0.95), overhanging_area / free_area,
          reversed_area / free_area};
}

struct Damage {
  double flipped_faces = 0;
  double flipped_share = 0;
  double collapsed_share = 0;
  double area = 0;
};

Damage measure_damage(const WrapOutcome& outcome) {
  const TriangleMesh wrapped{outcome.wrapped, outcome.placed.skin.rest.triangles};
  const std::vector<int>& faces = outcome.placed.skin.face_of_triangle;
  Damage damage;
  double face_count = 0;
  double area = 0;
  for (int t = 0; t < wrapped.triangle_count();) {
    Vec3 before = Vec3::Zero();
    Vec3 after = Vec3::Zero();
    for (const int face = faces[t]; t < wrapped.triangle_count() && faces[t] == face; ++t) {
      before += outcome.placed.original.vector_area(t);
      after += wrapped.vector_area(t);
    }
    face_count += 1;
    area += before.norm();
    damage.area += after.norm();
    if (before.dot(after) < 0) damage.flipped_faces += 1;
    if (after.norm() < kCollapsedArea * before.norm()) damage.collapsed_share += before.norm();
  }
  damage.flipped_share = damage.flipped_faces / face_count;
  damage.collapsed_share /= area;
  return damage;
}

}  // namespace

std::vector<Figure> wrap_figures(const WrapOutcome& outcome, const WrapOptions& options) {
  const bool relaxes = options.mode == WrapMode::kRelax;
  // No affine map fits unlike shapes closely, so what it leaves is no fault.
  const auto when_relaxed = [&](const char* name, double value, double limit, const char* advice) {
    return relaxes ? Figure{name, value, limit, advice} : Figure{name, value};
  };
  const AffineFit fit = outcome.placed.fit.value_or(AffineFit{});
  const Gaps gaps = measure_gaps(outcome);
  const Damage damage = measure_damage(outcome);
  std::vector<Figure> figures = {
      when_relaxed("distance_left", gaps.left, 0.01 + 0.04 * options.stiffness,
                   "Part of the source has not reached the target. Add landmarks, or mask what the "
                   "target lacks, such as the inside of a mouth."),
      when_relaxed("overhang_share", gaps.overhang, 0.5,
                   "Most of the source lies past the target's open borders. Add landmarks, or mask "
                   "what the target lacks."),
      {"uncovered_share",
       std::max(0.0, 1 - damage.area / vertex_areas(outcome.target.mesh()).sum()), 0.97,
       "The source has shrunk to a speck on the target. Add landmarks, or mask the parts of the "
       "target that it should not cover."},
      {"flipped_faces", damage.flipped_faces},
      {"alignment_strain", fit.strain, 0.95 * kMostStrain,
       "The source collapses or is drawn out to fit. Check that the target is whole and of a like "
       "shape, or add landmarks."}};
  if (relaxes) {
    figures.push_back({"flipped_face_share", damage.flipped_share, 0.02,
                       "The mesh folds over itself. Add landmarks near the folds, mask what the "
                       "target lacks, or raise the stiffness."});
    figures.push_back({"reversed_area_share", gaps.reversed, 0.15,
                       "The source is pressed flat, and lies with its back to the target. Check "
                       "that the target is whole, or mask what it lacks."});
    figures.push_back({"collapsed_area_share", damage.collapsed_share, 0.05,
                       "Part of the source has shrunk to nothing. Mask what the target lacks, or "
                       "raise the stiffness."});
    figures.push_back(
        {"untangled_share", outcome.folded_share, 0.02,
         "The source had to be unfolded in many places, so its features are not on the "
         "target's. Add landmarks on the eyes, nose, mouth and ears."});
    figures.push_back({"new_crossings", static_cast<double>(outcome.crossings.size())});
  } else {
    const Vec3 scales = Eigen::JacobiSVD<Mat3>(fit.map.linear()).singularValues();
    figures.push_back({"largest_scale", scales[0]});
    figures.push_back({"middle_scale", scales[1]});
    figures.push_back({"smallest_scale", scales[2]});
  }
  if (const auto& [reached, goals] = outcome.landmarks; goals.cols() > 0) {
    figures.push_back(when_relaxed(
        "landmark_error", (reached - goals).colwise().norm().maxCoeff() / outcome.diagonal, 0.01,
        "The landmarks or curves disagree. Look for two that are swapped, or too close together."));
  }
  return figures;
}

}  // namespace sinew
