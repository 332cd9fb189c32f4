#include "core/wrap/placed_source.h"

#include <algorithm>

namespace sinew {

PlacedSource::PlacedSource(const WrapSide& side, const std::vector<int>& triangles)
    : points(side.geometry.positions()),
      vertices(vertices_of(side.cleaned.mesh, triangles)),
      original{submesh(side.cleaned.mesh, triangles)},
      skin{original.mesh} {
  // A vertex on the rim of a mask is still free, since it belongs to a free face.
  skin.freedom.setZero(skin.rest.vertex_count());
  skin.face_of_triangle.reserve(triangles.size());
  for (int k = 0; k < std::ssize(triangles); ++k) {
    skin.face_of_triangle.push_back(side.cleaned.face_of_triangle[triangles[k]]);
    for (int corner = 0; corner < 3; ++corner) {
      double& freedom = skin.freedom[skin.rest.triangles(corner, k)];
      freedom = std::max(freedom, 1 - side.masked(corner, triangles[k]));
    }
  }
  skin.scales.setOnes(skin.rest.vertex_count());
  skin.is_carried.setConstant(skin.rest.vertex_count(), false);
  skin.is_spare = skin.is_carried;
  for (int k = 0; side.character && k < std::ssize(vertices); ++k)
    skin.is_carried[k] = side.character->is_hidden[vertices[k]];
}

}  // namespace sinew
