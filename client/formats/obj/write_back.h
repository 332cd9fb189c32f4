#pragma once

#include "client/formats/format.h"

// The text of a source file, patched. In another folder, it names copies of its libraries and their
// textures. Each gives nothing if the change would leave a statement wrong.
namespace sinew::formats {

[[nodiscard]] std::optional<OutputFile> write_obj_back(const WriteBack& back,
                                                       const Writing& writing);
[[nodiscard]] std::optional<OutputFile> copy_obj(const Copy& copy, const Writing& writing);

}  // namespace sinew::formats
