#pragma once

#include "core/creature/skin.h"
#include "server/nodes/context.h"

// From a Skin node's inputs to the solver's.
namespace sinew::server {

struct BoundSkin {
  Skin skin;
  std::shared_ptr<const Value> fat;
  std::string key;              ///< Of everything that it was made from.
  std::vector<Geometry> rests;  ///< The skin, and then each thing beneath it.
  Axes axes;                    ///< Of the scene.
  Report report;

  [[nodiscard]] std::size_t byte_size() const;
};

/// `rest` is the node in its rest frame. The result lasts as long as that.
[[nodiscard]] const BoundSkin& bind_skin(const v1::Skin& node, Context& rest);

/// Throws InputError if an input's topology is not what it was at rest.
[[nodiscard]] SkinPose skin_pose(const BoundSkin& bound, Context context);

}  // namespace sinew::server
