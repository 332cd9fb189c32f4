#include <fmt/format.h>

#include "client/formats/alembic/archive/archive.h"
#include "core/geometry/errors.h"

namespace sinew::formats::alembic {
namespace {

constexpr std::uint64_t kMostEntries = 10'000'000;
constexpr std::size_t kMostInCompound = 10'000;
constexpr std::uint32_t kMostSamples = 1'000'000;

/// Takes the fields of a block in turn.
class Fields {
 public:
  Fields(const OgawaReader& file, std::string bytes) : file_(file), bytes_(std::move(bytes)) {}

  [[nodiscard]] bool has_more() const { return next_ < bytes_.size(); }

  std::string_view text(std::uint64_t size) {
    if (size > bytes_.size() - next_) file_.fail("a header claims more than it holds");
    next_ += size;
    return std::string_view(bytes_).substr(next_ - size, size);
  }

  /// From `size` bytes, which for an integer may be fewer than its own.
  template <class Number = std::uint32_t>
  Number number(std::size_t size = sizeof(Number)) {
    Number value = 0;
    text(size).copy(reinterpret_cast<char*>(&value), size);
    return value;
  }

  /// Text that follows its size, which has `width` bytes.
  std::string sized_text(std::size_t width) { return std::string(text(number(width))); }

 private:
  const OgawaReader& file_;
  std::string bytes_;
  std::size_t next_ = 0;
};

class ArchiveReader {
 public:
  explicit ArchiveReader(const std::filesystem::path& path)
      : archive_{std::make_shared<const OgawaReader>(path)},
        file_(*archive_.file),
        unspent_(2 * file_.size()) {}

  Archive read() {
    const std::vector<Reference> root = group(file_.root());
    if (root.size() < 6) file_.fail("its root lacks the parts of an archive");
    if (Fields(file_, block(root[0])).number() != 0)
      file_.fail("its layout is of an unknown version");
    archive_.metadata = block(root[3]);
    read_samplings(Fields(file_, block(root[4])));
    for (Fields table(file_, block(root[5])); table.has_more() && table_.size() < kInlineMetadata;)
      table_.push_back(table.sized_text(1));
    read_object(root[2], archive_.top, 0);
    return std::move(archive_);
  }

 private:
  // A sound file shares only samples, so its trees are no larger than it is. Groups that share or
  // hold each other could stand for a tree of any size.
  void spend(std::uint64_t bytes) {
    if (bytes > unspent_) file_.fail("its groups hold each other, or overlap");
    unspent_ -= bytes;
  }

  std::uint64_t counted_children(Reference reference) {
    const std::uint64_t count = file_.child_count(reference);
    spend(count * sizeof(Reference));
    return count;
  }

  std::vector<Reference> group(Reference reference) {
    return file_.children(reference, 0, counted_children(reference));
  }

  std::string block(Reference reference) {
    std::string bytes = file_.block(reference);
    spend(bytes.size());
    return bytes;
  }

  void require_within(std::uint64_t count, std::uint64_t most, std::string_view what) const {
    if (count <= most) return;
    throw InputError(fmt::format("{}: it has over {} {}. If it is not damaged, export less of it.",
                                 file_.name(), most, what));
  }

  void count_entry(int depth) {
    require_within(++entries_, kMostEntries, "objects and properties");
    require_within(static_cast<std::uint64_t>(depth), kMostDepth, "levels of nesting");
  }

  void read_samplings(Fields fields) {
    while (fields.has_more()) {
      count_entry(0);
      fields.number();  // The most samples that any property has.
      TimeSampling sampling{fields.number<double>()};
      const std::string_view times = fields.text(fields.number() * sizeof(double));
      sampling.times.resize(times.size() / sizeof(double));
      times.copy(reinterpret_cast<char*>(sampling.times.data()), times.size());
      if (!sampling.is_sound()) file_.fail("its sample times are not finite, or do not rise");
      archive_.samplings.push_back(std::make_shared<const TimeSampling>(std::move(sampling)));
    }
  }

  Metadata metadata_at(std::uint32_t index, Fields& fields, std::size_t width) const {
    if (index == kInlineMetadata) return fields.sized_text(width);
    if (index >= table_.size()) file_.fail("a header refers to metadata that it lacks");
    return table_[index];
  }

