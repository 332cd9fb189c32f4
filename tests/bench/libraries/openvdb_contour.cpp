// contour, with OpenVDB's volumeToMesh.

#include <openvdb/openvdb.h>
#include <openvdb/tools/SignedFloodFill.h>
#include <openvdb/tools/VolumeToMesh.h>

#include "core/base/parallel.h"
#include "core/implicit/meshing/contour.h"

namespace sinew::implicit {

QuadMesh contour(const SampledBlocks& blocks, const Lattice& lattice) {
  // A block is laid out as a leaf is.
  using Leaf = openvdb::FloatTree::LeafNodeType;
  std::vector<Leaf*> leaves(blocks.size());
  parallel_for(static_cast<int>(blocks.size()), 64, [&](int k) {
    const Eigen::Vector3i& corner = blocks[k]->corner;
    leaves[k] = new Leaf({corner.x(), corner.y(), corner.z()}, 0, /*active=*/true);
    std::ranges::copy(blocks[k]->values, leaves[k]->buffer().data());
  });
  openvdb::FloatGrid grid(1);
  openvdb::FloatGrid::Accessor accessor = grid.getAccessor();
  for (Leaf* leaf : leaves) accessor.addLeaf(leaf);
  // Gives the space between the leaves its sign.
  openvdb::tools::signedFloodFill(grid.tree(), /*threaded=*/true, /*grainSize=*/1, /*minLevel=*/1);

  std::vector<openvdb::Vec3s> points;
  std::vector<openvdb::Vec4I> quads;
  openvdb::tools::volumeToMesh(grid, points, quads);
  QuadMesh mesh{Points(3, points.size()), Eigen::Matrix4Xi(4, quads.size())};
  parallel_for(static_cast<int>(points.size()), 16'384, [&](int v) {
    for (int axis = 0; axis < 3; ++axis)
      mesh.points(axis, v) = lattice.position(axis, points[v][axis]);
  });
  parallel_for(static_cast<int>(quads.size()), 16'384, [&](int q) {
    mesh.quads.col(q) = Eigen::Vector4<unsigned>(quads[q].asPointer()).cast<int>();
  });
  return mesh;
}

}  // namespace sinew::implicit
