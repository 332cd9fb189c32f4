#include "core/wig/skin/skin_match.h"

#include <fmt/format.h>

#include "core/wig/fit/face_warp.h"
#include "core/wig/fit/shared_mesh.h"
#include "core/wig/skin/skin_zones.h"
#include "core/wrap/mesh_wrap.h"

namespace sinew {
namespace {

// In widths of the cranium.
/// A landmark that a shared mesh puts further off than this overrules that mesh.
constexpr double kStatedTolerance = 0.02;
/// The limit of "landmark_gap". Brows are this near the eyes, and a moustache is not.
constexpr double kLandmarkGapLimit = 0.25;
constexpr double kNoLandmarkGap = 1;
/// Hair is fur, and needs the whole body matched, if more than this share of it is off the head.
constexpr double kBodyHairShare = 0.02;

bool obeys(const Positions& moved, const PointPairs& stated, const Head& source,
           const Head& target) {
  for (int k = 0; k < stated.from.cols(); ++k) {
    const Vec3 place =
        place_among(moved, source.skin().mesh(), source.skin().closest(stated.from.col(k)));
    if ((place - target.skin().closest(stated.to.col(k)).position).norm() >
        kStatedTolerance * target.width())
      return false;
  }
  return true;
}

Figure landmark_gap(const Positions& roots, const Positions& pins, const Head& source,
                    const Head& target) {
  std::vector<double> gaps(roots.cols(), kNoLandmarkGap);
  for (int k = 0; k < roots.cols() && pins.cols() > 0; ++k)
    gaps[k] = (pins.colwise() - roots.col(k)).colwise().norm().minCoeff() / source.width();
  return {"landmark_gap", percentile(std::move(gaps), 0.5), kLandmarkGapLimit,
          fmt::format("No human face was found on {}, so the place of the facial hair is a guess. "
                      "Give landmarks near that hair on both heads, such as the base of the nose, "
                      "the corners of the mouth and the chin.",
                      (face_of(source.anatomy()) ? target : source).name())};
}

}  // namespace

SkinMatch match_pose(const Head& source, const Head& target) {
  // The two may differ in their landmarks, which are loose points.
  if (source.mesh().corners != target.mesh().corners)
    require_same_topology(source.mesh(), target.mesh());
  return {source.body_vertices_in(target.mesh()), true, true};
}

SkinMatch match_skin(const Head& source, const Head& target, const PointPairs& stated,
                     const Positions& roots, const std::stop_token& stop) {
  if (auto moved = on_shared_mesh(source, target); moved && obeys(*moved, stated, source, target))
    return {*moved, true, is_other_pose(source, *moved)};

  const SkinZones zones(source);
  std::vector<int> on_head;
  for (int k = 0; k < roots.cols(); ++k) {
    if (zones.head_share(roots.col(k)) > 0) on_head.push_back(k);
  }
  const bool is_fur = static_cast<double>(on_head.size()) <
                      (1 - kBodyHairShare) * static_cast<double>(roots.cols());
  const bool have_faces = face_of(source.anatomy()) && face_of(target.anatomy());
  SkinMatch match;
  if (is_fur) {
    WrapOptions options;
    const auto as_points = [](const Positions& places) {
      Geometry points{.source = "the landmarks"};
      points.set_positions(places);
      return points;
    };
    const Geometry from = as_points(stated.from);
    const Geometry to = as_points(stated.to);
    if (stated.from.cols() > 0) {
      options.source_landmarks = &from;
      options.target_landmarks = &to;
    }
    match.vertices = source.body_vertices_in(
        wrap_mesh(source.mesh(), target.mesh(), options, match.report, stop));
    if (on_head.empty() || !have_faces) return match;
  }

  const Positions rest = source.body_vertices_in(source.mesh());
  const Positions warped =
      FaceWarp(source, target, stated, FaceWarp::Part::kWholeHead, stop).apply(rest);
  if (!is_fur) match.vertices = warped;
  for (int v = 0; v < rest.cols() && is_fur; ++v)
    match.vertices.col(v) +=
        zones.head_share(rest.col(v)) * (warped.col(v) - match.vertices.col(v));
  if (!have_faces)
    match.report.figures.push_back(
        landmark_gap(roots, face_pins(source, target, stated).from, source, target));
  return match;
}

}  // namespace sinew
