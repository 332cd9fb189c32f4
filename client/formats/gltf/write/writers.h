#pragma once

#include "client/formats/codecs.h"
#include "client/formats/format.h"

// The four ways to make a glTF file. `Format` describes each.
namespace sinew::formats::gltf {

[[nodiscard]] OutputFile write_geometry(const Geometry& geometry, AttributeSource& attributes,
                                        const Asset& asset, const Writing& writing);
[[nodiscard]] OutputFile write_character(const Character& character, AttributeSource& attributes,
                                         const Asset& asset, const Writing& writing);
[[nodiscard]] std::optional<OutputFile> write_copy(const Copy& copy, const Writing& writing);
[[nodiscard]] std::optional<OutputFile> write_back(const WriteBack& result, const Writing& writing);

}  // namespace sinew::formats::gltf
