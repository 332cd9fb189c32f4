#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/geometry/document.h"
#include "core/implicit/field.h"
#include "core/parameters/implicit.h"

// Closed meshes as volumes. A voxel size that is not given is the first mesh's own. Each function
// throws InputError for a mesh that is wide open, or voxels too small for the memory limit.
namespace sinew::implicit {

struct RegionTerm {
  const Geometry* mesh;
  Operation operation = Operation::kUnion;
  double offset = parameters::IsolateRegion::Term::kOffset.default_value;
};

/// The mesh of the solid that the terms make, in order.
[[nodiscard]] Geometry isolate_region(const std::vector<RegionTerm>& terms,
                                      std::optional<double> voxel_size = {},
                                      const std::stop_token& stop = {});

/// A .vdb file of its signed distance, three voxels to each side.
[[nodiscard]] Document volume_file(const Geometry& mesh, std::optional<double> voxel_size = {},
                                   const std::stop_token& stop = {});

/// `to`, with the named attributes of the closest point of `from`, wherever it is inside `from` or
/// within `falloff` of it. That is two of its voxels by default or, if it has none, without end.
/// `from` may be open.
[[nodiscard]] Geometry transfer_attributes(const Geometry& from, Geometry to,
                                           const std::vector<std::string>& names,
                                           std::optional<double> falloff = {});

}  // namespace sinew::implicit
