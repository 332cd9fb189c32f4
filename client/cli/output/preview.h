#pragma once

#include <string>

#include "client/cpp/rig.h"

namespace sinew::cli {

/// Makes the rig's output "preview" a picture of `output`, whose value is `value`. The rig's own
/// picture is kept if it can show that. `attribute`, unless it is empty, is shown as colour.
/// Throws InputError if the output has no such attribute.
void arrange_preview(client::Rig& rig, const std::string& output, const Value& value,
                     const std::string& attribute);

}  // namespace sinew::cli
