#include <algorithm>

#include "core/base/parallel.h"
#include "core/wrap/carried_parts.h"
#include "core/wrap/character/body_pose.h"
#include "core/wrap/character/like_cavities.h"
#include "core/wrap/character/regions.h"
#include "core/wrap/placed_source.h"

namespace sinew {
namespace {

/// Poses places that lie on or near the body.
class PoseField {
 public:
  PoseField(const BodyProxy& proxy, const BodyPose& pose)
      : proxy_(proxy), pose_(pose), sites_(proxy.mesh.vertices) {}

  /// The vertex of the proxy that a vertex of the character goes with.
  [[nodiscard]] int proxy_of(int vertex, const Vec3& place) const {
    return proxy_.of_vertex[vertex] >= 0 ? proxy_.of_vertex[vertex] : sites_.nearest(place);
  }

  [[nodiscard]] Positions apply(const Positions& places) const {
    Positions posed = Positions::Zero(3, places.cols());
    parallel_for(static_cast<int>(places.cols()), 512, [&](int k) {
      const Vec3 place = places.col(k);
      for (const auto& [vertex, weight] : sites_.around(place))
        posed.col(k) += weight * (pose_.maps[vertex] * place);
    });
    return posed;
  }

 private:
  const BodyProxy& proxy_;
  const BodyPose& pose_;
  NearbySites sites_;
};

/// Where places on `rest` go, when its vertices go to `posed`.
Positions on_posed(const Positions& places, const RestShape& rest, const Positions& posed) {
  Positions result = places;
  if (places.cols() == 0) return result;
  const ClosestPointQuery surface(rest.mesh);
  for (auto place : result.colwise()) {
    const SurfacePoint foot = surface.closest(place);
    const auto corners = rest.mesh.triangles.col(foot.triangle);
    place = Mat3(posed(Eigen::all, corners)) * foot.weights +
            rest.maps[corners[0]] * (place - foot.position);
  }
  return result;
}

SurfaceSamples open_samples(const BodyProxy& proxy) {
  return SurfaceSamples{proxy.mesh.vertices, proxy.normals, proxy.areas}.where(
      [&](int vertex) { return proxy.is_open[vertex]; });
}

}  // namespace

std::optional<PlacedSource> place_by_posing(const PlacingProblem& problem) {
  WrapSide& source = problem.source;
  WrapSide& target = problem.target;
  if (!source.body || !target.body) return std::nullopt;
  source.body->seek_limbs(target.body->limbs.size());
  target.body->seek_limbs(source.body->limbs.size());
  const std::optional<BodyPose> pose =
      pose_body(*source.body, *target.body, problem.landmarks, problem.stop);
  if (!pose) return std::nullopt;
  const PoseField field(source.body->proxy, *pose);

  const auto map_at = [&](int vertex) {
    return pose->maps[field.proxy_of(vertex, source.cleaned.mesh.vertices.col(vertex))];
  };
  unmask_like_cavities(source, target, map_at, problem.stop);
  PlacedSource placed(source, source.skin_triangles(0));
  RelaxSource& skin = placed.skin;
  placed.size = head_size(target.body->character.skull);
  placed.pulls = open_samples(target.body->proxy);
  if (placed.pulls.size() == 0) return std::nullopt;
  placed.original.maps.resize(placed.vertices.size());
  for (int k = 0; k < std::ssize(placed.vertices); ++k) {
    const Vec3 place = placed.original.mesh.vertices.col(k);
    const int own = field.proxy_of(placed.vertices[k], place);
    placed.original.maps[k] = pose->maps[own].linear();
    skin.rest.vertices.col(k) = pose->maps[own] * place;
    skin.scales[k] = pose->sizes[own] / placed.size;
    if (!pose->is_spare[own]) continue;
    skin.freedom[k] = 0;
    skin.is_carried[k] = skin.is_spare[k] = true;
  }
  skin.start = skin.rest.vertices;
  skin.is_posed = true;
  for (const LoosePiece& piece : loose_pieces(source, placed.vertices)) {
    const Positions given = placed.points(Eigen::all, piece.points);
    const Positions bent = field.apply(given);
    placed.points(Eigen::all, piece.points) =
        is_pliant(piece.role) ? bent : fit_similarity(given, bent).apply(given);
  }

  const auto posed = [&](const Positions& places) {
    return on_posed(places, placed.original, skin.rest.vertices);
  };
  skin.landmarks = {posed(problem.landmarks.from), problem.landmarks.to};
  if (problem.landmarks.from.cols() == 0 && problem.options.source_curves == nullptr) {
    skin.hints = shared_facial_landmarks(source.body->character, target.body->character);
    skin.hints.from = posed(skin.hints.from);
  }
  if (const WrapOptions& options = problem.options; options.source_curves != nullptr) {
    // A loop's start and direction are plain only once its limb is posed.
    const Geometry& curves = *options.source_curves;
    skin.landmarks.append(
        GuideCurves(deformed(curves, posed(curves.positions())), *options.target_curves)
            .point_pairs(ClosestPointQuery(skin.rest), problem.target.whole(),
                         Eigen::Affine3d::Identity()));
  }
  return placed;
}

}  // namespace sinew
