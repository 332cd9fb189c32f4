#include "core/creature/skin/contacts.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/scalar.h"

namespace sinew {
namespace {

constexpr double kFirmSlope = 0.5;

double grip_at_slope(double slope) { return 1 - fade_out(slope / kFirmSlope); }

/// Falls to 0 as skin that is under a sheet nears the sheet's edge.
double inland_share(const InnerBody& inner_body, const TriangleMesh& mesh,
                    const SurfacePoint& foot) {
  double share = 1;
  for (int k = 0; k < 3; ++k) {
    if (inner_body.twins[3 * foot.triangle + k] != kBorderEdge) continue;
    const Vec3 edge = mesh.corner(foot.triangle, (k + 1) % 3) - mesh.corner(foot.triangle, k);
    if (edge.isZero(0)) continue;
    const double height = 2 * mesh.vector_area(foot.triangle).norm() / edge.norm();
    share = std::min(share, foot.weights[(k + 2) % 3] * std::max(1.0, height / -foot.distance));
  }
  return share;
}

}  // namespace

SkinContacts::SkinContacts(const SkinBody& body, const CarriedSkin& carried, bool has_history)
    : body_(body),
      carried_(carried),
      has_history_(has_history),
      around_(body.inner_bodies.empty() ? 0 : body.free.size()),
      floor_counts_(around_.size()),
      lists_(std::make_unique_for_overwrite<Lists[]>(around_.size())) {}

void SkinContacts::add_floor(int index, const Floor& floor) {
  if (floor.grip == 0) return;
  auto& floors = lists_[index].floors;
  if (std::uint8_t& count = floor_counts_[index]; count < std::ssize(floors)) {
    floors[count++] = floor;
    return;
  }
  Floor& lowest = *std::ranges::min_element(floors, {}, &Floor::height);
  if (floor.height > lowest.height) lowest = floor;
}

double SkinContacts::escape_slope(int vertex, const ClosestPointQuery& surface,
                                  const Vec3& position, double distance, double clearance) const {
  const double rise =
      2 * std::max(clearance - distance, 0.0) + 0.004 * carried_.scale * body_.skin.size;
  return (surface.closest(position + rise * carried_.normals.col(vertex)).distance - distance) /
         rise;
}

SkinContacts::Escape SkinContacts::escape(int vertex, Neighbour& neighbour,
                                          const ClosestPointQuery& surface, const Vec3& position,
                                          double distance, double clearance) const {
  if (has_history_ && !body_.fat.is_connected[neighbour.inner_body]) {
    return {escape_slope(vertex, surface, position, distance, clearance),
            std::numeric_limits<double>::infinity()};
  }
  const Vec3 home = carried_.vertices.col(vertex);
  double& home_distance = neighbour.home_distance;
  double& slope = neighbour.home_slope;
  if (std::isnan(home_distance)) {
    home_distance = position == home ? distance : surface.closest(home).distance;
    slope = escape_slope(vertex, surface, home, home_distance, clearance);
  }
  const double risen = carried_.normals.col(vertex).dot(position - home);
  const double slid = (position - home - risen * carried_.normals.col(vertex)).norm();
  // A quarter more, since a slope over one step only estimates the way out.
  const double ceiling =
      1.25 * std::max(clearance - home_distance, 0.0) / std::max(slope, kFirmSlope) + slid;
  return {slope, ceiling - risen};
}

double SkinContacts::same_limb_share(int vertex, int inner_body) const {
  if (!body_.fat.is_connected[inner_body]) return 1;
  constexpr double kSameLimbCosine = 0.97;
  constexpr double kOtherLimbCosine = 0.7;
  const double trace =
      carried_.rotations.col(vertex).dot(carried_.rotations.col(body_.fat.hosts[inner_body]));
  double share =
      fade_out((kSameLimbCosine - (trace - 1) / 2) / (kSameLimbCosine - kOtherLimbCosine));
  for (const FatConnection& connection : body_.fat.columns[vertex].connections) {
    if (connection.inner_body == inner_body)
      share = std::max(share, 1 - fade_out(2 * connection.weight));
  }
  return share;
}

void SkinContacts::look_around(int index, const Vec3& position, double slack) {
  Surroundings& around = around_[index];
  const double moved = (position - around.seen_at).norm();
  if (moved == 0 && slack == around.slack) return;
  floor_counts_[index] = 0;
  around.slack = -1;
  if (moved + slack < around.room) return;
  for (int k = 0; k < around.neighbour_count; ++k) lists_[index].neighbours[k].room -= moved;
  around.seen_at = position;
  around.slack = slack;
  around.room = std::numeric_limits<double>::infinity();
  around.depth = 0;
  look_at_inner_bodies(index, slack);
}

// A closest-point query is slow, so each inner body is first culled, if it can be, by its box, by
// its capsule, and by the room that it left last time.
void SkinContacts::look_at_inner_bodies(int index, double slack) {
  const int vertex = body_.free[index];
  Surroundings& around = around_[index];
  auto& neighbours = lists_[index].neighbours;
  const Vec3 position = around.seen_at;
  const double fat_keep = body_.paint[vertex].fat_keep;
  const double reach = carried_.scale * body_.fat.reach;
  const double most_clearance =
      fat_keep * std::max(carried_.scale * body_.fat.columns[vertex].gap, reach / 10);
  const auto is_clear = [&](double room) {
    if (room > slack) around.room = std::min(around.room, room);
    return room > slack;
  };
  for (int inner_body = 0; inner_body < std::ssize(body_.inner_bodies); ++inner_body) {
    const PosedInnerBody& posed = carried_.inner_bodies[inner_body];
    const bool is_open = body_.inner_bodies[inner_body].is_open();
    if (!posed.surface ||
        is_clear((posed.box.min() - position).cwiseMax(position - posed.box.max()).maxCoeff() -
                 (is_open ? 2 * reach : most_clearance)))
      continue;
    const double clearance = carried_.scale * body_.fat.clearance(vertex, inner_body, fat_keep);
    if (is_clear(posed.capsule.distance(position) -
                 (is_open ? 2 * reach : std::max(clearance, 0.0))))
      continue;
    const auto end = neighbours.begin() + around.neighbour_count;
    const auto known =
        std::ranges::find(neighbours.begin(), end, inner_body, &Neighbour::inner_body);
    if (known != end && is_clear(known->room)) continue;
    Neighbour neighbour = known != end ? *known : Neighbour{inner_body, 0, NAN, NAN};
    look_at(index, neighbour, clearance, slack);
    around.room = std::min(around.room, neighbour.room);
    if (known == neighbours.end()) continue;
    *known = neighbour;
    if (known == end) ++around.neighbour_count;
  }
}

[[gnu::noinline]] void SkinContacts::look_at(int index, Neighbour& neighbour, double clearance,
                                             double slack) {
  Surroundings& around = around_[index];
  const int vertex = body_.free[index];
  const InnerBody& inner_body = body_.inner_bodies[neighbour.inner_body];
  const std::optional<ClosestPointQuery>& surface =
      carried_.inner_bodies[neighbour.inner_body].surface;
  double grip = same_limb_share(vertex, neighbour.inner_body);
  if (grip == 0 || !surface) {
    neighbour.room = std::numeric_limits<double>::infinity();
    return;
  }
  const SurfacePoint foot = surface->closest(around.seen_at);
  const double excess = foot.distance - clearance;
  neighbour.room = foot.on_border ? std::min(excess, 0.0) : excess;
  if (excess >= slack) return;

  const auto [slope, ceiling] =
      escape(vertex, neighbour, *surface, around.seen_at, foot.distance, clearance);
  grip *= grip_at_slope(slope);
  if (inner_body.is_open() && foot.distance < 0) {
    grip *= fade_out(-foot.distance / (carried_.scale * body_.fat.reach) - 1) *
            inland_share(inner_body, surface->mesh(), foot);
  }
  around.depth = std::max(around.depth, grip * (std::min(clearance, 0.0) - foot.distance));
  if (excess > 0) grip *= fade_out(2 * excess / slack - 1);
  add_floor(index, {std::min(-excess / std::max(slope, kFirmSlope), ceiling), grip});
}

void SkinContacts::find(const Positions& vertices, const Eigen::VectorXd& pushes) {
  const double slack = 0.003 * carried_.scale * body_.skin.size;
  for_each_vertex(static_cast<int>(around_.size()), [&](int index) {
    const int vertex = body_.free[index];
    look_around(index, vertices.col(vertex), slack + pushes[vertex]);
  });
}

void SkinContacts::resist(const SkinSystem& system, const Positions& vertices,
                          Eigen::VectorXd& pushes) const {
  for_each_vertex(static_cast<int>(around_.size()), [&](int index) {
    const int vertex = body_.free[index];
    const Surroundings& around = around_[index];
    if (floor_counts_[index] == 0) {
      pushes[vertex] = 0;
      return;
    }
    const double unpushed =
        carried_.normals.col(vertex).dot(vertices.col(vertex) - around.seen_at) - pushes[vertex];
    double push = 0;
    for (int k = 0; k < floor_counts_[index]; ++k) {
      // A partial grip is the same spring in both solvers, whatever inertia adds to the anchor.
      const auto [height, grip] = lists_[index].floors[k];
      const double spring = grip * (system.anchors[vertex] - system.inertia[vertex]);
      const double share = spring / (spring + (1 - grip) * system.anchors[vertex]);
      push = std::max(push, share * (height - unpushed));
    }
    pushes[vertex] = push;
  });
}

void SkinContacts::push_out(Positions& vertices) {
  constexpr int kRounds = 3;
  const double negligible = 1e-6 * carried_.scale * body_.skin.size;
  for_each_vertex(static_cast<int>(around_.size()), [&](int index) {
    const int vertex = body_.free[index];
    for (int round = 0; round < kRounds; ++round) {
      look_around(index, vertices.col(vertex), 0);
      if (floor_counts_[index] == 0) break;
      double push = 0;
      for (int k = 0; k < floor_counts_[index]; ++k) {
        // Only a firm grip: the solve has already obeyed the springs.
        const auto [height, grip] = lists_[index].floors[k];
        push = std::max(push, square(square(square(grip))) * height);
      }
      vertices.col(vertex) += push * carried_.normals.col(vertex);
      if (push <= negligible) break;
    }
  });
}

double SkinContacts::penetration(const Positions& vertices) {
  return largest_of_vertices(static_cast<int>(around_.size()), [&](int index) {
    const int vertex = body_.free[index];
    look_around(index, vertices.col(vertex), 0);
    return around_[index].depth * carried_.to_scene.visibility(vertex);
  });
}

double SkinContacts::overlap(const Positions& vertices) const {
  if (around_.empty()) return 0;
  Eigen::VectorXd buried = Eigen::VectorXd::Zero(std::ssize(around_));
  for_each_vertex(static_cast<int>(around_.size()), [&](int index) {
    const int vertex = body_.free[index];
    const Vec3 position = vertices.col(vertex);
    for (int inner_body = 0; inner_body < std::ssize(body_.inner_bodies); ++inner_body) {
      const PosedInnerBody& posed = carried_.inner_bodies[inner_body];
      if (!posed.surface || !posed.box.contains(position) ||
          body_.inner_bodies[inner_body].is_open() || posed.capsule.distance(position) > 0 ||
          same_limb_share(vertex, inner_body) == 1 ||
          body_.fat.clearance(vertex, inner_body, 0) < 0 ||
          posed.surface->closest(position).distance >= 0)
        continue;
      buried[index] = square(carried_.to_scene.visibility(vertex));
      break;
    }
  });
  const Eigen::VectorXd areas = body_.skin.areas(body_.free);
  return buried.dot(areas) / areas.sum();
}

}  // namespace sinew
