#include "core/wig/seat/seating.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/geometry/errors.h"
#include "core/wig/multilevel_field.h"

namespace sinew {
namespace {

using Path = HairPaths::Path;
using Cells = std::span<const double>;

/// About the most points, of all layers, that the correction fields are fitted to.
constexpr int kMostSampledPoints = 40'000;
/// The iterations of correction for a groom of strands alone.
constexpr int kStrandRounds = 4;
/// The iterations of correction for a groom with cards.
constexpr int kCardRounds = 18;
/// The most times that a torn strand is evened out and cleared again.
constexpr int kMendingRounds = 3;
/// The weight of a point that must move, where one that need not has 1.
constexpr float kUrgentWeight = 4;
/// A root this near the skin, or a tip this near an accessory, is on it, in scalp sizes.
constexpr double kSeatedOnSkin = 0.06;
/// The least length of strand over which a root's move fades out, as a share of the scalp's size.
constexpr double kRootMoveReach = 0.6;
/// The last iterations for cards, which alone use the finest lattice.
constexpr int kFinestCardRounds = 2;
/// The cells of the lattices for strands, from coarse to fine, as shares of the scalp's size.
constexpr std::array kStrandLatticeCells = {0.5, 0.15};
/// The cells of the lattices for cards, from coarse to fine, as shares of the scalp's size.
constexpr std::array kCardLatticeCells = {0.8, 0.3, 0.1};

/// About the origin of the first layer.
Eigen::AlignedBox3f rest_bounds(const std::vector<PosedLayer>& layers) {
  Eigen::AlignedBox3f box;
  for (const PosedLayer& layer : layers) {
    const Geometry& hair = layer.rest.hair();
    const Vec3 shift = hair.origin - layers.front().rest.hair().origin;
    box.extend(used_bounds(hair).translated(shift.cast<float>()));
  }
  return box;
}

class Seater {
 public:
  Seater(const std::vector<PosedLayer>& layers, const Scalp& scalp, const ScalpPose& pose,
         const Collider& target, const BodyScale& scale, const SeatOptions& options,
         const std::stop_token& stop)
      : layers_(layers),
        pose_(pose),
        target_(target),
        body_scale_(scale),
        options_(options),
        stop_(stop),
        size_(scalp.size()),
        corrector_(target, size_, pose.overall.scale, pose.vertices.rowwise().mean()),
        rest_origin_(layers.front().rest.hair().origin),
        has_cards_(std::ranges::any_of(layers,
                                       [](const PosedLayer& layer) {
                                         return layer.posed.kind == Kind::kMesh && !layer.is_rigid;
                                       })),
        field_(rest_bounds(layers),
               has_cards_ ? Cells(kCardLatticeCells) : Cells(kStrandLatticeCells), size_) {
    for (const PosedLayer& layer : layers) {
      const Geometry& hair = layer.rest.hair();
      if (layer.is_rigid)
        accessories_.push_back(used_bounds(hair).cast<double>().translated(hair.origin));
    }
  }

  std::vector<Geometry> run() {
    choose_samples();
    for (int left = has_cards_ ? kCardRounds : kStrandRounds; left > 0; --left) {
      throw_if_stopped(stop_);
      // A card's vertices cannot spread a correction among themselves, so the broadest field goes
      // first and alone.
      const std::size_t levels = !has_cards_                ? 2
                                 : left > kCardRounds / 2   ? 1
                                 : left > kFinestCardRounds ? 2
                                                            : 3;
      current_ += field_.add(corrections(), sample_rest_, levels).cast<double>();
    }
    std::vector<Geometry> results;
    results.reserve(layers_.size());
    for (const PosedLayer& layer : layers_) results.push_back(moved_by_fields(layer));
    for (std::size_t k = 0; k < layers_.size(); ++k) {
      Geometry& result = results[k];
      result = layers_[k].is_rigid
                   ? rigid_copy(layers_[k].rest.hair(), result)
                   : deformed(layers_[k].rest.hair(), result.origin, corrected(k, result));
      result.axes = pose_.axes;
    }
    return results;
  }

