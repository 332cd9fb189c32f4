#include "core/creature/skin_contacts.h"

#include <algorithm>
#include <limits>

#include "core/geometry/parallel.h"
#include "core/geometry/scalar.h"

namespace sinew {
namespace {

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

double SkinContacts::facing(int vertex, const Surface& surface, const SurfacePoint& foot) const {
  constexpr double kFullyFacing = 0.4;
  const Vec3 outward = foot.distance > 0 ? foot.outward : surface.smooth_normal(foot);
  return 1 - fade_out(outward.dot(carried_.normals.col(vertex)) / kFullyFacing);
}

double SkinContacts::grip(int vertex, int organ, const Surface& surface,
                          const SurfacePoint& foot) const {
  double share = facing(vertex, surface, foot);
  const double depth = -foot.distance;
  if (share == 0 || depth <= 1e-5 * carried_.scale * body_.skin.size) return share;
  if (body_.organs[organ].is_open()) {
    share *= fade_out(depth / (carried_.scale * body_.fat.reach) - 1) *
             inland_share(body_.organs[organ], surface.mesh(), foot);
  }
  // The way out flips at an organ's core. A probe twice as deep is then at its far side.
  const double probed = -surface.closest(foot.position - 2 * depth * foot.outward).distance;
  return share * (1 - fade_out(probed / depth));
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
    if (excess > slack || (body_.organs[organ].is_open() && foot.distance < -2 * reach)) continue;
    around.depth = std::max(
        around.depth, facing(vertex, *surface, foot) * (std::min(clearance, 0.0) - foot.distance));

    // Judged where the skin was carried to, since a grip that fed on its own push would snap.
    const Vec3 carried = carried_.vertices.col(vertex);
    const bool judge_here = position == carried || (has_history_ && !body_.fat.is_connected[organ]);
    const Plane plane{foot.outward, excess,
                      grip(vertex, organ, *surface, judge_here ? foot : surface->closest(carried))};
    if (plane.grip == 0) continue;
    if (around.count < std::ssize(around.planes)) {
      around.planes[around.count++] = plane;
    } else if (Plane& loosest = *std::ranges::max_element(around.planes, {}, &Plane::excess);
               excess < loosest.excess) {
      loosest = plane;
    }
  }
}

void SkinContacts::find(const Positions& vertices, const Positions& pushes) {
  const double slack = 0.003 * carried_.scale * body_.skin.size;
  parallel_for(static_cast<int>(around_.size()), kSkinBlock, [&](int vertex) {
    look_around(vertex, vertices.col(vertex), slack + pushes.col(vertex).norm());
  });
}

void SkinContacts::resist(const Positions& vertices, Positions& pushes) const {
  parallel_for(static_cast<int>(around_.size()), kSkinBlock, [&](int vertex) {
    const Surroundings& around = around_[vertex];
    const Vec3 unpushed = vertices.col(vertex) - pushes.col(vertex) - around.seen_at;
    Vec3 push = Vec3::Zero();
    for (int k = 0; k < around.count; ++k) {
      const Plane& plane = around.planes[k];
      push -= plane.grip * std::min(0.0, plane.excess + plane.normal.dot(unpushed + push)) *
              plane.normal;
    }
    pushes.col(vertex) = push;
  });
}

void SkinContacts::push_out(Positions& vertices) {
  constexpr int kRounds = 3;
  const double negligible = 1e-6 * carried_.scale * body_.skin.size;
  parallel_for(static_cast<int>(around_.size()), kSkinBlock, [&](int vertex) {
    const Surroundings& around = around_[vertex];
    for (int round = 0; round < kRounds; ++round) {
      look_around(vertex, vertices.col(vertex), 0);
      Vec3 push = Vec3::Zero();
      for (int k = 0; k < around.count; ++k) {
        const Plane& plane = around.planes[k];
        // Only a firm grip: a partial one is a spring, which the solve has already obeyed.
        push -= std::pow(plane.grip, 8) * std::min(0.0, plane.excess + plane.normal.dot(push)) *
                plane.normal;
      }
      vertices.col(vertex) += push;
      if (push.norm() <= negligible) break;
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
