#include "core/wig/seat/attachment.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/base/parallel.h"

namespace sinew {
namespace {

/// Scales barycentric coordinates so that they sum to 1 again with kUvInset added to each.
constexpr double kUvInsetScale = 0.97;
/// The least barycentric coordinate at which UVs are tested for overlap.
constexpr double kUvInset = 0.01;

/// Each triangle lies at a height of its own, so that rays find those that overlap.
TriangleMesh stacked_uvs(const Head& head) {
  const int count = head.has_uvs() ? head.skin().mesh().triangle_count() : 0;
  TriangleMesh flat{Positions(3, 3L * count), Eigen::Matrix3Xi(3, count)};
  std::iota(flat.triangles.data(), flat.triangles.data() + flat.triangles.size(), 0);
  for (int t = 0; t < count; ++t) {
    flat.vertices.middleCols<3>(3L * t) << head.corner_uvs(t),
        Eigen::RowVector3d::Constant(1.0 * t / count);
  }
  return flat;
}

}  // namespace

UvOverlaps::UvOverlaps(const Head& head) : flat_(stacked_uvs(head)) {
  if (!head.has_uvs()) return;
  rays_.emplace(bounds(flat_.vertices)).add_triangles(flat_);
  rays_->commit();
}

bool UvOverlaps::is_ambiguous(const SurfacePoint& place) const {
  if (!rays_) return false;
  if (flat_.vector_area(place.triangle).isZero(0)) return true;
  // Drawn in from the edges, which a neighbour shares.
  const Vec3 at = flat_.vertices.middleCols<3>(3L * place.triangle) *
                  (kUvInsetScale * place.weights + Vec3::Constant(kUvInset));
  const Vec3 up = Vec3::UnitZ();
  const Vec3 lead = 0.5 / flat_.triangle_count() * up;
  return rays_->trace(at + lead, up, 1) || rays_->trace(at - lead, -up, 1);
}

Geometry attach(const Geometry& hair, const Roots& roots, const Head& head,
                const UvOverlaps& overlaps, Report& report) {
  Geometry result = hair;
  if (hair.kind != Kind::kCurves) return result;
  std::vector<std::string> uv_names = {"root_uv"};
  for (const char* name : {"groom_root_uv", "surface_uv_coordinate"})
    if (hair.find_attribute(name) != nullptr) uv_names.emplace_back(name);
  for (const std::string& name : uv_names) {
    const auto old_uv = std::ranges::find(result.attributes, name, &Attribute::name);
    if (old_uv == result.attributes.end()) continue;
    if (result.find_attribute("source_root_uv") == nullptr) {
      old_uv->name = "source_root_uv";
    } else {
      result.attributes.erase(old_uv);
    }
  }

  std::vector<std::int32_t> faces(hair.element_count());
  std::vector<float> uvs(2 * faces.size());
  std::vector<int> is_ambiguous(faces.size());
  parallel_for(hair.element_count(), 64, [&](int strand) {
    const SurfacePoint place = head.skin().closest(hair.position(roots.points[strand]));
    faces[strand] = head.face_at(place);
    if (!head.has_uvs()) return;
    Eigen::Vector2f::Map(&uvs[2L * strand]) = head.uv_at(place).cast<float>();
    is_ambiguous[strand] = overlaps.is_ambiguous(place) ? 1 : 0;
  });
  if (const auto count = std::ranges::count(is_ambiguous, 1); count > 0) {
    report.warnings.push_back(fmt::format(
        "{}: its UVs overlap under {} of the {} roots of {}, first at strand {}. The fit does not "
        "use UVs. To attach hair by root_uv, unwrap the scalp with no overlap.",
        head.name(), count, faces.size(), hair.source,
        std::ranges::find(is_ambiguous, 1) - is_ambiguous.begin()));
  }
  std::vector<float> rest(hair.points.size());
  Points::Map(rest.data(), 3, hair.point_count()) =
      hair.points.colwise() + hair.origin.cast<float>();
  result.set_attribute({"root_face", Domain::kElement, 1, std::move(faces)});
  for (const std::string& name : uv_names)
    if (head.has_uvs()) result.set_attribute({name, Domain::kElement, 2, uvs});
  result.set_attribute({"rest_position", Domain::kPoint, 3, std::move(rest)});
  return result;
}

Similarity overall_motion(const Geometry& rest, const Roots& roots, const Geometry& hair) {
  if (roots.points.size() < 3) return fit_similarity(rest.positions(), hair.positions());
  const Points moved = hair.points(Eigen::all, roots.points);
  return fit_similarity(roots.positions, moved.cast<double>().colwise() + hair.origin);
}

}  // namespace sinew
