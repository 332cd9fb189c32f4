#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "client/formats/alembic/archive/ogawa.h"
#include "client/formats/alembic/archive/time_sampling.h"

// An Alembic archive: a tree of objects, each with a tree of properties. The trees are in memory,
// and their samples stay in a file.
namespace sinew::formats::alembic {

/// The type of one number or string, in the order of the format's own codes.
enum class Pod {
  kBool,
  kUint8,
  kInt8,
  kUint16,
  kInt16,
  kUint32,
  kInt32,
  kUint64,
  kInt64,
  kHalf,
  kFloat,
  kDouble,
  kString,
  kWideString,
};

/// In bytes. For a string, that of one character.
[[nodiscard]] std::size_t size_of(Pod pod);

/// `key=value;key=value`.
using Metadata = std::string;

/// Empty if it has no such key.
[[nodiscard]] std::string_view value_in(std::string_view metadata, std::string_view key);
/// Replaces any earlier value. An empty value removes the key.
void set_value(Metadata& metadata, std::string_view key, std::string_view value);

/// A block of values starts with a hash of them.
using Digest = std::array<std::uint64_t, 2>;

struct Sample {
  const OgawaReader* file = nullptr;  ///< Null for the file that is being written.
  Reference values = kEmptyBlock;
  Reference dimensions = kEmptyBlock;  ///< May be empty for a plain list of numbers.

  bool operator==(const Sample&) const = default;
};

/// As in a file, the repeats before the first change and after the last are not stored.
struct SampleList {
  std::uint32_t count = 0;
  std::uint32_t first_change = 0;  ///< Both are 0 if all samples are the same.
  std::uint32_t last_change = 0;
  // The stored samples are in a group of a file, or else here.
  const OgawaReader* file = nullptr;
  Reference group = kEmptyGroup;
  bool has_dimensions = false;
  std::vector<Sample> listed;

  [[nodiscard]] bool changes() const { return last_change > 0; }
  [[nodiscard]] std::uint32_t stored_count() const;
  [[nodiscard]] Sample stored(std::uint32_t place) const;
  [[nodiscard]] Sample operator[](std::uint32_t index) const;
  /// Not for the samples of a file.
  void push_back(const Sample& sample);
};

struct Property {
  enum class Form { kCompound, kScalar, kArray };

  std::string name;
  Metadata metadata;
  Form form = Form::kCompound;
  Pod pod = Pod::kBool;
  int extent = 1;                                ///< Numbers in one value.
  std::shared_ptr<const TimeSampling> sampling;  ///< Null means one a second, from 0.
  SampleList samples;
  std::list<Property> children;

  /// Null if it has no such child.
  [[nodiscard]] const Property* find(std::string_view child) const;
  [[nodiscard]] Property* find(std::string_view child);
  void erase(std::string_view child);
  /// Adds it if it is not there.
  Property& compound(const std::string& child, const Metadata& its_metadata = {});

  [[nodiscard]] const TimeSampling& times() const;
  [[nodiscard]] Bracket bracket(Moment moment) const;
};

/// Calls `visit` with each scalar and array in a property, however deep.
template <class AnyProperty, class Visit>
void for_each_leaf(AnyProperty& property, const Visit& visit) {
  if (property.form != Property::Form::kCompound) visit(property);
  for (auto& child : property.children) for_each_leaf(child, visit);
}

struct Object {
  std::string name;
  Metadata metadata;
  Property properties;
  std::list<Object> children;

  /// Whether that is its schema, in any version: "Xform", "PolyMesh" and so on.
  [[nodiscard]] bool is(std::string_view schema) const;
};

struct Archive {
  std::shared_ptr<const OgawaReader> file;
  Metadata metadata;
  std::vector<std::shared_ptr<const TimeSampling>> samplings;
  Object top;
};

constexpr int kMostDepth = 500;  ///< Of objects, and of properties.

/// Throws InputError, naming the file, if it is missing or its trees are damaged.
[[nodiscard]] Archive read_archive(const std::filesystem::path& path);

/// The bits of the number that starts a property's header.
namespace header_bits {
constexpr std::uint32_t kScalar = 1;  ///< With kArray, it means that each sample has one value.
constexpr std::uint32_t kArray = 2;
constexpr int kWidthShift = 2;  ///< Two bits: its later integers have 1, 2 or 4 bytes.
constexpr int kPodShift = 4;
constexpr std::uint32_t kHasSampling = 1U << 8;
constexpr std::uint32_t kHasChanges = 1U << 9;
constexpr std::uint32_t kSameSize = 1U << 10;
constexpr std::uint32_t kSameValue = 1U << 11;
constexpr int kExtentShift = 12;
constexpr int kMetadataShift = 20;
}  // namespace header_bits

/// In place of an index into the archive's table of metadata: it follows the name.
constexpr std::uint32_t kInlineMetadata = 0xff;

}  // namespace sinew::formats::alembic
