#pragma once

#include "client/formats/codecs.h"

namespace sinew::formats {

struct PlyTextures {
  std::vector<std::string> files;
  std::vector<std::int32_t> of_faces;  ///< -1 for none.
};

[[nodiscard]] std::string write_ply(const Geometry& geometry, AttributeSource& attributes,
                                    bool as_text, const PlyTextures& textures = {});

/// The header lines that give its axes and its origin, where those are not the usual ones.
[[nodiscard]] std::vector<std::string> ply_space_notes(const Geometry& geometry);

}  // namespace sinew::formats
