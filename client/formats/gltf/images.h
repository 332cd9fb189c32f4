#pragma once

#include <optional>

#include "client/formats/gltf/document.h"

namespace sinew::formats::gltf {

struct ImageType {
  const char* mime;
  const char* extension;
};

/// By its first bytes, if it is of a type that glTF or one of its extensions holds.
[[nodiscard]] std::optional<ImageType> image_type(std::string_view bytes);

/// Nothing if it is a file that is missing, or that is no image.
[[nodiscard]] std::optional<std::string> image_bytes(const Document& document, int image);

/// The name of its file, or else its own name, with no folder and no extension.
[[nodiscard]] std::string image_stem(const Document& document, int image);

}  // namespace sinew::formats::gltf
