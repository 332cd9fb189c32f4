#pragma once

#include "client/formats/codecs.h"
#include "client/formats/format.h"
#include "core/geometry/subdivision.h"

namespace sinew::formats {

/// With a library of the asset's materials beside it, and their textures.
[[nodiscard]] OutputFile write_obj(const Geometry& geometry, AttributeSource& attributes,
                                   const Asset& asset, const Writing& writing);

/// As OpenSubdiv's tags. Each chain is one edge.
void append_crease_tags(const Creases& creases, std::string_view line_end, std::string& out);

}  // namespace sinew::formats
