#include "core/anatomy/facing.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/anatomy/head_mirror.h"
#include "core/anatomy/head_search.h"
#include "core/base/scalar.h"
#include "core/base/similarity.h"

// Lengths are in radii of the skull. Each cue is positive if the head faces along the axes that it
// is given, negative if it faces the other way, and about 1 at most.
namespace sinew {
namespace {

// What each cue adds to the logarithm of the odds.
constexpr double kUsualAxisWeight = 1.5;
constexpr double kLeadWeight = 4;
constexpr double kDensityWeight = 6;
constexpr double kReliefWeight = 1.5;
constexpr double kPiecesWeight = 3;
constexpr double kChinWeight = 3.5;
constexpr double kNoseWeight = 2;
constexpr double kToesWeight = 3.5;
/// What the mismatch of a plane of symmetry counts for, in choosing among several.
constexpr double kSymmetryWeight = 30;
/// The odds at which the doubt is a half.
constexpr double kSafeOdds = 1;
/// How far from the skull's centre a chin or a nose is followed.
constexpr double kLongestChin = 2.2;

class FacingCues {
 public:
  FacingCues(const Surface& surface, const Body& body, const Ball& skull, const Axes& axes)
      : surface_(surface),
        body_(body),
        skull_(skull),
        forward_(axes.forward),
        rotation_(axes.rotation()) {}

  [[nodiscard]] double odds() const {
    const double ahead = lead();
    // An animal's neck stands out as a nose or a chin does, and its hocks as toes do.
    return kUsualAxisWeight * forward_.z() + kLeadWeight * ahead * std::abs(ahead) +
           kDensityWeight * density() + kReliefWeight * relief() + kPiecesWeight * small_pieces() +
           (kNoseWeight * (nose(1) - nose(-1)) + kChinWeight * chin() + kToesWeight * toes()) *
               (1 - std::abs(ahead));
  }

 private:
  [[nodiscard]] Vec3 local(const Vec3& position) const {
    return rotation_.transpose() * (position - skull_.centre) / skull_.radius;
  }

  /// A head is ahead of its body.
  [[nodiscard]] double lead() const {
    const MedialTree& tree = body_.tree;
    Vec3 moment = Vec3::Zero();
    double volume = 0;
    for (const MedialTree::Node& node : tree.nodes()) {
      if (local(node.centre).norm() < 1.5) continue;
      moment += node.volume * node.centre;
      volume += node.volume;
    }
    // A large head would draw the centroid after it. But what lies outside a bare head is its
    // snout.
    const Vec3 trunk = volume > tree.volume() / 2 ? Vec3(moment / volume) : tree.centroid();
    return std::clamp(forward_.dot(skull_.centre - trunk) / (0.8 * tree.spread()), -1.0, 1.0);
  }

  /// A modeller spends more triangles on a face than on the back of a head.
  [[nodiscard]] double density() const {
    double sum = 0;
    double count = 10;  // A few prove little.
    for (const Surface::Sample& sample : surface_.samples) {
      const Vec3 place = local(sample.position);
      if (place.norm() > 2 || place.y() < -1.4 ||
          !body_.has_piece[surface_.pieces.of_triangle[sample.triangle]])
        continue;
      sum += place.normalized().z();
      ++count;
    }
    return sum / count;
  }

  [[nodiscard]] double relief() const {
    double sum = 0;
    double whole = 8;
    for (const auto& detail : surface_.details_beside({skull_.centre, 2 * skull_.radius})) {
      const Vec3 place = local(detail.position);
      // Ears and the crease of the neck lie behind the face.
      if (!body_.has_piece[detail.piece] || place.y() < -kChinDepthInRadii ||
          std::abs(place.x()) > 0.8)
        continue;
      const double own = relief_of(surface_, detail, skull_);
      whole += own;
      sum += own * place.normalized().z();
    }
    return sum / whole;
  }

