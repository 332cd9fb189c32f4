#include "core/implicit/meshing/paint.h"
#include "core/implicit/volume/regions.h"
#include "server/nodes/context.h"
#include "server/nodes/implicit/messages.h"

namespace sinew::server {

NodeResult run(const v1::IsolateRegion& node, Context& context) {
  std::vector<implicit::RegionTerm> terms;
  for (const v1::IsolateRegion::Term& term : node.terms())
    terms.push_back({&context.geometry(term.mesh()), decode(term.operation()), term.offset()});
  Geometry region = isolate_region(terms, voxel_size_in(node), context.stop());
  for (const v1::IsolateRegion::Paint& paint : node.attributes()) {
    const Eigen::VectorXf value = implicit::paint_value(paint.name(), value_in(paint));
    region.set_attribute({paint.name(), Domain::kConstant, static_cast<int>(value.size()),
                          std::vector(value.begin(), value.end())});
  }
  return result_of(std::move(region));
}

}  // namespace sinew::server
