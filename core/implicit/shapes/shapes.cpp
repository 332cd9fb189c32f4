#include "core/implicit/shapes/shapes.h"

#include <Eigen/Eigenvalues>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/base/similarity.h"
#include "core/geometry/errors.h"
#include "core/implicit/shapes/primitives.h"

namespace sinew::implicit {
namespace {

constexpr int kTop = -1;

/// A shape in the scene's space.
struct Placed {
  Eigen::Affine3d matrix = Eigen::Affine3d::Identity();
  int group = kTop;
  Extent extent;
  double least_scale = 1;
  double most_scale = 1;
  double presence = 1;
  double blend = 0;

  [[nodiscard]] bool has_surface() const { return !extent.box.isEmpty(); }
  [[nodiscard]] bool is_there() const {
    return has_surface() && presence > 1e-9 && least_scale > 1e-7 * most_scale;
  }
};

Eigen::Affine3d own_matrix(const Shape& shape) {
  Eigen::Affine3d matrix(Eigen::Translation3d(shape.translate));
  return matrix.rotate(rotation_from_degrees(shape.rotate)).scale(shape.scale);
}

std::vector<Placed> place(const std::vector<Shape>& shapes, const std::string& source) {
  std::vector<Placed> all;
  all.reserve(shapes.size());
  std::map<std::string, int> index_of;
  for (const Shape& shape : shapes) {
    const auto fail = [&](std::string_view cause) {
      throw InputError(
          fmt::format("{}: shape {} ({:?}) {}.", source, all.size(), shape.name, cause));
    };
    Placed placed{own_matrix(shape), kTop, extent_of(shape.form)};
    placed.presence = std::clamp(shape.presence, 0.0, 1.0);
    if (!shape.parent.empty()) {
      const auto found = index_of.find(shape.parent);
      if (found == index_of.end())
        fail(fmt::format("has the parent {:?}, which must be listed before it", shape.parent));
      const int parent = found->second;
      placed.matrix = all[parent].matrix * placed.matrix;
      placed.group =
          std::holds_alternative<Group>(shapes[parent].form) ? parent : all[parent].group;
    }
    if (placed.group != kTop) placed.presence *= all[placed.group].presence;
    if (shape.name.empty() || !index_of.emplace(shape.name, all.size()).second)
      fail("needs a name of its own");
    if (!placed.extent.is_sound || !(placed.matrix.affine().array().abs() < 1e15).all() ||
        std::isnan(shape.presence) ||
        !(shape.blend.value_or(0) >= 0 && shape.blend.value_or(0) < 1e15)) {
      fail("has a size or a blend that is negative, or a number that is not finite");
    }
    const Mat3 linear = placed.matrix.linear();
    const Vec3 squares =
        Mat3(linear.transpose() * linear).selfadjointView<Eigen::Lower>().eigenvalues();
    placed.least_scale = std::sqrt(std::max(squares[0], 0.0));
    placed.most_scale = std::sqrt(squares[2]);
    placed.blend = shape.blend.value_or(placed.least_scale * placed.extent.depth / 4);
    all.push_back(placed);
  }
  return all;
}

Eigen::AlignedBox3d bounds_of(const std::vector<Placed>& all) {
  Eigen::AlignedBox3d box;
  for (const Placed& placed : all) {
    if (placed.has_surface()) box.extend(placed.extent.box.transformed(placed.matrix));
  }
  return box;
}

/// Sinks a shape's field until nothing of it is left, and then beyond the reach of its blend. A
/// shape that intersects must instead grow until it holds everything.
double fading(const Placed& placed, Operation operation) {
  const double absence = 1 - placed.presence;
  const double odds = absence / std::max(placed.presence, 1e-9);
  if (operation == Operation::kIntersect)
    return -odds * placed.most_scale * placed.extent.box.diagonal().norm();
  return absence * (placed.least_scale * placed.extent.depth + placed.blend * odds);
}

class Builder {
 public:
  Builder(const std::vector<Shape>& now, const std::vector<Shape>& soon, double seconds,
          Field& field)
      : shapes_{&now, &soon},
        placed_{place(now, field.source), place(soon, field.source)},
        rates_{seconds},
        field_(field) {
    set_bounds();
    leaves_.resize(now.size());
    for (int k = 0; k < std::ssize(now); ++k) {
      members_[placed_.now[k].group].push_back(k);
      if (!placed_.now[k].has_surface()) continue;
      field_.proxies.push_back(proxy(k));
      if (placed_.now[k].is_there() && placed_.soon[k].is_there())
        leaves_[k] = leaf(k, field_.proxies.back());
    }
  }

