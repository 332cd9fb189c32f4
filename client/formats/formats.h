#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/geometry/geometry.h"
#include "core/geometry/image.h"
#include "core/geometry/space.h"

namespace sinew::formats {

using Warnings = std::vector<std::string>;

/// The constant attribute that gives the size of a geometry's unit, where that is known.
constexpr const char* kUnitAttribute = "meters_per_unit";
[[nodiscard]] std::optional<double> meters_per_unit(const Geometry& geometry);
void set_meters_per_unit(Geometry& geometry, std::optional<double> meters);

/// By its extension.
[[nodiscard]] bool is_gltf(const std::filesystem::path& path);

/// Reads any format, or landmarks, by the file's extension in either case. `FILE:PARTS` selects
/// parts. From a file that holds both faces and lines, it takes the `preferred` kind. Throws
/// InputError, naming the file and the line or element, if the file is missing, damaged or holds a
/// number that is not finite.
[[nodiscard]] Geometry read_geometry(const std::filesystem::path& path, Kind preferred,
                                     Warnings& warnings);

/// The extensions, with their dots, that `encode_geometry` knows.
[[nodiscard]] std::vector<std::string> writable_extensions();

struct EncodeOptions {
  bool as_text = false;  ///< For PLY, which is otherwise binary.
};

/// The bytes of the file at `path`, in the format of its extension. Warns of each attribute that
/// the format cannot hold. glTF is turned Y up, and scaled to metres. Throws InputError if it
/// cannot hold this kind of geometry at all.
[[nodiscard]] std::string encode_geometry(const Geometry& geometry,
                                          const std::filesystem::path& path, Warnings& warnings,
                                          const EncodeOptions& options = {});

/// Any PNG, as 8-bit RGB; what is transparent becomes black.
[[nodiscard]] Image read_png(const std::filesystem::path& path);
[[nodiscard]] std::string encode_png(const Image& image);

/// In lower case, with its dot.
[[nodiscard]] std::string extension_of(const std::filesystem::path& path);

}  // namespace sinew::formats
