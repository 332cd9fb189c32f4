#include "client/formats/obj/free_form.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "client/formats/binary_file.h"
#include "client/formats/files.h"
#include "client/formats/text.h"
#include "core/geometry/point_values.h"

namespace sinew::formats {
namespace {

constexpr int kHighestCurveDegree = 20;  // As in Wavefront's specification.
/// Exporters round knots and ranges by up to this share of a span.
constexpr double kKnotRounding = 1e-3;

/// A position, a colour and an alpha, all times a weight; and then that weight.
using CurveValue = Eigen::Matrix<double, 8, 1>;
using SpanValues = std::array<CurveValue, kHighestCurveDegree + 1>;

/// A line or a curve, as polynomial spans over its control points.
class SpanCurve {
 public:
  /// `curve` is null for an `l`.
  SpanCurve(const ObjDocument& file, int element, const ObjCurve* curve)
      : file_(file),
        curve_(curve),
        vertices_(file.lines.indices[0].begin() + file.lines.offsets[element],
                  file.lines.indices[0].begin() + file.lines.offsets[element + 1]) {
    if (curve != nullptr && !curve->type.empty()) read_form();
    const int count = static_cast<int>(vertices_.size());
    if (is_spline_ && count > degree_) {
      read_knots(count);
    } else if (degree_ > 1 && (count <= degree_ || (count - degree_ - 1) % step_ != 0)) {
      fail(fmt::format("has {} control points, which do not make whole segments of degree {}",
                       count, degree_));
    } else {
      is_spline_ = false;
      read_breaks(count <= degree_ ? 0 : (count - degree_ - 1) / step_ + 1);
    }
    read_range();
  }

  [[nodiscard]] std::optional<SharedCurveForm> own_form() const {
    if (is_partial_ || is_matrix_) return std::nullopt;
    if (degree_ == 1) return SharedCurveForm{};
    if (degree_ != 3 || is_rational_) return std::nullopt;
    if (!is_spline_) return SharedCurveForm{Basis::kBezier};
    if (curve_->knots.empty()) return SharedCurveForm{Basis::kBSpline};
    // The outermost knots shape nothing.
    const double span = knots_[4] - knots_[3];
    const auto is_uneven = [&](double a, double b) {
      return std::abs(b - a - span) > kKnotRounding * span;
    };
    if (std::adjacent_find(knots_.begin() + 1, knots_.end() - 1, is_uneven) != knots_.end() - 1)
      return std::nullopt;
    return SharedCurveForm{Basis::kBSpline, /*is_pinned=*/false};
  }

  void append_beziers(std::vector<CurveValue>& points) const {
    const int pieces = degree_ <= 3 && !is_rational_ ? 1 : 2 * std::max(2, step_);
    const std::size_t first = points.size();
    for (int span = 0; span + 1 < std::ssize(breaks_); ++span) {
      const double low = std::max(breaks_[span], range_[0]);
      const double high = std::min(breaks_[span + 1], range_[1]);
      for (int piece = 0; piece < pieces && low < high; ++piece) {
        std::array<CurveValue, 4> on;
        for (int k = 0; k < 4; ++k)
          on[k] = at(span, std::lerp(low, high, (piece + k / 3.0) / pieces));
        if (points.size() == first) points.push_back(on[0]);
        points.emplace_back((18 * on[1] - 5 * on[0] - 9 * on[2] + 2 * on[3]) / 6);
        points.emplace_back((18 * on[2] - 5 * on[3] - 9 * on[1] + 2 * on[0]) / 6);
        points.push_back(on[3]);
      }
    }
    if (points.size() == first) points.push_back(control(0));
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    file_.fail(curve_->line, fmt::format("the curve {}", cause));
  }

  [[nodiscard]] int whole_number(double given, std::string_view keyword) const {
    if (!(given >= 1 && given <= kHighestCurveDegree && given == std::floor(given)))
      fail(fmt::format("needs a \"{}\" from 1 to {}", keyword, kHighestCurveDegree));
    return static_cast<int>(given);
  }

