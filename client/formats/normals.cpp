#include "client/formats/normals.h"

#include <algorithm>

#include "core/geometry/surface_maps.h"

namespace sinew::formats {

void fill_missing_normals(Geometry& mesh) {
  const auto found = std::ranges::find(mesh.attributes, "normal", &Attribute::name);
  if (found == mesh.attributes.end() || found->width != 3 || mesh.kind != Kind::kMesh) return;
  const int count = mesh.count(found->domain);
  auto normals = Points::Map(std::get<0>(found->values).data(), 3, count);
  if ((normals.colwise().squaredNorm().array() > 0).all()) return;
  Attribute computed = *found;
  turn_normals(mesh, mesh, computed);
  const auto filled = Points::Map(std::get<0>(computed.values).data(), 3, count);
  for (int k = 0; k < count; ++k) {
    if (normals.col(k).isZero(0)) normals.col(k) = filled.col(k);
  }
}

}  // namespace sinew::formats
