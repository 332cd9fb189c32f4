#include "core/wearing/trunk_weights.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/base/easing.h"
#include "core/base/scalar.h"

namespace sinew {
namespace {

// Hair passes from the head to the trunk over this many radii of the skull. A shorter way would
// stretch it when the head turns. A big head's hair has only a short trunk to do it in.
constexpr double kBlendRadii = 1.5;
constexpr double kLeastBlendRadii = 0.5;
constexpr double kMostBlendShareOfTrunk = 0.6;
// Of a point's distances to the head and to the trunk, the share that is to the head. Below the
// first it stands off the head, as an afro does. Above the second it lies on the trunk.
constexpr double kStandingRatio = 0.45;
constexpr double kLyingRatio = 0.8;
/// A triangle is of the trunk if the spine has this much of its weight.
constexpr double kLeastSpineWeight = 0.2;
/// The width of a patch, in blend lengths.
constexpr double kPatchWidth = 0.3;
constexpr int kBlendedPatches = 16;
constexpr double kMostSamplesAlongEdge = 32;

double blend_length_of(const Anatomy& anatomy, const Skull& skull) {
  const std::optional<Vec3> neck = anatomy.landmark("neck");
  const std::optional<Vec3> hips = anatomy.landmark("hips");
  if (!neck || !hips) return kBlendRadii * skull.radius;
  return std::clamp(kMostBlendShareOfTrunk * (*neck - *hips).norm(),
                    kLeastBlendRadii * skull.radius, kBlendRadii * skull.radius);
}

/// What the head and the spine have of them. A jaw's weight counts as the head's.
WeightSum along_spine(const WeightSum& weights, const HeadJoints& joints) {
  WeightSum kept;
  for (const auto& [joint, weight] : weights.terms()) {
    if (joints.is_in_head[joint]) kept.add(joints.head, weight);
    if (joints.is_spine[joint]) kept.add(joint, weight);
  }
  return kept;
}

}  // namespace

TrunkWeights::TrunkWeights(const RiggedSurface& body, const HeadJoints& joints,
                           const Anatomy& anatomy, const Skull& skull)
    : origin_(skull.centre), blend_length_(blend_length_of(anatomy, skull)) {
  std::vector<int> head;
  std::vector<int> trunk;
  for (int triangle = 0; triangle < body.mesh().triangle_count(); ++triangle) {
    if (body.mesh().vector_area(triangle).isZero(0)) continue;
    const WeightSum weights = body.weights_at(triangle);
    if (weights.total_of(joints.is_in_head) > 0.5) {
      head.push_back(triangle);
    } else if (weights.total_of(joints.is_spine) > kLeastSpineWeight) {
      trunk.push_back(triangle);
    }
  }
  if (head.empty() || trunk.empty()) return;
  gather_patches(body, joints, trunk);
  if (patches_.empty()) return;
  Points centres(3, std::ssize(patches_));
  for (Eigen::Index k = 0; k < centres.cols(); ++k)
    centres.col(k) = (patches_[k].moment / patches_[k].area).cast<float>();
  surfaces_ = {ClosestPointQuery(submesh(body.mesh(), head)),
               ClosestPointQuery(submesh(body.mesh(), trunk)), NearestPoints<3>(centres)};
}

void TrunkWeights::gather_patches(const RiggedSurface& body, const HeadJoints& joints,
                                  const std::vector<int>& triangles) {
  const double width = kPatchWidth * blend_length_;
  std::map<std::array<double, 3>, Patch> cells;
  for (const int triangle : triangles) {
    Mat3 corners;
    for (int k = 0; k < 3; ++k) corners.col(k) = body.mesh().corner(triangle, k) - origin_;
    const double span = (corners.rowwise().maxCoeff() - corners.rowwise().minCoeff()).maxCoeff();
    const auto steps = static_cast<int>(std::min(std::ceil(span / width), kMostSamplesAlongEdge));
    const double area = body.mesh().vector_area(triangle).norm() / (0.5 * steps * (steps + 1));
    for (int i = 0; i < steps; ++i) {
      for (int j = 0; i + j < steps; ++j) {
        const Vec3 place = (Vec3(i, j, steps - 1 - i - j).array() + 1.0 / 3) / steps;
        const WeightSum weights = along_spine(body.weights_at(triangle, place), joints);
        if (weights.terms().empty()) continue;
        const Vec3 position = corners * place;
        const Vec3 cell = (position / width).array().floor();
        Patch& patch = cells[{cell.x(), cell.y(), cell.z()}];
        patch.area += area;
        patch.moment += area * position;
        patch.weights.add(weights, area / weights.total());
      }
    }
  }
  patches_.reserve(cells.size());
  for (auto& [cell, patch] : cells) patches_.push_back(std::move(patch));
}

double TrunkWeights::share_at(const Vec3& place, double distance_from_root) const {
  if (!surfaces_) return 0;
  const double to_head = std::abs(surfaces_->head.closest(place).distance);
  const double away = 1 - fade_out(std::min(to_head, distance_from_root) / blend_length_);
  if (away == 0) return 0;
  const double ratio = to_head / (to_head + std::abs(surfaces_->trunk.closest(place).distance));
  return away * eased(ratio, kStandingRatio, kLyingRatio);
}

// The farthest of the patches counts for nothing, so that none enters the blend with a jump.
WeightSum TrunkWeights::weights_at(const Vec3& place) const {
  if (!surfaces_) return {};
  std::array<NearestPoints<3>::Match, kBlendedPatches> matches{};
  const int count = surfaces_->patches.nearest((place - origin_).cast<float>(), matches);
  const double reach = matches.at(count - 1).distance * (count < kBlendedPatches ? 2.0 : 1.0);
  WeightSum sum;
  for (const auto& [patch, distance] : std::span(matches).first(count))
    sum.add(patches_[patch].weights, reach > 0 ? square(1 - square(distance / reach)) : 0);
  if (sum.terms().empty()) sum = patches_[matches[0].index].weights;
  WeightSum unit;
  unit.add(sum, 1 / sum.total());
  return unit;
}

}  // namespace sinew
