#include "core/wig/seat/hair_paths.h"

#include <algorithm>

#include "core/base/parallel.h"

namespace sinew {
namespace {

/// A closed mesh smaller than this is an accessory, as a share of the scalp's size.
constexpr double kLargestAccessory = 0.6;
/// A probe gives the height of points this near it, as a share of the scalp's size.
constexpr double kFarthestRestProbe = 0.02;
/// A probe gives a point's height only if it is this many times as high as it is far from the
/// point.
constexpr int kProbeHeightPerDistance = 3;

}  // namespace

HairPaths::HairPaths(const Geometry& hair, const Roots& roots, const Head& source,
                     const Scalp& scalp)
    : hair_(hair) {
  if (hair.kind == Kind::kCurves) {
    add_strands(roots);
  } else {
    add_cards(roots);
    const TriangleMesh mesh = clean(hair).mesh;
    is_accessory_ = bounds(mesh.vertices).sizes().maxCoeff() < kLargestAccessory * scalp.size() &&
                    std::ranges::count(twin_edges(mesh), kBorderEdge) == 0;
  }
  const ProbeGrid probes(source.skin(), hair);
  rest_.resize(point_of_slot_.size());
  parallel_for(static_cast<int>(paths_.size()), 64, [&](int p) {
    if (paths_[p].root) paths_[p].root = scalp.anchor(position(hair_, paths_[p].begin));
    measure(paths_[p], source, probes, scalp.size());
  });
}

Vec3 HairPaths::centre(const Geometry& copy, int slot) const {
  const auto face = hair_.element(-1 - point_of_slot_[slot]);
  Vec3 sum = Vec3::Zero();
  for (const int point : face) sum += copy.position(point);
  return sum / face.size();
}

std::size_t HairPaths::byte_size() const {
  return hair_.byte_size() + paths_.size() * sizeof(Path) +
         rest_.size() * (sizeof(RestPoint) + sizeof(int));
}

HairPaths::Path& HairPaths::add_path(std::span<const std::int32_t> points) {
  const int begin = slot_count();
  point_of_slot_.insert(point_of_slot_.end(), points.begin(), points.end());
  return paths_.emplace_back(Path{begin, slot_count()});
}

void HairPaths::add_strands(const Roots& roots) {
  paths_.reserve(hair_.element_count());
  point_of_slot_.reserve(hair_.corners.size());
  for (int strand = 0; strand < hair_.element_count(); ++strand) {
    Path& path = add_path(hair_.element(strand));
    path.root.emplace();
    if (roots.points[strand] != point_of_slot_[path.begin]) {
      std::reverse(point_of_slot_.begin() + path.begin, point_of_slot_.end());
    }
  }
}

void HairPaths::add_cards(const Roots& roots) {
  std::vector<bool> is_used(hair_.point_count());
  for (const int point : hair_.corners) is_used[point] = true;
  for (int point = -hair_.element_count(); point < hair_.point_count(); ++point) {
    if (point >= 0 && !is_used[point]) continue;
    Path& path = add_path({&point, 1});
    if (std::ranges::binary_search(roots.points, point)) path.root.emplace();
  }
}

void HairPaths::measure(const Path& path, const Head& source, const ProbeGrid& probes,
                        double size) {
  for (int slot = path.begin; slot < path.end; ++slot) {
    const Vec3 here = position(hair_, slot);
    RestPoint& point = rest_[slot];
    // Well over the skin, a height hardly matters to seating, and a nearby probe estimates it.
    const Probe& probe = probes.near(here);
    const bool is_near_probe =
        slot > path.begin &&
        (here - probe.at).norm() <
            std::min(kFarthestRestProbe * size, probe.height / kProbeHeightPerDistance);
    point.height = static_cast<float>(is_near_probe ? probe.likely_height(here)
                                                    : source.skin().closest(here).distance);
    if (slot == path.begin) continue;
    const RestPoint& before = rest_[slot - 1];
    const Vec3 back = position(hair_, slot - 1) - here;
    point.arc = before.arc + static_cast<float>(back.norm());
    point.pierces =
        before.height <= 0 || (point.height + before.height < back.norm() &&
                               source.rays().is_blocked(here, back.normalized(), back.norm()));
  }
}

}  // namespace sinew
