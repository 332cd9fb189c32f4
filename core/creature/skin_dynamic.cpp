#include <fmt/format.h>

#include <cmath>

#include "core/creature/skin_tables.h"
#include "core/geometry/parallel.h"
#include "core/geometry/point_values.h"
#include "core/geometry/ranges.h"

namespace sinew {
namespace {

constexpr int kSubstepIterations = 2;
/// In longest sides per second. Skin never moves faster over the body, so no jump can tear it off.
constexpr double kFastestOverBody = 2;
/// In longest sides. A substep that ends this far from where it was heading is a jump.
constexpr double kLeastBodyJump = 0.2;
/// In seconds, so that the next frame warns of it at any usual frame rate.
constexpr double kJumpMemory = 1.0 / 12;

/// The numbers of a SkinState.
struct MovingSkin {
  RelaxedSkin relaxed;
  Positions velocities;
  Positions carried;          ///< Where the body had each vertex.
  double last_jump_step = 0;  ///< 0 if there was none.

  static constexpr std::size_t kNumbersPerVertex = 10;
  static constexpr std::size_t kOtherNumbers = 2;

  [[nodiscard]] std::vector<double> numbers() const {
    std::vector<double> all = {relaxed.residual, last_jump_step};
    all.reserve(kOtherNumbers + kNumbersPerVertex * carried.cols());
    for (const Positions* field : {&relaxed.vertices, &velocities, &carried}) {
      all.insert(all.end(), field->data(), field->data() + field->size());
    }
    all.insert(all.end(), relaxed.pushes.begin(), relaxed.pushes.end());
    return all;
  }

