#pragma once

#include "client/formats/format.h"

// The tables and the comments of a source file, edited. Each gives nothing if writing anew keeps as
// much, or if an element that Sinew does not know would be left wrong.
namespace sinew::formats {

[[nodiscard]] std::optional<OutputFile> write_ply_back(const WriteBack& back,
                                                       const Writing& writing);
[[nodiscard]] std::optional<OutputFile> copy_ply(const Copy& copy, const Writing& writing);

}  // namespace sinew::formats
