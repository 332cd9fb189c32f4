#pragma once

#include "client/formats/gltf/contents.h"

namespace sinew::formats::gltf {

/// What has become of the points of a document's contents. All is in the scene's space.
struct Deformation {
  const Geometry& result;
  std::vector<Mat3> gradients;  ///< At each point.
};

/// Gives a primitive of the run new positions, normals, tangents and morph targets, such that it
/// shows the result once `to_scene` has placed it and its node's morph weights apply.
void deform_vertices(Document& document, const VertexRun& run, const Eigen::Affine3d& to_scene,
                     const Deformation& deformation, Json& primitive);

}  // namespace sinew::formats::gltf