  void read_form() {
    const std::string type = lower_case(std::string(curve_->type.substr(0, 40)));
    degree_ = type == "cardinal" ? 3 : whole_number(curve_->degree, "deg");
    const std::size_t order = degree_ + 1;
    is_spline_ = type == "bspline";
    is_matrix_ = !is_spline_ && type != "bezier";
    if (type == "bezier") {
      step_ = degree_;
    } else if (type == "cardinal") {
      matrix_ = {0, -0.5, 1, -0.5, 1, 0, -2.5, 1.5, 0, 0.5, 2, -1.5, 0, 0, -0.5, 0.5};
    } else if (type == "taylor") {
      step_ = degree_ + 1;
      matrix_.resize(order * order);
      for (std::size_t k = 0; k < order; ++k) matrix_[k * order + k] = 1;
    } else if (type == "bmatrix") {
      step_ = whole_number(curve_->step, "step");
      if (!curve_->basis_matrix || curve_->basis_matrix->size() != order * order)
        fail(fmt::format("needs a \"bmat u\" of {} numbers", order * order));
      matrix_ = *curve_->basis_matrix;
    } else if (!is_spline_) {
      fail(fmt::format("has the cstype \"{}\", which OBJ does not define", printable(type)));
    }
    if (!curve_->is_rational || file_.weights.empty()) return;
    for (const int vertex : vertices_) {
      const double weight = file_.weights[vertex];
      if (!std::isfinite(weight) || (!is_matrix_ && weight <= 0))
        fail(fmt::format("has the weight {} at vertex {}", weight, vertex + 1));
      is_rational_ = is_rational_ || is_matrix_ || weight != file_.weights[vertices_[0]];
    }
  }

  void require_rising(const std::vector<double>& values) const {
    if (!std::ranges::all_of(values, [](double own) { return std::isfinite(own); }) ||
        !std::ranges::is_sorted(values) || values.front() == values.back())
      fail("has a \"parm u\" whose numbers do not rise");
  }

  void read_knots(int count) {
    knots_ = curve_->knots;
    const std::ptrdiff_t wanted = count + degree_ + 1;
    // Maya, Rhino and Blender leave out the outermost two.
    if (std::ssize(knots_) == wanted - 2) {
      knots_.insert(knots_.begin(), double{knots_.front()});
      knots_.push_back(double{knots_.back()});
    }
    has_parameters_ = std::ssize(knots_) == wanted;
    if (!has_parameters_) {
      // Blender also writes a cubic's count of knots whatever the degree.
      const bool is_clamped = knots_.size() < 2 || knots_[0] == knots_[1];
      knots_.resize(wanted);
      for (int k = 0; k < wanted; ++k) knots_[k] = is_clamped ? std::clamp(k, degree_, count) : k;
    }
    require_rising(knots_);
    breaks_.assign(knots_.begin() + degree_, knots_.begin() + count + 1);
    require_rising(breaks_);
  }

  void read_breaks(int spans) {
    has_parameters_ = curve_ != nullptr && spans > 0 && std::ssize(curve_->knots) == spans + 1;
    if (has_parameters_) {
      breaks_ = curve_->knots;
      return require_rising(breaks_);
    }
    breaks_.resize(spans + 1);
    std::iota(breaks_.begin(), breaks_.end(), 0);
  }

  /// With no parameters to measure it by, a range stands for the whole curve.
  void read_range() {
    range_ = {breaks_.front(), breaks_.back()};
    if (!has_parameters_) return;
    const auto [low, high] = std::minmax(curve_->range[0], curve_->range[1]);
    if (!(low < high && low < range_[1] && high > range_[0]))
      fail("has a range that lies outside its \"parm u\"");
    const double slack =
        kKnotRounding * (range_[1] - range_[0]) / static_cast<double>(breaks_.size());
    if (low > range_[0] + slack) range_[0] = low;
    if (high < range_[1] - slack) range_[1] = high;
    is_partial_ = range_[0] != breaks_.front() || range_[1] != breaks_.back();
  }

  [[nodiscard]] CurveValue control(int k) const {
    const std::size_t vertex = vertices_[k];
    CurveValue value = CurveValue::Ones();
    value.head<3>() = Vec3::Map(&file_.positions[3 * vertex]);
    if (!file_.colours.empty())
      value.segment<3>(3) = Eigen::Vector3f::Map(&file_.colours[3 * vertex]).cast<double>();
    if (!file_.alphas.empty()) value[6] = file_.alphas[vertex];
    return value;
  }

