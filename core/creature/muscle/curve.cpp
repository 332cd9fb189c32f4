#include "core/creature/muscle/curve.h"

#include <cmath>
#include <numbers>

#include "core/base/scalar.h"
#include "core/base/similarity.h"

namespace sinew {
namespace {

constexpr int kStepsPerCurvedSegment = 12;

Vec3 mirrored_in(const Vec3& vector, const Vec3& normal) {
  const double size = normal.squaredNorm();
  return size > 0 ? Vec3(vector - 2 * normal.dot(vector) / size * normal) : vector;
}

}  // namespace

double rig_scale(AttachmentMaps maps) {
  double sum = 0;
  for (const Eigen::Affine3d& map : maps) sum += std::cbrt(std::abs(map.linear().determinant()));
  return sum / static_cast<double>(maps.size());
}

Mat3 CurveFrame::axes() const {
  Mat3 columns;
  columns << tangent, normal, tangent.cross(normal);
  return columns;
}

CurveFrame CurveFrame::carried(const Eigen::Affine3d& map) const {
  const Vec3 along = map.linear() * tangent;
  const Vec3 unit = along.squaredNorm() > 0 ? along.normalized() : tangent;
  return {map * position, unit, unit_across(unit, map.linear() * normal)};
}

CurveFrame CurveFrame::swung(const Vec3& new_tangent) const {
  if (new_tangent.isZero()) return *this;
  return {position, new_tangent,
          unit_across(new_tangent, mirrored_in(normal, tangent + new_tangent))};
}

CurveFrame CurveFrame::transported(const Vec3& new_position, const Vec3& new_tangent) const {
  const Vec3 step = new_position - position;
  const CurveFrame moved{new_position, tangent, normal};
  if (new_tangent.isZero() || step.isZero(0)) return moved.swung(new_tangent);
  const CurveFrame mirrored{new_position, -mirrored_in(tangent, step), mirrored_in(normal, step)};
  return mirrored.swung(new_tangent);
}

double CurveFrame::roll_to(const CurveFrame& other) const {
  const Mat3 turn = axes().transpose() * other.axes();
  const double roll = std::atan2(turn(2, 1) - turn(1, 2), turn(1, 1) + turn(2, 2));
  // Each fade begins at 120 degrees.
  return roll * fade_out(3 * std::abs(roll) / std::numbers::pi - 2) * fade_out(-2 * turn(0, 0) - 1);
}

MuscleCurve::MuscleCurve(const std::vector<MuscleAttachment>& path, AttachmentMaps maps)
    : segments_(path.size() - 1), steps_(path.size() > 2 ? kStepsPerCurvedSegment : 1) {
  struct Chord {
    Vec3 start;
    Vec3 step;
    double time;  // The root of its length, which is what makes the spline centripetal.
    Vec3 velocity;
  };
  const auto chord = [&](std::size_t k) {
    const Vec3 start = maps[k] * path[k].position;
    const Vec3 step = maps[k + 1] * path[k + 1].position - start;
    const double time = std::sqrt(step.norm());
    return Chord{start, step, time, time > 0 ? Vec3(step / time) : step};
  };

  distances_.reserve(segments_.size() * steps_ + 1);
  distances_.push_back(0);
  Chord here = chord(0);
  Vec3 entry = here.velocity;
  for (std::size_t k = 0; k < segments_.size(); ++k) {
    const Chord next = k + 1 < segments_.size() ? chord(k + 1) : here;
    const double both = here.time + next.time;
    const double mix = both > 0 ? here.time / both : 0;
    const Vec3 exit = here.velocity + mix * (next.velocity - here.velocity);
    Segment& cubic = segments_[k];
    cubic << here.start, here.time * entry, 3 * here.step - here.time * (2 * entry + exit),
        here.time * (entry + exit) - 2 * here.step;
    Vec3 last = Vec3::Zero();
    for (int step = 1; step <= steps_; ++step) {
      const double t = 1.0 * step / steps_;
      const Vec3 offset = t * (cubic.col(1) + t * (cubic.col(2) + t * cubic.col(3)));
      distances_.push_back(distances_.back() + (offset - last).norm());
      last = offset;
    }
    here = next;
    entry = exit;
  }
}

double MuscleCurve::share_of(int attachment) const {
  return length() > 0 ? distances_[static_cast<std::size_t>(attachment) * steps_] / length() : 0;
}

MuscleCurve::Point MuscleCurve::at(double share) const {
  const double distance = share * length();
  // At either end, this passes over segments of no length.
  const auto above = distance < length()
                         ? std::upper_bound(distances_.begin() + 1, distances_.end() - 1, distance)
                         : std::lower_bound(distances_.begin() + 1, distances_.end() - 1, distance);
  const int step = static_cast<int>(above - distances_.begin()) - 1;
  const double width = *above - distances_[step];
  const double t =
      (step % steps_ + (width > 0 ? (distance - distances_[step]) / width : 0)) / steps_;
  const Segment& cubic = segments_[step / steps_];
  Vec3 slope = cubic.col(1) + t * (2 * cubic.col(2) + 3 * t * cubic.col(3));
  // Beside a repeated attachment the curve comes to a halt, and the chord gives its direction.
  const Vec3 chord = cubic.col(1) + cubic.col(2) + cubic.col(3);
  if (slope.squaredNorm() < 1e-16 * chord.squaredNorm()) slope = chord;
  return {cubic.col(0) + t * (cubic.col(1) + t * (cubic.col(2) + t * cubic.col(3))),
          slope.normalized()};
}

}  // namespace sinew
