#pragma once

#include <string>

#include "client/cli/commands.h"
#include "client/cpp/rig.h"

namespace sinew::cli {

/// Adds the node OF_anatomy. Throws UsageError for an unknown role.
void add_anatomy(client::Rig& rig, const std::string& of, const AnatomyArguments& stated);

}  // namespace sinew::cli
