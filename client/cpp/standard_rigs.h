#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "client/cpp/rig.h"

namespace sinew::client {

using RigOption = std::variant<bool, std::string, std::vector<std::string>>;
using RigOptions = std::map<std::string, RigOption>;

/// Adds the nodes and outputs of a standard rig, such as "wig" or "wrap", to a rig that has its
/// inputs. docs/jobs.md lists the names, inputs and options. Returns the outputs that a job of it
/// has as checks.
///
/// Throws InputError, and adds nothing, if the name or an option is unknown, or if the rig already
/// has a node or an output that this would add.
std::vector<std::string> add_standard_rig(Rig& rig, const std::string& name,
                                          const RigOptions& options = {});

}  // namespace sinew::client
