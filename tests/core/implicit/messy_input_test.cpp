#include "tests/support/messy_input.h"

#include <gtest/gtest.h>

#include "core/geometry/point_values.h"
#include "core/implicit/circuits/circuits.h"
#include "core/implicit/circuits/ray_distance.h"
#include "core/implicit/volume/regions.h"
#include "core/implicit/volume/solid_mesh.h"
#include "tests/support/spoilers.h"

namespace sinew::test::messy {
namespace {

TEST(MessyInput, RayDistance) {
  // Each point is raised by its thickness, so that the values are compared as places.
  expect_clean_results(egg(40), gap_of_twins, [](const Geometry& mesh, const Vec3&) {
    Geometry result = implicit::RayDistance(mesh).evaluate(mesh);
    result.points.row(1) += point_values(result, "ray_multiplier", 1);
    return result;
  });
}

TEST(MessyInput, TransferredAttribute) {
  expect_clean_results(egg(28), gap_in_order, [](Geometry mesh, const Vec3& place) {
    mesh.set_attribute(point_attribute("place", mesh.positions().colwise() - place));
    Geometry result = implicit::transfer_attributes(mesh, moved(egg(9), place), {"place"}, {});
    result.points = (result.points + point_values(result, "place", 3)) / 2;
    return result;
  });
}

TEST(MessyInput, IsolateRegion) {
  expect_clean_results(egg(14), gap_of_surfaces, [](const Geometry& mesh, const Vec3& place) {
    const Geometry bite = moved(egg(8, 0.7), place + Vec3(0.6, 0, 0));
    return implicit::isolate_region({{&mesh}, {&bite, implicit::Operation::kSubtract}},
                                    2 * implicit::voxel_size_of(mesh));
  });
}

Geometry circuits_in(const Geometry& body, const Geometry& surface, int count,
                     implicit::CircuitOptions options = {}) {
  options.carve = 1;
  const implicit::Nest nest(surface, {.count = count});
  Report report;
  return implicit::carve_circuits(body, {{&nest, &surface}}, 0, options, report).curves;
}

TEST(MessyInput, BodyOfCircuits) {
  expect_clean_results(egg(20), gap_in_order, [](const Geometry& mesh, const Vec3& place) {
    return circuits_in(mesh, moved(egg(10), place), 30);
  });
}

// Paths run along the given edges, so other faces give other paths. At one depth, they lie on the
// same surface.
TEST(MessyInput, NestOfCircuits) {
  expect_clean_results(egg(20), gap_of_bounds, [](const Geometry& mesh, const Vec3& place) {
    return circuits_in(moved(egg(20), place), mesh, 200, {.min_depth = 0.1, .max_depth = 0.1});
  });
}

}  // namespace
}  // namespace sinew::test::messy
