#include "core/creature/placement.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/disjoint_sets.h"
#include "core/base/scalar.h"
#include "core/base/similarity.h"
#include "core/geometry/errors.h"
#include "core/geometry/space.h"

namespace sinew {
namespace {

// Shares of a mesh's spread.
constexpr double kSamePoint = 2e-5;  ///< What a file's rounding may move a point by.
constexpr double kSameShape = 1e-3;

double spread_of(const Positions& points) {
  return (points.colwise() - points.rowwise().mean()).norm() /
         std::sqrt(static_cast<double>(points.cols()));
}

Eigen::VectorXd misses(const Eigen::Affine3d& map, const Positions& from, const Positions& to) {
  return (map * from - to).colwise().norm();
}

double median_of(const Eigen::VectorXd& values) {
  return percentile({values.begin(), values.end()}, 0.5);
}

Eigen::Affine3d best_similarity(const Positions& from, const Positions& to) {
  const auto fit = [&](double handedness) {
    const Similarity found = fit_similarity(handedness * from, to);
    Eigen::Affine3d map(Mat3(handedness * found.scale * found.rotation));
    map.translation() = found.translation;
    return map;
  };
  const Eigen::Affine3d plain = fit(1);
  const Eigen::Affine3d mirrored = fit(-1);
  const double slack = kSamePoint * spread_of(to);
  return misses(mirrored, from, to).mean() + slack < misses(plain, from, to).mean() ? mirrored
                                                                                    : plain;
}

/// By least squares. Across a flat mesh, which says nothing of that direction, it is a similarity.
Eigen::Affine3d best_affine(const Positions& from, const Positions& to) {
  Eigen::Affine3d map = best_similarity(from, to);
  const Vec3 centre = from.rowwise().mean();
  const Positions arms = from.colwise() - centre;
  const Positions gaps = to - map * from;
  const Mat3 inertia = arms * arms.transpose();
  if (inertia.trace() == 0) return map;
  const Mat3 change = Mat3(gaps * arms.transpose()) *
                      (inertia + 1e-10 * inertia.trace() * Mat3::Identity()).inverse();
  map.linear() += change;
  map.translation() -= change * centre;
  return map;
}

/// The map that takes most of the points exactly to their places, by least trimmed squares.
std::optional<Eigen::Affine3d> exact_map(const Positions& from, const Positions& to) {
  const double spread = spread_of(to);
  if (spread == 0 || spread_of(from) == 0) return std::nullopt;
  Eigen::Affine3d map = Eigen::Affine3d::Identity();
  if (median_of(misses(map, from, to)) <= kSamePoint * spread) return map;
  std::vector<int> kept(from.cols());
  std::iota(kept.begin(), kept.end(), 0);
  constexpr int kRounds = 20;
  double median = 0;
  for (int round = 0; round < kRounds; ++round) {
    map = best_affine(from(Eigen::all, kept), to(Eigen::all, kept));
    const Eigen::VectorXd miss = misses(map, from, to);
    median = median_of(miss);
    std::vector<int> near;
    for (int point = 0; point < miss.size(); ++point) {
      if (miss[point] <= std::max(1.5 * median, kSamePoint * spread)) near.push_back(point);
    }
    if (near == kept || near.empty()) break;
    kept = std::move(near);
  }
  if (median > kSameShape * spread || !is_invertible(map)) return std::nullopt;
  return map;
}

/// A mesh that was remodelled all over has moved only if that explains most of the change.
Eigen::Affine3d likeliest_map(const Positions& from, const Positions& to) {
  if (const auto exact = exact_map(from, to)) return *exact;
  const Eigen::Affine3d still = Eigen::Affine3d::Identity();
  const Eigen::Affine3d moved = best_similarity(from, to);
  const double miss = misses(moved, from, to).mean();
  const bool explains = miss < misses(still, from, to).mean() / 2 && miss < spread_of(to) / 4;
  return explains && is_invertible(moved) ? moved : still;
}

/// Skeletons and props that share no point may each have been placed in its own way.
struct RigPieces {
  explicit RigPieces(const Character& character) {
    DisjointSets sets(static_cast<int>(character.joints.size()));
    for (int joint = 0; joint < std::ssize(character.joints); ++joint) {
      if (character.joints[joint].parent >= 0) sets.join(joint, character.joints[joint].parent);
    }
    std::vector<int> heaviest(character.mesh.point_count());
    for (int point = 0; point < std::ssize(heaviest); ++point) {
      int row = 0;
      character.weights.col(point).maxCoeff(&row);
      heaviest[point] = character.influences(row, point);
      for (row = 0; row < character.weights.rows(); ++row) {
        if (character.weights(row, point) > 0)
          sets.join(heaviest[point], character.influences(row, point));
      }
    }
    const auto [labels, count] = sets.labels();
    of_joint = labels;
    points.resize(count);
    for (int point = 0; point < std::ssize(heaviest); ++point) {
      of_point.push_back(of_joint[heaviest[point]]);
      points[of_point.back()].push_back(point);
    }
  }