 private:
  /// One of the paths that the fields are found from.
  struct Sample {
    std::size_t layer;
    const Path* path;
    int first_point;
    std::optional<StrandPoint> seat;  // Of a root on the skin.
  };

  /// Gives the points of a path the shape that is wanted of it, in its length on the new body.
  void set_shapes(const PosedLayer& layer, const Path& path, std::span<StrandPoint> points) const {
    Vec3 before = points[0].shape = layer.rest.position(layer.shaped, path.begin);
    for (int k = 1; k < path.end - path.begin; ++k) {
      const Vec3 here = layer.rest.position(layer.shaped, path.begin + k);
      points[k].shape = points[k - 1].shape + body_scale_((before + here) / 2) * (here - before);
      before = here;
    }
  }

  void choose_samples() {
    int point_count = 0;
    for (std::size_t layer = 0; layer < layers_.size(); ++layer) {
      const HairPaths& rest = layers_[layer].rest;
      const std::size_t stride = rest.slot_count() * layers_.size() / kMostSampledPoints + 1;
      first_slots_.push_back(stride == 1 ? point_count : -1);
      for (std::size_t p = 0; p < rest.paths().size(); p += stride) {
        samples_.push_back({layer, &rest.paths()[p], point_count});
        point_count += rest.paths()[p].end - rest.paths()[p].begin;
      }
    }
    points_.resize(point_count);
    current_.resize(3, point_count);
    sample_rest_.resize(3, point_count);
    parallel_for(static_cast<int>(samples_.size()), 32, [&](int s) {
      Sample& sample = samples_[s];
      const PosedLayer& layer = layers_[sample.layer];
      for (int slot = sample.path->begin, k = sample.first_point; slot < sample.path->end;
           ++slot, ++k) {
        current_.col(k) = layer.rest.position(layer.posed, slot);
        sample_rest_.col(k) =
            (layer.rest.position(layer.rest.hair(), slot) - rest_origin_).cast<float>();
      }
      set_shapes(layer, *sample.path, std::span(points_).subspan(sample.first_point));
      // A root off the skin belongs to whatever it starts in, and stays where its shell took it.
      const double height = layer.rest.rest(*sample.path)[0].height;
      if (const auto& root = sample.path->root; root && height < kSeatedOnSkin * size_)
        sample.seat =
            corrector_.project_to_height(pose_.carry(*root), pose_.overall.scale * height);
    });
  }

  [[nodiscard]] bool is_tied(const Vec3& rest_tip) const {
    return std::ranges::any_of(accessories_, [&](const auto& box) {
      return box.exteriorDistance(rest_tip) < kSeatedOnSkin * size_;
    });
  }

  /// The move that each sampled point would make alone, and then its weight.
  Eigen::Matrix4Xf corrections() {
    Eigen::Matrix4Xf result(4, current_.cols());
    parallel_for(static_cast<int>(samples_.size()), 4, [&](int s) {
      const auto& [layer, path, first, seat] = samples_[s];
      const auto rest = layers_[layer].rest.rest(*path);
      const Strand strand{rest, {&points_[first], rest.size()}, path->root.has_value()};
      for (int k = 0; k < std::ssize(rest); ++k)
        strand.points[k].position = current_.col(first + k);
      if (path->root) {
        const double height = pose_.overall.scale * rest[0].height;
        corrector_.move_root(
            strand, seat ? *seat : corrector_.project_to_height(strand.points[0].position, height),
            kRootMoveReach);
      }
      // A strand that ends in a band would be drawn out of it.
      if (!is_tied(layers_[layer].rest.position(layers_[layer].shaped, path->end - 1)))
        corrector_.restore_lengths(strand, options_.keep_length);
      const bool was_lifted = corrector_.lift(strand, options_.clearance);
      for (int k = 0; k < std::ssize(rest); ++k) {
        result.col(first + k)
            << (strand.points[k].position - current_.col(first + k)).cast<float>(),
            was_lifted || (k == 0 && path->root) ? kUrgentWeight : 1;
      }
    });
    return result;
  }

