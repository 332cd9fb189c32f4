#include "core/anatomy/head_mirror.h"

#include <algorithm>
#include <cmath>

#include "core/anatomy/head_search.h"
#include "core/base/scalar.h"
#include "core/spatial/closest_point.h"
#include "core/spatial/nearest_points.h"

// Lengths are in radii of the skull.
namespace sinew {
namespace {

/// How far from the skull's centre a snout or an ear is still head.
constexpr double kHeadReach = 2.4;
constexpr int kHeadSamples = 120;
constexpr int kDetailSamples = 60;
/// A sample that is this far from the reflected head has no match.
constexpr double kMirrorTolerance = 0.2;
/// What the details count for, beside the surface. On a round head they are all that there is.
constexpr double kDetailWeight = 0.3;
/// What a quarter turn from the expected plane adds to a mismatch. It settles a plain ball.
constexpr double kTurnCost = 0.04;
/// What a radian of roll adds. A rolled plane can mirror a snout onto a neck.
constexpr double kRollCost = 0.2;
/// A plane whose mismatch is within this of the best is nearly as good.
constexpr double kMirrorTie = 0.07;
/// Smaller turns than this are the noise of the search.
constexpr double kLeastTurn = 3 * kDegree;

/// `sums` is the running sum of the weights of the places.
Positions drawn_from(const Positions& places, const std::vector<double>& sums, int count) {
  Positions samples(3, sums.empty() ? 0 : count);
  for (int k = 0; k < samples.cols(); ++k) {
    samples.col(k) =
        places.col(std::ranges::lower_bound(sums, sums.back() * (k + 0.5) / count) - sums.begin());
  }
  return samples;
}

/// Evenly by area, but more of them where the head stands out from its skull.
Positions head_samples(const TriangleMesh& head, const Ball& skull) {
  constexpr int kPerTriangle = 3;
  Positions places(3, kPerTriangle * head.triangle_count());
  std::vector<double> sums;
  for (int k = 0; k < places.cols(); ++k) {
    const int t = k / kPerTriangle;
    places.col(k) = (head.centre(t) + head.corner(t, k % kPerTriangle)) / 2;
    const Vec3 offset = (places.col(k) - skull.centre) / skull.radius;
    const double weight = offset.norm() < kHeadReach && offset.y() > -kChinDepthInRadii
                              ? std::clamp(offset.norm() - 0.8, 0.05, 0.7)
                              : 0;
    sums.push_back((k > 0 ? sums.back() : 0) + weight * head.vector_area(t).norm());
  }
  return drawn_from(places, sums, kHeadSamples);
}

/// The creases and small pieces of a face, which mirror each other if the face does.
class DetailMatcher {
 public:
  DetailMatcher(const Surface& surface, const Body& body, const Ball& skull) : skull_(skull) {
    const auto details = surface.details_beside({skull.centre, 2 * skull.radius});
    Positions places(3, details.size());
    std::vector<double> sums;
    for (const Surface::Detail& detail : details) {
      const double relief = body.has_piece[detail.piece] ? relief_of(surface, detail, skull) : 0;
      if (relief == 0 || detail.position.y() < skull.centre.y() - kChinDepthInRadii * skull.radius)
        continue;
      places.col(std::ssize(sums)) = detail.position;
      sums.push_back((sums.empty() ? 0 : sums.back()) + relief);
    }
    if (sums.empty()) return;
    samples_ = drawn_from(places, sums, kDetailSamples);
    nearest_.emplace(local(places.leftCols(std::ssize(sums))));
    weight_ = sums.back() / (sums.back() + 10);  // A few creases may be chance.
  }

  [[nodiscard]] double mismatch(const Mirror& mirror) const {
    if (!nearest_) return 0;
    const Eigen::Matrix3Xf reflected = local(mirror.reflect(samples_));
    double sum = 0;
    for (const auto& sample : reflected.colwise())
      sum += std::min(nearest_->nearest(sample).distance / (2 * kMirrorTolerance), 1.0);
    return weight_ * sum / kDetailSamples;
  }

 private:
  [[nodiscard]] Eigen::Matrix3Xf local(const Positions& places) const {
    return ((places.colwise() - skull_.centre) / skull_.radius).cast<float>();
  }

  Ball skull_;
  Positions samples_;
  std::optional<NearestPoints<3>> nearest_;
  double weight_ = 0;
};

/// The planes between the largest pairs of pieces. They are exact, however the head is rolled.
std::vector<Mirror> planes_between(std::vector<PiecePair> pairs) {
  constexpr std::size_t kMostPairs = 6;
  std::ranges::stable_sort(pairs, std::greater{}, &PiecePair::size);
  pairs.resize(std::min(pairs.size(), kMostPairs));
  std::vector<Mirror> planes(pairs.size());
  std::ranges::transform(pairs, planes.begin(), [](const PiecePair& pair) {
    const Vec3 across = (pair.first - pair.second).normalized();
    return Mirror{(pair.first + pair.second) / 2, std::atan2(-across.z(), across.x()),
                  std::asin(across.y())};
  });
  return planes;
}

}  // namespace

std::vector<Mirror> head_mirrors(const Surface& surface, const Body& body, const Ball& skull,
                                 bool keeps_facing) {
  std::vector<int> near;
  for (int t = 0; t < surface.mesh.triangle_count(); ++t) {
    if (body.has_piece[surface.pieces.of_triangle[t]] &&
        (surface.mesh.centre(t) - skull.centre).norm() < (kHeadReach + 0.4) * skull.radius)
      near.push_back(t);
  }
  if (near.empty()) return {{skull.centre}};
  const ClosestPointQuery head(submesh(surface.mesh, near));
  const Positions samples = head_samples(head.mesh(), skull);
  const DetailMatcher details(surface, body, skull);
  const Vec3 expected =
      body.mirror.is_plain() && !keeps_facing ? body.mirror.normal() : Vec3::UnitX();
  const auto mismatch = [&](const Mirror& mirror) {
    const double turn = std::max(1 - square(mirror.normal().dot(expected)), 0.0);
    if (keeps_facing && turn > 0.5) return HUGE_VAL;
    double sum = 0;
    const Positions reflected = mirror.reflect(samples);
    for (const auto& sample : reflected.colwise())
      sum += std::min(std::abs(head.closest(sample).distance) / (kMirrorTolerance * skull.radius),
                      1.0);
    return std::lerp(sum / kHeadSamples, details.mismatch(mirror), kDetailWeight) * (1 + turn / 2) +
           kTurnCost * std::sqrt(turn) + kRollCost * std::abs(mirror.roll);
  };
  std::vector<Mirror> guesses = planes_between(paired_pieces(surface, body, skull));
  // The samples of a box-shaped head are not balanced about its middle.
  guesses.push_back({skull.centre, body.mirror.yaw});
  std::vector<Mirror> mirrors =
      find_mirrors({samples.rowwise().mean(), skull.radius}, mismatch, guesses);
  const Mirror best = mirrors.front();
  std::erase_if(mirrors, [&](const Mirror& own) {
    return own.mismatch > best.mismatch + kMirrorTie ||
           std::abs(own.normal().dot(best.normal())) > std::cos(30 * kDegree);
  });
  mirrors.insert(mirrors.begin(), best);
  for (Mirror& mirror : mirrors) {
    const double square_yaw = std::round(mirror.yaw / (90 * kDegree)) * 90 * kDegree;
    if (std::abs(mirror.yaw - square_yaw) < kLeastTurn) mirror.yaw = square_yaw;
    if (std::abs(mirror.roll) < kLeastTurn) mirror.roll = 0;
  }
  return mirrors;
}

}  // namespace sinew
