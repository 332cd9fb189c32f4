#include "core/wearing/hair_morphs.h"

#include <algorithm>

#include "core/base/parallel.h"

namespace sinew {
namespace {

/// In radii of the skull: an offset that is too small to see, and so to store.
constexpr double kLeastOffset = 1e-4;

Vec3 blended_at(const Positions& values, const TriangleMesh& mesh, const SurfacePoint& place) {
  Vec3 sum = Vec3::Zero();
  for (int k = 0; k < 3; ++k)
    sum += place.weights[k] * values.col(mesh.triangles(k, place.triangle));
  return sum;
}

/// The skin in its bind pose, and what each morph does to it.
class MorphingSkin {
 public:
  struct RootMotion {
    Vec3 shift = Vec3::Zero();
    Eigen::Quaterniond turn = Eigen::Quaterniond::Identity();
  };

  MorphingSkin(const Character& character, const RiggedSurface& skin)
      : rest_(skin.mesh()), vertex_of_point_(character.mesh.point_count(), -1) {
    for (int triangle = 0; triangle < rest_.triangle_count(); ++triangle) {
      for (int k = 0; k < 3; ++k) {
        const int point = skin.point_at(triangle, k);
        vertex_of_point_[point] = rest_.triangles(k, triangle);
        rest_.vertices.col(vertex_of_point_[point]) = character.mesh.position(point);
      }
    }
    normals_ = vertex_normals(rest_);
  }

  /// Empty if the morph moves no root.
  [[nodiscard]] std::vector<RootMotion> motions(const Morph& morph,
                                                const std::vector<Footholds::Root>& roots) const {
    Positions offsets = Positions::Zero(3, rest_.vertex_count());
    for (int k = 0; k < morph.offsets.cols(); ++k) {
      if (const int vertex = vertex_of_point_[morph.points[k]]; vertex >= 0)
        offsets.col(vertex) = morph.offsets.col(k).cast<double>();
    }
    const auto stays = [&](const Footholds::Root& root) {
      return blended_at(offsets, rest_, root.on_skin).isZero(0);
    };
    if (std::ranges::all_of(roots, stays)) return {};
    const Positions normals = vertex_normals({rest_.vertices + offsets, rest_.triangles});
    std::vector<RootMotion> found(roots.size());
    for (std::size_t k = 0; k < roots.size(); ++k) {
      const SurfacePoint& place = roots[k].on_skin;
      found[k].shift = blended_at(offsets, rest_, place);
      const Vec3 before = blended_at(normals_, rest_, place).normalized();
      const Vec3 after = blended_at(normals, rest_, place).normalized();
      // The least turn between the two. Skin that is crushed or turned over gives none.
      Eigen::Quaterniond turn;
      turn.coeffs() << before.cross(after), 1 + before.dot(after);
      if (turn.w() > 0.1) found[k].turn = turn.normalized();
    }
    return found;
  }

 private:
  TriangleMesh rest_;
  std::vector<int> vertex_of_point_;
  Positions normals_;
};

}  // namespace

std::vector<Morph> morphs_of_hair(const Character& character, const RiggedSurface& skin,
                                  const Positions& hair, const Footholds& footholds,
                                  const std::vector<double>& shares, double skull_radius) {
  std::vector<Morph> morphs(character.morphs.size());
  if (morphs.empty()) return morphs;
  const MorphingSkin morphing(character, skin);
  parallel_for(static_cast<int>(morphs.size()), 1, [&](int index) {
    const Morph& model = character.morphs[index];
    Morph& morph = morphs[index] = {model.name, model.weight};
    const auto motions = morphing.motions(model, footholds.roots);
    if (motions.empty()) return;
    std::vector<float> numbers;
    for (int point = 0; point < hair.cols(); ++point) {
      const int root = footholds.root_of_point[point];
      if (root < 0) continue;
      const Vec3 lever = hair.col(point) - hair.col(footholds.roots[root].point);
      const double turning = nearness_to_root(lever.norm(), skull_radius);
      const auto& [shift, turn] = motions[root];
      const Vec3 offset = shares[point] * (shift + turning * (turn * lever - lever));
      if (offset.norm() < kLeastOffset * skull_radius) continue;
      morph.points.push_back(point);
      for (const double number : offset) numbers.push_back(static_cast<float>(number));
    }
    morph.offsets = Points::Map(numbers.data(), 3, std::ssize(morph.points));
  });
  return morphs;
}

}  // namespace sinew