  /// An empty name means the whole.
  Solid solid(const std::string& part) {
    const std::vector<Shape>& shapes = *shapes_.now;
    std::vector<bool> is_kept(shapes.size());
    std::vector<std::optional<Solid>> solids(shapes.size());
    for (int k = 0; k < std::ssize(shapes); ++k) {
      const int group = placed_.now[k].group;
      is_kept[k] = part.empty() || std::ranges::count(shapes[k].parts, part) > 0 ||
                   (group != kTop && is_kept[group]);
      if (is_kept[k] && placed_.now[k].has_surface()) solids[k] = leaves_[k].value_or(nothing());
    }
    // A group comes before its members, so they are done by the time it is.
    for (auto group = members_.rbegin(); group != members_.rend(); ++group) {
      const std::optional<Solid> all = combine(group->second, solids, !part.empty());
      if (group->first == kTop) return all.value_or(nothing());
      solids[group->first] = all;
    }
    return nothing();
  }

 private:
  Solid nothing() {
    const Graph::Id zero = field_.graph.constant(0);
    return {field_.graph.constant(HUGE_VAL), {{zero, zero, zero}}};
  }

  std::optional<Solid> combine(const std::vector<int>& members,
                               const std::vector<std::optional<Solid>>& solids, bool is_part) {
    const auto operation = [&](int k) { return (*shapes_.now)[k].operation; };
    const bool only_cuts = is_part && std::ranges::none_of(members, [&](int k) {
                             return solids[k] && operation(k) == Operation::kUnion;
                           });
    std::optional<Solid> all;
    for (const int k : members) {
      const std::optional<Solid>& next = solids[k];
      if (!next) continue;
      if (!all) all = nothing();
      if (next->distance == nothing().distance) continue;
      const bool adds = only_cuts || operation(k) == Operation::kUnion;
      if (all->distance == nothing().distance) {
        if (adds) all = next;
        continue;
      }
      all = joined(*all, *next, adds ? Operation::kUnion : operation(k),
                   number(placed_.now[k].blend, placed_.soon[k].blend));
    }
    return all;
  }

  Term number(double now, double soon) {
    return {&field_.graph, field_.graph.constant(now, rates_.of(now, soon))};
  }

  void set_bounds() {
    Eigen::AlignedBox3d& bounds = field_.bounds = bounds_of(placed_.now);
    std::map<int, double> widest_blends;
    double least_slope = 1;
    for (const Placed& placed : placed_.now) {
      widest_blends[placed.group] = std::max(widest_blends[placed.group], placed.blend);
      if (!placed.is_there()) continue;
      least_slope =
          std::min(least_slope, placed.extent.least_slope * placed.least_scale / placed.most_scale);
    }
    field_.voxel_size = default_voxel_size(bounds);
    if (bounds.isEmpty()) return;
    const double size = std::exp2(std::ceil(std::log2(200 * field_.voxel_size)));
    field_.origin = (bounds.center() / (4 * size)).array().round() * 4 * size;
    // However many shapes blend in a group, they lower its field by less than the widest blend.
    double swelling = 0;
    for (const auto& [group, blend] : widest_blends) swelling += blend / least_slope;
    swelling = std::min(swelling, 100 * size);
    bounds = {bounds.min().array() - swelling, bounds.max().array() + swelling};
  }

