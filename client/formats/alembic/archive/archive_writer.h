#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "client/formats/alembic/archive/archive.h"

namespace sinew::formats::alembic {

/// Stores samples as they come, and the trees that name them at the end. Equal samples are stored
/// once. Its functions throw WriteError, or InputError for a damaged sample of another file.
class ArchiveWriter {
 public:
  /// See OgawaWriter.
  ArchiveWriter(std::filesystem::path path, bool streams) : file_(std::move(path), streams) {}

  /// For a property of that form and type. Each string in `bytes` ends with a zero.
  [[nodiscard]] Sample store(const Property& property, std::string_view bytes);
  /// The same sample, in this file.
  [[nodiscard]] Sample store(const Property& property, const Sample& sample);

  /// Copies the samples that are still in other files. The archive's `samplings` come first in the
  /// file's own list.
  [[nodiscard]] OutputFile finish(const Archive& archive);

 private:
  struct Block {
    Digest digest;
    std::uint64_t size = 0;
  };
  struct Written {
    Reference group = kEmptyGroup;
    Digest digest = {};
    std::string header;
  };

  Reference store_values(std::string_view bytes);
  Reference store_dimensions(const std::string& bytes);
  std::uint32_t sampling_index(const TimeSampling& sampling);
  std::uint32_t metadata_index(const Metadata& metadata);
  [[nodiscard]] std::string property_header(const Property& property, std::uint32_t bits);
  Written write_samples(const Property& property);
  Written write_compound(const Property& compound);
  Written write_object(const Object& object);

  OgawaWriter file_;
  std::map<Digest, Reference> by_digest_;
  std::map<Reference, Block> blocks_;
  std::map<std::string, Reference> dimensions_;
  std::map<std::pair<const OgawaReader*, Reference>, Reference> copies_;
  std::map<const OgawaReader*, std::uint64_t> bytes_copied_;
  std::vector<std::pair<TimeSampling, std::uint32_t>> samplings_;  // With the most samples of each.
  std::map<const TimeSampling*, std::uint32_t> sampling_indices_;
  std::map<Digest, std::uint32_t> samplings_by_digest_;
  std::map<Metadata, std::uint32_t> metadata_indices_ = {{"", 0}};
  std::string metadata_table_;
};

}  // namespace sinew::formats::alembic
