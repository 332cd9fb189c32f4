#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "client/cpp/client.h"
#include "client/formats/asset.h"
#include "client/job/job.h"

namespace sinew::cli {

using SharedOrigin = std::shared_ptr<const formats::Origin>;
using Origins = std::map<std::string, SharedOrigin>;  ///< By output.

/// A copy of the hair's origin, or else a blank one, by which it is bound to the rig of `wearer`.
/// `anatomy` is asked for the wearer's, in the job's space, when hair is first bound.
[[nodiscard]] SharedOrigin worn_by(const formats::Origin& wearer, std::function<Geometry()> anatomy,
                                   const SharedOrigin& hair);

/// Does so for those of a rig's outputs that are hair on a rigged character, if a file at `path`
/// can hold a rig. `origins` then refer to the client and the rig.
void add_wearers(Origins& origins, const std::string& path, const client::Client& client,
                 const client::Rig& rig, const job::Inputs& inputs);

}  // namespace sinew::cli
