#include "core/spatial/triangle_contact.h"

#include <Eigen/Geometry>

#include <algorithm>
#include <bit>
#include <cmath>

namespace sinew {
namespace {

/// Floats held as doubles, in which a product of three neither overflows nor underflows.
using WideCorners = std::array<Vec3, 3>;
using CornerSigns = std::array<int, 3>;

/// Bounds a determinant's rounding error, as a share of the sum of its terms' magnitudes.
constexpr double kDeterminantError = 0x1p-49;

WideCorners widened(const TriangleCorners& triangle) {
  return {triangle[0].cast<double>(), triangle[1].cast<double>(), triangle[2].cast<double>()};
}

int strict_sign(double value) { return static_cast<int>(value > 0) - static_cast<int>(value < 0); }

bool signs_conflict(const CornerSigns& signs) {
  return std::ranges::min(signs) < 0 && std::ranges::max(signs) > 0;
}

/// A sum of up to 48 doubles without rounding, kept as parts of rising size that share no bits.
/// Shewchuk, "Adaptive Precision Floating-Point Arithmetic", 1997. Every product formed here is
/// exact, so a compiler that fuses multiplications with additions changes nothing.
class ExactSum {
 public:
  void add(double term) {
    if (term == 0) return;
    int kept = 0;
    for (int index = 0; index < count_; ++index) {
      const double sum = term + parts_[index];
      const double taken = sum - term;
      const double lost = (term - (sum - taken)) + (parts_[index] - taken);
      if (lost != 0) parts_[kept++] = lost;
      term = sum;
    }
    if (term != 0) parts_[kept++] = term;
    count_ = kept;
  }

  /// Adds a · (b × c), as 12 doubles.
  void add_determinant(const Vec3& a, const Vec3& b, const Vec3& c) {
    for (int axis = 0; axis < 3; ++axis) {
      add_product(a[axis], b[(axis + 1) % 3], c[(axis + 2) % 3]);
      add_product(-a[axis], b[(axis + 2) % 3], c[(axis + 1) % 3]);
    }
  }

  [[nodiscard]] int sign() const { return count_ == 0 ? 0 : strict_sign(parts_[count_ - 1]); }

 private:
  void add_product(double a, double b, double c) {
    const double pair = a * b;  // 48 bits, of which each half times a float fits a double.
    const double head = std::bit_cast<double>(std::bit_cast<std::uint64_t>(pair) >> 29 << 29);
    add(head * c);
    add((pair - head) * c);
  }

  std::array<double, 48> parts_;
  int count_ = 0;
};

int exact_plane_side(const Vec3& a, const Vec3& b, const Vec3& c, const Vec3& point) {
  ExactSum sum;
  sum.add_determinant(point, b, c);
  sum.add_determinant(a, point, c);
  sum.add_determinant(a, b, point);
  sum.add_determinant(b, a, c);
  return sum.sign();
}

/// The plane through three points, which must outlive it.
class ExactPlane {
 public:
  ExactPlane(const Vec3& a, const Vec3& b, const Vec3& c) : a_(a), b_(b), c_(c) {
    const Vec3 u = b - a, v = c - a;
    const Vec3 plus(u.y() * v.z(), u.z() * v.x(), u.x() * v.y());
    const Vec3 minus(u.z() * v.y(), u.x() * v.z(), u.y() * v.x());
    normal_ = plus - minus;
    error_ = kDeterminantError * (plus.cwiseAbs() + minus.cwiseAbs());
  }

  [[nodiscard]] double height(const Vec3& point) const { return normal_.dot(point - a_); }

  [[nodiscard]] int side(const Vec3& point) const {
    const double estimate = height(point);
    const double error = error_.dot((point - a_).cwiseAbs());
    if (std::abs(estimate) >= error) return strict_sign(estimate);
    return exact_plane_side(a_, b_, c_, point);
  }

  [[nodiscard]] CornerSigns sides(const WideCorners& corners) const {
    return {side(corners[0]), side(corners[1]), side(corners[2])};
  }

