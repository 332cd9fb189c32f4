#include "core/creature/skin_contacts.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/geometry/parallel.h"
#include "core/geometry/scalar.h"

namespace sinew {
namespace {

constexpr double kFirmSlope = 0.5;

double grip_at_slope(double slope) { return 1 - fade_out(slope / kFirmSlope); }

/// Falls to 0 as skin that is under a sheet nears the sheet's edge.
double inland_share(const Organ& organ, const TriangleMesh& mesh, const SurfacePoint& foot) {
  double share = 1;
  for (int k = 0; k < 3; ++k) {
    if (organ.twins[3 * foot.triangle + k] != kBorderEdge) continue;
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
      around_(body.organs.empty() ? 0 : body.skin.count()) {}

void SkinContacts::Surroundings::add(const Floor& floor) {
  if (floor.grip == 0) return;
  if (count < std::ssize(floors)) {
    floors[count++] = floor;
    return;
  }
  Floor& lowest = *std::ranges::min_element(floors, {}, &Floor::height);
  if (floor.height > lowest.height) lowest = floor;
}

double SkinContacts::escape_slope(int vertex, const Surface& surface, const Vec3& position,
                                  double distance, double clearance) const {
  const double rise =
      2 * std::max(clearance - distance, 0.0) + 0.004 * carried_.scale * body_.skin.size;
  return (surface.closest(position + rise * carried_.normals.col(vertex)).distance - distance) /
         rise;
}

SkinContacts::Escape SkinContacts::escape(int vertex, int organ, const Surface& surface,
                                          const Vec3& position, double distance,
                                          double clearance) const {
  if (has_history_ && !body_.fat.is_connected[organ]) {
    return {escape_slope(vertex, surface, position, distance, clearance),
            std::numeric_limits<double>::infinity()};
  }
  const Vec3 home = carried_.vertices.col(vertex);
  const double home_distance = position == home ? distance : surface.closest(home).distance;
  const double slope = escape_slope(vertex, surface, home, home_distance, clearance);
  const double risen = carried_.normals.col(vertex).dot(position - home);
  const double slid = (position - home - risen * carried_.normals.col(vertex)).norm();
  // A quarter more, since a slope over one step only estimates the way out.
  const double ceiling =
      1.25 * std::max(clearance - home_distance, 0.0) / std::max(slope, kFirmSlope) + slid;
  return {slope, ceiling - risen};
}

double SkinContacts::kinship(int vertex, int organ) const {
  if (!body_.fat.is_connected[organ]) return 1;
  constexpr double kSameLimbCosine = 0.97;
  constexpr double kOtherLimbCosine = 0.7;
  const double trace = carried_.turns.col(vertex).dot(carried_.turns.col(body_.fat.hosts[organ]));
  double share =
      fade_out((kSameLimbCosine - (trace - 1) / 2) / (kSameLimbCosine - kOtherLimbCosine));
  for (const FatConnection& connection : body_.fat.columns[vertex].connections) {
    if (connection.organ == organ) share = std::max(share, 1 - fade_out(2 * connection.weight));
  }
  return share;
}

void SkinContacts::look_around(int vertex, const Vec3& position, double slack) {
  Surroundings& around = around_[vertex];
  const SkinPaint& paint = body_.paint[vertex];
  if (paint.is_held() || (position - around.seen_at).norm() + slack < around.room) return;
  around.seen_at = position;
  around.room = std::numeric_limits<double>::infinity();
  around.depth = 0;
  around.count = 0;
  const double reach = carried_.scale * body_.fat.reach;
  const double most_clearance =
      paint.fat_keep * std::max(carried_.scale * body_.fat.columns[vertex].gap, reach / 10);
  for (int organ = 0; organ < std::ssize(body_.organs); ++organ) {
    const std::optional<Surface>& surface = carried_.organs[organ].surface;
    if (!surface) continue;
    const Eigen::AlignedBox3d& box = carried_.organs[organ].box;
    const double box_room = (box.min() - position).cwiseMax(position - box.max()).maxCoeff() -
                            (body_.organs[organ].is_open() ? 2 * reach : most_clearance);
    if (box_room > slack) {
      around.room = std::min(around.room, box_room);
      continue;
    }
    const SurfacePoint foot = surface->closest(position);
    const double clearance = carried_.scale * body_.fat.clearance(vertex, organ, paint.fat_keep);
    const double excess = foot.distance - clearance;
    around.room = std::min(around.room, foot.on_border ? 0 : excess);
    if (excess >= slack) continue;

    const auto [slope, ceiling] =
        escape(vertex, organ, *surface, position, foot.distance, clearance);
    double grip = grip_at_slope(slope) * kinship(vertex, organ);
    if (body_.organs[organ].is_open() && foot.distance < 0) {
      grip *= fade_out(-foot.distance / reach - 1) *
              inland_share(body_.organs[organ], surface->mesh(), foot);
    }
    around.depth = std::max(around.depth, grip * (std::min(clearance, 0.0) - foot.distance));
    if (excess > 0) grip *= fade_out(2 * excess / slack - 1);
    around.add({std::min(-excess / std::max(slope, kFirmSlope), ceiling), grip});
  }
}

void SkinContacts::find(const Positions& vertices, const Eigen::VectorXd& pushes) {
  const double slack = 0.003 * carried_.scale * body_.skin.size;
  parallel_for(static_cast<int>(around_.size()), kSkinBlock, [&](int vertex) {
    look_around(vertex, vertices.col(vertex), slack + pushes[vertex]);
  });
}

void SkinContacts::resist(const SkinSystem& system, const Positions& vertices,
                          Eigen::VectorXd& pushes) const {
  parallel_for(static_cast<int>(around_.size()), kSkinBlock, [&](int vertex) {
    const Surroundings& around = around_[vertex];
    const double unpushed =
        carried_.normals.col(vertex).dot(vertices.col(vertex) - around.seen_at) - pushes[vertex];
    double push = 0;
    for (int k = 0; k < around.count; ++k) {
      // A partial grip is the same spring in both solvers, whatever inertia adds to the anchor.
      const auto [height, grip] = around.floors[k];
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
  parallel_for(static_cast<int>(around_.size()), kSkinBlock, [&](int vertex) {
    const Surroundings& around = around_[vertex];
    for (int round = 0; round < kRounds; ++round) {
      look_around(vertex, vertices.col(vertex), 0);
      double push = 0;
      for (int k = 0; k < around.count; ++k) {
        // Only a firm grip: the solve has already obeyed the springs.
        push = std::max(push, std::pow(around.floors[k].grip, 8) * around.floors[k].height);
      }
      vertices.col(vertex) += push * carried_.normals.col(vertex);
      if (push <= negligible) break;
    }
  });
}

double SkinContacts::penetration(const Positions& vertices) {
  parallel_for(static_cast<int>(around_.size()), kSkinBlock,
               [&](int vertex) { look_around(vertex, vertices.col(vertex), 0); });
  double deepest = 0;
  for (const Surroundings& around : around_) deepest = std::max(deepest, around.depth);
  return deepest;
}

}  // namespace sinew
