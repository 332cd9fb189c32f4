#pragma once

#include "client/formats/usd/shots.h"
#include "client/usd/bundle.h"

// A layer that was written back says how. So one frame, which was written as a still, can later
// become a part of a shot.
namespace sinew::usd {

struct Provenance {
  formats::UsdOrigin origin;
  formats::UsdStage options;
  Kind kind = Kind::kMesh;
};

void note_provenance(const SdfLayerHandle& layer, const formats::UsdOrigin& origin,
                     const formats::UsdStage& options, Kind kind, const Bundle& bundle);

/// Nothing unless the layer was written back. It is in the bundle's folder, or was made for that.
[[nodiscard]] std::optional<Provenance> provenance_of(const SdfLayerHandle& layer,
                                                      const Bundle& bundle);

}  // namespace sinew::usd
