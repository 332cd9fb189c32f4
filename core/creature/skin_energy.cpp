#include "core/creature/skin_energy.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/geometry/parallel.h"
#include "core/geometry/scalar.h"

namespace sinew {
namespace {

double driver_spring(const SkinPaint& paint) {
  return paint.is_held() ? 0 : paint.bound / (1 - paint.bound);
}

/// The share by which a principal direction of that stretch wants to grow.
double wanted_growth(double stretch, double compress) {
  // A crushed triangle has no direction to grow in, so its force fades.
  constexpr double kCrushed = 0.3;
  return (stretch < 1 ? compress : 1) * (1 / std::max(stretch, kCrushed) - 1);
}

}  // namespace

Mat3 SkinEnergy::Patch::forces(const Positions& vertices, double scale) const {
  const Vec3 first = vertices.col(corners[1]) - vertices.col(corners[0]);
  const Vec3 u = along * first;
  const Vec3 v = skew * first + across * (vertices.col(corners[2]) - vertices.col(corners[0]));
  // A function of the 2 x 2 metric is linear in it, so no singular vectors are needed.
  const double mean = (u.squaredNorm() + v.squaredNorm()) / 2;
  const double half_difference = (u.squaredNorm() - v.squaredNorm()) / 2;
  const double shear = u.dot(v);
  const double radius = std::sqrt(square(half_difference) + square(shear));
  const double major = wanted_growth(std::sqrt(mean + radius) / scale, compress);
  const double minor = wanted_growth(std::sqrt(std::max(mean - radius, 0.0)) / scale, compress);
  const double even = stiffness * (major + minor) / 2;
  const double slope = radius > 0 ? stiffness * (major - minor) / (2 * radius) : 0;
  const Vec3 stress_u = (even + slope * half_difference) * u + slope * shear * v;
  const Vec3 stress_v = (even - slope * half_difference) * v + slope * shear * u;
  Mat3 result;
  result.col(1) = along * stress_u + skew * stress_v;
  result.col(2) = across * stress_v;
  result.col(0) = -result.col(1) - result.col(2);
  return result;
}

SkinEnergy::SkinEnergy(const SkinBody& body)
    : corner_starts_(body.skin.count() + 1),
      bending_(body.skin.count()),
      rest_curvatures_(3, body.skin.count()) {
  const SkinMesh& skin = body.skin;
  const TriangleMesh& mesh = skin.mesh;
  for (int vertex = 0; vertex < skin.count(); ++vertex) {
    bending_[vertex] = body.paint[vertex].bend * std::pow(body.spread / 2, 4) / skin.areas[vertex];
    rest_curvatures_.col(vertex) = skin.laplacian_at(vertex, mesh.vertices);
  }
  const std::vector<int> twins = twin_edges(mesh);
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    Patch patch{};
    bool is_held = true;
    for (int k = 0; k < 3; ++k) {
      const int vertex = patch.corners[k] = mesh.triangles(k, t);
      // At a border the Laplacian measures the edge, and not a curvature.
      if (twins[3 * t + k] == kBorderEdge) bending_[vertex] = 0;
      patch.stiffness += body.paint[vertex].stretch / 3;
      patch.compress += body.paint[vertex].compress / 3;
      is_held = is_held && body.paint[vertex].is_held();
    }
    if (is_held || skin.is_sliver(t)) continue;
    const Vec3 first = mesh.corner(t, 1) - mesh.corner(t, 0);
    const double area = mesh.vector_area(t).norm();
    patch.along = 1 / first.norm();
    patch.across = first.norm() / (2 * area);
    patch.skew =
        -first.dot(mesh.corner(t, 2) - mesh.corner(t, 0)) / first.squaredNorm() * patch.across;
    patch.stiffness *= square(body.spread) * area;
    patches_.push_back(patch);
    for (const int vertex : patch.corners) ++corner_starts_[vertex];
  }
  std::partial_sum(corner_starts_.begin(), corner_starts_.end(), corner_starts_.begin());
  corners_.resize(corner_starts_.back());
  for (int corner = 0; corner < std::ssize(corners_); ++corner) {
    corners_[--corner_starts_[patches_[corner / 3].corners[corner % 3]]] = corner;
  }
}

