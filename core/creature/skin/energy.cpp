#include "core/creature/skin/energy.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/parallel.h"
#include "core/base/scalar.h"

namespace sinew {
namespace {

double driver_spring(const VertexForces& paint) {
  return paint.is_held() ? 0 : paint.bound / (1 - paint.bound);
}

constexpr int kPatchWidth = membrane::Patches::kWidth;
constexpr int kPatchesInBlock = 2 * kSkinBlock / kPatchWidth;

}  // namespace

SkinEnergy::SkinEnergy(const SkinBody& body)
    : bending_(body.skin.count()), rest_curvatures_(3, body.skin.count()) {
  const SkinMesh& skin = body.skin;
  const TriangleMesh& mesh = skin.mesh;
  for (int vertex = 0; vertex < skin.count(); ++vertex) {
    bool is_held = body.paint[vertex].is_held();
    for (int k = skin.edges.starts[vertex]; k < skin.edges.starts[vertex + 1]; ++k)
      is_held = is_held && body.paint[skin.edges.columns[k]].is_held();
    bending_[vertex] =
        is_held ? 0 : body.paint[vertex].bend * std::pow(body.spread / 2, 4) / skin.areas[vertex];
    rest_curvatures_.col(vertex) = skin.laplacian_at(vertex, mesh.vertices);
  }
  const std::vector<int> twins = twin_edges(mesh);
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    bool is_held = true;
    for (int k = 0; k < 3; ++k) {
      // At a border the Laplacian measures the edge, and not a curvature.
      if (twins[3 * t + k] == kBorderEdge) bending_[mesh.triangles(k, t)] = 0;
      is_held = is_held && body.paint[mesh.triangles(k, t)].is_held();
    }
    if (!is_held && !skin.is_sliver(t)) add_patch(body, t);
  }
  assign_slots(skin.count());
}

void SkinEnergy::add_patch(const SkinBody& body, int triangle) {
  const TriangleMesh& mesh = body.skin.mesh;
  if (patches_.empty() || patches_.back().count == kPatchWidth) patches_.emplace_back();
  membrane::Patches& patches = patches_.back();
  const int lane = patches.count++;
  for (int k = 0; k < 3; ++k) {
    const int vertex = patches.corners[k][lane] = mesh.triangles(k, triangle);
    patches.stiffness[lane] += body.paint[vertex].stretch / 3;
    patches.compress[lane] += body.paint[vertex].compress / 3;
  }
  const Vec3 first = mesh.corner(triangle, 1) - mesh.corner(triangle, 0);
  const Vec3 second = mesh.corner(triangle, 2) - mesh.corner(triangle, 0);
  const double area = mesh.vector_area(triangle).norm();
  patches.along[lane] = 1 / first.norm();
  patches.across[lane] = first.norm() / (2 * area);
  patches.skew[lane] = -first.dot(second) / first.squaredNorm() * patches.across[lane];
  patches.stiffness[lane] *= square(body.spread) * area;
}

void SkinEnergy::assign_slots(int vertex_count) {
  std::vector<int> latest_slot(vertex_count, -1);
  std::vector<int> vertex_of_slot;
  slot_starts_.resize(vertex_count + 1);
  for (int index = 0; index < std::ssize(patches_); ++index) {
    membrane::Patches& patches = patches_[index];
    for (int corner = 0; corner < 3 * patches.count; ++corner) {
      const int vertex = patches.corners[corner % 3][corner / 3];
      if (latest_slot[vertex] < block_slot_starts_.back()) {
        latest_slot[vertex] = static_cast<int>(vertex_of_slot.size());
        vertex_of_slot.push_back(vertex);
        ++slot_starts_[vertex];
      }
      patches.slots[corner % 3][corner / 3] = latest_slot[vertex];
    }
    if ((index + 1) % kPatchesInBlock == 0 || index + 1 == std::ssize(patches_))
      block_slot_starts_.push_back(static_cast<int>(vertex_of_slot.size()));
  }
  std::partial_sum(slot_starts_.begin(), slot_starts_.end(), slot_starts_.begin());
  slots_.resize(vertex_of_slot.size());
  for (int slot = 0; slot < std::ssize(slots_); ++slot)
    slots_[--slot_starts_[vertex_of_slot[slot]]] = slot;
}

Positions SkinEnergy::membrane_forces(const Positions& vertices, double scale) const {
  Positions forces(3, slots_.size());
  parallel_blocks(static_cast<int>(patches_.size()), kPatchesInBlock, [&](int begin, int end) {
    const int* own = &block_slot_starts_[begin / kPatchesInBlock];
    forces.middleCols(own[0], own[1] - own[0]).setZero();
    membrane::add_forces(std::span(patches_).subspan(begin, end - begin), vertices.data(), scale,
                         forces.data());
  });
  return forces;
}

