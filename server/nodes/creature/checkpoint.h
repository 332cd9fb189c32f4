#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/creature/skin.h"
#include "core/geometry/document.h"

// A checkpoint is a line of text, the fingerprint of its set-up, the step, the state's doubles, and
// the SHA-256 of all those.
namespace sinew::server {

[[nodiscard]] Document save_checkpoint(const SkinState& state, const std::string& fingerprint);

/// None if it lies after `last_step`. Throws InputError if it is damaged, or has another
/// fingerprint than `fingerprint` gives for its step.
[[nodiscard]] std::optional<SkinState> load_checkpoint(
    const Document& checkpoint, std::int64_t last_step,
    const std::function<std::string(std::int64_t step)>& fingerprint);

}  // namespace sinew::server