  static MovingSkin from(const SkinState& state, const SkinMesh& skin) {
    const std::vector<double>& all = state.numbers;
    const std::size_t wanted = kOtherNumbers + kNumbersPerVertex * skin.count();
    if (all.size() != wanted || !Eigen::VectorXd::Map(all.data(), std::ssize(all)).allFinite()) {
      throw InputError(
          fmt::format("{}: its state needs {} finite numbers, and this one has {} numbers. Resume "
                      "from a checkpoint of the same skin.",
                      skin.given.source, wanted, all.size()));
    }
    const auto field = [&](std::ptrdiff_t index) -> Positions {
      return Positions::Map(all.data() + kOtherNumbers + 3 * index * skin.count(), 3, skin.count());
    };
    const auto pushes = Eigen::VectorXd::Map(&all[wanted - skin.count()], skin.count());
    return {{field(0), pushes, all[0]}, field(1), field(2), all[1]};
  }
};

}  // namespace

struct DynamicSkin::Tables {
  std::shared_ptr<const Skin::Tables> shared;
  double seconds_per_step;
  SkinSystem system;
};

DynamicSkin::DynamicSkin(const Skin& skin, double seconds_per_step, const std::stop_token& stop) {
  require_in_range("The length of a substep in seconds", seconds_per_step, 1e-7, 1000);
  throw_if_stopped(stop);
  const Skin::Tables& shared = *skin.tables_;
  tables_ = std::make_shared<const Tables>(Tables{
      skin.tables_, seconds_per_step, shared.energy.factor(shared.body, 1 / seconds_per_step)});
}

SkinState DynamicSkin::start(const SkinAnimation& animation, const std::stop_token& stop) const {
  const Skin::Tables& shared = *tables_->shared;
  const SkinPose pose = animation(0);
  const CarriedSkin carried = shared.carry(pose);
  SkinContacts contacts(shared.body, carried, /*has_history=*/false);
  MovingSkin moving{
      shared.relax(pose, carried, contacts, stop),
      (shared.carry(animation(1)).vertices - carried.vertices) / tables_->seconds_per_step,
      carried.vertices};
  moving.relaxed.pushes.array() *= shared.system.anchors.array() / tables_->system.anchors.array();
  return {0, moving.numbers()};
}

void DynamicSkin::advance(SkinState& state, const SkinAnimation& animation,
                          const std::stop_token& stop) const {
  const Skin::Tables& shared = *tables_->shared;
  const SkinBody& body = shared.body;
  const double seconds = tables_->seconds_per_step;
  MovingSkin moving = MovingSkin::from(state, body.skin);
  const SkinPose pose = animation(static_cast<double>(state.step + 1));
  const CarriedSkin carried = shared.carry(pose);
  const double size = carried.scale * body.skin.size;

  RelaxedSkin& relaxed = moving.relaxed;
  const Positions before = relaxed.vertices;
  const Positions over_body = seconds * moving.velocities - (carried.vertices - moving.carried);
  if (over_body.colwise().norm().maxCoeff() > kLeastBodyJump * size) {
    moving.last_jump_step = static_cast<double>(state.step + 1);
  }
  parallel_for(body.skin.count(), kSkinBlock, [&](int vertex) {
    const SkinPaint& paint = body.paint[vertex];
    relaxed.vertices.col(vertex) = carried.vertices.col(vertex);
    if (paint.is_held()) return;
    // Damping is of the motion over the body. Otherwise skin would trail as it does in water.
    const double frequency = kFatFrequency * std::sqrt(paint.attach / paint.mass);
    Vec3 drift = std::exp(-2 * paint.damping * frequency * seconds) * over_body.col(vertex);
    const double most = kFastestOverBody * size * seconds;
    if (drift.norm() > most) drift *= most / drift.norm();
    relaxed.vertices.col(vertex) += before.col(vertex) - moving.carried.col(vertex) + drift;
  });

  const SkinLoads loads =
      shared.energy.loads(body, tables_->system, carried, pose, relaxed.vertices);
  SkinContacts contacts(body, carried, /*has_history=*/true);
  contacts.find(relaxed.vertices, relaxed.pushes);
  for (int left = shared.iterations.value_or(kSubstepIterations); left > 0; --left) {
    throw_if_stopped(stop);
    contacts.resist(tables_->system, relaxed.vertices, relaxed.pushes);
    relaxed.residual = shared.energy.improve(body, tables_->system, carried, loads, relaxed.pushes,
                                             relaxed.vertices);
  }
  contacts.push_out(relaxed.vertices);

  moving.velocities = (relaxed.vertices - before) / seconds;
  moving.carried = carried.vertices;
  state = {state.step + 1, moving.numbers()};
}

Geometry DynamicSkin::result(const SkinState& state, const SkinAnimation& animation, double step,
                             Report& report) const {
  const Skin::Tables& shared = *tables_->shared;
  const SkinMesh& skin = shared.body.skin;
  MovingSkin moving = MovingSkin::from(state, skin);
  const CarriedSkin carried = shared.carry(animation(step));
  SkinContacts contacts(shared.body, carried, /*has_history=*/true);
  if (step != static_cast<double>(state.step)) {
    moving.relaxed.vertices += carried.vertices - moving.carried;
    contacts.push_out(moving.relaxed.vertices);
  }
  Geometry result = shared.finish(carried, moving.relaxed, contacts, report);

  Positions velocities = Positions::Zero(3, result.point_count());
  for (int point = 0; point < result.point_count(); ++point) {
    const int vertex = skin.vertex_of_point[point];
    if (vertex >= 0) velocities.col(point) = moving.velocities.col(vertex);
  }
  result.set_attribute(point_attribute("velocity", velocities));
  const double since_jump = static_cast<double>(state.step) - moving.last_jump_step;
  if (moving.last_jump_step > 0 && since_jump * tables_->seconds_per_step < kJumpMemory) {
    report.warnings.push_back(
        fmt::format("{}: the body jumped, and the skin was moved with it. If that is a cut, "
                    "simulate each shot by itself.",
                    skin.given.source));
  }
  return result;
}

std::size_t DynamicSkin::byte_size() const { return tables_->system.solver.byte_size(); }

}  // namespace sinew
