#include "client/formats/alembic/archive/archive_writer.h"

#include <algorithm>

#include "client/formats/alembic/archive/digest.h"
#include "client/formats/alembic/archive/values.h"

namespace sinew::formats::alembic {
namespace {

constexpr std::int32_t kLibraryVersion = 10800;  // Readers go by it: these files are those of 1.8.

template <class Number>
void append_number(std::string& bytes, Number number, std::size_t size = sizeof(Number)) {
  bytes += bytes_of(std::array{number}).substr(0, size);
}

void append_text(std::string& bytes, std::string_view text, std::size_t width) {
  append_number(bytes, text.size(), width);
  bytes += text;
}

std::string encoded(const TimeSampling& sampling) {
  std::string bytes;
  append_number(bytes, sampling.period);
  append_number(bytes, sampling.times.size(), 4);
  return bytes += bytes_of(sampling.times);
}

}  // namespace

Reference ArchiveWriter::store_values(std::string_view bytes) {
  const Digest digest = digest_of(bytes);
  const auto [place, is_new] = by_digest_.try_emplace(digest);
  if (is_new) {
    place->second = file_.add_block({bytes_of(digest), bytes});
    blocks_[place->second] = {digest, bytes.size()};
  }
  return place->second;
}

Reference ArchiveWriter::store_dimensions(const std::string& bytes) {
  const auto [place, is_new] = dimensions_.try_emplace(bytes);
  if (is_new) place->second = file_.add_block({bytes});
  return place->second;
}

Sample ArchiveWriter::store(const Property& property, std::string_view bytes) {
  std::string dimensions;
  if (property.form == Property::Form::kArray && is_text(property.pod))
    append_number<std::int64_t>(dimensions, std::ranges::count(bytes, '\0') / property.extent);
  return {nullptr, store_values(bytes), store_dimensions(dimensions)};
}

Sample ArchiveWriter::store(const Property& property, const Sample& sample) {
  if (sample.file == nullptr) return sample;
  const auto copy = [&](Reference block, const auto& read_and_store) {
    const auto [place, is_new] = copies_.try_emplace({sample.file, block});
    if (!is_new) return place->second;
    const std::uint64_t copied = bytes_copied_[sample.file] += sample.file->block_size(block);
    if (copied > sample.file->size()) sample.file->fail("its samples overlap");
    return place->second = read_and_store();
  };
  const auto dimensions = [&] { return store_dimensions(sample.file->block(sample.dimensions)); };
  return {nullptr, copy(sample.values, [&] { return store_values(read_bytes(property, sample)); }),
          sample.dimensions == kEmptyBlock ? kEmptyBlock : copy(sample.dimensions, dimensions)};
}

std::uint32_t ArchiveWriter::sampling_index(const TimeSampling& sampling) {
  const auto [known, is_unknown] = sampling_indices_.try_emplace(&sampling);
  if (!is_unknown) return known->second;
  const auto [equal, is_new] = samplings_by_digest_.try_emplace(
      digest_of(encoded(sampling)), static_cast<std::uint32_t>(samplings_.size()));
  if (is_new) samplings_.emplace_back(sampling, 0);
  return known->second = equal->second;
}

std::uint32_t ArchiveWriter::metadata_index(const Metadata& metadata) {
  if (const auto known = metadata_indices_.find(metadata); known != metadata_indices_.end())
    return known->second;
  const auto index = static_cast<std::uint32_t>(metadata_indices_.size());
  if (metadata.size() > 0xff || index == kInlineMetadata) return kInlineMetadata;
  append_text(metadata_table_, metadata, 1);
  return metadata_indices_[metadata] = index;
}

// `bits` are those that depend on the sizes of its samples.
std::string ArchiveWriter::property_header(const Property& property, std::uint32_t bits) {
  using namespace header_bits;
  std::vector<std::uint32_t> numbers;
  if (property.form != Property::Form::kCompound) {
    const SampleList& samples = property.samples;
    bits |= (property.form == Property::Form::kArray ? kArray : kScalar) |
            static_cast<std::uint32_t>(property.pod) << kPodShift |
            static_cast<std::uint32_t>(property.extent) << kExtentShift;
    numbers.push_back(samples.count);
    if (!samples.changes()) {
      bits |= kSameValue;
    } else if (samples.stored_count() < samples.count) {
      bits |= kHasChanges;
      numbers.insert(numbers.end(), {samples.first_change, samples.last_change});
    }
    const std::uint32_t sampling = sampling_index(property.times());
    std::uint32_t& most = samplings_[sampling].second;
    most = std::max(most, samples.changes() ? samples.count : samples.stored_count());
    if (sampling > 0) {
      bits |= kHasSampling;
      numbers.push_back(sampling);
    }
  }
  std::size_t largest = std::max(property.name.size(), property.metadata.size());
  for (const std::size_t number : numbers) largest = std::max(largest, number);
  const std::uint32_t width_code = largest <= 0xff ? 0 : largest <= 0xffff ? 1 : 2;
  const std::size_t width = std::size_t{1} << width_code;
  const std::uint32_t metadata = metadata_index(property.metadata);

  std::string header;
  append_number(header, bits | width_code << kWidthShift | metadata << kMetadataShift);
  for (const std::uint32_t number : numbers) append_number(header, number, width);
  append_text(header, property.name, width);
  if (metadata == kInlineMetadata) append_text(header, property.metadata, width);
  return header;
}

ArchiveWriter::Written ArchiveWriter::write_samples(const Property& property) {
  const bool is_array = property.form == Property::Form::kArray;
  const std::uint64_t value_size = size_of(property.pod) * static_cast<unsigned>(property.extent);
  const Reference one_string =
      is_array && is_text(property.pod)
          ? store_dimensions(std::string(bytes_of(std::array<std::uint64_t, 1>{1})))
          : kEmptyGroup;
  std::vector<Reference> parts;
  std::string digests;
  bool has_one_size = true;
  bool has_one_value = true;
  for (std::uint32_t place = 0; place < property.samples.stored_count(); ++place) {
    const Sample sample = store(property, property.samples.stored(place));
    parts.push_back(sample.values);
    if (is_array) parts.push_back(sample.dimensions);
    const Block& block = blocks_[sample.values];
    digests += bytes_of(block.digest);
    if (!is_array) continue;
    const bool is_words = is_text(property.pod);
    has_one_size &= is_words ? sample.dimensions == parts[1] : block.size == blocks_[parts[0]].size;
    has_one_value &= is_words ? sample.dimensions == one_string : block.size == value_size;
  }
  const std::string header =
      property_header(property, (has_one_size ? header_bits::kSameSize : 0) |
                                    (has_one_value ? header_bits::kScalar : 0));
  return {file_.add_group(parts), digest_of(digests + header + property.metadata), header};
}

ArchiveWriter::Written ArchiveWriter::write_compound(const Property& compound) {
  std::vector<Reference> parts;
  parts.reserve(compound.children.size() + 1);
  std::string headers;
  std::string digests;
  for (const Property& child : compound.children) {
    const Written written =
        child.form == Property::Form::kCompound ? write_compound(child) : write_samples(child);
    parts.push_back(written.group);
    headers += written.header;
    digests += bytes_of(written.digest);
  }
  if (!parts.empty()) parts.push_back(file_.add_block({headers}));
  return {file_.add_group(parts), digest_of(digests + compound.name + compound.metadata),
          property_header(compound, 0)};
}

ArchiveWriter::Written ArchiveWriter::write_object(const Object& object) {
  const Written properties = write_compound(object.properties);
  std::vector<Reference> parts = {properties.group};
  parts.reserve(object.children.size() + 2);
  std::string headers;
  std::string digests;
  for (const Object& child : object.children) {
    const Written written = write_object(child);
    parts.push_back(written.group);
    headers += written.header;
    digests += bytes_of(written.digest);
  }
  const std::array hashes = {properties.digest, digest_of(digests)};
  parts.push_back(file_.add_block({headers, bytes_of(hashes)}));

  std::string header;
  append_text(header, object.name, 4);
  const std::uint32_t metadata = metadata_index(object.metadata);
  append_number(header, metadata, 1);
  if (metadata == kInlineMetadata) append_text(header, object.metadata, 4);
  return {file_.add_group(parts),
          digest_of(std::string(bytes_of(hashes)) + object.name + object.metadata), header};
}

OutputFile ArchiveWriter::finish(const Archive& archive) {
  sampling_index(Property().times());
  for (const auto& sampling : archive.samplings) sampling_index(*sampling);
  const Reference top = write_object(archive.top).group;
  std::string samplings;
  for (const auto& [sampling, most] : samplings_) {
    append_number(samplings, most);
    samplings += encoded(sampling);
  }
  const std::array root = {file_.add_block({bytes_of(std::array<std::int32_t, 1>{0})}),
                           file_.add_block({bytes_of(std::array{kLibraryVersion})}),
                           top,
                           file_.add_block({archive.metadata}),
                           file_.add_block({samplings}),
                           file_.add_block({metadata_table_})};
  return file_.finish(file_.add_group(root));
}

}  // namespace sinew::formats::alembic