  [[nodiscard]] Proxy proxy(int k) const {
    const Placed& now = placed_.now[k];
    const Placed& soon = placed_.soon[k];
    Proxy proxy{(*shapes_.now)[k].name, now.matrix * now.extent.box.center(), now.matrix.linear()};
    proxy.presence = now.is_there() ? now.presence : 0;
    proxy.radius = (proxy.axes * now.extent.box.sizes().asDiagonal()).colwise().norm().mean() / 2;
    proxy.thickness = now.least_scale * now.extent.thickness;
    proxy.velocity = rates_.of(proxy.centre, Vec3(soon.matrix * soon.extent.box.center()));
    if (now.is_there())
      proxy.flow = rates_.of(proxy.axes, Mat3(soon.matrix.linear())) * proxy.axes.inverse();
    return proxy;
  }

  Solid leaf(int k, Proxy carrier) {
    const Placed& now = placed_.now[k];
    const Placed& soon = placed_.soon[k];
    const Changing<Form> form{(*shapes_.now)[k].form, (*shapes_.soon)[k].form};
    carrier.centre = now.matrix.translation();
    carrier.velocity = rates_.of(carrier.centre, Vec3(soon.matrix.translation()));
    const auto inverse = [&](const Placed& placed) -> Mat3 {
      const bool is_round = std::holds_alternative<Sphere>(form.now) &&
                            std::max(now.most_scale / now.least_scale,
                                     soon.most_scale / soon.least_scale) < 1 + 1e-12;
      return is_round ? Mat3(Mat3::Identity() / placed.least_scale)
                      : placed.matrix.linear().inverse();
    };
    const Term3 position =
        transformed(inverse(now), rates_.of(inverse(now), inverse(soon)),
                    offset_from(field_.graph, carrier.centre - field_.origin, carrier.velocity));
    const PrimitiveTerms terms = primitive_terms(form, position, rates_);
    const Operation operation = (*shapes_.now)[k].operation;
    const Term distance = terms.distance * number(now.least_scale, soon.least_scale) +
                          number(fading(now, operation), fading(soon, operation));
    const Term3 drift = transformed(carrier.axes, Mat3::Zero(), terms.drift);
    std::array<Graph::Id, 3> velocity = velocity_with(field_.graph, carrier, field_.origin);
    for (int axis = 0; axis < 3; ++axis)
      velocity[axis] = field_.graph.apply(Op::kAdd, velocity[axis], drift[axis].id);
    return {distance.id, velocity};
  }

  Changing<const std::vector<Shape>*> shapes_;
  Changing<std::vector<Placed>> placed_;
  Rates rates_;
  Field& field_;
  std::map<int, std::vector<int>> members_;
  std::vector<std::optional<Solid>> leaves_;
};

}  // namespace

Field shape_field(const std::vector<Shape>& now, const std::vector<Shape>& soon, double seconds,
                  const std::string& source) {
  std::set<std::string> parts;
  for (const Shape& shape : now) parts.insert(shape.parts.begin(), shape.parts.end());
  if (now.size() > kMostShapes || parts.size() > kMostParts) {
    throw InputError(
        fmt::format("{}: it has {} shapes in {} parts, and the limits are {} and {}. Split it.",
                    source, now.size(), parts.size(), kMostShapes, kMostParts));
  }
  if (!std::ranges::equal(now, soon, [](const Shape& a, const Shape& b) {
        return a.form.index() == b.form.index();
      })) {
    throw InputError(fmt::format("{}: its shapes must keep their forms as it moves.", source));
  }
  Field field{source};
  Builder builder(now, soon, seconds, field);
  field.whole = builder.solid({});
  for (const std::string& part : parts) field.parts[part] = builder.solid(part);
  return field;
}

Eigen::AlignedBox3d shape_bounds(const std::vector<Shape>& shapes, const std::string& source) {
  return bounds_of(place(shapes, source));
}

}  // namespace sinew::implicit
