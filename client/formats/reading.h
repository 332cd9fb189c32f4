#pragma once

#include <string>
#include <vector>

#include "client/formats/format.h"

// The selected parts of a file of any format. Each function throws InputError, naming the file, if
// it is missing or damaged, or has no part of a name that is selected.
namespace sinew::formats {

/// Splits `FILE:PARTS` or `FILE.usd:/Prim`. The name of a file that exists is never split.
[[nodiscard]] Source parse_source(const std::string& text);

/// If the selection has none of the preferred kind, it gives another. A format with no time samples
/// gives one still.
[[nodiscard]] Samples read_samples(const Source& source, Kind preferred,
                                   const std::vector<double>& times, Warnings& warnings);

/// Its faces, its curves and its points, of those that it has, each at the file's start.
[[nodiscard]] std::vector<Samples> read_each_kind(const Source& source, Warnings& warnings);

[[nodiscard]] TimedCharacter read_timed_character(const Source& source, Warnings& warnings);

[[nodiscard]] Asset read_asset(const Source& source, Warnings& warnings);

}  // namespace sinew::formats
