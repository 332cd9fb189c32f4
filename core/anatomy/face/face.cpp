#include "core/anatomy/face/face.h"

#include <algorithm>

#include "core/anatomy/face/eyeballs.h"
#include "core/anatomy/head_skin.h"

namespace sinew {
namespace {

/// No part of a face is further from the skull's centre, in its radii.
constexpr double kFaceReach = 8;
/// The pitches that a face is looked for at, since that of a skull may be well off.
constexpr std::array kTrialPitches = {0.0, 20 * kDegree, -20 * kDegree};

// In heights of the face: how far a person's nose stands before its base at least, and how far
// the lips and their corners may lie from under that base.
constexpr double kFlattestNose = 0.03;
constexpr double kFarthestLips = 0.2;
constexpr double kFarthestMouthCorner = 0.4;
constexpr double kBroadestMouth = 0.9;
/// A mouth is at least this far under the skull's centre, in its radii.
constexpr double kLeastMouthDrop = 0.4;

/// A muzzle, or the folds of a chest, can have the profile of a face but not its proportions.
bool is_human(const Face& face, const Skull& skull) {
  const auto before_base = [&](const char* name) {
    return face.features.at(name).z() - face.features.at("nose_base").z();
  };
  const Vec3 across =
      face.features.at("left_mouth_corner") - face.features.at("right_mouth_corner");
  const double drop = skull.axes.up.dot(skull.centre - face.frame(face.features.at("mouth")));
  return across.x() < kBroadestMouth && drop > kLeastMouthDrop * skull.radius &&
         before_base("nose") > kFlattestNose &&
         std::abs(before_base("upper_lip")) < kFarthestLips &&
         std::abs(before_base("lower_lip")) < kFarthestLips &&
         std::min(before_base("left_mouth_corner"), before_base("right_mouth_corner")) >
             -kFarthestMouthCorner;
}

std::optional<Face> framed(const Features& places, const Skull& skull) {
  for (const char* name :
       {"nose_bridge", "nose_base", "mouth", "left_mouth_corner", "right_mouth_corner", "chin"}) {
    if (!places.contains(name)) return std::nullopt;
  }
  const Vec3 up = places.at("nose_bridge") - places.at("chin");
  // The corners of a mouth may be crooked, and the skull's plane of symmetry is not.
  const Vec3 forward = skull.axes.rotation().col(0).cross(up);
  if (forward.isZero(0)) return std::nullopt;
  Face face{{Axes{up.normalized(), forward.normalized()}.rotation(), up.norm(),
             places.at("nose_bridge")}};
  for (const std::string& name : feature_names()) {
    if (places.contains(name)) face.features[name] = face.frame.inverse()(places.at(name));
  }
  return face;
}

Skull pitched(Skull skull, double angle) {
  skull.axes = skull.axes.turned(Mat3(Eigen::AngleAxisd(angle, skull.axes.rotation().col(0))));
  return skull;
}

/// The skull, pitched until its face is upright. Nothing if it has no face.
std::optional<Skull> levelled(const RayCaster& skin, const Skull& skull) {
  for (const double pitch : kTrialPitches) {
    const Skull held = pitched(skull, pitch);
    const std::optional<Relief> relief = relief_of_face(skin, held);
    const Features features = relief ? profile_features(*relief) : Features{};
    if (features.empty()) continue;
    const Vec3 up = features.at("nose_bridge") - features.at("chin_crease");
    return pitched(held, std::atan2(up.dot(held.axes.forward), up.dot(held.axes.up)));
  }
  return std::nullopt;
}

Features human_features(const RayCaster& skin, const Skull& skull, const Features& eyeballs) {
  const std::optional<Skull> level = levelled(skin, skull);
  const std::optional<Relief> relief = level ? relief_of_face(skin, *level) : std::nullopt;
  if (!relief) return {};
  Features features = profile_features(*relief);
  const std::optional<Face> face = framed(features, skull);
  if (!face || !is_human(*face, skull)) return {};
  add_eyes(*relief, eyeballs, features);
  add_ears(skin, *relief, features);
  return features;
}

}  // namespace

const std::vector<std::string>& feature_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all = {"nose_bridge", "nose",      "nose_base",   "upper_lip",
                                    "mouth",       "lower_lip", "chin_crease", "chin"};
    for (const char* name :
         {"mouth_corner", "eye_inner", "eye_outer", "upper_lid", "lower_lid", "brow", "ear"})
      all.insert(all.end(), {std::string("left_") + name, std::string("right_") + name});
    return all;
  }();
  return names;
}

void add_face_features(const CleanMesh& cleaned, Anatomy& anatomy) {
  const Skull skull = anatomy.skull({});
  std::vector<int> triangles = head_skin(cleaned, anatomy.roles, skull);
  std::erase_if(triangles, [&](int t) {
    return (cleaned.mesh.centre(t) - skull.centre).norm() > kFaceReach * skull.radius;
  });
  if (triangles.empty()) return;
  const TriangleMesh head = submesh(cleaned.mesh, triangles);
  RayCaster skin(bounds(head.vertices), RayCaster::Index::kQuick);
  skin.add_triangles(head);
  skin.commit();

  Features eyeballs = eyeball_features(cleaned, anatomy, skin);
  Features features = human_features(skin, skull, eyeballs);
  anatomy.landmarks.merge(features.empty() ? eyeballs : features);
}

bool shows_human_face(const RayCaster& skin, const Skull& skull) {
  return !human_features(skin, skull, {}).empty();
}

std::optional<Face> face_of(const Anatomy& anatomy) {
  return framed(anatomy.landmarks, anatomy.skull({}));
}

}  // namespace sinew