 private:
  const Vec3 &a_, &b_, &c_;
  Vec3 normal_, error_;
};

/// Which way a, b, c turn when seen along a coordinate axis.
int turn_along(int axis, const Vec3& a, const Vec3& b, const Vec3& c) {
  const int x = (axis + 1) % 3, y = (axis + 2) % 3;
  const double plus = (b[x] - a[x]) * (c[y] - a[y]), minus = (b[y] - a[y]) * (c[x] - a[x]);
  if (std::abs(plus - minus) >= kDeterminantError * (std::abs(plus) + std::abs(minus))) {
    return strict_sign(plus - minus);
  }
  ExactSum sum;
  for (const double term :
       {a[x] * b[y], -a[y] * b[x], b[x] * c[y], -b[y] * c[x], c[x] * a[y], -c[y] * a[x]}) {
    sum.add(term);
  }
  return sum.sign();
}

/// A coordinate axis along which the triangle shows area, or 3 if there is none.
int facing_axis(const WideCorners& triangle) {
  int axis = 0;
  while (axis < 3 && turn_along(axis, triangle[0], triangle[1], triangle[2]) == 0) ++axis;
  return axis;
}

/// Where a height that varies linearly along an edge is zero.
Vec3 zero_on_edge(const Vec3& from, const Vec3& to, double from_height, double to_height) {
  const double span = std::abs(from_height) + std::abs(to_height);
  return from + (span > 0 ? std::abs(from_height) / span : 0.5) * (to - from);
}

std::optional<Vec3> coplanar_contact(const WideCorners& a, const WideCorners& b) {
  const int axis = facing_axis(a);
  std::array<CornerSigns, 3> a_turns, b_turns;  // By corner, then by the other triangle's edge.
  for (int corner = 0; corner < 3; ++corner) {
    for (int edge = 0; edge < 3; ++edge) {
      a_turns[corner][edge] = turn_along(axis, b[edge], b[(edge + 1) % 3], a[corner]);
      b_turns[corner][edge] = turn_along(axis, a[edge], a[(edge + 1) % 3], b[corner]);
    }
    if (!signs_conflict(a_turns[corner])) return a[corner];
    if (!signs_conflict(b_turns[corner])) return b[corner];
  }
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      const int next_i = (i + 1) % 3, next_j = (j + 1) % 3;
      if (a_turns[i][j] * a_turns[next_i][j] >= 0 || b_turns[j][i] * b_turns[next_j][i] >= 0)
        continue;
      const Vec3 edge = b[next_j] - b[j];
      return zero_on_edge(a[i], a[next_i], edge.cross(a[i] - b[j]).norm(),
                          edge.cross(a[next_i] - b[j]).norm());
    }
  }
  return std::nullopt;
}

/// Where an edge of `triangle`, whose corners are on `sides` of `target`, meets it. An edge in the
/// target's plane can be left out: its overlap ends on another edge of one of the two.
std::optional<Vec3> edge_contact(const WideCorners& triangle, const CornerSigns& sides,
                                 const WideCorners& target, const ExactPlane& target_plane) {
  for (int edge = 0; edge < 3; ++edge) {
    if (sides[edge] == sides[(edge + 1) % 3]) continue;
    const Vec3 &from = triangle[edge], &to = triangle[(edge + 1) % 3];
    const ExactPlane blade(from, to, target[0]);
    const int first = blade.side(target[1]), last = -blade.side(target[2]);
    if (first * last < 0) continue;
    if (signs_conflict({first, ExactPlane(from, to, target[1]).side(target[2]), last})) continue;
    return zero_on_edge(from, to, target_plane.height(from), target_plane.height(to));
  }
  return std::nullopt;
}

}  // namespace

bool has_area(const TriangleCorners& triangle) { return facing_axis(widened(triangle)) < 3; }

std::optional<Vec3> triangle_contact(const TriangleCorners& first, const TriangleCorners& second) {
  const WideCorners a = widened(first), b = widened(second);
  const ExactPlane a_plane(a[0], a[1], a[2]);
  const CornerSigns b_sides = a_plane.sides(b);
  if (b_sides[0] == b_sides[1] && b_sides[1] == b_sides[2]) {
    return b_sides[0] == 0 ? coplanar_contact(a, b) : std::nullopt;
  }
  const ExactPlane b_plane(b[0], b[1], b[2]);
  const CornerSigns a_sides = b_plane.sides(a);
  if (a_sides[0] == a_sides[1] && a_sides[1] == a_sides[2]) return std::nullopt;
  if (auto place = edge_contact(a, a_sides, b, b_plane)) return place;
  return edge_contact(b, b_sides, a, a_plane);
}

}  // namespace sinew