  [[nodiscard]] CurveValue at(int span, double u) const {
    SpanValues values;
    for (int k = 0; k <= degree_; ++k) {
      const int index = span * step_ + k;
      values[k] = control(index) * (is_rational_ ? file_.weights[vertices_[index]] : 1.0);
    }
    const double t = (u - breaks_[span]) / (breaks_[span + 1] - breaks_[span]);
    const CurveValue sum = is_matrix_ ? by_matrix(values, t) : by_de_boor(values, span, u, t);
    return is_rational_ ? CurveValue(sum / sum[7]) : sum;
  }

  /// Row k of the matrix has the coefficients, by rising power, of control point k's polynomial.
  [[nodiscard]] CurveValue by_matrix(const SpanValues& values, double t) const {
    CurveValue sum = CurveValue::Zero();
    for (int k = 0; k <= degree_; ++k) {
      double share = 0;
      for (int power = degree_; power >= 0; --power)
        share = share * t + matrix_[k * (degree_ + 1) + power];
      sum += share * values[k];
    }
    return sum;
  }

  /// For a Bézier span, this is de Casteljau's algorithm.
  [[nodiscard]] CurveValue by_de_boor(SpanValues& values, int span, double u, double t) const {
    for (int round = 1; round <= degree_; ++round) {
      for (int k = degree_; k >= round; --k) {
        const double low = is_spline_ ? knots_[span + k] : 0;
        const double share =
            is_spline_ ? (u - low) / (knots_[span + k + degree_ + 1 - round] - low) : t;
        values[k] = (1 - share) * values[k - 1] + share * values[k];
      }
    }
    return values[degree_];
  }

  const ObjDocument& file_;
  const ObjCurve* curve_;
  std::span<const std::int32_t> vertices_;
  int degree_ = 1;
  int step_ = 1;  // From a span's first control point to the next span's.
  bool is_spline_ = false;
  bool is_matrix_ = false;
  bool is_rational_ = false;
  bool has_parameters_ = false;
  bool is_partial_ = false;
  std::vector<double> matrix_;
  std::vector<double> knots_;
  std::vector<double> breaks_;  // Between spans, and at both ends.
  std::array<double, 2> range_{};
};

template <class Visit>
void for_each_span_curve(const ObjDocument& file, const Visit& visit) {
  auto next = file.curves.begin();
  for (int element = 0; element < file.lines.count(); ++element) {
    const bool is_curve = next != file.curves.end() && next->element == element;
    visit(SpanCurve(file, element, is_curve ? &*next++ : nullptr));
  }
}

}  // namespace

std::optional<SharedCurveForm> shared_curve_form(const ObjDocument& file) {
  if (file.curves.empty()) return SharedCurveForm{};
  std::optional<SharedCurveForm> shared;
  bool is_shared = true;
  for_each_span_curve(file, [&](const SpanCurve& curve) {
    const std::optional<SharedCurveForm> own = curve.own_form();
    is_shared = is_shared && own &&
                (!shared || (own->basis == shared->basis && own->is_pinned == shared->is_pinned));
    shared = own;
  });
  return is_shared ? shared : std::nullopt;
}

Geometry as_cubic_beziers(const ObjDocument& file) {
  Geometry curves{.source = file.name, .kind = Kind::kCurves, .basis = Basis::kBezier};
  std::vector<CurveValue> points;
  for_each_span_curve(file, [&](const SpanCurve& curve) {
    curve.append_beziers(points);
    if (points.size() > kMostFilePoints) {
      throw InputError(
          fmt::format("{}: its curves need over {} points. Split it.", file.name, kMostFilePoints));
    }
    curves.offsets.push_back(static_cast<std::int32_t>(points.size()));
  });
  curves.corners.resize(points.size());
  std::iota(curves.corners.begin(), curves.corners.end(), 0);
  const auto values = Eigen::MatrixXd::Map(points.front().data(), 8, std::ssize(points));
  curves.set_positions(values.topRows<3>());
  if (!file.colours.empty())
    curves.set_attribute(point_attribute("color", values.middleRows<3>(3)));
  if (!file.alphas.empty()) curves.set_attribute(point_attribute("alpha", values.row(6)));
  return curves;
}

}  // namespace sinew::formats
