// Times one kernel on every core. Prints a JSON line with the time, and with a checksum that must
// be nearly the same whether the kernel is Sinew's or a library's.
//
//   kernel_bench triangles|picture|contour|cholesky HEAD HAIR

#include <fmt/format.h>

#include <chrono>
#include <functional>
#include <map>
#include <numbers>

#include "client/formats/formats.h"
#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/implicit/meshing/contour.h"
#include "core/implicit/shapes/shapes.h"
#include "core/picture/rasteriser.h"
#include "core/solve/laplacian.h"
#include "core/spatial/closest_point.h"

namespace sinew {
namespace {

struct Subject {
  TriangleMesh head;
  Geometry hair;
};

/// `work` returns the checksum. The median of three leaves out a library's start-up.
void report(const std::function<double()>& work) {
  std::vector<double> times(3);
  double checksum = 0;
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    checksum = work();
    time =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  fmt::print("{{\"ms\": {}, \"checksum\": {}}}\n", percentile(times, 0.5), checksum);
}

double parallel_sum(int count, int block_size, const std::function<double(int)>& term) {
  Eigen::VectorXd terms(count);
  parallel_for(count, block_size, [&](int k) { terms[k] = term(k); });
  return terms.sum();
}

/// Indexes the head, and finds its closest point to each of the hair's.
void time_triangles(const Subject& subject) {
  report([&] {
    const ClosestPointQuery skin(subject.head);
    return parallel_sum(subject.hair.point_count(), 512, [&](int p) {
      return std::abs(skin.closest(subject.hair.position(p)).distance);
    });
  });
}

/// Finds the depth at each pixel of three views, of the size that a preview has.
void time_picture(const Subject& subject) {
  constexpr int kSize = 400;
  const Eigen::AlignedBox3d box = bounds(subject.hair.positions());
  const double span = 1.45 * box.sizes().maxCoeff();
  report([&] {
    const std::vector<Drawable> objects = {{&subject.head},
                                           {nullptr, &subject.hair, 0.3 * span / kSize}};
    return parallel_sum(3, 1, [&](int view) {
      const Mat3 axes(Eigen::AngleAxisd(view * std::numbers::pi / 2, Vec3::UnitY()));
      const Rasteriser seen(objects, {box.center(), axes, span, 4 * span, kSize}, 1, {});
      return parallel_sum(kSize, 8, [&](int x) {
        double depths = 0;
        for (int y = 0; y < kSize; ++y) depths += seen.hit(x, y).value_or(RayHit{}).distance;
        return depths;
      });
    });
  });
}

/// Meshes the samples of 64 spheres that are spread over the head.
void time_contour(const Subject& subject) {
  const double size = bounds(subject.head.vertices).diagonal().norm();
  std::vector<implicit::Shape> shapes(64);
  for (int k = 0; k < std::ssize(shapes); ++k) {
    shapes[k] = {
        std::to_string(k), implicit::Sphere{0.1 * size},
        subject.head.vertices.col(1L * k * subject.head.vertex_count() / std::ssize(shapes))};
  }
  const implicit::Field field = implicit::shape_field(shapes, shapes, -1, "spheres");
  const implicit::Lattice lattice(field.bounds, field.origin, size / 400, field.source);
  const implicit::SampledBlocks blocks =
      sample_near_surface(field.graph.tape({field.part("").distance}), lattice, field.source, {});
  report([&] { return static_cast<double>(contour(blocks, lattice).quads.cols()); });
}

/// Factors the head's Laplacian, and solves for its positions a hundred times.
void time_cholesky(const Subject& subject) {
  report([&] {
    const LaplacianSmoother smoother(subject.head, mean_edge_length(subject.head));
    VectorField field = padded(subject.head.vertices);
    for (int k = 0; k < 100; ++k) smoother.smooth(field);
    return (field.topRows<3>() - subject.head.vertices).norm();
  });
}

}  // namespace
}  // namespace sinew

int main(int argc, char** argv) {
  using namespace sinew;
  try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    const std::map<std::string, void (*)(const Subject&)> timers = {{"triangles", time_triangles},
                                                                    {"picture", time_picture},
                                                                    {"contour", time_contour},
                                                                    {"cholesky", time_cholesky}};
    formats::Warnings ignored;
    timers.at(arguments.at(0))(
        {clean(formats::read_geometry(arguments.at(1), Kind::kMesh, ignored)).mesh,
         formats::read_geometry(arguments.at(2), Kind::kCurves, ignored)});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
