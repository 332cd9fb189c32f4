#include "core/wig/groom/growth.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "core/base/hashed.h"
#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/base/supervisor.h"
#include "core/geometry/curve_points.h"
#include "core/geometry/errors.h"
#include "core/spatial/nearest_points.h"
#include "core/wig/groom/density.h"
#include "core/wig/seat/strand_corrector.h"
#include "core/wig/strand_shape.h"

namespace sinew {
namespace {

using Match = NearestPoints<3>::Match;

/// The fewest points that a strand gets by default.
constexpr int kUsualStrandPoints = 16;
/// The most points that a strand may have.
constexpr int kMostStrandPoints = static_cast<int>(parameters::GrowHair::kPointCount.max);
/// The height over the skin that a grown strand is held to, per unit of length from its root.
constexpr float kLeastStrandSlope = 0.1F;
/// The memory that a grown point needs at least, in bytes.
constexpr int kLeastBytesPerPoint = 16;
/// The memory that a grown strand usually needs apart from its points, in bytes.
constexpr int kUsualBytesPerStrand = 100;
/// The memory that a grown point usually needs, in bytes.
constexpr int kUsualBytesPerPoint = 40;
/// The area that the guides are taken to share, in squares of the scalp's size.
constexpr int kGuidedArea = 2;
/// The least spacing that guides are taken to have, as a share of the scalp's size.
constexpr double kLeastGuideSpacing = 0.02;
/// Skin farther than this from the scalp grows no hair, as a share of the scalp's size.
constexpr double kFarthestFollicle = 0.02;
/// Without a map, how fast density falls with distance from a guide, per guide spacing.
constexpr int kDensityFadeRate = 2;
/// Density is full up to this distance from a guide, in guide spacings times kDensityFadeRate.
constexpr double kDensityFadeStart = 1.2;
/// The density of the trial scatter that calibrates the count, per square of the scalp's size.
constexpr int kTrialDensity = 5000;
/// A trial with fewer roots calibrates nothing, and is kept as it is.
constexpr int kFewestTrialFollicles = 10;
/// Keeps the inverse distance to a guide finite, as a share of the scalp's size.
constexpr double kGuideDistanceEpsilon = 1e-4;
/// A guide is blended only if its heading has this cosine with the nearest guide's.
constexpr float kLeastGuideAgreement = 0.5F;
/// Keeps the sum of a strand's weights positive where its guides are equally far.
constexpr double kLeastGuideWeight = 1e-9;
/// The first normal of every strand's frame: a unit vector that hair is unlikely to grow along.
constexpr std::array kStrandSideways = {0.48, 0.6, 0.64};

/// The skin's triangles that may touch the scalp.
std::vector<int> scalp_triangles(const TriangleMesh& skin, const Scalp& scalp) {
  std::vector<int> triangles;
  for (int t = 0; t < skin.triangle_count(); ++t) {
    const double reach = std::max((skin.corner(t, 0) - skin.centre(t)).norm(),
                                  (skin.corner(t, 1) - skin.centre(t)).norm());
    if (std::abs(scalp.surface().closest(skin.centre(t)).distance) < reach) triangles.push_back(t);
  }
  return triangles;
}

/// The `index`th of an endless list of places in a triangle.
SurfacePoint candidate(const TriangleMesh& skin, int triangle, int index, std::uint32_t seed) {
  const double radial = std::sqrt(hashed(seed, triangle, 3L * index));
  const double turn = hashed(seed, triangle, 3L * index + 1);
  const Vec3 weights(1 - radial, radial * (1 - turn), radial * turn);
  return {triangle, weights,
          Mat3(skin.vertices(Eigen::all, skin.triangles.col(triangle))) * weights};
}

void keep_clear(const StrandCorrector& corrector, const Vec3& origin, double scale,
                StrandSet& strand_set, const std::stop_token& stop) {
  parallel_blocks(strand_set.count(), 64, [&](int begin, int end) {
    throw_if_stopped(stop);
    std::vector<RestPoint> rest(strand_set.points_per_strand);
    std::vector<StrandPoint> points(rest.size());
    for (int s = begin; s < end; ++s) {
      auto strand = strand_set.strand(s);
      for (int k = 0; k < strand.cols(); ++k) {
        points[k] = {origin + strand.col(k).cast<double>()};
        if (k > 0)
          rest[k].arc = rest[k - 1].arc +
                        static_cast<float>((strand.col(k) - strand.col(k - 1)).norm() / scale);
        rest[k].height =
            kLeastStrandSlope * rest[k].arc;  // A hair may leave the skin at a low angle.
        rest[k].pierces = k == 1;
      }
      corrector.clear_of_skin({rest, points});
      for (int k = 1; k < strand.cols(); ++k)
        strand.col(k) = (points[k].position - origin).cast<float>();
    }
  });
}

/// A point has a position and an index at least, and mostly a width too.
MemoryNeed hair_memory(std::size_t strands, int points, std::size_t bytes_per_root) {
  const auto bytes = [&](int each) {
    return static_cast<double>(strands * (bytes_per_root + each));
  };
  return {bytes(kLeastBytesPerPoint * points),
          bytes(kUsualBytesPerStrand + kUsualBytesPerPoint * std::max(points, kUsualStrandPoints)),
          fmt::format("growing {} strands", strands)};
}

}  // namespace

HairGrowth::HairGrowth(const Geometry& guides, const Roots& roots, const Head& source,
                       const Scalp& scalp, const Image* density, const ScatterOptions& options)
    : guides_(as_polylines(guides)),
      roots_(roots),
      source_(source),
      size_(scalp.size()),
      seed_(options.seed) {
  if (guides.kind != Kind::kCurves)
    throw InputError(fmt::format("{}: hair grows from curves, not from cards.", guides.source));
  require_in_range(parameters::GrowHair::kCount, options.count);
  if (density != nullptr) require_uvs(source, *density);
  expect_memory(hair_memory(options.count, 2, 2 * sizeof(Follicle)));
  scatter(scalp, density, options.count);
  measure_guides();
  choose_guides();
}

void HairGrowth::scatter(const Scalp& scalp, const Image* density, int count) {
  const TriangleMesh& skin = source_.skin().mesh();
  const Vec3 origin = scalp.centre();
  Positions projected_roots = roots_.positions;
  for (auto root : projected_roots.colwise()) root = source_.skin().closest(root).position - origin;
  const NearestPoints<3> nearest_root(projected_roots.cast<float>());
  const double spacing =
      std::max(size_ * size_ * kGuidedArea / static_cast<double>(projected_roots.cols()),
               square(kLeastGuideSpacing * size_));
  const auto density_at = [&](const SurfacePoint& place) {
    if (std::abs(scalp.surface().closest(place.position).distance) > kFarthestFollicle * size_)
      return 0.0;
    if (density != nullptr) return sample_map(*density, source_.uv_at(place));
    return fade_out(kDensityFadeRate *
                        nearest_root.nearest((place.position - origin).cast<float>()).distance /
                        std::sqrt(spacing) -
                    kDensityFadeStart);
  };

  // A candidate is kept if its place in its triangle's list is below what the density there asks.
  const std::vector<int> triangles = scalp_triangles(skin, scalp);
  const auto grow = [&](double per_area) {
    std::vector<std::vector<Follicle>> grown(triangles.size());
    parallel_for(static_cast<int>(triangles.size()), 16, [&](int k) {
      const int t = triangles[k];
      const double most = per_area * skin.vector_area(t).norm();
      if (most * skin.triangle_count() >
          std::numeric_limits<std::int32_t>::max() - skin.triangle_count()) {
        throw InputError(fmt::format("{}: too many strands fall in one face. Subdivide its scalp.",
                                     source_.name()));
      }
      for (int index = 0; index < most; ++index) {
        const SurfacePoint place = candidate(skin, t, index, seed_);
        if (index + hashed(seed_, t, 3L * index + 2) >= most * density_at(place)) continue;
        grown[k].push_back({index * skin.triangle_count() + t, place.position,
                            source_.has_uvs() ? source_.uv_at(place) : Eigen::Vector2d::Zero(),
                            scalp.anchor(place.position)});
      }
    });
    follicles_.clear();
    for (const auto& some : grown) follicles_.insert(follicles_.end(), some.begin(), some.end());
  };
  const double trial = kTrialDensity / square(size_);
  grow(trial);
  if (follicles_.size() >= kFewestTrialFollicles)
    grow(trial * count / static_cast<double>(follicles_.size()));
  if (follicles_.empty()) {
    throw InputError(fmt::format(
        "{}: no hair grows from it. Raise the count, or paint white where the guides are.",
        density != nullptr ? density->source : guides_.source));
  }
}

Points HairGrowth::guide_line(const Geometry& guides, int guide) const {
  const auto indices = guides_.element(guide);
  Points line = guides.points(Eigen::all, std::vector<int>(indices.begin(), indices.end()));
  if (roots_.points[guide] != indices.front()) line.rowwise().reverseInPlace();
  return line.colwise() - Eigen::Vector3f(line.col(0));
}

/// At rest, so that the result has the same points on every target and in every frame.
void HairGrowth::measure_guides() {
  points_needed_.resize(guides_.element_count());
  coil_reaches_.resize(guides_.element_count());
  parallel_for(guides_.element_count(), 64, [&](int guide) {
    const Points line = guide_line(guides_, guide);
    points_needed_[guide] = points_to_follow(line, kUsualStrandPoints, kMostStrandPoints);
    coil_reaches_[guide] =
        coil_reach(smoothly_resampled(line, points_needed_[guide].value_or(kMostStrandPoints)));
  });
}

int HairGrowth::points_for_guides() const {
  int points = 0;
  for (int guide = 0; guide < guides_.element_count(); ++guide) {
    const std::optional<int> needed = points_needed_[guide];
    if (!needed) {
      throw InputError(
          fmt::format("{}: strand {} has more coils than {} points can follow. Simplify it, or set "
                      "point_count.",
                      guides_.source, guide, kMostStrandPoints));
    }
    points = std::max(points, *needed);
  }
  return points;
}

void HairGrowth::choose_guides() {
  const Vec3 origin = roots_.positions.col(0);
  const NearestPoints<3> nearest((roots_.positions.colwise() - origin).cast<float>());
  Points headings(3, guides_.element_count());
  for (int guide = 0; guide < headings.cols(); ++guide) {
    const int points = points_needed_[guide].value_or(kMostStrandPoints);
    const Points line = smoothly_resampled(guide_line(guides_, guide), points);
    headings.col(guide) = spine_of(line, coil_reaches_[guide]).col(points / 2).normalized();
  }
  parallel_for(static_cast<int>(follicles_.size()), 512, [&](int s) {
    Follicle& follicle = follicles_[s];
    std::array<Match, kGuides + 1> matches{};
    const int found = nearest.nearest((follicle.position - origin).cast<float>(), matches);
    const auto nearness = [&](int k) {
      return 1 / (matches[k].distance / size_ + kGuideDistanceEpsilon);
    };
    double total = 0;
    for (int k = 0; k < kGuides; ++k) {
      follicle.guides[k] = matches[k < found ? k : 0].index;
      // A guide that heads another way is across a parting, which blending would fill in.
      const bool is_usable =
          k < found &&
          (k == 0 || headings.col(matches[k].index).dot(headings.col(matches[0].index)) >
                         kLeastGuideAgreement);
      follicle.weights[k] =
          is_usable
              ? static_cast<float>(square(nearness(k) - (found > kGuides ? nearness(kGuides) : 0)) +
                                   kLeastGuideWeight)
              : 0;
      total += follicle.weights[k];
    }
    for (float& weight : follicle.weights) weight = static_cast<float>(weight / total);
  });
}

StrandSet HairGrowth::interpolate(const Geometry& guides, const ScalpPose& pose, const Head& target,
                                  int points, std::vector<SurfacePoint>& places) const {
  std::vector<Points> spines(guides.element_count());
  std::vector<Points> coils(spines.size());
  std::vector<double> lengths(spines.size());
  parallel_for(guides.element_count(), 256, [&](int guide) {
    const Points line = smoothly_resampled(guide_line(guides, guide), points);
    spines[guide] = spine_of(line, coil_reaches_[guide]);
    coils[guide] = line - spines[guide];
    lengths[guide] = length_of(spines[guide]);
  });

  const int count = static_cast<int>(follicles_.size());
  StrandSet strand_set{points,
                       Points(3, 1L * count * points),
                       {},
                       pose.overall.scale * size_,
                       seed_,
                       std::vector<std::int32_t>(count),
                       Points(3, count),
                       Points(3, count),
                       std::vector<float>(count)};
  places.resize(count);
  parallel_for(count, 256, [&](int s) {
    const Follicle& follicle = follicles_[s];
    places[s] = target.skin().closest(pose.carry(follicle.anchor));
    Points line = Points::Zero(3, points);
    double length = 0;
    for (int k = 0; k < kGuides; ++k) {
      line += follicle.weights[k] * spines[follicle.guides[k]];
      length += follicle.weights[k] * lengths[follicle.guides[k]];
    }
    if (const double blended = length_of(line); blended > 0)
      line *= static_cast<float>(length / blended);  // Blending shortens.
    line += coils[follicle.guides[0]];
    strand_set.coil_reaches[s] = coil_reaches_[follicle.guides[0]];
    strand_set.strand(s) = line.colwise() + (places[s].position - guides.origin).cast<float>();
    strand_set.ids[s] = follicle.id;
    strand_set.rest_roots.col(s) =
        ((follicle.position - roots_.positions.col(0)) / size_).cast<float>();
    strand_set.sideways.col(s) =
        (pose.overall.rotation * Vec3(kStrandSideways.data())).cast<float>();
  });
  return strand_set;
}

Geometry HairGrowth::to_curves(StrandSet strand_set, const Geometry& guides, const Head& target,
                               const std::vector<SurfacePoint>& places) const {
  Geometry hair{"the hair grown from " + guides.source,
                Kind::kCurves,
                Basis::kLinear,
                guides.axes,
                guides.origin,
                std::move(strand_set.points)};
  hair.corners.resize(hair.point_count());
  std::iota(hair.corners.begin(), hair.corners.end(), 0);
  std::vector<std::int32_t> faces;
  std::vector<float> old_uvs;
  std::vector<float> new_uvs;
  for (int s = 0; s < strand_set.count(); ++s) {
    hair.offsets.push_back((s + 1) * strand_set.points_per_strand);
    faces.push_back(target.face_at(places[s]));
    for (int axis = 0; axis < 2; ++axis) {
      old_uvs.push_back(static_cast<float>(follicles_[s].uv[axis]));
      if (target.has_uvs()) new_uvs.push_back(static_cast<float>(target.uv_at(places[s])[axis]));
    }
  }
  hair.set_attribute({"id", Domain::kElement, 1, std::move(strand_set.ids)});
  hair.set_attribute({"root_face", Domain::kElement, 1, std::move(faces)});
  if (source_.has_uvs())
    hair.set_attribute({"source_root_uv", Domain::kElement, 2, std::move(old_uvs)});
  if (target.has_uvs()) hair.set_attribute({"root_uv", Domain::kElement, 2, std::move(new_uvs)});
  if (!strand_set.widths.empty())
    hair.set_attribute({"width", Domain::kPoint, 1, std::move(strand_set.widths)});
  return hair;
}

Geometry HairGrowth::evaluate(const Geometry& guides, const ScalpPose& pose, const Head& target,
                              const Collider& collider, const GrowOptions& options,
                              const std::stop_token& stop) const {
  require_same_topology(guides_, guides);
  const int points = options.points ? *options.points : points_for_guides();
  require_in_range(parameters::GrowHair::kPointCount, points);
  if (1.0 * points * static_cast<double>(follicles_.size()) > kMostGrownPoints) {
    throw InputError(
        fmt::format("{} strands of {} points pass {:g} points in all. Lower count or point_count.",
                    follicles_.size(), points, kMostGrownPoints));
  }
  expect_memory(hair_memory(follicles_.size(), points, sizeof(SurfacePoint)));
  std::vector<SurfacePoint> places;
  StrandSet strand_set = interpolate(as_polylines(guides), pose, target, points, places);
  for (const HairOperator& styling : options.operators) {
    throw_if_stopped(stop);
    std::vector<double> weights(follicles_.size(), 1);
    if (styling.mask != nullptr) {
      require_uvs(source_, *styling.mask);
      std::ranges::transform(follicles_, weights.begin(),
                             [&](const Follicle& f) { return sample_map(*styling.mask, f.uv); });
    }
    // By its kind and not its index, so that switching one operator off does not reseed the
    // rest.
    strand_set.seed = (styling.style.index() + 1) << 32 | seed_;
    apply(styling, weights, strand_set);
  }
  keep_clear(StrandCorrector(collider, size_, pose.overall.scale, pose.vertices.rowwise().mean()),
             guides.origin, pose.overall.scale, strand_set, stop);
  return to_curves(std::move(strand_set), guides, target, places);
}

}  // namespace sinew
