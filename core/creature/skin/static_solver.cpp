#include <fmt/format.h>

#include <numeric>

#include "core/base/scalar.h"
#include "core/creature/placement.h"
#include "core/creature/skin/tables.h"
#include "core/geometry/errors.h"
#include "core/geometry/point_values.h"

namespace sinew {
namespace {

constexpr int kStaticIterations = 16;
constexpr int kIterationsPerContactSearch = 4;
// A push on a lone vertex of stiff skin grows slowly, so pushes have momentum (Polyak, 1964). The
// last iterations have none, which settles what overshot.
constexpr double kPushMomentum = 0.7;
constexpr int kSettlingIterations = 3;
// Shares of the skin's longest side.
constexpr double kPenetrationLimit = 0.015;
constexpr double kResidualLimit = 0.005;
// Shares of its area.
constexpr double kOverlapLimit = 0.05;
constexpr double kCrumpledLimit = 0.02;

void require_posed_points(const Positions& posed, int count, const std::string& source,
                          std::string_view what) {
  if (posed.cols() != count) {
    throw InputError(fmt::format(
        "{}: it has {} points at rest, but {} has {}. Export every frame from the same mesh.",
        source, count, what, posed.cols()));
  }
  if (!posed.allFinite()) {
    throw InputError(
        fmt::format("{}: {} has a point that is not finite. Check its animation.", source, what));
  }
}

SkinBody bind_skin_body(const Geometry& rest, const Geometry& maps,
                        const std::vector<Beneath>& beneath, const Character* character,
                        const SkinOptions& options, const std::stop_token& stop) {
  validate(rest);
  if (character != nullptr &&
      (character->weights.cols() != rest.point_count() || character->weights.rows() == 0)) {
    throw InputError(fmt::format(
        "{}: it has skin weights for {} points, but the skin {} has {}. Use the character's mesh.",
        character->source, character->weights.cols(), rest.source, rest.point_count()));
  }
  SkinMesh skin(rest, character);
  std::vector<VertexForces> paint = vertex_forces(skin, maps, options);
  throw_if_stopped(stop);
  std::vector<InnerBody> inner_bodies = find_inner_bodies(beneath, skin.mesh);
  throw_if_stopped(stop);
  std::vector<Positions> at_rest;
  at_rest.reserve(beneath.size());
  for (const Beneath& thing : beneath) at_rest.push_back(thing.rest->positions());
  Fat fat(skin, inner_bodies, pose_inner_bodies(inner_bodies, at_rest), options);
  const double spread = options.spread * skin.size;
  std::vector<int> free(skin.count());
  std::iota(free.begin(), free.end(), 0);
  std::erase_if(free, [&](int vertex) { return paint[vertex].is_held(); });
  return {std::move(skin), std::move(paint), std::move(inner_bodies),
          std::move(fat),  spread,           std::move(free)};
}

/// The share of the area whose faces point into the body, where those of the driver do not.
double crumpled_share(const SkinBody& body, const CarriedSkin& carried, const Positions& vertices) {
  const SkinMesh& skin = body.skin;
  double crumpled = 0;
  for (const auto& corners : skin.mesh.triangles.colwise()) {
    const auto area_in = [&](const auto& place) -> Vec3 {
      return (place(corners[1]) - place(corners[0])).cross(place(corners[2]) - place(corners[0]));
    };
    const Vec3 solved = area_in([&](int vertex) { return vertices.col(vertex); });
    const Vec3 at_rest = area_in([&](int vertex) { return skin.mesh.vertices.col(vertex); });
    const Vec3 outward = matrix_at(carried.rotations, corners[0]) * at_rest;
    if (solved.dot(outward) >= 0) continue;
    const Vec3 driven =
        area_in([&](int vertex) { return carried.points.col(skin.point_of_vertex[vertex]); });
    if (driven.dot(outward) > 0 && driven.dot(solved) < 0)
      crumpled += at_rest.norm() / 2 * square(carried.to_scene.visibility(corners[0]));
  }
  return crumpled / skin.areas.sum();
}

}  // namespace

CarriedSkin Skin::Tables::carry(const SkinPose& pose) const {
  const Geometry& rest = body.skin.given;
  if (has_character || pose.driven.size() > 0) {
    require_posed_points(pose.driven, rest.point_count(), rest.source, "its driver");
  }
  if (pose.bound.size() > 0) {
    require_posed_points(pose.bound, rest.point_count(), rest.source, "the mesh it is bound to");
  }
  if (pose.beneath.size() != beneath.size()) {
    throw InputError(fmt::format("{}: {} things lie beneath it, but the pose has {}. Pose each.",
                                 rest.source, beneath.size(), pose.beneath.size()));
  }
  for (std::size_t k = 0; k < beneath.size(); ++k) {
    require_posed_points(pose.beneath[k], beneath[k].second, beneath[k].first, "its pose");
  }
  if (!pose.gravity.allFinite() || !pose.force.allFinite() || !std::isfinite(pose.pressure)) {
    throw InputError(
        fmt::format("{}: its gravity, force and pressure must be finite numbers.", rest.source));
  }
  return carrier.carry(body, pose);
}

RelaxedSkin Skin::Tables::relax(const CarriedSkin& carried, SkinContacts& contacts,
                                const std::stop_token& stop) const {
  RelaxedSkin relaxed{carried.vertices, Eigen::VectorXd::Zero(body.skin.count())};
  const SkinLoads loads = energy.loads(body, system, carried, carried.vertices);
  const int count = iterations.value_or(kStaticIterations);
  Eigen::VectorXd growth = relaxed.pushes;
  for (int iteration = 0; iteration < count; ++iteration) {
    throw_if_stopped(stop);
    if (iteration % kIterationsPerContactSearch == 0) {
      contacts.find(relaxed.vertices, relaxed.pushes);
    }
    const Eigen::VectorXd before = relaxed.pushes;
    contacts.resist(system, relaxed.vertices, relaxed.pushes);
    if (iteration + kSettlingIterations < count) {
      relaxed.pushes = (relaxed.pushes + kPushMomentum * growth).cwiseMax(0);
      growth = relaxed.pushes - before;
    }
    relaxed.residual =
        energy.iterate(body, system, carried, loads, relaxed.pushes, relaxed.vertices);
  }
  contacts.push_out(relaxed.vertices);
  return relaxed;
}

Geometry Skin::Tables::finish(const CarriedSkin& carried, const RelaxedSkin& relaxed,
                              SkinContacts& contacts, Report& report) const {
  const SkinMesh& skin = body.skin;
  if (!relaxed.vertices.cast<float>().allFinite()) {
    throw SolveError(fmt::format(
        "{}: the skin has moved beyond any finite place. Lower its forces.", skin.given.source));
  }
  const SkinScale& scale = carried.to_scene;
  Positions points = scale.is_none() ? carried.points : carried.scene_points;
  for_each_vertex(static_cast<int>(points.cols()), [&](int point) {
    const int vertex = skin.vertex_of_point[point];
    if (vertex >= 0 && !body.paint[vertex].is_held())
      points.col(point) = scale.to_scene(vertex, relaxed.vertices.col(vertex));
  });
  const double size = std::max(carried.scale, 1.0) * skin.size;
  report.figures.push_back(
      {"penetration", contacts.penetration(relaxed.vertices) / size, kPenetrationLimit,
       "Something beneath pokes through the skin, by this share of its longest side. Make it "
       "smaller or deeper, or raise the skin's reach."});
  report.figures.push_back(
      {"residual", relaxed.residual / size, kResidualLimit,
       "The skin was still moving in its last iteration, by this share of its longest side. Raise "
       "its iterations or its substeps."});
  report.figures.push_back(
      {"crumpled_area", crumpled_share(body, carried, relaxed.vertices), kCrumpledLimit,
       "The skin has folded over itself, on this share of its area. Bind it there, or lower its "
       "forces."});
  report.figures.push_back({"overlap", contacts.overlap(relaxed.vertices), kOverlapLimit,
                            "This share of the skin that is not bound lies inside another limb's "
                            "muscles or bones. Ease the pose."});
  Geometry result = skin.posed(points, relaxed.vertices, carried.rotations, scale);
  if (scale.whole.linear().determinant() < 0) turn_inside_out(result);
  return result;
}

Skin::Skin(const Geometry& rest, const Geometry& maps, const std::vector<Beneath>& beneath,
           const Character* character, const SkinOptions& options, const std::stop_token& stop) {
  SkinBody body = bind_skin_body(rest, maps, beneath, character, options, stop);
  throw_if_stopped(stop);
  SkinCarrier carrier(body, character);
  throw_if_stopped(stop);
  SkinEnergy energy(body);
  SkinSystem system = energy.factor(body, 0);
  Tables tables{std::move(body),   std::move(carrier), std::move(energy),
                std::move(system), options.iterations, character != nullptr};
  tables.beneath.reserve(beneath.size());
  for (const Beneath& thing : beneath) {
    tables.beneath.emplace_back(thing.rest->source, thing.rest->point_count());
  }
  tables_ = std::make_shared<const Tables>(std::move(tables));
}

Geometry Skin::solve(const SkinPose& pose, Report& report, const std::stop_token& stop) const {
  const CarriedSkin carried = tables_->carry(pose);
  SkinContacts contacts(tables_->body, carried, /*has_history=*/false);
  return tables_->finish(carried, tables_->relax(carried, contacts, stop), contacts, report);
}

Geometry Skin::fat() const {
  const SkinBody& body = tables_->body;
  Geometry result = body.skin.given;
  Eigen::Matrix2Xd values = Eigen::Matrix2Xd::Zero(2, result.point_count());
  for (int point = 0; point < result.point_count(); ++point) {
    const int vertex = body.skin.vertex_of_point[point];
    if (vertex < 0) continue;
    values(0, point) = body.fat.columns[vertex].thickness;
    values(1, point) = static_cast<double>(body.fat.columns[vertex].connections.size());
  }
  result.set_attribute(point_attribute("fat", values.row(0)));
  result.set_attribute(point_attribute("connection_count", values.row(1)));
  return result;
}

std::size_t Skin::byte_size() const {
  constexpr std::size_t kBytesPerOrganVertex = 52;
  const SkinBody& body = tables_->body;
  std::size_t bytes = body.skin.byte_size() + body.paint.size() * sizeof(VertexForces) +
                      body.fat.byte_size() + tables_->carrier.byte_size() +
                      tables_->energy.byte_size() + tables_->system.solver.byte_size();
  for (const InnerBody& inner_body : body.inner_bodies)
    bytes += kBytesPerOrganVertex * inner_body.points.size();
  return bytes;
}

}  // namespace sinew
