#include "client/formats/polylines.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace sinew::formats {
namespace {

// USD's curves have these constant labels, for what a Basis cannot say.
constexpr const char* kCurveBasisLabel = "curve_basis";
constexpr const char* kCurveWrapLabel = "curve_wrap";

bool has_curve_label(const Geometry& curves, const char* name, const char* label) {
  const Attribute* found = curves.find_attribute(name);
  return found != nullptr && std::ranges::count(found->labels, label) > 0;
}

/// A point of a curve, as a weighted sum of corners.
struct CornerBlend {
  std::array<int, 4> corners;
  std::array<double, 4> weights;
};

/// A place along a curve runs from 0 at its start to the number of its last control point.
class CurveBlender {
 public:
  explicit CurveBlender(const Geometry& curves)
      : curves_(curves),
        is_spline_(curves.basis != Basis::kBezier && has_smooth_curves(curves)),
        is_pinned_(!has_curve_label(curves, kCurveWrapLabel, "nonperiodic")) {}

  [[nodiscard]] CornerBlend at(int curve, double place) const {
    const int first = curves_.offsets[curve];
    const int last = curves_.offsets[curve + 1] - first - 1;
    // Points after the last whole Bézier segment are joined by lines.
    const bool is_bezier = curves_.basis == Basis::kBezier && place < last - last % 3;
    CornerBlend blend = is_spline_ && last > 1 ? on_spline(curve, last, place)
                        : is_bezier            ? on_bezier(place)
                                               : on_line(last, place);
    for (int& corner : blend.corners) corner += first;
    return blend;
  }

 private:
  static CornerBlend on_line(int last, double place) {
    const int k = static_cast<int>(place);
    return {{k, std::min(k + 1, last), k, k}, {1 - (place - k), place - k, 0, 0}};
  }

  static CornerBlend on_bezier(double place) {
    const int k = static_cast<int>(place) / 3 * 3;
    const double t = (place - k) / 3;
    const double s = 1 - t;
    return {{k, k + 1, k + 2, k + 3}, {s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t}};
  }

  [[nodiscard]] std::array<double, 4> spline_weights(double t) const {
    const double s = 1 - t;
    if (curves_.basis == Basis::kBSpline) {
      return {s * s * s / 6, (4 - 3 * t * t * (2 - t)) / 6, (4 - 3 * s * s * (2 - s)) / 6,
              t * t * t / 6};
    }
    return {-t * s * s / 2, 1 - t * t * (5 - 3 * t) / 2, 1 - s * s * (5 - 3 * s) / 2,
            -s * t * t / 2};
  }

  [[nodiscard]] CornerBlend on_spline(int curve, int last, double place) const {
    // Unless it is pinned, it spans only its second control point to its last but one.
    const bool is_short = !is_pinned_ && last > 2;
    if (is_short) place = 1 + place * (last - 2) / last;
    const int k = std::min(static_cast<int>(place), last - (is_short ? 2 : 1));
    CornerBlend blend{{k - 1, k, k + 1, k + 2}, spline_weights(place - k)};
    const auto points = curves_.element(curve);
    if (!is_short && points.front() == points.back()) {
      for (int& corner : blend.corners) corner = (corner + last) % last;
      return blend;
    }
    // Past a pinned end lies the reflection of the control point before that end.
    const auto reflect = [&](int outer, int end, int inner) {
      blend.weights[end] += 2 * blend.weights[outer];
      blend.weights[inner] -= blend.weights[outer];
      blend.weights[outer] = 0;
      blend.corners[outer] = k;
    };
    if (k == 0) reflect(0, 1, 2);
    if (k + 1 == last) reflect(3, 2, 1);
    return blend;
  }

  const Geometry& curves_;
  bool is_spline_;
  bool is_pinned_;
};

/// Makes polylines with a point at each of `places`, which `offsets` divide among the curves.
class CurveSampler {
 public:
  CurveSampler(const Geometry& curves, std::vector<std::int32_t> offsets,
               std::vector<double> places)
      : curves_(curves),
        blender_(curves),
        offsets_(std::move(offsets)),
        places_(std::move(places)) {}

  [[nodiscard]] Geometry lines() const {
    Geometry lines{curves_.source, Kind::kCurves,  Basis::kLinear,
                   curves_.axes,   curves_.origin, Points(3, std::ssize(places_)),
                   offsets_};
    lines.corners.resize(places_.size());
    std::iota(lines.corners.begin(), lines.corners.end(), 0);
    blend(curves_.points.data(), 3, Domain::kPoint, lines.points.data());
    for (const Attribute& attribute : curves_.attributes) {
      if (attribute.name == kCurveBasisLabel || attribute.name == kCurveWrapLabel) continue;
      const bool varies = attribute.domain == Domain::kPoint || attribute.domain == Domain::kCorner;
      lines.attributes.push_back(varies ? sampled(attribute) : attribute);
    }
    return lines;
  }

 private:
  template <class Visit>
  void for_each_place(const Visit& visit) const {
    for (int curve = 0; curve < curves_.element_count(); ++curve) {
      for (int k = offsets_[curve]; k < offsets_[curve + 1]; ++k) visit(curve, places_[k]);
    }
  }