  /// Eyes, brows, a nose and teeth.
  [[nodiscard]] double small_pieces() const {
    double sum = 0;
    double count = 0;
    for (std::size_t k = 0; k < body_.has_piece.size(); ++k) {
      const Piece& piece = surface_.pieces.all[k];
      const Vec3 place = local(piece.centroid);
      if (!body_.has_piece[k] || piece.size() > 1.2 * skull_.radius || place.norm() > 2 ||
          place.y() < -kChinDepthInRadii || place.y() > 0.7)
        continue;
      sum += place.normalized().z();
      ++count;
    }
    return sum / std::max(0.7 * count, 2.0);
  }

  /// How far the solid reaches, down and aside by so many degrees from the front or the back.
  [[nodiscard]] double reach(double down, double aside, int end) const {
    const double level = std::cos(down * kDegree);
    const Vec3 direction =
        rotation_ * Vec3(level * std::sin(aside * kDegree), -std::sin(down * kDegree),
                         end * level * std::cos(aside * kDegree));
    double length = 1;
    while (length < kLongestChin &&
           body_.solid.depth_at(skull_.centre + length * skull_.radius * direction) > 0)
      length += 0.05;
    return length;
  }

  [[nodiscard]] double chin() const {
    double sum = 0;
    for (const double down : {40, 50, 60}) sum += std::log(reach(down, 0, 1) / reach(down, 0, -1));
    return sum / 3;
  }

  /// How far the middle stands out from the cheeks.
  [[nodiscard]] double nose(int end) const {
    double most = 0;
    for (const double down : {0, 10, 20, 30, 40}) {
      most =
          std::max(most, reach(down, 0, end) - (reach(down, 25, end) + reach(down, -25, end)) / 2);
    }
    return std::min(most, 0.5);
  }

  /// The lowest of a body is ahead of what is just over it.
  [[nodiscard]] double toes() const {
    const Eigen::AlignedBox3d& box = body_.tree.box();
    if (box.sizes().y() < 6 * skull_.radius) return 0;
    std::array<Eigen::Vector2d, 2> sums;  // For feet and shins: a moment, and its volume.
    sums.fill(Eigen::Vector2d::Zero());
    for (const int cell : body_.solid.cells()) {
      const Vec3 place = body_.solid.centre(cell);
      const double height = (place.y() - box.min().y()) / box.sizes().y();
      if (height < 0.16) sums[height < 0.04 ? 0 : 1] += Eigen::Vector2d(forward_.dot(place), 1);
    }
    if (sums[0][1] * sums[1][1] == 0) return 0;
    const double ahead = sums[0][0] / sums[0][1] - sums[1][0] / sums[1][1];
    // In a stride, a heel may be the lowest.
    return std::clamp(ahead / (0.025 * box.sizes().y()), -1.0, 1.0) *
           (body_.mirror.is_plain() ? 1 : 0.5);
  }

  const Surface& surface_;
  const Body& body_;
  const Ball& skull_;
  Vec3 forward_;
  Mat3 rotation_;
};

}  // namespace

Facing find_facing(const Surface& surface, const Body& body, const Ball& skull, bool keeps_facing) {
  Facing best;
  double most = -HUGE_VAL;
  for (const Mirror& mirror : head_mirrors(surface, body, skull, keeps_facing)) {
    const Vec3 up = unit_across(mirror.normal(), Vec3::UnitY());
    const Axes axes{up, mirror.normal().cross(up)};
    const double odds =
        keeps_facing ? axes.forward.z() : FacingCues(surface, body, skull, axes).odds();
    const double worth = std::abs(odds) - kSymmetryWeight * mirror.mismatch;
    if (worth <= most) continue;
    most = worth;
    best = {skull.centre - mirror.side(skull.centre) * mirror.normal(),
            {up, odds < 0 ? Vec3(-axes.forward) : axes.forward},
            keeps_facing ? 0 : 1 / (1 + std::exp(std::abs(odds) - kSafeOdds)),
            mirror.mismatch};
  }
  return best;
}

}  // namespace sinew
