#include "core/implicit/circuits/containment.h"

#include <algorithm>

namespace sinew::implicit {
namespace {

constexpr int kMostHalvings = 5;
constexpr double kMostStretch = 4;

class Container {
 public:
  Container(const ClosestPointQuery& body, double margin) : body_(body), margin_(margin) {}

  /// A part thinner than two margins bounces a point from wall to wall, so the aim is lowered.
  [[nodiscard]] CurvePoint pushed_in(CurvePoint point) const {
    SurfacePoint nearest = body_.closest(point.position);
    for (const double aim : {1.0, 1.0, 1.0, 0.7, 0.5}) {
      if (-nearest.distance > 0.95 * aim * margin_) break;
      point.position = nearest.position - aim * margin_ * nearest.outward;
      nearest = body_.closest(point.position);
    }
    point.depth = -nearest.distance;
    return point;
  }

  /// Carries on from `from`, or leaves a gap.
  void extend(const CurvePoint& from, const CurvePoint& to, double longest, int halvings = 0) {
    const double length = (to.position - from.position).norm();
    // Some depth is kept spare, since a reader may split the body's quads the other way.
    const double spare = 0.4 * margin_;
    if (std::min(from.depth, to.depth) < spare || length > longest) return;
    if (from.depth + to.depth - 2 * spare > length) {
      if (pieces_.empty() || pieces_.back().back().along != from.along) pieces_.push_back({from});
      pieces_.back().push_back(to);
    } else if (halvings < kMostHalvings) {
      const CurvePoint middle =
          pushed_in({(from.position + to.position) / 2, (from.along + to.along) / 2,
                     (from.multiplier + to.multiplier) / 2});
      extend(from, middle, longest, halvings + 1);
      extend(middle, to, longest, halvings + 1);
    }
  }

  std::vector<Polyline> take() { return std::move(pieces_); }

 private:
  const ClosestPointQuery& body_;
  double margin_;
  std::vector<Polyline> pieces_;
};

}  // namespace

std::vector<Polyline> contain(const Polyline& curve, const ClosestPointQuery& body, double margin) {
  Container container(body, margin);
  CurvePoint last = container.pushed_in(curve.front());
  for (std::size_t k = 1; k < curve.size(); ++k) {
    const CurvePoint next = container.pushed_in(curve[k]);
    const double length = (curve[k].position - curve[k - 1].position).norm();
    container.extend(last, next, kMostStretch * std::max(length, margin));
    last = next;
  }
  return container.take();
}

}  // namespace sinew::implicit