  void blend(const float* values, std::ptrdiff_t width, Domain domain, float* out) const {
    for_each_place([&](int curve, double place) {
      CornerBlend mix = blender_.at(curve, place);
      for (int& corner : mix.corners) corner = curves_.value_index(domain, curve, corner);
      for (std::ptrdiff_t part = 0; part < width; ++part) {
        double sum = 0;
        for (int k = 0; k < 4; ++k) sum += mix.weights[k] * values[width * mix.corners[k] + part];
        *out++ = static_cast<float>(sum);
      }
    });
  }

  [[nodiscard]] Attribute sampled(const Attribute& given) const {
    Attribute result{given.name, given.domain, given.width, {}, given.labels};
    const std::ptrdiff_t width = given.width;
    const auto start = [&](int curve, double corner) {
      return width * curves_.value_index(given.domain, curve,
                                         curves_.offsets[curve] + static_cast<int>(corner));
    };
    if (const auto* integers = std::get_if<std::vector<std::int32_t>>(&given.values)) {
      auto& nearest = result.values.emplace<std::vector<std::int32_t>>();
      for_each_place([&](int curve, double place) {
        const auto first = integers->begin() + start(curve, std::round(place));
        nearest.insert(nearest.end(), first, first + width);
      });
      return result;
    }
    const auto& values = std::get<std::vector<float>>(given.values);
    auto& floats = result.values.emplace<std::vector<float>>();
    if (given.name == "movable" && width == 1) {
      // A new point is pinned only between two that are.
      for_each_place([&](int curve, double place) {
        floats.push_back(std::max(values[start(curve, std::floor(place))],
                                  values[start(curve, std::ceil(place))]));
      });
      return result;
    }
    floats.resize(places_.size() * given.width);
    blend(values.data(), width, given.domain, floats.data());
    if (given.name == "normal" && width == 3) {
      auto normals = Points::Map(floats.data(), 3, std::ssize(places_));
      for (auto normal : normals.colwise()) normal.normalize();
    }
    return result;
  }

  const Geometry& curves_;
  CurveBlender blender_;
  std::vector<std::int32_t> offsets_;
  std::vector<double> places_;
};

/// Moves the value of each corner to its point. Points on no curve keep those of `whole`.
template <class Values>
Values scattered_to_points(const Values& of_corners, Values whole, std::ptrdiff_t width,
                           const std::vector<std::int32_t>& corners) {
  for (std::ptrdiff_t corner = 0; corner < std::ssize(corners); ++corner)
    std::copy_n(of_corners.data() + width * corner, width, whole.data() + width * corners[corner]);
  return whole;
}

}  // namespace

bool has_smooth_curves(const Geometry& geometry) {
  return geometry.kind == Kind::kCurves &&
         (geometry.basis != Basis::kLinear ||
          has_curve_label(geometry, kCurveBasisLabel, "catmullRom"));
}

Geometry evaluated_polylines(const Geometry& curves) {
  std::vector<double> places(curves.corners.size());
  for (int curve = 0; curve < curves.element_count(); ++curve)
    std::iota(places.begin() + curves.offsets[curve], places.begin() + curves.offsets[curve + 1],
              0);
  Geometry lines = CurveSampler(curves, curves.offsets, std::move(places)).lines();
  Points points = scattered_to_points(lines.points, curves.points, 3, curves.corners);
  for (int corner = 0; corner < lines.point_count(); ++corner) {
    if (!lines.points.col(corner).isApprox(points.col(curves.corners[corner]))) return lines;
  }
  lines.points = std::move(points);
  lines.corners = curves.corners;
  for (Attribute& attribute : lines.attributes) {
    if (attribute.domain != Domain::kPoint) continue;
    const Attribute& given = *curves.find_attribute(attribute.name);
    std::visit(
        [&]<class Values>(Values& values) {
          values = scattered_to_points(values, std::get<Values>(given.values), given.width,
                                       curves.corners);
        },
        attribute.values);
  }
  return lines;
}

Geometry resampled_polylines(const Geometry& curves, int count) {
  const bool is_smooth = has_smooth_curves(curves);
  const int pieces = count - 1;
  std::vector<std::int32_t> offsets = {0};
  std::vector<double> places;
  offsets.reserve(curves.offsets.size());
  places.reserve(1UL * count * curves.element_count());
  // Places go by counts of points, not lengths, so that none slides along its strand in a shot.
  for (int curve = 0; curve < curves.element_count(); ++curve) {
    const int last = static_cast<int>(curves.element(curve).size()) - 1;
    if (is_smooth || last == 0 || last >= pieces) {
      for (int k = 0; k < pieces; ++k) places.push_back(1.0 * k * last / pieces);
    } else {
      for (int segment = 0; segment < last; ++segment) {
        const int own = (segment + 1) * pieces / last - segment * pieces / last;
        for (int k = 0; k < own; ++k) places.push_back(segment + 1.0 * k / own);
      }
    }
    places.push_back(last);
    offsets.push_back(static_cast<std::int32_t>(places.size()));
  }
  return CurveSampler(curves, std::move(offsets), std::move(places)).lines();
}

}  // namespace sinew::formats
