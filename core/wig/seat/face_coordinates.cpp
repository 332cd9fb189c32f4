#include "core/wig/seat/face_coordinates.h"

#include <Eigen/Cholesky>

#include "core/base/parallel.h"

namespace sinew {
namespace {

/// The most Gauss-Newton iterations that invert a quad's bilinear map.
constexpr int kInverseBilinearIterations = 6;
/// The inversion stops at a squared step below this, in face coordinates.
constexpr double kInverseBilinearTolerance = 1e-10;

Eigen::Vector2d face_coordinates_of(const Geometry& mesh, int face, const Vec3& position) {
  const auto loop = mesh.element(face);
  const Vec3 first = mesh.position(loop.front());
  const Vec3 along_u = mesh.position(loop[1]) - first;
  const Vec3 along_v = mesh.position(loop.back()) - first;
  const Vec3 twist =
      loop.size() == 4 ? Vec3(mesh.position(loop[2]) - first - along_u - along_v) : Vec3::Zero();
  Eigen::Vector2d uv(0.5, 0.5);
  for (int round = 0; round < kInverseBilinearIterations; ++round) {
    Eigen::Matrix<double, 3, 2> jacobian;
    jacobian << along_u + uv.y() * twist, along_v + uv.x() * twist;
    const Vec3 reached = first + uv.x() * jacobian.col(0) + uv.y() * along_v;
    const Eigen::Vector2d before = uv;
    uv +=
        (jacobian.transpose() * jacobian).ldlt().solve(jacobian.transpose() * (position - reached));
    if (loop.size() <= 4) uv = uv.cwiseMax(0).cwiseMin(1);
    if (loop.size() != 4 || (uv - before).squaredNorm() < kInverseBilinearTolerance) break;
  }
  return uv;
}

}  // namespace

void set_face_coordinates(Geometry& hair, const Roots& roots, const Geometry& head) {
  const Attribute* attached = hair.find_attribute("root_face");
  if (hair.kind != Kind::kCurves || attached == nullptr) return;
  const auto& faces = std::get<std::vector<std::int32_t>>(attached->values);
  std::vector<float> uvs(2 * faces.size());
  parallel_for(hair.element_count(), 512, [&](int strand) {
    Eigen::Vector2f::Map(&uvs[2L * strand]) =
        face_coordinates_of(head, faces[strand], hair.position(roots.points[strand])).cast<float>();
  });
  hair.set_attribute({"root_face_uv", Domain::kElement, 2, std::move(uvs)});
}

}  // namespace sinew
