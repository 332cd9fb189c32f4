#pragma once

#include "client/formats/format.h"

// See Format.
namespace sinew::formats::alembic {

[[nodiscard]] Samples read_frames(const std::filesystem::path& path, const SampleQuery& query,
                                  Warnings& warnings);

/// It has only extras.
[[nodiscard]] Asset read_extras(const Source& source, Warnings& warnings);

}  // namespace sinew::formats::alembic
