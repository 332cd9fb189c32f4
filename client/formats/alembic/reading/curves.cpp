#include <algorithm>
#include <cmath>

#include "client/formats/alembic/reading/attributes.h"
#include "client/formats/alembic/reading/parameters.h"
#include "client/formats/alembic/reading/shapes.h"

namespace sinew::formats::alembic {
namespace {

/// Points from one segment to the next, for each basis.
constexpr std::array kBasisSteps = {1, 3, 1, 1, 2, 4};

bool has_whole_segments(const Indices& sizes, Segments segments) {
  return std::ranges::all_of(sizes, [&](int size) {
    return size == 0 || (size - (segments.is_periodic ? 0 : 4)) % segments.step == 0;
  });
}

/// The Bézier points of a segment, from a Hermite's points and tangents or a polynomial's terms.
Eigen::Matrix4f to_bezier(int basis) {
  constexpr float kThird = 1.0F / 3;
  Eigen::Matrix4f weights;
  if (basis == curve_codes::kHermite) {
    weights << 1, 1, 0, 0, 0, kThird, 0, 0, 0, 0, 1, 1, 0, 0, -kThird, 0;
  } else {
    weights << 0, 0, 0, 1, 0, 0, kThird, 1, 0, kThird, 2 * kThird, 1, 1, 1, 1, 1;
  }
  return weights;
}

// Each new point takes the attributes of the nearest end of its segment.
void rebuild_as_bezier(int basis, Segments segments, Shape& shape) {
  Geometry& curves = shape.geometry;
  const Eigen::Matrix4f weights = to_bezier(basis);
  const bool is_hermite = basis == curve_codes::kHermite;
  Floats numbers;
  Indices sources;
  Indices offsets = {0};
  for (int curve = 0; curve < curves.element_count(); ++curve) {
    const auto points = curves.element(curve);
    const auto size = static_cast<int>(points.size());
    const int count =
        std::max(1, segments.is_periodic ? size / segments.step : (size - 4) / segments.step + 1);
    for (int segment = 0; segment < count; ++segment) {
      const auto point = [&](int k) { return points[(segment * segments.step + k) % size]; };
      Eigen::Matrix<float, 3, 4> given;
      for (int k = 0; k < 4; ++k) given.col(k) = curves.points.col(point(k));
      const Eigen::Matrix<float, 3, 4> made = given * weights;
      for (int k = 0; k < (segment + 1 == count && !segments.is_periodic ? 4 : 3); ++k) {
        numbers.insert(numbers.end(), {made(0, k), made(1, k), made(2, k)});
        sources.push_back(point(is_hermite ? k / 2 * 2 : k));
      }
    }
    offsets.push_back(static_cast<int>(sources.size()));
  }
  curves.points = Points::Map(numbers.data(), 3, std::ssize(sources));
  curves.offsets = std::move(offsets);
  curves.corners = counting(0, curves.point_count());
  for (Attribute& own : curves.attributes) {
    if (own.domain == Domain::kPoint) own = gathered(own, sources, Domain::kPoint);
  }
  shape.is_rebuilt = true;
}

struct KnotSurvey {
  bool are_pinned = true;
  bool are_even = true;
};

/// Of cubic curves. Maya's own lists, which some exporters pass on, lack the first and last knot.
KnotSurvey survey_knots(const Floats& knots, const Indices& sizes, std::size_t points) {
  KnotSurvey survey;
  if (knots.empty()) return survey;
  const bool are_whole = knots.size() == points + 4 * sizes.size();
  if (!are_whole && knots.size() != points + 2 * sizes.size()) return {true, false};
  const float* own = knots.data() + (are_whole ? 1 : 0);
  for (std::size_t curve = 0; curve < sizes.size(); ++curve) {
    if (curve > 0) own += sizes[curve - 1] + (are_whole ? 4 : 2);
    if (sizes[curve] < 4) continue;
    const float step = own[3] - own[2];
    survey.are_pinned &= own[0] == own[2];
    for (int k = 3; k < sizes[curve]; ++k)
      survey.are_even &= std::abs(own[k] - own[k - 1] - step) <= 0.01F * step;
  }
  return survey;
}

void note_spline(FrameReading& reading, const Property& schema, Moment moment, const Indices& sizes,
                 bool is_periodic, Geometry& curves) {
  const KnotSurvey knots = survey_knots(reading.numbers<float>(schema.find(".knots"), moment),
                                        sizes, curves.corners.size());
  const Floats weights = reading.numbers<float>(schema.find("w"), moment);
  const Indices orders = reading.numbers<std::int32_t>(schema.find(".orders"), moment);
  if (!knots.are_even || std::ranges::any_of(orders, [](int order) { return order != 4; }) ||
      std::ranges::any_of(weights, [&](float weight) { return weight != weights[0]; }))
    reading.warn("NURBS curves are read as cubic B-splines, without their knots and weights.");
  if (!knots.are_pinned && !is_periodic)
    curves.set_attribute(one_label(curves, kCurveWrap, "nonperiodic", Domain::kConstant));
}

void close_curves(Geometry& curves) {
  const Indices offsets = std::exchange(curves.offsets, {0});
  curves.corners.clear();
  for (std::size_t curve = 1; curve < offsets.size(); ++curve) {
    Indices loop = counting(offsets[curve - 1], offsets[curve] - offsets[curve - 1]);
    loop.push_back(offsets[curve - 1]);
    curves.add_element(loop);
  }
}

}  // namespace

void read_curves(FrameReading& reading, const Object& object, Moment moment, Shape& shape) {
  const Property& schema = *object.properties.find(".geom");
  Geometry& curves = shape.geometry;
  const Indices sizes = reading.numbers<std::int32_t>(schema.find("nVertices"), moment);
  curves.corners = counting(0, curves.point_count());
  set_element_sizes(reading, sizes, curves);

  Indices codes = reading.numbers<std::int32_t>(schema.find("curveBasisAndType"), moment);
  if (codes.size() < 3) codes = {curve_codes::kLinear, 0, curve_codes::kNoBasis};
  int basis = codes[2];
  bool is_linear = codes[0] == curve_codes::kLinear;
  if (codes[0] == curve_codes::kVariableOrder) {
    const Indices orders = reading.numbers<std::int32_t>(schema.find(".orders"), moment);
    is_linear = !orders.empty() && std::ranges::max(orders) <= 2;
  }
  if (is_linear) basis = curve_codes::kNoBasis;
  if (basis < 0 || basis >= std::ssize(kBasisSteps)) reading.refuse("its basis is unknown");
  Segments segments{is_linear ? 0 : kBasisSteps[basis], codes[1] != 0};
  // Bézier is the library's default, which some exporters leave on curves of any sort.
  if (!is_linear && !has_whole_segments(sizes, segments)) {
    reading.warn("its counts of points do not fit its basis, so it is read as polylines.");
    segments.step = 0;
  }

  shape.properties = read_parameters(reading, object, moment, segments, curves);
  drop_empty_elements(shape);
  if (segments.step > 1) {
    curves.basis = Basis::kBezier;
    if (basis != curve_codes::kBezier) rebuild_as_bezier(basis, segments, shape);
  } else if (segments.step == 1 && basis == curve_codes::kCatmullRom) {
    curves.set_attribute(one_label(curves, kCurveBasis, "catmullRom", Domain::kConstant));
  } else if (segments.step == 1) {
    curves.basis = Basis::kBSpline;
    note_spline(reading, schema, moment, sizes, segments.is_periodic, curves);
  }
  if (segments.is_periodic) close_curves(curves);
}

}  // namespace sinew::formats::alembic
