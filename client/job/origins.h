#pragma once

#include <memory>
#include <set>
#include <string>

#include "client/formats/asset.h"
#include "client/job/job.h"

namespace sinew::job {

/// The uploads that any output is a deformation of.
[[nodiscard]] std::set<std::string> deformed_uploads(const v1::Rig& rig);

/// The file whose geometry an output is, with new points. Null if it is no file's, or if that file
/// has nothing but its geometry to give. `inputs` tell of the rig's uploads.
[[nodiscard]] std::shared_ptr<const formats::Origin> origin_of(const v1::Rig& rig,
                                                               const std::string& output,
                                                               const Inputs& inputs,
                                                               formats::Warnings& warnings);

/// The same, for a node that was a file.
[[nodiscard]] std::shared_ptr<const formats::Origin> origin_of_upload(const v1::Rig& rig,
                                                                      const std::string& name,
                                                                      const Inputs& inputs,
                                                                      formats::Warnings& warnings);

/// The find_anatomy node of the character who wears an output. Null unless that is hair on a
/// character who is still.
[[nodiscard]] const v1::Node* anatomy_under(const v1::Rig& rig, const std::string& output);

}  // namespace sinew::job
