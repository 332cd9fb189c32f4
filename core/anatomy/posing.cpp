#include "core/anatomy/posing.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/anatomy/body.h"
#include "core/anatomy/stored.h"
#include "core/base/similarity.h"
#include "core/geometry/errors.h"

namespace sinew {
namespace {

constexpr std::size_t kMostCarrierPoints = 256;
constexpr std::size_t kFewestCarrierPoints = 8;
/// A landmark follows the skin within this many times the distance of the nearest.
constexpr double kCarrierReach = 1.8;

}  // namespace

AnatomyBinding::AnatomyBinding(const Geometry& stored) : stored_(stored) {
  const std::optional<Anatomy> anatomy = read_anatomy(stored);
  if (!anatomy) {
    throw InputError(
        fmt::format("{}: it is no anatomy. Connect the output of a find_anatomy.", stored.source));
  }
  const Attribute& names = *stored.find_attribute("landmark");
  const auto name_of = [&](int point) -> const std::string& {
    return names.labels[std::get<std::vector<std::int32_t>>(names.values)[point]];
  };
  mesh_ = without_landmarks(stored);

  std::vector<int> skin;
  for (int face = 0; face < stored.element_count(); ++face) {
    if (anatomy->roles[face] == Role::kSkin || anatomy->roles[face] == Role::kWorn)
      std::ranges::copy(stored.element(face), std::back_inserter(skin));
  }
  std::ranges::sort(skin);
  skin.erase(std::ranges::unique(skin).begin(), skin.end());
  const Skull skull = anatomy->skull(stored.source);
  std::vector<double> distances(skin.size());
  for (int point = mesh_.point_count(); point < stored.point_count(); ++point) {
    Carrier& carrier = carriers_.emplace_back();
    const std::string& name = name_of(point);
    if (name == "ground" || skin.empty()) continue;
    // Those that make a frame share one carrier. The skull's is its cranium.
    const Vec3 centre =
        name.starts_with(kSkullCentre) ? skull.centre + 0.5 * skull.radius * skull.axes.up
        : name.starts_with("chest")    ? anatomy->landmark("chest").value_or(stored.position(point))
                                       : stored.position(point);
    std::ranges::transform(skin, distances.begin(),
                           [&](int own) { return (stored.position(own) - centre).norm(); });
    std::vector<double> least(std::min(skin.size(), kFewestCarrierPoints));
    std::ranges::partial_sort_copy(distances, least);
    const double reach = std::max(kCarrierReach * least.front(), least.back());
    std::vector<int> near;
    for (std::size_t k = 0; k < skin.size(); ++k) {
      if (distances[k] <= reach) near.push_back(skin[k]);
    }
    for (std::size_t k = 0; k < near.size(); k += near.size() / kMostCarrierPoints + 1)
      carrier.points.push_back(near[k]);
  }
}

Geometry AnatomyBinding::evaluate(const Geometry& posed_mesh) const {
  require_same_topology(mesh_, posed_mesh);
  Points points(3, stored_.point_count());
  points.leftCols(mesh_.point_count()) = posed_mesh.points;
  int point = mesh_.point_count();
  for (const Carrier& carrier : carriers_) {
    const auto places = [&](const Geometry& mesh) -> Positions {
      return mesh.points(Eigen::all, carrier.points).cast<double>().colwise() + mesh.origin;
    };
    const Similarity motion =
        carrier.points.empty() ? Similarity{} : fit_similarity(places(mesh_), places(posed_mesh));
    points.col(point) = (motion(stored_.position(point)) - posed_mesh.origin).cast<float>();
    ++point;
  }
  return deformed(stored_, posed_mesh.origin, std::move(points));
}

Geometry find_stored_anatomy(const Geometry& mesh, const AnatomyHints& hints) {
  const auto found_in = [&](const Geometry& own) {
    return stored_anatomy(own, find_anatomy(own, clean(own), hints));
  };
  // What the user states is true of the mesh as it is.
  if (hints.rig == nullptr || !hints.landmarks.empty() || hints.keeps_up || hints.keeps_facing ||
      hints.rig->mesh.corners != mesh.corners || placing_of(*hints.rig, mesh))
    return found_in(mesh);
  const Positions posed = mesh.positions();
  const Positions bound = hints.rig->mesh.positions();
  const Similarity upright{mesh.axes.rotation() * hints.rig->mesh.axes.rotation().transpose(),
                           fit_similarity(bound, posed).scale};
  const Geometry rest = deformed(mesh, upright.apply(bound));
  Anatomy anatomy = read_anatomy(AnatomyBinding(found_in(rest)).evaluate(mesh)).value_or(Anatomy{});
  if (const auto ground = anatomy.landmarks.find("ground"); ground != anatomy.landmarks.end()) {
    Eigen::Index lowest = 0;
    (mesh.axes.up.transpose() * posed).minCoeff(&lowest);
    ground->second = posed.col(lowest);
  }
  return stored_anatomy(mesh, anatomy);
}

}  // namespace sinew
