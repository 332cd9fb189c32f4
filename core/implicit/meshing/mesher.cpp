#include "core/implicit/meshing/mesher.h"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <utility>

#include "core/implicit/meshing/batched_evaluation.h"
#include "core/implicit/meshing/lost_features.h"
#include "core/implicit/meshing/motion.h"
#include "core/implicit/terms.h"
#include "core/implicit/volume/solid_mesh.h"

namespace sinew::implicit {
namespace {

/// The bounds take part only near their walls, since the field may be far steeper than they are.
Tape cut_at_bounds(const Field& field, const Solid& solid, double voxel_size) {
  Graph graph = field.graph;
  const Term distance{&graph, solid.distance};
  const Term3 offset = offset_from(graph, field.bounds.center() - field.origin);
  const Term3 half = numbers(graph, field.bounds.sizes() / 2);
  const Term3 past = per_axis([&](int k) { return apply(Op::kAbs, offset[k]) - half[k]; });
  const Term wall = max(max(past[0], past[1]), past[2]);
  const Term is_near = apply(Op::kLess, wall.number(-2 * voxel_size), wall);
  return graph.tape({apply(Op::kSelect, distance, max(distance, wall), is_near).id});
}

bool reaches_past_bounds(const Field& field, const Solid& solid, const Points& points,
                         double voxel_size) {
  const Eigen::Array3f centre = (field.bounds.center() - field.origin).cast<float>();
  const Eigen::Array3f half = (field.bounds.sizes().array() / 2 - 0.02 * voxel_size).cast<float>();
  std::vector<int> on_walls;
  for (int v = 0; v < points.cols(); ++v) {
    if (((points.col(v).array() - centre).abs() > half).any()) on_walls.push_back(v);
  }
  std::atomic<bool> is_inside = false;
  evaluate_in_batches(
      field.graph.tape({solid.distance}), points(Eigen::all, on_walls), voxel_size,
      [&](Batch& batch, int /*first*/, int /*count*/) {
        batch.run_with_slopes();
        const Lanes steepness = lanes(batch.slope(0, 0)).abs() + lanes(batch.slope(0, 1)).abs() +
                                lanes(batch.slope(0, 2)).abs();
        if ((lanes(batch.value(0)) < static_cast<float>(-0.1 * voxel_size) * steepness).any())
          is_inside = true;
      });
  return is_inside;
}

void warn_of_thin_shapes(const Field& field, double voxel_size, Report& report) {
  constexpr std::size_t kMostNamed = 8;
  std::vector<std::string> names;
  for (const Proxy& proxy : field.proxies) {
    if (proxy.presence == 1 && proxy.thickness > 0 && proxy.thickness < 2 * voxel_size)
      names.push_back(proxy.name);
  }
  if (names.empty()) return;
  const bool has_more = names.size() > kMostNamed;
  names.resize(std::min(names.size(), kMostNamed));
  report.warnings.push_back(
      fmt::format("{}: the shapes {:?}{} are under two voxels thick, and may break up or be lost. "
                  "Use smaller voxels.",
                  field.source, fmt::join(names, ", "), has_more ? " and more" : ""));
}

void judge_thickness(const ThinParts& thin, const std::string& subject, Report& report) {
  constexpr double kMostThinShare = 0.02;
  double voxel_size = 0;
  const std::string rounded = fmt::format("{:.2g}", 0.8 * thin.thickness);
  std::from_chars(rounded.data(), rounded.data() + rounded.size(), voxel_size);
  const std::string advice =
      fmt::format("{} is thinner than a voxel, and breaks up. Use a voxel size of {} or less.",
                  subject, rounded);
  report.figures.push_back({"thin_share", thin.share, kMostThinShare, advice});
  if (!report.figures.back().is_within_limit())
    report.remedies[advice] = {.settings = {{"voxel_size", voxel_size}}};
}

Figure judge_lost_pieces(const Field& field, const Points& lost, const std::string& subject) {
  Figure figure{"lost_pieces", static_cast<double>(lost.cols()), 0};
  if (figure.is_within_limit()) return figure;
  figure.advice = fmt::format(
      "{} has a piece at ({:.3g}) that is smaller than a voxel, and is not in the mesh. Use "
      "smaller voxels.",
      subject, fmt::join(Vec3(field.origin + lost.col(0).cast<double>()), ", "));
  return figure;
}

}  // namespace

Geometry mesh_field(const Field& field, const MeshOptions& options, Report& report,
                    const std::stop_token& stop) {
  const Solid& solid = field.part(options.part);
  const double size = options.voxel_size.value_or(field.voxel_size);
  const Lattice lattice(field.bounds, field.origin, size, field.source);
  const Tape tape = field.is_cut_at_bounds ? cut_at_bounds(field, solid, size)
                                           : field.graph.tape({solid.distance});
  SampledBlocks blocks = sample_near_surface(tape, lattice, field.source, stop);
  const Points dips = dips_in(blocks, lattice);
  QuadMesh rough = contour(std::exchange(blocks, {}), lattice);
  FittedMesh fitted = fit_to_surface(tape, size, std::move(rough), stop);
  const std::string subject =
      fmt::format("{}: {}", field.source,
                  options.part.empty() ? "the body" : fmt::format("the part {:?}", options.part));
  const Points lost = lost_pieces(field, tape, dips, fitted.mesh.points, size, stop);
  judge_thickness(thin_parts(tape, fitted, size, stop), subject, report);
  report.figures.push_back(judge_lost_pieces(field, lost, subject));
  Points velocity;
  if (options.motion != Motion::kNone)
    velocity = velocities(field, solid, fitted, size, options.motion, report, stop);

  Geometry mesh = to_geometry(std::move(fitted.mesh), field.origin, size, field.source);
  const auto add_vectors = [&](const char* name, const Points& vectors) {
    mesh.set_attribute(
        {name, Domain::kPoint, 3, std::vector(vectors.data(), vectors.data() + vectors.size())});
  };
  add_vectors("normal", fitted.normals);
  if (options.motion != Motion::kNone) add_vectors("velocity", velocity);
  const bool is_empty = mesh.element_count() == 0;
  if (is_empty) report.warnings.push_back(subject + " has no surface, so its mesh is empty.");
  if (field.is_cut_at_bounds) {
    const bool is_cut =
        is_empty
            ? lost.cols() == 0 && has_body_anywhere(field, field.graph.tape({solid.distance}), size)
            : reaches_past_bounds(field, solid, mesh.points, size);
    report.figures.push_back(
        {"cut_by_bounds", is_cut ? 1.0 : 0.0, 0,
         subject + (is_empty
                        ? " lies outside the bounds, or its field is nowhere negative. Enlarge "
                          "them, or subtract a thickness from the field."
                        : " is cut by the bounds, and has been closed there. Enlarge them, or "
                          "give it an end of its own in the field.")});
  }
  if (options.part.empty()) warn_of_thin_shapes(field, size, report);
  return mesh;
}

}  // namespace sinew::implicit
