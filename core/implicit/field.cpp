#include "core/implicit/field.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/geometry/errors.h"
#include "core/geometry/point_values.h"

namespace sinew::implicit {

const Solid& Field::part(const std::string& name) const {
  if (name.empty()) return whole;
  if (const auto found = parts.find(name); found != parts.end()) return found->second;
  std::string names;
  for (const auto& known : parts) names += (names.empty() ? "" : ", ") + known.first;
  throw InputError(fmt::format("{}: it has no part {:?}. Its parts are: {}.", source, name,
                               names.empty() ? "none" : names));
}

double default_voxel_size(const Eigen::AlignedBox3d& bounds) {
  return bounds.isEmpty() || bounds.sizes().isZero(0) ? 1 : bounds.diagonal().norm() / 200;
}

void require_sound_bounds(const Eigen::AlignedBox3d& bounds) {
  if ((bounds.sizes().array() > 0).all() && bounds.min().norm() + bounds.max().norm() < 1e15)
    return;
  throw InputError(fmt::format(
      "The bounds run from ({}) to ({}). They must be finite, with min below max on each axis.",
      fmt::join(bounds.min(), ", "), fmt::join(bounds.max(), ", ")));
}

Geometry proxy_points(const Field& field) {
  const int count = static_cast<int>(field.proxies.size());
  Positions centres(3, count);
  Eigen::MatrixXd numbers(14, count);
  Attribute names{"name", Domain::kPoint, 1, std::vector<std::int32_t>(count)};
  for (int k = 0; k < count; ++k) {
    const Proxy& proxy = field.proxies[k];
    centres.col(k) = proxy.centre;
    numbers.col(k) << proxy.radius, proxy.presence, proxy.velocity, proxy.axes.reshaped();
    std::get<std::vector<std::int32_t>>(names.values)[k] = k;
    names.labels.push_back(proxy.name);
  }
  Geometry points{field.source};
  points.set_positions(centres);
  points.attributes = {std::move(names), point_attribute("radius", numbers.row(0)),
                       point_attribute("presence", numbers.row(1)),
                       point_attribute("velocity", numbers.middleRows(2, 3)),
                       point_attribute("axes", numbers.bottomRows(9))};
  return points;
}

Proxy find_proxy(const Geometry& points, const std::string& name) {
  const Attribute* names = points.find_attribute("name");
  const bool has_names =
      names != nullptr && names->domain == Domain::kPoint && !names->labels.empty();
  for (int k = 0; has_names && k < points.point_count(); ++k) {
    if (names->labels[std::get<std::vector<std::int32_t>>(names->values)[k]] != name) continue;
    Proxy proxy{name, points.position(k)};
    if (const auto axes = point_values(points, "axes", 9); axes.size() > 0)
      proxy.axes = axes.col(k).cast<double>().reshaped(3, 3);
    if (const auto presence = point_values(points, "presence", 1); presence.size() > 0)
      proxy.presence = presence(0, k);
    return proxy;
  }
  throw InputError(fmt::format("{}: it has no proxy {:?}. Name a shape, or a proxy's uniform.",
                               points.source, name));
}

}  // namespace sinew::implicit
