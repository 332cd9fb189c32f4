#pragma once

#include <span>

#include "client/formats/fbx/instances.h"

namespace sinew::formats::fbx {

/// Notes in the document all that no reader takes from it.
void note_unread(Document& document, std::span<const Instance> meshes);

}  // namespace sinew::formats::fbx
