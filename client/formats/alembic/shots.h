#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "client/formats/files.h"

// For adding frames to an Alembic file. Each throws InputError if that file is damaged.
namespace sinew::formats {

/// By its extension.
[[nodiscard]] bool is_alembic(const std::filesystem::path& path);

/// Those at which anything in its geometry has a sample, if that moves.
[[nodiscard]] std::vector<double> alembic_frames(const std::filesystem::path& path);

/// `added`, which has the frames `added_frames`, with the `kept` frames of the file that is at its
/// path now. Throws InputError if the two differ in their outputs, rate, axes, unit or types.
[[nodiscard]] OutputFile extend_alembic(OutputFile added, std::span<const double> added_frames,
                                        std::span<const double> kept);

}  // namespace sinew::formats
