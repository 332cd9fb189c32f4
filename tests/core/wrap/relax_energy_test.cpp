#include "core/wrap/relax_energy.h"

#include "tests/core/wrap/wrapped.h"
#include "tests/support/shapes.h"

namespace sinew::test::wrap_tests {
namespace {

TEST(RelaxEnergy, OnlyAffineMovesAreFree) {
  for (const Geometry& mesh : {pebble(), triangle_soup(pebble()), sheet(8)}) {
    const CleanMesh cleaned = clean(mesh);
    const RelaxEnergy energy = relax_energy(cleaned.mesh, cleaned.face_of_triangle);
    const Eigen::MatrixX4d affine = cleaned.mesh.vertices.colwise().homogeneous().transpose();
    EXPECT_LT((energy * affine).norm(), 1e-9 * energy.norm());
    const Eigen::VectorXd bend = affine.col(0).cwiseAbs2();
    EXPECT_GT(bend.dot(energy * bend), 0.1);
  }
}

}  // namespace
}  // namespace sinew::test::wrap_tests
