#include "core/creature/autorig/skeleton_branches.h"

#include <algorithm>

namespace sinew {
namespace {

// The trunk forks where it has two children of some length and some share of the skin. A hand
// forks too, but carries little.
constexpr double kLeastBranchLength = 0.08;
constexpr double kLeastBranchArea = 0.015;
constexpr double kLeastForkArea = 0.2;
// A hemisphere's opening is half of its area.
constexpr double kLeastPatchOpening = 0.5;

}  // namespace

std::vector<JointLoad> joint_loads(const Character& character, const Flesh& flesh) {
  const int count = static_cast<int>(character.joints.size());
  const TriangleMesh& mesh = flesh.clean.mesh;
  std::vector<JointLoad> loads(count);
  for (int j = 0; j < count; ++j)
    loads[j] = {.position = character.joints[j].bind.translation(), .centroid = Vec3::Zero()};

  const Positions normals = vertex_normals(mesh);
  Positions opening = Positions::Zero(3, count);
  std::vector<double> whole_area(count);
  std::vector<double> reach(count);  // From the joint's parent.
  double skin_area = 0;
  for (int v = 0; v < mesh.vertex_count(); ++v) {
    const int owner = flesh.main_joint[v];
    // A sword makes an arm no longer.
    const Vec3 place = flesh.is_rigid[v] ? loads[owner].position : Vec3(mesh.vertices.col(v));
    const double area = flesh.is_rigid[v] ? 0 : flesh.areas[v];
    skin_area += area;
    for (int j = owner; j >= 0; j = character.joints[j].parent) {
      JointLoad& load = loads[j];
      load.is_used = true;
      load.area += area;
      load.centroid += area * place;
      load.extent = std::max(load.extent, (place - load.position).norm());
      opening.col(j) += flesh.areas[v] * normals.col(v);
      whole_area[j] += flesh.areas[v];
      if (const int parent = character.joints[j].parent; parent >= 0)
        reach[j] = std::max(reach[j], (place - loads[parent].position).norm());
    }
  }
  for (int j = 0; j < count; ++j) {
    JointLoad& load = loads[j];
    load.centroid = load.area > 0 ? Vec3(load.centroid / load.area) : load.position;
    load.area /= skin_area;
    load.is_patch = opening.col(j).norm() > kLeastPatchOpening * whole_area[j];
    const int parent = character.joints[j].parent;
    if (!load.is_used || parent < 0) continue;
    if (int& next = loads[parent].next; next < 0 || reach[j] > reach[next]) next = j;
  }
  return loads;
}

std::vector<std::vector<int>> skeleton_branches(const Character& character,
                                                const std::vector<JointLoad>& loads, double size) {
  const int count = static_cast<int>(loads.size());
  std::vector<double> length(count);  // Of the bones from each joint to its tip.
  std::vector<int> large_children(count);
  std::vector<bool> is_trunk(count);
  for (int j = count - 1; j >= 0; --j) {
    const JointLoad& load = loads[j];
    if (load.next >= 0)
      length[j] = length[load.next] + (loads[load.next].position - load.position).norm();
    if (large_children[j] >= 2 && load.area >= kLeastForkArea) is_trunk[j] = true;
    const int parent = character.joints[j].parent;
    if (parent < 0) continue;
    if (is_trunk[j]) is_trunk[parent] = true;
    if (length[j] >= kLeastBranchLength * size && load.area >= kLeastBranchArea)
      ++large_children[parent];
  }

  std::vector<std::vector<int>> branches;
  for (int j = 0; j < count; ++j) {
    const int parent = character.joints[j].parent;
    if (!loads[j].is_used || is_trunk[j] || (parent >= 0 && !is_trunk[parent])) continue;
    std::vector<int>& branch = branches.emplace_back();
    for (int link = j; link >= 0; link = loads[link].next) branch.push_back(link);
  }
  return branches;
}

}  // namespace sinew
