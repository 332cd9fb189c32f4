#include <fmt/format.h>

#include <cmath>

#include "core/base/ranges.h"
#include "core/creature/skin/tables.h"
#include "core/geometry/point_values.h"

namespace sinew {
namespace {

constexpr int kSubstepIterations = 2;
/// In longest sides per second. Skin never moves faster over the body, so no jump can tear it off.
constexpr double kFastestOverBody = 2;
/// In longest sides. A substep that ends this far from where it was heading is a jump.
constexpr double kLeastBodyJump = 0.2;
/// Skin that its joints have shrunk to less than this feels ever less of the body's motion.
constexpr double kLeastFeltScale = 0.25;

constexpr std::size_t kStateNumbersPerVertex = 10;
constexpr std::size_t kOtherStateNumbers = 1;

/// The numbers of a SkinState, read in place.
struct MovingSkin {
  double residual;
  Eigen::Map<const Positions> offsets;     ///< From where each vertex was carried to, unscaled.
  Eigen::Map<const Positions> velocities;  ///< In the scene.
  Eigen::Map<const Positions> homes;       ///< The carried positions, in the scene.
  Eigen::Map<const Eigen::VectorXd> pushes;

  static MovingSkin from(const SkinState& state, const SkinMesh& skin) {
    const std::vector<double>& all = state.numbers;
    const std::size_t wanted = kOtherStateNumbers + kStateNumbersPerVertex * skin.count();
    // Unlike Eigen's own test of finite numbers, a sum is vectorised.
    if (all.size() != wanted || (0 * Eigen::ArrayXd::Map(all.data(), std::ssize(all))).sum() != 0) {
      throw InputError(
          fmt::format("{}: its state needs {} finite numbers, and this one has {} numbers. Resume "
                      "from a checkpoint of the same skin.",
                      skin.given.source, wanted, all.size()));
    }
    const auto field = [&](std::ptrdiff_t index) {
      return Positions::Map(all.data() + kOtherStateNumbers + 3 * index * skin.count(), 3,
                            skin.count());
    };
    return {all[0], field(0), field(1), field(2),
            Eigen::VectorXd::Map(&all[wanted - skin.count()], skin.count())};
  }
};

/// What MovingSkin reads.
std::vector<double> state_numbers(const RelaxedSkin& relaxed, const Positions& offsets,
                                  const Positions& velocities, const Positions& homes) {
  std::vector<double> all = {relaxed.residual};
  all.reserve(kOtherStateNumbers + kStateNumbersPerVertex * homes.cols());
  for (const Positions* field : {&offsets, &velocities, &homes}) {
    all.insert(all.end(), field->data(), field->data() + field->size());
  }
  all.insert(all.end(), relaxed.pushes.data(), relaxed.pushes.data() + relaxed.pushes.size());
  return all;
}

Positions homes_of(const CarriedSkin& carried) {
  return carried.to_scene.to_scene(carried.vertices);
}

/// The share of each vertex's motion over the body that damping leaves after `seconds`.
std::vector<double> undamped_shares(const std::vector<VertexForces>& all, double seconds) {
  std::vector<double> shares(all.size());
  std::ranges::transform(all, shares.begin(), [&](const VertexForces& paint) {
    const double frequency = kFatFrequency * std::sqrt(paint.attach / paint.mass);
    return std::exp(-2 * paint.damping * frequency * seconds);
  });
  return shares;
}

}  // namespace

struct DynamicSkin::Tables {
  /// The static solution, moving with the body by `moves` in each substep.
  [[nodiscard]] SkinState settled(std::int64_t step, const CarriedSkin& carried,
                                  const Positions& moves, const std::stop_token& stop) const {
    SkinContacts contacts(shared->body, carried, /*has_history=*/false);
    RelaxedSkin relaxed = shared->relax(carried, contacts, stop);
    relaxed.pushes.array() *= shared->system.anchors.array() / system.anchors.array();
    return {step, state_numbers(relaxed, relaxed.vertices - carried.vertices,
                                moves / seconds_per_step, homes_of(carried))};
  }

