#include "core/wig/seat/face_coordinates.h"

#include <Eigen/Cholesky>

#include "core/base/parallel.h"

namespace sinew {
namespace {

Eigen::Vector2d place_in_face(const Geometry& mesh, int face, const Vec3& position) {
  const auto loop = mesh.element(face);
  const Vec3 first = mesh.position(loop.front());
  const Vec3 along_u = mesh.position(loop[1]) - first;
  const Vec3 along_v = mesh.position(loop.back()) - first;
  const Vec3 twist =
      loop.size() == 4 ? Vec3(mesh.position(loop[2]) - first - along_u - along_v) : Vec3::Zero();
  Eigen::Vector2d place(0.5, 0.5);
  for (int round = 0; round < 6; ++round) {
    Eigen::Matrix<double, 3, 2> slopes;
    slopes << along_u + place.y() * twist, along_v + place.x() * twist;
    const Vec3 reached = first + place.x() * slopes.col(0) + place.y() * along_v;
    const Eigen::Vector2d before = place;
    place += (slopes.transpose() * slopes).ldlt().solve(slopes.transpose() * (position - reached));
    if (loop.size() <= 4) place = place.cwiseMax(0).cwiseMin(1);
    if (loop.size() != 4 || (place - before).squaredNorm() < 1e-10) break;
  }
  return place;
}

}  // namespace

void set_face_coordinates(Geometry& hair, const Roots& roots, const Geometry& head) {
  const Attribute* attached = hair.find_attribute("root_face");
  if (hair.kind != Kind::kCurves || attached == nullptr) return;
  const auto& faces = std::get<std::vector<std::int32_t>>(attached->values);
  std::vector<float> places(2 * faces.size());
  parallel_for(hair.element_count(), 512, [&](int strand) {
    Eigen::Vector2f::Map(&places[2L * strand]) =
        place_in_face(head, faces[strand], hair.position(roots.points[strand])).cast<float>();
  });
  hair.set_attribute({"root_face_uv", Domain::kElement, 2, std::move(places)});
}

}  // namespace sinew
