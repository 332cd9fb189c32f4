#include "core/wig/shell/shaping.h"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "core/base/scalar.h"
#include "core/base/similarity.h"
#include "core/curvenet/curvenet.h"
#include "core/geometry/errors.h"
#include "core/wig/shell/shell_refit.h"

namespace sinew {
namespace {

/// Hair flows upwards if its mean direction has this cosine with the up axis.
constexpr double kUpwardFlowCosine = 0.5;
/// The rings of the proposed net.
constexpr int kRings = 3;
/// The rails of the proposed net, which cross the rings.
constexpr int kRails = 4;
/// How far the first ring is from the shell's root end, as a share of the shell's height.
constexpr double kFirstRingDepth = 0.2;
/// The distance between rings, as a share of the shell's height.
constexpr double kRingSpacing = 0.31;
/// The shell's height over the half-width of the Gaussian slab that gives a ring's centre.
constexpr int kRingSlabSharpness = 12;
/// The angle of the first rail from straight ahead, in half turns.
constexpr double kFirstRailAngle = 0.33;
/// The angle between rails, in half turns.
constexpr double kRailSpacing = 0.447;
/// What a knot loses per squared share of the height off its ring, in diagonals of the shell.
constexpr int kOffRingPenalty = 12;
/// The distance over which local rotations are smoothed, as a share of the scalp's size.
constexpr double kShapingRotationRadius = 0.2;
/// How far the up vector of a knot's frame leans back, as the tangent of the angle.
constexpr double kKnotFrameBackwardBias = 0.05;
/// A spline that ends this near a knot ends on it, as a share of the scalp's size.
constexpr double kSameKnotDistance = 1e-4;

Geometry as_bezier_splines(const Geometry& curvenet) {
  Geometry splines{.source = curvenet.source,
                   .kind = Kind::kCurves,
                   .basis = Basis::kBezier,
                   .axes = curvenet.axes};
  splines.set_positions(Curvenet(curvenet).controls(curvenet));
  for (int first = 0; first < splines.point_count(); first += 4) {
    splines.add_element(std::array{first, first + 1, first + 2, first + 3});
  }
  return splines;
}

std::vector<int> root_points(const CleanMesh& shell, const Roots& roots, const Head& source) {
  const std::vector<int> vertices = root_vertices(shell.mesh, roots, source);
  std::vector<int> points;
  for (int point = 0; point < std::ssize(shell.vertex_of_point); ++point) {
    if (std::ranges::binary_search(vertices, shell.vertex_of_point[point])) points.push_back(point);
  }
  return points;
}

}  // namespace

Geometry propose_shaping(const Geometry& shell, const Geometry& hair, const Roots& roots,
                         const Head& source) {
  const ClosestPointQuery wall(clean(shell).mesh);
  const Positions& vertices = wall.mesh().vertices;
  const double size = bounds(vertices).diagonal().norm();
  // The rings go round the way that the hair flows, which is down unless it clearly is not.
  Vec3 middle = Vec3::Zero();
  for (const int point : hair.corners) middle += hair.position(point) / hair.corners.size();
  const Vec3 flow = (middle - roots.positions.rowwise().mean()).normalized();
  const Vec3 up =
      flow.dot(source.axes().up) > kUpwardFlowCosine ? Vec3(-source.axes().up) : source.axes().up;
  const Vec3 left = source.axes().rotation().col(0);
  const Eigen::RowVectorXd heights = up.transpose() * vertices;
  const double span = heights.maxCoeff() - heights.minCoeff();

  Positions knots(3, kRings * kRails);
  for (int ring = 0; ring < kRings; ++ring) {
    const Eigen::ArrayXd offsets =
        (heights.array() - heights.maxCoeff()) / span + kFirstRingDepth + kRingSpacing * ring;
    const Eigen::VectorXd in_slab = (-square(kRingSlabSharpness) * offsets.square()).exp();
    const Vec3 centre = vertices * in_slab / in_slab.sum();
    for (int rail = 0; rail < kRails; ++rail) {
      const double angle = std::numbers::pi * (kFirstRailAngle + kRailSpacing * rail);
      const Vec3 outward = std::sin(angle) * left + std::cos(angle) * source.axes().forward;
      // The vertex that lies farthest that way, and near the ring's plane.
      const Eigen::ArrayXd reach = outward.transpose() * (vertices.colwise() - centre);
      int vertex = 0;
      (reach - kOffRingPenalty * size * offsets.square()).maxCoeff(&vertex);
      knots.col(kRails * ring + rail) = vertices.col(vertex);
    }
  }
  Geometry net{.source = "the shaping curvenet of " + hair.source,
               .kind = Kind::kCurves,
               .axes = source.axes()};
  net.set_positions(knots);
  static_assert(kRings == 3 && kRails == 4, "The curves below list their knots.");
  for (int k = 0; k < kRings * kRails; k += kRails)
    net.add_element(std::array{k, k + 1, k + 2, k + 3});
  for (int k = 0; k < kRails; ++k) net.add_element(std::array{k, k + kRails, k + 2 * kRails});
  return net;
}

ShellShaper::ShellShaper(const Geometry& shell, const Geometry& curvenet, const Roots& roots,
                         const Head& source, const Scalp& scalp, const std::stop_token& stop)
    : shell_(shell),
      curvenet_(curvenet),
      splines_(as_bezier_splines(curvenet)),
      axes_(source.axes()),
      size_(scalp.size()),
      clean_(clean(shell)),
      surface_(clean_.mesh),
      mover_(ProfileMover::bind(shell, splines_, root_points(clean_, roots, source), stop)),
      rotations_(clean_.mesh, kShapingRotationRadius * size_) {}

Mat3 ShellShaper::frame_of(int knot) const {
  const Vec3 out = surface_.smooth_normal(surface_.closest(curvenet_.position(knot)));
  // On top of a head, where nothing is upwards, y points back.
  const Vec3 across = (axes_.up - kKnotFrameBackwardBias * axes_.forward).cross(out).normalized();
  Mat3 frame;
  frame << across, out.cross(across), out;
  return frame;
}

Eigen::Affine3d ShellShaper::transform_of(const KnotEdit& edit) const {
  if (edit.knot < 0 || edit.knot >= curvenet_.point_count()) {
    throw InputError(fmt::format("{}: an edit names knot {}, but its knots are 0 to {}.",
                                 curvenet_.source, edit.knot, curvenet_.point_count() - 1));
  }
  if (!(edit.translate.array().abs() <= 10).all() || !edit.rotate.allFinite() ||
      !(edit.scale > 0 && edit.scale <= 10)) {
    throw InputError(fmt::format(
        "The edit of knot {} must translate by at most 10, and scale by above 0 and at most 10.",
        edit.knot));
  }
  const Vec3 knot = curvenet_.position(edit.knot);
  const Mat3 frame = frame_of(edit.knot);
  const Mat3 local = edit.scale * rotation_from_degrees(edit.rotate).toRotationMatrix();
  Eigen::Affine3d transform(Mat3(frame * local * frame.transpose()));
  transform.translation() = knot + size_ * frame * edit.translate - transform.linear() * knot;
  return transform;
}

Geometry ShellShaper::adjusted_splines(const std::vector<KnotEdit>& edits) const {
  Positions controls = splines_.positions();
  for (const KnotEdit& edit : edits) {
    const Eigen::Affine3d transform = transform_of(edit);
    for (int point = 0; point < controls.cols(); ++point) {
      const int own_knot = point / 4 * 4 + (point % 4 < 2 ? 0 : 3);
      if ((splines_.position(own_knot) - curvenet_.position(edit.knot)).norm() >
          kSameKnotDistance * size_)
        continue;
      controls.col(point) = transform * Vec3(controls.col(point));
    }
  }
  return deformed(splines_, controls);
}

ShellShaper::Shaped ShellShaper::evaluate(const Geometry& posed_shell,
                                          const std::vector<KnotEdit>& edits) const {
  require_same_topology(shell_, posed_shell);
  const Geometry splines = adjusted_splines(edits);
  const Positions posed = clean_.gather(posed_shell);
  const Similarity overall = fit_similarity(clean_.mesh.vertices, posed);
  const MatrixField rotations = rotations_.evaluate(posed, overall.rotation);
  const auto carried = [&](int vertex, const Vec3& position) -> Vec3 {
    return posed.col(vertex) + overall.scale * (matrix_at(rotations, vertex) *
                                                (position - clean_.mesh.vertices.col(vertex)));
  };

  Positions knots = curvenet_.positions();
  for (const KnotEdit& edit : edits)
    knots.col(edit.knot) = transform_of(edit) * Vec3(knots.col(edit.knot));
  Positions unadjusted(3, knots.cols());
  std::array<std::vector<float>, 3> knot_axes;
  for (int k = 0; k < knots.cols(); ++k) {
    const Vec3 rest = curvenet_.position(k);
    const SurfacePoint nearest = surface_.closest(rest);
    const auto on_target = [&](const Vec3& position) {
      Vec3 sum = Vec3::Zero();
      for (int c = 0; c < 3; ++c)
        sum += nearest.weights[c] * carried(clean_.mesh.triangles(c, nearest.triangle), position);
      return sum;
    };
    knots.col(k) = on_target(knots.col(k));
    unadjusted.col(k) = on_target(rest);
    const Mat3 steps = size_ * frame_of(k);
    for (int axis = 0; axis < 3; ++axis) {
      const Vec3 move = on_target(rest + steps.col(axis)) - unadjusted.col(k);
      for (int c = 0; c < 3; ++c) knot_axes[axis].push_back(static_cast<float>(move[c]));
    }
  }
  Shaped result{posed_shell, deformed(curvenet_, knots), shell_, deformed(curvenet_, unadjusted)};
  result.curvenet.axes = result.knot_frames.axes = posed_shell.axes;
  for (int axis = 0; axis < 3; ++axis) {
    result.knot_frames.set_attribute(
        {fmt::format("{}_axis", "xyz"[axis]), Domain::kPoint, 3, std::move(knot_axes[axis])});
  }
  const auto does_nothing = [](const KnotEdit& edit) {
    return edit.translate.isZero(0) && edit.rotate.isZero(0) && edit.scale == 1;
  };
  if (std::ranges::all_of(edits, does_nothing)) return result;

  result.source_shell = mover_.evaluate(splines);
  Positions positions = posed_shell.positions();
  for (int point = 0; point < positions.cols(); ++point) {
    const int vertex = clean_.vertex_of_point[point];
    if (vertex >= 0) positions.col(point) = carried(vertex, result.source_shell.position(point));
  }
  result.shell = deformed(posed_shell, positions);
  return result;
}

}  // namespace sinew
