#include "core/implicit/shapes/primitives.h"

#include <algorithm>
#include <functional>

namespace sinew::implicit {
namespace {

Eigen::AlignedBox3d around(const Vec3& centre, const Vec3& half) {
  return {centre - half, centre + half};
}

Extent measure(std::monostate /*none*/) { return {}; }
Extent measure(Group /*group*/) { return {}; }

Extent measure(const Ellipsoid& form) {
  const double least = form.radii.minCoeff();
  return {around(Vec3::Zero(), form.radii), least, 2 * least,
          least > 0 ? least / form.radii.maxCoeff() : 1, (form.radii.array() >= 0).all()};
}

Extent measure(const Sphere& form) { return measure(Ellipsoid{Vec3::Constant(form.radius)}); }

Extent measure(const RoundedBox& form) {
  return {around(Vec3::Zero(), form.size / 2), form.size.minCoeff() / 2, form.size.minCoeff(), 1,
          (form.size.array() >= 0).all() && form.rounding >= 0};
}

Extent measure(const RoundCone& form) {
  const double radius = std::max(form.start_radius, form.end_radius);
  return {around(form.start, Vec3::Constant(form.start_radius))
              .extend(around(form.end, Vec3::Constant(form.end_radius))),
          radius, 2 * radius, 1,
          form.start_radius >= 0 && form.end_radius >= 0 && (form.start + form.end).allFinite()};
}

Extent measure(const Torus& form) {
  const Vec3 half = Vec3(form.radius, 0, form.radius).array() + form.tube_radius;
  return {around(Vec3::Zero(), half), form.tube_radius, 2 * form.tube_radius, 1,
          form.radius >= 0 && form.tube_radius >= 0};
}

/// Makes terms of a form's measures, each with its rate.
template <class Kind>
struct Measures {
  const Kind& now;
  const Kind& soon;
  Graph& graph;
  Rates rates;

  template <class Get>
  [[nodiscard]] Term number(const Get& get) const {
    const double value = std::invoke(get, now);
    return {&graph, graph.constant(value, rates.of(value, std::invoke(get, soon)))};
  }
  template <class Get>
  [[nodiscard]] Term3 vector(const Get& get) const {
    return per_axis(
        [&](int k) { return number([&](const Kind& form) { return std::invoke(get, form)[k]; }); });
  }
  [[nodiscard]] PrimitiveTerms in_place(Term distance) const {
    return {distance, numbers(graph, Vec3::Zero())};
  }
};

PrimitiveTerms terms(const Measures<Sphere>& sphere, const Term3& p) {
  return sphere.in_place(length(p) - sphere.number(&Sphere::radius));
}

/// The right surface, but less than the true distance along the longer axes.
PrimitiveTerms terms(const Measures<Ellipsoid>& ellipsoid, const Term3& p) {
  const Term3 squash = ellipsoid.vector([](const Ellipsoid& form) -> Vec3 {
    return form.radii.minCoeff() / form.radii.array().max(1e-300);
  });
  return ellipsoid.in_place(
      length(per_axis([&](int k) { return p[k] * squash[k]; })) -
      ellipsoid.number([](const Ellipsoid& form) { return form.radii.minCoeff(); }));
}

PrimitiveTerms terms(const Measures<RoundedBox>& box, const Term3& p) {
  const auto rounding = [](const RoundedBox& form) {
    return std::min(form.rounding, form.size.minCoeff() / 2);
  };
  const Term3 core = box.vector(
      [&](const RoundedBox& form) -> Vec3 { return form.size.array() / 2 - rounding(form); });
  return box.in_place(box_distance(p, core) - box.number(rounding));
}

PrimitiveTerms terms(const Measures<Torus>& torus, const Term3& p) {
  const Term zero = p[0].number(0);
  const Term from_ring = length({p[0], p[2], zero}) - torus.number(&Torus::radius);
  return torus.in_place(length({from_ring, p[1], zero}) - torus.number(&Torus::tube_radius));
}

/// The distance to the nearest of the spheres along its axis.
PrimitiveTerms terms(const Measures<RoundCone>& cone, const Term3& p) {
  const auto span = [](const RoundCone& form) { return (form.end - form.start).norm(); };
  const auto widening = [&](const RoundCone& form) {
    return (form.end_radius - form.start_radius) / std::max(span(form), 1e-300);
  };
  const Term3 start = cone.vector(&RoundCone::start);
  const Term3 offset = per_axis([&](int k) { return p[k] - start[k]; });
  if (std::max(std::abs(widening(cone.now)), std::abs(widening(cone.soon))) > 0.9999 ||
      span(cone.now) == 0) {
    // One sphere holds the other.
    const bool is_end = cone.now.end_radius > cone.now.start_radius;
    const Term3 centre = is_end ? cone.vector(&RoundCone::end) : start;
    const Vec3 RoundCone::*point = is_end ? &RoundCone::end : &RoundCone::start;
    return {length(per_axis([&](int k) { return p[k] - centre[k]; })) -
                cone.number(is_end ? &RoundCone::end_radius : &RoundCone::start_radius),
            numbers(cone.graph, cone.rates.of(cone.now.*point, cone.soon.*point))};
  }
  const Term zero = p[0].number(0);
  const Term3 axis = cone.vector(
      [](const RoundCone& form) -> Vec3 { return (form.end - form.start).normalized(); });
  const Term along = offset[0] * axis[0] + offset[1] * axis[1] + offset[2] * axis[2];
  const Term across = length(per_axis([&](int k) {
    return offset[(k + 1) % 3] * axis[(k + 2) % 3] - offset[(k + 2) % 3] * axis[(k + 1) % 3];
  }));
  const Term lean =
      cone.number([&](const RoundCone& form) { return std::tan(std::asin(widening(form))); });
  const Term foot = min(max(along + across * lean, zero), cone.number(span));
  const Term radius = cone.number(&RoundCone::start_radius) + foot * cone.number(widening);
  const Vec3 start_rate = cone.rates.of(cone.now.start, cone.soon.start);
  const Vec3 gain = (cone.rates.of(cone.now.end, cone.soon.end) - start_rate) / span(cone.now);
  return {length({across, along - foot, zero}) - radius, per_axis([&](int k) {
            return zero.number(start_rate[k]) + (gain[k] == 0 ? zero : foot * zero.number(gain[k]));
          })};
}

}  // namespace

Extent extent_of(const Form& form) {
  Extent extent = std::visit([](const auto& held) { return measure(held); }, form);
  extent.is_sound &= extent.box.isEmpty() || extent.box.sizes().sum() < 1e15;
  return extent;
}

PrimitiveTerms primitive_terms(const Changing<Form>& form, const Term3& position,
                               const Rates& rates) {
  return std::visit(
      [&]<class Kind>(const Kind& now) -> PrimitiveTerms {
        if constexpr (std::is_empty_v<Kind>) {
          return {};
        } else {
          return terms(Measures<Kind>{now, std::get<Kind>(form.soon), *position[0].graph, rates},
                       position);
        }
      },
      form.now);
}

}  // namespace sinew::implicit
