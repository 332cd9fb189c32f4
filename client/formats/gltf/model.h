#pragma once

#include <tiny_gltf.h>

#include "client/formats/codecs.h"

// What the parts of the glTF writer share.
namespace sinew::formats {

/// A file being put together, with one buffer and one scene.
class GltfModel : public tinygltf::Model {
 public:
  GltfModel();

  /// Each returns a new accessor with one element per column.
  int add_floats(const Eigen::MatrixXf& columns, int target = 0);
  int add_indices(const std::vector<std::uint32_t>& indices);
  int add_joints(const Eigen::Matrix<std::uint16_t, 4, Eigen::Dynamic>& columns);

  /// Adds the first mesh, about the geometry's origin, and a node for it. Returns the point of each
  /// vertex: all points in order, and then repeats of those whose corners differ.
  std::vector<int> add_geometry(const Geometry& geometry, AttributeSource& attributes);

  [[nodiscard]] std::string bytes(bool is_binary) const;

 private:
  int add_accessor(const void* numbers, int component_type, Eigen::Index width, Eigen::Index count,
                   int target);
};

}  // namespace sinew::formats
