#pragma once

#include "client/formats/usd/shots.h"

namespace sinew::usd {

/// Makes `output`: `shot`, with the frames of `added` in place of any at the same times.
void extend_shot(const formats::UsdPart& shot, const formats::UsdPart& added,
                 const std::string& output);

}  // namespace sinew::usd