  /// Only the points of the result are set.
  [[nodiscard]] Geometry moved_by_fields(const PosedLayer& layer) const {
    const Geometry& hair = layer.rest.hair();
    const Points rest = hair.points.colwise() + (hair.origin - rest_origin_).cast<float>();
    Geometry result{.origin = layer.posed.origin, .points = layer.posed.points};
    field_.displace(rest, result.points);
    return result;
  }

  static Geometry rigid_copy(const Geometry& rest, const Geometry& moved) {
    const Positions positions = rest.positions();
    return deformed(rest, fit_similarity(positions, moved.positions()).apply(positions));
  }

  [[nodiscard]] Points corrected(std::size_t index, const Geometry& moved) const {
    const PosedLayer& layer = layers_[index];
    const auto& paths = layer.rest.paths();
    Points by_slot(3, layer.rest.slot_count());  // Because strands may share a point.
    std::optional<ProbeGrid> probes;
    if (first_slots_[index] < 0) probes.emplace(target_, moved);
    parallel_blocks(static_cast<int>(paths.size()), 8, [&](int begin, int end) {
      throw_if_stopped(stop_);
      std::vector<StrandPoint> points;
      for (const Path& path : std::span(paths).subspan(begin, end - begin)) {
        if (layer.rest.point_of(path.begin) < 0) continue;
        points.clear();
        for (int slot = path.begin; slot < path.end; ++slot) {
          const Vec3 position = layer.rest.position(moved, slot);
          // What is known of the free space around it saves most probes.
          points.push_back({.position = position,
                            .probe = probes ? probes->near(position)
                                            : points_[first_slots_[index] + slot].probe});
        }
        set_shapes(layer, path, points);
        const Strand strand{layer.rest.rest(path), points, path.root.has_value()};
        corrector_.restore_curls(strand);
        if (path.root)
          corrector_.move_root(strand,
                               corrector_.project_to_height(
                                   points[0].position, pose_.overall.scale * strand.rest[0].height),
                               0);
        corrector_.clear_of_skin(strand);
        // In a crease too tight for it, a strand is left a little buried rather than torn.
        for (int round = 0; corrector_.spread_stretch(strand) && round < kMendingRounds; ++round)
          corrector_.clear_of_skin(strand);
        for (int slot = path.begin; slot < path.end; ++slot) {
          by_slot.col(slot) = (points[slot - path.begin].position - moved.origin).cast<float>();
        }
      }
    });
    Points result = moved.points;
    for (int slot = 0; slot < by_slot.cols(); ++slot) {
      if (layer.rest.point_of(slot) >= 0) result.col(layer.rest.point_of(slot)) = by_slot.col(slot);
    }
    return result;
  }

  const std::vector<PosedLayer>& layers_;
  const ScalpPose& pose_;
  const Collider& target_;
  const BodyScale& body_scale_;
  const SeatOptions& options_;
  const std::stop_token& stop_;
  double size_;
  StrandCorrector corrector_;
  Vec3 rest_origin_;
  bool has_cards_;
  MultilevelField field_;  // Over the hair at rest.
  std::vector<Eigen::AlignedBox3d> accessories_;
  std::vector<Sample> samples_;
  std::vector<int> first_slots_;  // Of each layer in `points_`, or -1 unless all of it is there.
  std::vector<StrandPoint> points_;
  Positions current_;
  Points sample_rest_;
};

}  // namespace

std::vector<Geometry> seat_groom(const std::vector<PosedLayer>& layers, const Scalp& scalp,
                                 const ScalpPose& pose, const Collider& target,
                                 const BodyScale& scale, const SeatOptions& options,
                                 const std::stop_token& stop) {
  require_in_range(parameters::SeatHair::kClearance, options.clearance);
  require_in_range(parameters::SeatHair::kKeepLength, options.keep_length);
  for (const PosedLayer& layer : layers) {
    require_same_topology(layer.rest.hair(), layer.posed);
    require_same_topology(layer.rest.hair(), layer.shaped);
  }
  return Seater(layers, scalp, pose, target, scale, options, stop).run();
}

}  // namespace sinew
