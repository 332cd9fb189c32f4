#include "core/wig/seat/tucking.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/anatomy/pieces.h"
#include "core/base/parallel.h"
#include "core/base/scalar.h"

// Lengths are in widths of the head.
namespace sinew {
namespace {

/// The share of the room under a hat that hair may fill.
constexpr double kRoomShare = 0.8;
/// How far from the skull's centre a hat is looked for.
constexpr double kHatReach = 3;
/// Where a hat touches the skin, hair still needs this much.
constexpr double kLeastRoom = 0.003;
/// The room is measured in this many directions, which are about this far apart in radians.
constexpr int kHatDirections = 2000;
constexpr double kHatDirectionGap = 0.08;
/// It widens by no more than this per radian, so hair swells gradually from under a brim.
constexpr double kRoomSlope = 0.6;
constexpr int kBlendedDirections = 6;
/// This far below the hat, hair is as it was.
constexpr double kTuckFade = 0.3;

}  // namespace

Tucker::Tucker(const Head& head)
    : head_(head),
      directions_(head.axes().rotation() * sphere_directions(kHatDirections)),
      nearest_directions_(directions_.cast<float>()),
      rooms_(kHatDirections),
      lowest_((head.axes().up.transpose() * head.headwear().vertices).minCoeff()) {
  RayCaster headwear(bounds(head.headwear().vertices));
  headwear.add_triangles(head.headwear());
  headwear.commit();
  const double reach = kHatReach * head.width();
  Eigen::ArrayXd rooms = Eigen::ArrayXd::Constant(kHatDirections, reach);
  parallel_for(kHatDirections, 256, [&](int k) {
    const auto hat = headwear.trace(head.centre(), directions_.col(k), reach);
    if (!hat) return;
    const double room =
        head.skin().closest(head.centre() + hat->distance * directions_.col(k)).distance;
    // Some hats have a lining that runs through the skull.
    const auto skin = head.rays().trace(head.centre(), directions_.col(k), reach);
    const Vec3 on_skin = head.centre() + (skin ? skin->distance : 0) * directions_.col(k);
    const auto outer =
        room < 0 && skin ? headwear.trace(on_skin, directions_.col(k), reach) : std::nullopt;
    if (room < 0 && !outer) return;
    rooms[k] = std::max(kRoomShare * (outer ? outer->distance : room), kLeastRoom * head.width());
  });
  parallel_for(kHatDirections, 64, [&](int k) {
    const Eigen::ArrayXd gaps = (directions_.colwise() - directions_.col(k)).colwise().norm();
    rooms_[k] = (rooms + kRoomSlope * head.width() * (gaps - kHatDirectionGap).max(0)).minCoeff();
  });
}

Vec3 Tucker::tucked(const Vec3& position) const {
  const SurfacePoint skin = head_.skin().closest(position);
  if (skin.distance <= 0) return position;
  const Vec3 direction = (position - head_.centre()).normalized();
  std::array<NearestPoints<3>::Match, kBlendedDirections> matches{};
  nearest_directions_.nearest(direction.cast<float>(), matches);
  Eigen::Vector2d sum = Eigen::Vector2d::Zero();
  for (const auto& [index, distance] : matches)
    sum += (1.001 * matches.back().distance - distance) * Eigen::Vector2d(rooms_[index], 1);
  const double room = sum[0] / sum[1];
  // It levels off smoothly, so that the hair keeps its stacking order.
  const double height = skin.distance / std::pow(1 + std::pow(skin.distance / room, 4), 0.25);
  const double below = (lowest_ - head_.axes().up.dot(position)) / head_.width();
  return position - fade_out(below / kTuckFade) * (skin.distance - height) * skin.outward;
}

Geometry Tucker::apply(const Geometry& hair) const {
  Points points(3, hair.point_count());
  parallel_for(hair.point_count(), 1024, [&](int point) {
    points.col(point) = (tucked(hair.position(point)) - hair.origin).cast<float>();
  });
  return deformed(hair, hair.origin, std::move(points));
}

}  // namespace sinew
