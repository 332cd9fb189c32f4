#pragma once

#include <array>

#include "client/formats/gltf/document.h"

namespace sinew::formats::gltf {

constexpr std::array kMeshoptExtensions = {"EXT_meshopt_compression", "KHR_meshopt_compression"};

/// The bytes of the buffer view that has this extension object.
[[nodiscard]] std::string decode_meshopt(const Document& document, const Json& extension);

/// Fills the primitive's accessors from its Draco stream.
void decode_draco(Document& document, Json& primitive);

}  // namespace sinew::formats::gltf
