#include "core/implicit/meshing/lost_features.h"

#include <algorithm>
#include <optional>

#include "core/base/hashed.h"
#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/implicit/meshing/batched_evaluation.h"
#include "core/spatial/nearest_points.h"

namespace sinew::implicit {
namespace {

constexpr Eigen::Index kThicknessSamples = 2048;
constexpr Eigen::Index kThicknessLines = 16;
constexpr float kParallelCosine = 0.9F;
/// In voxels. Nearer than this to the mesh, a miss is the tip of a spike or the edge of a sheet.
constexpr double kLostPieceDistance = 4;
constexpr std::size_t kMostLostPieces = 1000;

Eigen::ArrayXf values_at(const Tape& tape, const Points& points, const std::stop_token& stop) {
  Eigen::ArrayXf values(points.cols());
  const auto visit = [&](Batch& batch, int first, int count) {
    batch.run(count);
    values.segment(first, count) = lanes(batch.value(0)).head(count);
  };
  evaluate_in_batches(tape, points, 0, visit, stop);
  return values;
}

/// The index of its least outside sample, of those with no lesser neighbour in the block.
std::optional<int> deepest_dip(const SampledBlock& block) {
  constexpr int kRow = kBlockSide;
  constexpr int kPlane = kRow * kRow;
  constexpr int kSamples = kRow * kPlane;
  // Rows and planes run on into the next, which can hide a dip only if the body is in the block.
  Eigen::Array<float, kSamples + 2 * kPlane, 1> padded;
  padded.head<kPlane>() = padded.tail<kPlane>() = HUGE_VALF;
  padded.segment<kSamples>(kPlane) = Eigen::Array<float, kSamples, 1>::Map(block.values.data());
  const auto moved = [&](int by) { return padded.segment<kSamples>(kPlane + by); };
  const Eigen::Array<float, kSamples, 1> margins = (moved(1)
                                                        .min(moved(-1))
                                                        .min(moved(kRow))
                                                        .min(moved(-kRow))
                                                        .min(moved(kPlane))
                                                        .min(moved(-kPlane)) -
                                                    moved(0))
                                                       .min(moved(0));
  if (margins.maxCoeff() < 0) return std::nullopt;
  int deepest = 0;
  (margins < 0).select(HUGE_VALF, moved(0)).minCoeff(&deepest);
  return deepest;
}

/// Each centre with each offset.
Points spread_about(const Points& centres, const Points& offsets) {
  Points points(3, centres.cols() * offsets.cols());
  for (Eigen::Index k = 0; k < centres.cols(); ++k)
    points.middleCols(k * offsets.cols(), offsets.cols()) = offsets.colwise() + centres.col(k);
  return points;
}

/// Those that are dips beside the samples of other blocks too.
Points true_dips(const Tape& tape, const Points& dips, float voxel_size,
                 const std::stop_token& stop) {
  Points star(3, 7);
  star << Eigen::Vector3f::Zero(), Eigen::Matrix3f::Identity(), -Eigen::Matrix3f::Identity();
  const Eigen::ArrayXf values = values_at(tape, spread_about(dips, voxel_size * star), stop);
  std::vector<int> kept;
  for (int k = 0; k < dips.cols(); ++k) {
    const auto around = values.segment<6>(7L * k + 1);
    if ((around >= values[7L * k]).all() && (around > values[7L * k]).any()) kept.push_back(k);
  }
  return dips(Eigen::all, kept);
}

}  // namespace

ThinParts thin_parts(const Tape& tape, const FittedMesh& fitted, double voxel_size,
                     const std::stop_token& stop) {
  const Eigen::Index total = fitted.mesh.points.cols();
  const Eigen::Index count = std::min(total, kThicknessSamples);
  const auto voxel = static_cast<float>(voxel_size);
  Points inwards(3, count);
  Points beneath(3, count);
  for (Eigen::Index k = 0; k < count; ++k) {
    inwards.col(k) = -fitted.normals.col(k * total / count);
    beneath.col(k) = fitted.mesh.points.col(k * total / count) + voxel * inwards.col(k);
  }
  std::vector<int> is_thin(count);
  const auto visit = [&](Batch& batch, int first, int lane_count) {
    batch.run_with_slopes(lane_count);
    for (int lane = 0; lane < lane_count; ++lane) {
      const Eigen::Vector3f slope(batch.slope(0, 0)[lane], batch.slope(0, 1)[lane],
                                  batch.slope(0, 2)[lane]);
      is_thin[first + lane] =
          static_cast<int>(batch.value(0)[lane] > 0 &&
                           slope.normalized().dot(inwards.col(first + lane)) > kParallelCosine);
    }
  };
  evaluate_in_batches(tape, beneath, 0, visit, stop);

  // The vertices of a broken mesh may be off the surface, so each line starts outside it.
  constexpr int kSteps = Batch::kLanes;
  const float step = 2 * voxel / kSteps;
  const auto thin_count = std::ranges::count(is_thin, 1);
  if (thin_count == 0) return {};
  const auto stride = 1 + thin_count / kThicknessLines;
  std::vector<double> thicknesses;
  for (Eigen::Index k = 0, seen = 0; k < count; ++k) {
    if (is_thin[k] == 0 || seen++ % stride != 0) continue;
    const Points back =
        -step * inwards.col(k) * Eigen::RowVectorXf::LinSpaced(kSteps, 0, kSteps - 1);
    const auto inside = (values_at(tape, back.colwise() + beneath.col(k), stop) < 0).count();
    thicknesses.push_back(step * static_cast<float>(std::max<Eigen::Index>(inside, 1)));
  }
  return {static_cast<double>(thin_count) / static_cast<double>(count),
          percentile(thicknesses, 0.25)};
}

Points dips_in(const SampledBlocks& blocks, const Lattice& lattice) {
  std::vector<std::optional<int>> found(blocks.size());
  parallel_for(static_cast<int>(blocks.size()), 256,
               [&](int b) { found[b] = deepest_dip(*blocks[b]); });
  std::vector<float> places;
  for (std::size_t b = 0; b < blocks.size(); ++b) {
    const std::optional<int> sample = found[b];
    if (!sample) continue;
    const Eigen::Vector3i at =
        blocks[b]->corner + Eigen::Vector3i(*sample >> 6, *sample >> 3 & 7, *sample & 7);
    for (int axis = 0; axis < 3; ++axis) places.push_back(lattice.position(axis, at[axis]));
  }
  return Points::Map(places.data(), 3, std::ssize(places) / 3);
}

Points lost_pieces(const Field& field, const Tape& tape, const Points& dips,
                   const Points& mesh_points, double voxel_size, const std::stop_token& stop) {
  const auto voxel = static_cast<float>(voxel_size);
  const Points centres = true_dips(tape, dips, voxel, stop);
  // A fifth of a voxel apart, over the cell about a sample.
  constexpr int kSide = 6;
  Points cube(3, kSide * kSide * kSide);
  for (int k = 0; k < cube.cols(); ++k) {
    const Eigen::Array3i at(k / (kSide * kSide), k / kSide % kSide, k % kSide);
    cube.col(k) = voxel * (at.cast<float>() / (kSide - 1) - 0.5F);
  }
  const double apart = kLostPieceDistance * voxel_size;
  std::optional<NearestPoints<3>> mesh;
  std::vector<int> lost;
  for (int k = 0; k < centres.cols() && lost.size() < kMostLostPieces; ++k) {
    const Eigen::Vector3f centre = centres.col(k);
    const auto is_melting_here = [&](const Proxy& proxy) {
      return proxy.presence < 1 &&
             (field.origin + centre.cast<double>() - proxy.centre).norm() < proxy.radius + apart;
    };
    const auto is_beside = [&](int other) { return (centres.col(other) - centre).norm() < apart; };
    if (std::ranges::any_of(field.proxies, is_melting_here) ||
        std::ranges::any_of(lost, is_beside) ||
        !(values_at(tape, cube.colwise() + centre, stop) < 0).any())
      continue;
    if (!mesh && mesh_points.cols() > 0) mesh.emplace(mesh_points);
    if (!mesh || mesh->nearest(centre).distance > apart) lost.push_back(k);
  }
  return centres(Eigen::all, lost);
}

bool has_body_anywhere(const Field& field, const Tape& tape, double voxel_size) {
  constexpr int kNewtonSteps = 32;
  Batch batch(tape);
  for (int axis = 0; axis < 3; ++axis) {
    for (int lane = 0; lane < Batch::kLanes; ++lane) {
      batch.position[axis][lane] =
          static_cast<float>(field.bounds.min()[axis] - field.origin[axis] +
                             hashed(lane, axis, 0) * field.bounds.sizes()[axis]);
    }
  }
  for (int step = 0; step < kNewtonSteps; ++step) {
    batch.run_with_slopes();
    const Lanes values = lanes(batch.value(0));
    if ((values <= 0).any()) return true;
    Lanes steepness = Lanes::Zero();
    for (int axis = 0; axis < 3; ++axis) steepness += lanes(batch.slope(0, axis)).square();
    steepness = steepness.sqrt();
    // Each step aims a little past the surface.
    const Lanes factors = (values / steepness + static_cast<float>(0.1 * voxel_size)) / steepness;
    for (int axis = 0; axis < 3; ++axis) {
      const Lanes move = factors * lanes(batch.slope(0, axis));
      lanes(batch.position[axis]) -= move.isFinite().select(move, 0);
    }
  }
  return false;
}

}  // namespace sinew::implicit