  std::vector<int> of_joint;
  std::vector<int> of_point;
  std::vector<std::vector<int>> points;  ///< Of each piece.
};

/// Maps each normal by the matrix that `map_at` gives for its point.
template <class MapAt>
void map_normals(Geometry& geometry, const MapAt& map_at) {
  const auto normal = std::ranges::find(geometry.attributes, "normal", &Attribute::name);
  if (normal == geometry.attributes.end() || normal->width != 3) return;
  auto* values = std::get_if<std::vector<float>>(&normal->values);
  if (values == nullptr) return;
  Eigen::Map<Points> normals(values->data(), 3, std::ssize(*values) / 3);
  for (int i = 0; i < normals.cols(); ++i) {
    const int point = normal->domain == Domain::kCorner    ? geometry.corners[i]
                      : normal->domain == Domain::kElement ? geometry.element(i).front()
                                                           : i;
    const Vec3 mapped = map_at(point) * normals.col(i).cast<double>();
    normals.col(i) = mapped.normalized().cast<float>();
  }
}

/// A file that says nothing takes the shot's axes, though the set-up may have stood along others.
Axes setup_axes(const Geometry& setup_mesh, const Axes& scene, const Mat3& placement) {
  for (const Axes& axes : {setup_mesh.axes, scene, Axes{}}) {
    if ((placement * axes.up).normalized().dot(scene.up) > 0.999) return axes;
  }
  return setup_mesh.axes;
}

}  // namespace

Placement find_placement(const Character& character, const Geometry& setup_mesh) {
  if (setup_mesh.point_count() != character.mesh.point_count()) {
    throw InputError(fmt::format(
        "{}: it has {} points, but the character {} has {}. Use the mesh that it was set up on, "
        "without welding or splitting it.",
        setup_mesh.source, setup_mesh.point_count(), character.source,
        character.mesh.point_count()));
  }
  if (character.weights.size() == 0) return {};
  const Positions from = setup_mesh.positions();
  Positions to = character.mesh.positions();
  const RigPieces pieces(character);
  const int body = pieces.of_joint[trunk_joint(character)];
  const std::vector<int>& on_body = pieces.points[body];
  if (on_body.empty()) return {};
  Placement placement{likeliest_map(from(Eigen::all, on_body), to(Eigen::all, on_body))};
  const bool is_mirrored = placement.map.linear().determinant() < 0;
  std::vector<Eigen::Affine3d> back;
  for (const std::vector<int>& own : pieces.points) {
    std::optional<Eigen::Affine3d> map;
    if (&own != &on_body && !own.empty())
      map = exact_map(from(Eigen::all, own), to(Eigen::all, own));
    back.push_back(map.value_or(placement.map).inverse());
  }
  if (std::ranges::all_of(back, [](const auto& map) { return map.matrix().isIdentity(0); }))
    return placement;

  Character& unplaced = placement.unplaced.emplace(character);
  const auto back_at = [&](int point) -> const auto& { return back[pieces.of_point[point]]; };
  const double rounding = kSamePoint * spread_of(from);
  for (int point = 0; point < to.cols(); ++point) {
    const Vec3 place = back_at(point) * Vec3(to.col(point));
    // The very same numbers bind the very same skin.
    to.col(point) = (place - from.col(point)).norm() <= rounding ? Vec3(from.col(point)) : place;
  }
  unplaced.mesh.set_positions(to);
  map_normals(unplaced.mesh, [&](int point) { return cofactors(back_at(point).linear()); });
  if (is_mirrored) turn_inside_out(unplaced.mesh);
  unplaced.mesh.axes = setup_axes(setup_mesh, character.mesh.axes, placement.map.linear());
  for (int joint = 0; joint < std::ssize(unplaced.joints); ++joint)
    unplaced.joints[joint].bind = back[pieces.of_joint[joint]] * unplaced.joints[joint].bind;
  for (Morph& morph : unplaced.morphs) {
    for (int i = 0; i < morph.offsets.cols(); ++i)
      morph.offsets.col(i) = back_at(morph.points[i]).linear().cast<float>() * morph.offsets.col(i);
  }
  return placement;
}

int trunk_joint(const Character& character) {
  const int count = static_cast<int>(character.joints.size());
  // The number of points that each joint and those under it carry. On a bare skeleton, of joints.
  std::vector<int> loads(count, character.weights.size() == 0 ? 1 : 0);
  for (Eigen::Index i = 0; i < character.weights.size(); ++i) {
    if (character.weights(i) > 0) ++loads[character.influences(i)];
  }
  int trunk = -1;
  for (int joint = count - 1; joint >= 0; --joint) {
    const int parent = character.joints[joint].parent;
    if (parent >= 0) loads[parent] += loads[joint];
    if (parent < 0 && (trunk < 0 || loads[joint] >= loads[trunk])) trunk = joint;
  }
  for (int joint = trunk + 1; joint < count; ++joint) {
    if (character.joints[joint].parent == trunk && loads[joint] == loads[trunk]) trunk = joint;
  }
  return trunk;
}

bool mirrors(const Mat3& map) { return map.determinant() < -1e-9 * std::pow(map.norm(), 3); }

Geometry transformed(Geometry geometry, const Eigen::Affine3d& map) {
  if (map.matrix().isIdentity(0)) return geometry;
  geometry.set_positions(map * geometry.positions());
  map_normals(geometry, [turn = cofactors(map.linear())](int /*point*/) { return turn; });
  if (map.linear().determinant() < 0) turn_inside_out(geometry);
  return geometry;
}

Mat3 cofactors(const Mat3& map) {
  Mat3 result;
  result << map.col(1).cross(map.col(2)), map.col(2).cross(map.col(0)),
      map.col(0).cross(map.col(1));
  return result;
}

void turn_inside_out(Geometry& mesh) {
  if (mesh.kind != Kind::kMesh) return;
  flip_faces(mesh);
  map_normals(mesh, [](int /*point*/) { return -1.0; });
}

}  // namespace sinew