SkinSystem SkinEnergy::factor(const SkinBody& body, double steps_per_second) const {
  const SkinMesh& skin = body.skin;
  SkinSystem system{Eigen::VectorXd(skin.count()), Eigen::VectorXd(skin.count())};
  std::vector<Entry<double>> entries;
  std::size_t most_entries = 9L * kPatchWidth * patches_.size();
  for (int vertex = 0; vertex < skin.count(); ++vertex) {
    const std::size_t stencil = 1 + skin.edges.starts[vertex + 1] - skin.edges.starts[vertex];
    most_entries += 1 + (bending_[vertex] == 0 ? 0 : stencil * stencil);
  }
  entries.reserve(most_entries);
  std::vector<std::pair<int, double>> row;
  for (int vertex = 0; vertex < skin.count(); ++vertex) {
    const VertexForces& paint = body.paint[vertex];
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
  for (const membrane::Patches& patches : patches_) {
    for (int lane = 0; lane < patches.count; ++lane) {
      const Eigen::Vector2d second(patches.along[lane], patches.skew[lane]);
      const Eigen::Vector2d third(0, patches.across[lane]);
      const std::array<Eigen::Vector2d, 3> gradients = {-second - third, second, third};
      for (int a = 0; a < 3; ++a) {
        for (int b = 0; b < 3; ++b) {
          entries.push_back({patches.corners[a][lane], patches.corners[b][lane],
                             patches.stiffness[lane] * gradients[a].dot(gradients[b])});
        }
      }
    }
  }
  system.solver = SparseSolver(entries, held_vertices(body.paint));
  return system;
}

SkinLoads SkinEnergy::loads(const SkinBody& body, const SkinSystem& system,
                            const CarriedSkin& carried, const Positions& predicted) const {
  const SkinMesh& skin = body.skin;
  SkinLoads loads{Positions(3, skin.count()), Positions(3, skin.count())};
  for_each_vertex(skin.count(), [&](int vertex) {
    const VertexForces& paint = body.paint[vertex];
    const Mat3 turn = matrix_at(carried.rotations, vertex);
    const Vec3 home = carried.vertices.col(vertex);
    // The model was sculpted already sagging, so only the change in gravity counts.
    const Vec3 acceleration = paint.gravity * (carried.gravity - turn * carried.rest_gravity) +
                              paint.force * carried.force +
                              paint.pressure * carried.pressure * carried.normals.col(vertex);
    const Vec3 to_driver = carried.points.col(skin.point_of_vertex[vertex]) - home;
    loads.forces.col(vertex) =
        skin.areas[vertex] *
            (paint.mass / square(kFatFrequency) * acceleration + driver_spring(paint) * to_driver) +
        system.inertia[vertex] * (predicted.col(vertex) - home);
    loads.curvatures.col(vertex) = carried.scale * (turn * rest_curvatures_.col(vertex));
  });
  return loads;
}

double SkinEnergy::iterate(const SkinBody& body, const SkinSystem& system,
                           const CarriedSkin& carried, const SkinLoads& loads,
                           const Eigen::VectorXd& pushes, Positions& vertices) const {
  const SkinMesh& skin = body.skin;
  const Positions slot_forces = membrane_forces(vertices, carried.scale);
  Positions moments(3, skin.count());
  for_each_vertex(skin.count(), [&](int vertex) {
    if (bending_[vertex] == 0) {
      moments.col(vertex).setZero();
      return;
    }
    moments.col(vertex) =
        bending_[vertex] * (loads.curvatures.col(vertex) - skin.laplacian_at(vertex, vertices));
  });
  // Solving for the move, and not the place, keeps the precision of skin far from the origin.
  VectorField moves = VectorField::Zero(4, skin.count());
  const int free_count = static_cast<int>(body.free.size());
  for_each_vertex(free_count, [&](int index) {
    const int vertex = body.free[index];
    const VertexForces& paint = body.paint[vertex];
    const Vec3 offset = vertices.col(vertex) - carried.vertices.col(vertex);
    Vec3 force = loads.forces.col(vertex) + skin.laplacian_at(vertex, moments) +
                 system.anchors[vertex] * (pushes[vertex] * carried.normals.col(vertex) - offset) +
                 skin.areas[vertex] * paint.attach *
                     paint.slip(offset, carried.normals.col(vertex), carried.scale);
    for (int k = slot_starts_[vertex]; k < slot_starts_[vertex + 1]; ++k) {
      force += slot_forces.col(slots_[k]);
    }
    moves.col(vertex).head<3>() = force;
  });
  system.solver.solve(moves);
  return std::sqrt(largest_of_vertices(free_count, [&](int index) {
    const int vertex = body.free[index];
    vertices.col(vertex) += moves.col(vertex).head<3>();
    return moves.col(vertex).squaredNorm() * square(carried.to_scene.visibility(vertex));
  }));
}

std::size_t SkinEnergy::byte_size() const {
  return patches_.size() * sizeof(membrane::Patches) +
         (slots_.size() + slot_starts_.size()) * sizeof(int) +
         (bending_.size() + rest_curvatures_.size()) * sizeof(double);
}

}  // namespace sinew
