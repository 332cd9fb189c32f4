#pragma once

#include "client/formats/format.h"
#include "client/formats/gltf/document.h"

namespace sinew::formats::gltf {

/// The file, with one buffer inside it, in which each accessor has a view of its own. This uses up
/// the document.
[[nodiscard]] OutputFile encode(Document& document, const Writing& writing);

inline void warn(const Writing& writing, std::string_view text) {
  writing.warnings.push_back(fmt::format("{}: {}.", printable(writing.path.string()), text));
}

}  // namespace sinew::formats::gltf
