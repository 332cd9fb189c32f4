#include "client/formats/format.h"

#include <fstream>

#include "client/formats/hair/codecs.h"
#include "client/formats/input_limits.h"
#include "client/formats/losses.h"

namespace sinew::formats {
namespace {

/// Zeros stand for whatever the file lacks.
std::string header_of(const std::filesystem::path& path, std::size_t size) {
  std::string header(size, '\0');
  std::ifstream(path, std::ios::binary).read(header.data(), std::ssize(header));
  return header;
}

Geometry read_hair(const std::filesystem::path& path, Kind /*preferred*/, Warnings& /*warnings*/) {
  return parse_hair(read_within(path, kMostInputBytes, "any file", check_hair_start),
                    printable(path.string()));
}

OutputFile rewrite_hair(const Source& source, const Geometry& hair, const Writing& writing) {
  AttributeSource attributes(hair);
  OutputFile file{writing.path, write_hair(hair, attributes, printable(writing.path.string()),
                                           header_of(source.path, kHairHeaderBytes))};
  warn_of_lost_attributes(hair, attributes, writing);
  return file;
}

}  // namespace

Format hair_format() {
  return {
      .name = "HAIR",
      .extensions = {".hair"},
      .space = Format::Space::kUnstated,
      .read = read_hair,
      .read_asset =
          [](const Source& source, Warnings& /*warnings*/) {
            return Asset{.extras = extras_of_hair(header_of(source.path, kHairHeaderBytes))};
          },
      .write =
          [](const Geometry& geometry, AttributeSource& attributes, const Asset& /*asset*/,
             const Writing& writing) {
            return OutputFile{writing.path, write_hair(geometry, attributes,
                                                       printable(writing.path.string()), {})};
          },
      .write_back =
          [](const WriteBack& back, const Writing& writing) {
            return std::optional(rewrite_hair(back.origin.source, back.result, writing));
          },
      .copy =
          [](const Copy& copy, const Writing& writing) {
            Geometry hair = read_hair(copy.source.path, Kind::kCurves, writing.warnings);
            change_space(hair, copy.change);
            validate(hair);
            return std::optional(rewrite_hair(copy.source, hair, writing));
          },
  };
}

Format tfx_format() {
  return {
      .name = "TFX",
      .extensions = {".tfx"},
      .space = Format::Space::kUnstated,
      .holds_bezier_handles = true,  // Its writer needs them, to resample the true curve.
      .read =
          [](const std::filesystem::path& path, Kind /*preferred*/, Warnings& /*warnings*/) {
            return parse_tfx(read_within(path, kMostInputBytes, "any file", check_tfx_start),
                             printable(path.string()));
          },
      .read_asset =
          [](const Source& source, Warnings& /*warnings*/) {
            return Asset{.extras = extras_of_tfx(header_of(source.path, kLongestTfxHeader),
                                                 printable(source.path.string()))};
          },
      .write =
          [](const Geometry& geometry, AttributeSource& attributes, const Asset& /*asset*/,
             const Writing& writing) {
            return OutputFile{writing.path, write_tfx(geometry, attributes, writing)};
          },
  };
}

Format strand_data_format() {
  return {
      .name = "DATA",
      .extensions = {".data"},
      .space = Format::Space::kUnstated,
      .read =
          [](const std::filesystem::path& path, Kind /*preferred*/, Warnings& warnings) {
            return parse_strand_data(
                read_within(path, kMostInputBytes, "any file", check_strand_data_start),
                printable(path.string()), warnings);
          },
  };
}

}  // namespace sinew::formats
