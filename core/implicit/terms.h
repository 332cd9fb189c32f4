#pragma once

#include <array>

#include "core/implicit/field.h"

// Arithmetic on a graph, written as it is on numbers.
namespace sinew::implicit {

struct Term {
  Graph* graph;
  Graph::Id id;

  [[nodiscard]] Term number(double value, double rate = 0) const {
    return {graph, graph->constant(value, rate)};
  }
};

using Term3 = std::array<Term, 3>;

inline Term apply(Op op, Term a, Term b = {}, Term c = {}) {
  return {a.graph, a.graph->apply(op, a.id, b.id, c.id)};
}

inline Term operator-(Term a) { return apply(Op::kNegate, a); }
inline Term operator+(Term a, Term b) { return apply(Op::kAdd, a, b); }
inline Term operator-(Term a, Term b) { return apply(Op::kSubtract, a, b); }
inline Term operator*(Term a, Term b) { return apply(Op::kMultiply, a, b); }
inline Term min(Term a, Term b) { return apply(Op::kMin, a, b); }
inline Term max(Term a, Term b) { return apply(Op::kMax, a, b); }
inline Term length(const Term3& a) { return apply(Op::kLength, a[0], a[1], a[2]); }

template <class Function>
Term3 per_axis(const Function& function) {
  return {function(0), function(1), function(2)};
}

[[nodiscard]] Term3 numbers(Graph& graph, const Vec3& value, const Vec3& rate = Vec3::Zero());

/// The position, less a point that moves at `rate`.
[[nodiscard]] Term3 offset_from(Graph& graph, const Vec3& point, const Vec3& rate = Vec3::Zero());

/// A vector times a matrix that changes at `rate`. Zeros cost nothing.
[[nodiscard]] Term3 transformed(const Mat3& matrix, const Mat3& rate, const Term3& vector);

[[nodiscard]] Term box_distance(const Term3& offset, const Term3& half_size);

/// The velocity of matter that moves with `proxy`, in a graph that counts from `origin`.
[[nodiscard]] std::array<Graph::Id, 3> velocity_with(Graph& graph, const Proxy& proxy,
                                                     const Vec3& origin);

/// `b` joined to `a` over a width `blend`. Velocities mix as the distances do.
[[nodiscard]] Solid joined(const Solid& a, const Solid& b, Operation operation, Term blend);

/// The proxies' spheres as one solid. If `is_blended`, its velocity has
/// their turning and swelling and passes smoothly between them. If not, it is the nearest centre's.
[[nodiscard]] Solid proxy_solid(Graph& graph, const std::vector<Proxy>& proxies, const Vec3& origin,
                                bool is_blended);

}  // namespace sinew::implicit
