#pragma once

#include "client/formats/format.h"

namespace sinew::formats::alembic {

// See Format.
[[nodiscard]] std::unique_ptr<SceneWriter> open_scene(const std::filesystem::path& path,
                                                      const Stage& stage);
[[nodiscard]] std::optional<OutputFile> copy_archive(const Copy& copy, const Writing& writing);

}  // namespace sinew::formats::alembic
