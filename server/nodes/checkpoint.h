#pragma once

#include <string>

#include "core/creature/skin.h"
#include "core/geometry/document.h"

// A checkpoint is a line of text, the fingerprint of its set-up, the step, the state's doubles, and
// the SHA-256 of all those.
namespace sinew::server {

[[nodiscard]] Document save_checkpoint(const SkinState& state, const std::string& fingerprint);

/// Throws InputError if it is damaged, or has another fingerprint.
[[nodiscard]] SkinState load_checkpoint(const Document& checkpoint, const std::string& fingerprint);

}  // namespace sinew::server
