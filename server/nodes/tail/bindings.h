#pragma once

#include "core/geometry/errors.h"
#include "core/tail/measure.h"
#include "core/tail/obstacle.h"
#include "server/nodes/context.h"

namespace sinew::server {

/// The result lasts as long as `context`.
inline const tail::Obstacle& bind_ground(const v1::Ground& ground, Context& context) {
  if (ground.has_mesh() && ground.has_point())
    throw InputError("The ground has both a mesh and a point. Leave one out.");
  const Vec3 up = ground.has_normal() ? wire::decode(ground.normal()) : Vec3::UnitY();
  return context.bind(
      [&] {
        return ground.has_mesh() ? tail::Obstacle(context.geometry(ground.mesh()), up)
                                 : tail::Obstacle(wire::decode(ground.point()), up);
      },
      ground, ground.SerializeAsString());
}

/// `name` is the output that `feathers` are. A tail and a node that measures it share one count.
inline const Crossings& bind_crossings(const Geometry& feathers, const v1::Input& name,
                                       Context& context) {
  return context.bind([&] { return tail::feather_crossings(feathers, context.stop()); }, name);
}

}  // namespace sinew::server
