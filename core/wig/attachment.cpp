#include "core/wig/attachment.h"

#include <algorithm>

#include "core/geometry/parallel.h"

namespace sinew {

Geometry attach(const Geometry& hair, const Roots& roots, const Head& head) {
  Geometry result = hair;
  if (hair.kind != Kind::kCurves) return result;
  const auto old_uv = std::ranges::find(result.attributes, "root_uv", &Attribute::name);
  if (old_uv != result.attributes.end()) {
    if (hair.find_attribute("source_root_uv") == nullptr) {
      old_uv->name = "source_root_uv";
    } else {
      result.attributes.erase(old_uv);
    }
  }

  std::vector<std::int32_t> faces(hair.element_count());
  std::vector<float> uvs(2 * faces.size());
  parallel_for(hair.element_count(), 512, [&](int strand) {
    const SurfacePoint place = head.skin().closest(hair.position(roots.points[strand]));
    faces[strand] = head.face_at(place);
    if (head.has_uvs()) Eigen::Vector2f::Map(&uvs[2L * strand]) = head.uv_at(place).cast<float>();
  });
  std::vector<float> rest(hair.points.size());
  Points::Map(rest.data(), 3, hair.point_count()) =
      hair.points.colwise() + hair.origin.cast<float>();
  result.set_attribute({"root_face", Domain::kElement, 1, std::move(faces)});
  if (head.has_uvs()) result.set_attribute({"root_uv", Domain::kElement, 2, std::move(uvs)});
  result.set_attribute({"rest_position", Domain::kPoint, 3, std::move(rest)});
  return result;
}

}  // namespace sinew