  // An object's group is its properties, its children, and a block of their headers and two hashes.
  void read_object(Reference reference, Object& object, int depth) {
    count_entry(depth);
    const std::vector<Reference> parts = group(reference);
    if (parts.empty()) return;
    if (parts.front() < kEmptyBlock) read_compound(parts.front(), object.properties, 0);
    if (parts.back() < kEmptyBlock) return;
    std::string headers = block(parts.back());
    headers.resize(headers.size() - std::min(headers.size(), 2 * sizeof(Digest)));
    std::size_t next = 1;
    for (Fields fields(file_, std::move(headers)); fields.has_more(); ++next) {
      if (next + 1 >= parts.size()) file_.fail("an object lists more children than it has");
      Object& child = object.children.emplace_back();
      child.name = fields.sized_text(4);
      child.metadata = metadata_at(fields.number(1), fields, 4);
      read_object(parts[next], child, depth + 1);
    }
    if (next + 1 < parts.size()) file_.fail("an object has more children than it lists");
  }

  // A compound's group is its children, and a block of their headers.
  void read_compound(Reference reference, Property& compound, int depth) {
    const std::vector<Reference> parts = group(reference);
    if (parts.empty()) return;
    require_within(parts.size() - 1, kMostInCompound, "properties in one compound");
    Fields fields(file_, block(parts.back()));
    for (std::size_t next = 0; next + 1 < parts.size(); ++next) {
      count_entry(depth);
      Property& child = compound.children.emplace_back(read_header(fields));
      if (child.form == Property::Form::kCompound) {
        read_compound(parts[next], child, depth + 1);
      } else {
        find_samples(parts[next], child);
      }
    }
    if (fields.has_more()) file_.fail("an object lists more properties than it has");
  }

  Property read_header(Fields& fields) const {
    using namespace header_bits;
    const std::uint32_t bits = fields.number();
    const std::size_t width = std::size_t{1} << (bits >> kWidthShift & 3);
    const std::uint32_t pod = bits >> kPodShift & 0xf;
    if (width > 4) file_.fail("a property's header is of an unknown kind");
    Property property;
    if ((bits & (kScalar | kArray)) != 0) {
      property.form = (bits & kArray) != 0 ? Property::Form::kArray : Property::Form::kScalar;
      if (pod > static_cast<std::uint32_t>(Pod::kWideString))
        file_.fail("a property is of an unknown type");
      property.pod = static_cast<Pod>(pod);
      property.extent = static_cast<int>(bits >> kExtentShift & 0xff);
      SampleList& samples = property.samples;
      samples.count = fields.number(width);
      if ((bits & kHasChanges) != 0) {
        samples.first_change = fields.number(width);
        samples.last_change = fields.number(width);
      } else if ((bits & kSameValue) == 0 && samples.count > 1) {
        samples.first_change = 1;
        samples.last_change = samples.count - 1;
      }
      const std::uint32_t sampling = (bits & kHasSampling) != 0 ? fields.number(width) : 0;
      if (sampling < archive_.samplings.size()) {
        property.sampling = archive_.samplings[sampling];
      } else if (sampling > 0) {
        file_.fail("a property refers to sample times that it lacks");
      }
    }
    property.name = fields.sized_text(width);
    property.metadata = metadata_at(bits >> kMetadataShift & 0xff, fields, width);
    return property;
  }

  void find_samples(Reference reference, Property& property) {
    SampleList& samples = property.samples;
    samples.file = &file_;
    samples.group = reference;
    samples.has_dimensions = property.form == Property::Form::kArray;
    const std::uint64_t held = counted_children(reference) / (samples.has_dimensions ? 2 : 1);
    if (!samples.changes()) samples.first_change = 0;
    const TimeSampling& times = property.times();
    const bool has_times = times.period != TimeSampling::kAcyclic ||
                           samples.count <= times.times.size() || !samples.changes();
    const bool has_sound_changes =
        !samples.changes() || (samples.first_change > 0 && samples.last_change < samples.count &&
                               samples.first_change <= samples.last_change);
    if (!has_times || !has_sound_changes || samples.stored_count() > held) {
      file_.fail(fmt::format("the property \"{}\" claims more samples than it holds",
                             printable(property.name.substr(0, 100))));
    }
    require_within(samples.count, kMostSamples, "samples in one property");
  }

  Archive archive_;
  const OgawaReader& file_;
  std::uint64_t unspent_;
  std::uint64_t entries_ = 0;
  std::vector<Metadata> table_ = {Metadata()};
};

}  // namespace

Archive read_archive(const std::filesystem::path& path) { return ArchiveReader(path).read(); }

}  // namespace sinew::formats::alembic
