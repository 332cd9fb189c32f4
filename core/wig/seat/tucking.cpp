#include "core/wig/seat/tucking.h"

#include <cmath>

#include "core/base/parallel.h"

namespace sinew {
namespace {

/// The share of the room under a hat that hair may fill.
constexpr double kRoomShare = 0.8;
/// How far from the skull's centre a hat is looked for, in widths of the head.
constexpr double kHatReach = 3;

}  // namespace

Tucker::Tucker(const Head& head) : head_(head) {
  if (head.headwear().triangle_count() == 0) return;
  headwear_.emplace(bounds(head.headwear().vertices)).add_triangles(head.headwear());
  headwear_->commit();
}

Vec3 Tucker::tucked(const Vec3& position) const {
  const Vec3 direction = (position - head_.centre()).normalized();
  const double reach = kHatReach * head_.width();
  const auto skin = head_.rays().trace(head_.centre(), direction, reach);
  if (!skin || !headwear_) return position;
  const Vec3 on_skin = head_.centre() + skin->distance * direction;
  const auto hat = headwear_->trace(on_skin, direction, reach);
  const double height = direction.dot(position - on_skin);
  if (!hat || height <= 0) return position;
  // It levels off smoothly, so that the hair keeps its stacking order.
  const double room = kRoomShare * hat->distance;
  return room > 0 ? Vec3(on_skin + room * std::tanh(height / room) * direction) : on_skin;
}

Geometry Tucker::apply(const Geometry& hair) const {
  Points points(3, hair.point_count());
  parallel_for(hair.point_count(), 1024, [&](int point) {
    points.col(point) = (tucked(hair.position(point)) - hair.origin).cast<float>();
  });
  return deformed(hair, hair.origin, std::move(points));
}

}  // namespace sinew