SkinSystem SkinEnergy::factor(const SkinBody& body, double steps_per_second) const {
  const SkinMesh& skin = body.skin;
  SkinSystem system{Eigen::VectorXd(skin.count()), Eigen::VectorXd(skin.count())};
  std::vector<Entry<double>> entries;
  std::vector<std::pair<int, double>> row;
  for (int vertex = 0; vertex < skin.count(); ++vertex) {
    const SkinPaint& paint = body.paint[vertex];
    system.inertia[vertex] =
        skin.areas[vertex] * paint.mass * square(steps_per_second / kFatFrequency);
    system.anchors[vertex] =
        system.inertia[vertex] + skin.areas[vertex] * (paint.attach + driver_spring(paint));
    entries.push_back({vertex, vertex, system.anchors[vertex]});
    if (bending_[vertex] == 0) continue;
    row.assign(1, {vertex, 0});
    for (int k = skin.edges.starts[vertex]; k < skin.edges.starts[vertex + 1]; ++k) {
      row.emplace_back(skin.edges.columns[k], -skin.edges.weights[k]);
      row.front().second += skin.edges.weights[k];
    }
    for (const auto& [a, weight_a] : row) {
      for (const auto& [b, weight_b] : row) {
        entries.push_back({a, b, bending_[vertex] * weight_a * weight_b});
      }
    }
  }
  for (const Patch& patch : patches_) {
    const std::array<Eigen::Vector2d, 3> gradients = {
        Eigen::Vector2d(-patch.along, -patch.skew - patch.across),
        Eigen::Vector2d(patch.along, patch.skew), Eigen::Vector2d(0, patch.across)};
    for (int a = 0; a < 3; ++a) {
      for (int b = 0; b < 3; ++b) {
        entries.push_back(
            {patch.corners[a], patch.corners[b], patch.stiffness * gradients[a].dot(gradients[b])});
      }
    }
  }
  system.solver = SparseSolver(entries, held_vertices(body.paint));
  return system;
}

SkinLoads SkinEnergy::loads(const SkinBody& body, const SkinSystem& system,
                            const CarriedSkin& carried, const SkinPose& pose,
                            const Positions& course) const {
  const SkinMesh& skin = body.skin;
  SkinLoads loads{Positions(3, skin.count()), Positions(3, skin.count())};
  parallel_for(skin.count(), kSkinBlock, [&](int vertex) {
    const SkinPaint& paint = body.paint[vertex];
    const Mat3 turn = matrix_at(carried.turns, vertex);
    const Vec3 home = carried.vertices.col(vertex);
    // The model was sculpted already sagging, so only the change in gravity counts.
    const Vec3 acceleration = paint.gravity * (pose.gravity - turn * pose.gravity) +
                              paint.force * pose.force +
                              paint.pressure * pose.pressure * carried.normals.col(vertex);
    const Vec3 to_driver = carried.points.col(skin.point_of_vertex[vertex]) - home;
    loads.forces.col(vertex) =
        skin.areas[vertex] *
            (paint.mass / square(kFatFrequency) * acceleration + driver_spring(paint) * to_driver) +
        system.inertia[vertex] * (course.col(vertex) - home);
    loads.curvatures.col(vertex) = carried.scale * (turn * rest_curvatures_.col(vertex));
  });
  return loads;
}

double SkinEnergy::improve(const SkinBody& body, const SkinSystem& system,
                           const CarriedSkin& carried, const SkinLoads& loads,
                           const Eigen::VectorXd& pushes, Positions& vertices) const {
  const SkinMesh& skin = body.skin;
  Positions corner_forces(3, corners_.size());
  parallel_for(static_cast<int>(patches_.size()), kSkinBlock, [&](int patch) {
    corner_forces.middleCols<3>(Eigen::Index{3} * patch) =
        patches_[patch].forces(vertices, carried.scale);
  });
  Positions moments(3, skin.count());
  parallel_for(skin.count(), kSkinBlock, [&](int vertex) {
    moments.col(vertex) =
        bending_[vertex] * (loads.curvatures.col(vertex) - skin.laplacian_at(vertex, vertices));
  });
  // Solving for the move, and not the place, keeps the precision of skin far from the origin.
  VectorField moves = VectorField::Zero(4, skin.count());
  parallel_for(skin.count(), kSkinBlock, [&](int vertex) {
    const SkinPaint& paint = body.paint[vertex];
    if (paint.is_held()) return;
    const Vec3 offset = vertices.col(vertex) - carried.vertices.col(vertex);
    Vec3 force = loads.forces.col(vertex) + skin.laplacian_at(vertex, moments) +
                 system.anchors[vertex] * (pushes[vertex] * carried.normals.col(vertex) - offset) +
                 skin.areas[vertex] * paint.attach *
                     paint.slip(offset, carried.normals.col(vertex), carried.scale);
    for (int k = corner_starts_[vertex]; k < corner_starts_[vertex + 1]; ++k) {
      force += corner_forces.col(corners_[k]);
    }
    moves.col(vertex).head<3>() = force;
  });
  system.solver.solve(moves);
  vertices += moves.topRows<3>();
  return std::sqrt(moves.colwise().squaredNorm().maxCoeff());
}

std::size_t SkinEnergy::byte_size() const {
  return patches_.size() * sizeof(Patch) + (corners_.size() + corner_starts_.size()) * sizeof(int) +
         (bending_.size() + rest_curvatures_.size()) * sizeof(double);
}

}  // namespace sinew