  std::shared_ptr<const Skin::Tables> shared;
  double seconds_per_step;
  SkinSystem system;
  std::vector<double> undamped;
};

DynamicSkin::DynamicSkin(const Skin& skin, double seconds_per_step, const std::stop_token& stop) {
  require_in_range("The length of a substep in seconds", seconds_per_step, 1e-7, 1000);
  throw_if_stopped(stop);
  const Skin::Tables& shared = *skin.tables_;
  tables_ = std::make_shared<const Tables>(Tables{
      skin.tables_, seconds_per_step, shared.energy.factor(shared.body, 1 / seconds_per_step),
      undamped_shares(shared.body.paint, seconds_per_step)});
}

SkinState DynamicSkin::start(const SkinAnimation& animation, const std::stop_token& stop) const {
  const CarriedSkin carried = tables_->shared->carry(animation(0));
  const Positions next = homes_of(tables_->shared->carry(animation(1)));
  return tables_->settled(0, carried, next - homes_of(carried), stop);
}

void DynamicSkin::advance(SkinState& state, const SkinAnimation& animation,
                          const std::stop_token& stop) const {
  const Skin::Tables& shared = *tables_->shared;
  const SkinBody& body = shared.body;
  const double seconds = tables_->seconds_per_step;
  const MovingSkin moving = MovingSkin::from(state, body.skin);
  const CarriedSkin carried = shared.carry(animation(static_cast<double>(state.step + 1)));
  const SkinScale& scale = carried.to_scene;
  const Mat3 from_scene = scale.whole.linear().inverse();
  const Positions homes = homes_of(carried);
  const double size = carried.scale * body.skin.size;

  RelaxedSkin relaxed{carried.vertices, moving.pushes};
  const double most_drift = kFastestOverBody * size * seconds;
  const double furthest = largest_of_vertices(body.skin.count(), [&](int vertex) {
    Vec3 over_body = from_scene * (seconds * moving.velocities.col(vertex) -
                                   (homes.col(vertex) - moving.homes.col(vertex)));
    const double jump = over_body.norm();
    if (body.paint[vertex].is_held()) return jump;
    if (!scale.locals.empty())
      over_body = bounded_inverse(from_scene * scale.map(vertex), kLeastFeltScale) * over_body;
    // Damping is of the motion over the body. Otherwise skin would trail as it does in water.
    const double undamped = tables_->undamped[vertex];
    const double distance = over_body.norm();
    const double kept = undamped * distance > most_drift ? most_drift / distance : undamped;
    relaxed.vertices.col(vertex) += moving.offsets.col(vertex) + kept * over_body;
    return jump;
  });
  if (furthest > kLeastBodyJump * size) {
    // The end of the jump is a second one, which gives the skin the body's true speed.
    state = tables_->settled(state.step + 1, carried, homes - moving.homes, stop);
    return;
  }

  const SkinLoads loads = shared.energy.loads(body, tables_->system, carried, relaxed.vertices);
  SkinContacts contacts(body, carried, /*has_history=*/true);
  contacts.find(relaxed.vertices, relaxed.pushes);
  for (int left = shared.iterations.value_or(kSubstepIterations); left > 0; --left) {
    throw_if_stopped(stop);
    contacts.resist(tables_->system, relaxed.vertices, relaxed.pushes);
    relaxed.residual = shared.energy.iterate(body, tables_->system, carried, loads, relaxed.pushes,
                                             relaxed.vertices);
  }
  contacts.push_out(relaxed.vertices);

  const Positions offsets = relaxed.vertices - carried.vertices;
  Positions velocities(3, body.skin.count());
  for_each_vertex(body.skin.count(), [&](int vertex) {
    velocities.col(vertex) =
        (homes.col(vertex) - moving.homes.col(vertex) +
         scale.map(vertex) * (offsets.col(vertex) - moving.offsets.col(vertex))) /
        seconds;
  });
  state = {state.step + 1, state_numbers(relaxed, offsets, velocities, homes)};
}

Geometry DynamicSkin::result(const SkinState& state, const SkinAnimation& animation, double step,
                             Report& report) const {
  const Skin::Tables& shared = *tables_->shared;
  const SkinMesh& skin = shared.body.skin;
  const MovingSkin moving = MovingSkin::from(state, skin);
  const CarriedSkin carried = shared.carry(animation(step));
  RelaxedSkin relaxed{carried.vertices + moving.offsets, moving.pushes, moving.residual};
  SkinContacts contacts(shared.body, carried, /*has_history=*/true);
  if (step != static_cast<double>(state.step)) contacts.push_out(relaxed.vertices);
  Geometry result = shared.finish(carried, relaxed, contacts, report);

  Positions velocities = Positions::Zero(3, result.point_count());
  for (int point = 0; point < result.point_count(); ++point) {
    const int vertex = skin.vertex_of_point[point];
    if (vertex >= 0) velocities.col(point) = moving.velocities.col(vertex);
  }
  result.set_attribute(point_attribute("velocity", velocities));
  return result;
}

std::size_t DynamicSkin::byte_size() const {
  return tables_->system.solver.byte_size() + tables_->undamped.size() * sizeof(double);
}

}  // namespace sinew
