#pragma once

#include "client/formats/codecs.h"
#include "client/formats/format.h"

// The binary formats that hold only strands. `name` is what messages call the file.
namespace sinew::formats {

constexpr std::size_t kHairHeaderBytes = 128;
constexpr std::size_t kLongestTfxHeader = 296;

/// `source_header` is that of the HAIR file that it came from, or is empty. Its text and its
/// defaults are kept.
[[nodiscard]] std::string write_hair(const Geometry& geometry, AttributeSource& attributes,
                                     const std::string& name, std::string_view source_header);
[[nodiscard]] std::vector<Extra> extras_of_hair(std::string_view header);

/// Resamples strands that TressFX would not load, with a warning.
[[nodiscard]] std::string write_tfx(const Geometry& geometry, AttributeSource& attributes,
                                    const Writing& writing);
[[nodiscard]] std::vector<Extra> extras_of_tfx(std::string_view header, const std::string& name);

[[nodiscard]] Geometry parse_strand_data(std::string_view bytes, const std::string& name,
                                         Warnings& warnings);
/// Throws InputError if the first bytes of a file are enough to refuse it.
void check_strand_data_start(std::string_view start, const std::string& name);

}  // namespace sinew::formats
