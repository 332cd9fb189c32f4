#include "core/implicit/meshing/motion.h"

#include <Eigen/Cholesky>
#include <fmt/format.h>

#include <map>

#include "core/base/disjoint_sets.h"
#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/implicit/meshing/batched_evaluation.h"
#include "core/implicit/terms.h"

namespace sinew::implicit {
namespace {

Points sample_velocity(const Graph& graph, const Solid& solid, const Points& points,
                       double voxel_size, const std::stop_token& stop) {
  if (!solid.velocity) return Points::Zero(3, points.cols());
  Points result(3, points.cols());
  const auto visit = [&](Batch& batch, int first, int count) {
    batch.run();
    for (int axis = 0; axis < 3; ++axis)
      result.row(axis).segment(first, count) = lanes(batch.value(axis)).head(count);
  };
  evaluate_in_batches(graph.tape({solid.velocity->begin(), solid.velocity->end()}), points,
                      voxel_size, visit, stop);
  return result;
}

/// A field shows only motion along its normals. But if one move, turn and swelling explain that
/// for a whole piece, they are almost surely how the piece moves.
class RigidGuess {
 public:
  using Row = Eigen::Matrix<double, 7, 1>;

  void add_place(const Vec3& position) { box_.extend(position); }

  void add_speed(const Vec3& position, const Vec3& normal, double speed) {
    Row row;
    row << normal, arm(position).cross(normal), 1;
    matrix_ += row * row.transpose();
    rhs_ += speed * row;
    energy_ += speed * speed;
  }

  void solve() {
    if (energy_ == 0) return;
    matrix_.diagonal().array() += 1e-5 * matrix_(6, 6);
    motion_ = matrix_.ldlt().solve(rhs_);
    motion_ *= fade_out(std::sqrt(std::max(0.0, 1 - motion_.dot(rhs_) / energy_)) / 0.1 - 1);
  }

  [[nodiscard]] Vec3 velocity(const Vec3& position) const {
    return motion_.head<3>() + motion_.segment<3>(3).cross(arm(position));
  }

  /// Whether it would turn a place that shows no motion at all, and that may well be a still ball
  /// about the same axis. The flat end of a turning shape shows none either, and is not in doubt.
  [[nodiscard]] bool turns_in_doubt(const Eigen::Vector4d& slope) const {
    const Vec3 turn = motion_.segment<3>(3);
    return slope[3] == 0 && turn.norm() > 0.1 * motion_.head<3>().norm() &&
           turn.normalized().cross(slope.head<3>().normalized()).norm() > 0.1;
  }

 private:
  [[nodiscard]] Vec3 arm(const Vec3& position) const {
    return (position - box_.center()) / std::max(box_.diagonal().norm(), 1e-300);
  }

  Eigen::AlignedBox3d box_;
  Eigen::Matrix<double, 7, 7> matrix_ = Eigen::Matrix<double, 7, 7>::Zero();
  Row rhs_ = Row::Zero();
  Row motion_ = Row::Zero();
  double energy_ = 0;
};

Points guess_rigid_velocity(const FittedMesh& fitted, const std::string& source, Report& report) {
  const int count = static_cast<int>(fitted.slopes.cols());
  DisjointSets pieces(count);
  for (const auto& quad : fitted.mesh.quads.colwise()) {
    for (const int v : quad) pieces.join(v, quad[0]);
  }
  const Positions positions = fitted.mesh.points.cast<double>();
  std::map<int, RigidGuess> guesses;
  for (int v = 0; v < count; ++v) guesses[pieces.find(v)].add_place(positions.col(v));
  for (int v = 0; v < count; ++v) {
    const Eigen::Vector4d slope = fitted.slopes.col(v).cast<double>();
    if (const double steepness = slope.head<3>().norm(); steepness > 0)
      guesses[pieces.find(v)].add_speed(positions.col(v), slope.head<3>() / steepness,
                                        -slope[3] / steepness);
  }
  for (auto& [piece, guess] : guesses) guess.solve();
  Points result(3, count);
  double doubtful = 0;
  for (int v = 0; v < count; ++v) {
    const RigidGuess& guess = guesses[pieces.find(v)];
    result.col(v) = guess.velocity(positions.col(v)).cast<float>();
    if (guess.turns_in_doubt(fitted.slopes.col(v).cast<double>())) ++doubtful;
  }
  constexpr double kMostDoubtfulShare = 0.1;
  report.figures.push_back(
      {"doubtful_motion_share", doubtful / count, kMostDoubtfulShare,
       source +
           ": a part that may be still is given the spin of the part that it is joined to. "
           "Name its proxies in a job's GlslField, or write it with no velocities, as to .obj."});
  return result;
}

/// Makes each vertex keep up with the surface, which also covers changing radii and blends.
void correct_normal_part(const Slopes& slopes, double usual_limit, Points& velocity) {
  std::vector<double> samples;
  for (Eigen::Index v = 0; v < slopes.cols(); v += slopes.cols() / 1000 + 1)
    samples.push_back(slopes.col(v).head<3>().norm());
  const double gentle_slope = 0.1 * percentile(samples, 0.5);
  const double inverse_gentle_slope = gentle_slope > 0 ? 1 / gentle_slope : 0;
  parallel_for(static_cast<int>(slopes.cols()), 4096, [&](int v) {
    const Vec3 slope = slopes.col(v).head<3>().cast<double>();
    const double steepness = slope.norm();
    if (steepness == 0) return;
    const double lag = slopes(3, v) + slope.dot(velocity.col(v).cast<double>());
    // A neck pinches off at unbounded speed, just where the field goes flat.
    const double limit = std::max(usual_limit, std::abs(lag) * inverse_gentle_slope);
    const double inverse = 1 / steepness;
    velocity.col(v) -= (std::clamp(lag * inverse, -limit, limit) * inverse * slope).cast<float>();
  });
}

}  // namespace

Points velocities(const Field& field, const Solid& solid, const FittedMesh& fitted,
                  double voxel_size, Motion motion, Report& report, const std::stop_token& stop) {
  const Points& points = fitted.mesh.points;
  if (motion == Motion::kProxy && !field.proxies.empty()) {
    Graph graph;
    const Solid spheres = proxy_solid(graph, field.proxies, field.origin, false);
    return sample_velocity(graph, spheres, points, voxel_size, stop);
  }
  const bool is_guessed = !solid.velocity && !fitted.slopes.row(3).isZero(0);
  if (is_guessed) {
    report.warnings.push_back(fmt::format(
        "{}: it has no proxies, so its velocities show sliding and turning only where a piece "
        "moves as a whole. For more, name its proxies in a job's GlslField.",
        field.source));
  }
  Points result = is_guessed ? guess_rigid_velocity(fitted, field.source, report)
                             : sample_velocity(field.graph, solid, points, voxel_size, stop);
  correct_normal_part(fitted.slopes, 4 * voxel_size * field.frames_per_second, result);
  return result;
}

}  // namespace sinew::implicit
