#include "core/wrap/surface_binding.h"

#include "core/geometry/parallel.h"
#include "core/geometry/similarity.h"

namespace sinew {

SurfaceBinding::SurfaceBinding(const Geometry& geometry, const Geometry& surface)
    : geometry_(geometry),
      surface_(surface),
      clean_(clean(surface)),
      places_(geometry.point_count()) {
  const Surface rest(clean_.mesh);
  parallel_for(geometry.point_count(), 512,
               [&](int point) { places_[point] = rest.closest(geometry.position(point)); });
}

Geometry SurfaceBinding::evaluate(const Geometry& posed_surface) const {
  require_same_topology(surface_, posed_surface);
  const Positions vertices = clean_.gather(posed_surface);
  Positions rest_feet(3, geometry_.point_count());
  Positions feet(3, geometry_.point_count());
  parallel_for(geometry_.point_count(), 4096, [&](int point) {
    const SurfacePoint& place = places_[point];
    rest_feet.col(point) = place.position;
    feet.col(point) =
        Mat3(vertices(Eigen::all, clean_.mesh.triangles.col(place.triangle))) * place.weights;
  });
  const Similarity overall = fit_similarity(rest_feet, feet);
  Geometry result = deformed(geometry_, feet + Similarity{overall.rotation, overall.scale}.apply(
                                                   geometry_.positions() - rest_feet));
  result.axes = {overall.rotation * geometry_.axes.up, overall.rotation * geometry_.axes.forward};
  return result;
}

}  // namespace sinew
