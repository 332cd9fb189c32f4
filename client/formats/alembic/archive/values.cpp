#include "client/formats/alembic/archive/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <set>
#include <utility>

namespace sinew::formats::alembic {
namespace {

constexpr std::size_t kMostRank = 32;
constexpr std::size_t kLongestName = 1 << 16;

[[noreturn]] void refuse_sample(const Property& property, const Sample& sample,
                                std::string_view cause) {
  sample.file->fail(
      fmt::format("the property \"{}\" {}", printable(property.name.substr(0, 100)), cause));
}

/// An IEEE 754 number of 16 bits.
struct Half {
  std::uint16_t bits;

  explicit operator double() const {
    const int exponent = bits >> 10 & 0x1f;
    const int fraction = bits & 0x3ff;
    const double size = exponent == 0x1f ? HUGE_VAL
                        : exponent == 0  ? std::ldexp(fraction, -24)
                                         : std::ldexp(fraction + 0x400, exponent - 25);
    return (bits & 0x8000) != 0 ? -size : size;
  }
};

template <class Stored, class Number>
void read_as(const Property& property, const Sample& sample, std::span<Number> numbers) {
  if constexpr (std::is_same_v<Stored, Number>) {
    sample.file->read(sample.values, sizeof(Digest), std::as_writable_bytes(numbers));
  } else if constexpr (std::is_integral_v<Number> && !std::is_integral_v<Stored>) {
    refuse_sample(property, sample, "must hold integers");
  } else {
    std::vector<Stored> stored(numbers.size());
    read_as<Stored>(property, sample, std::span(stored));
    std::ranges::transform(stored, numbers.begin(), [](Stored value) {
      if constexpr (std::is_integral_v<Number>) {
        if (std::in_range<Number>(value)) return static_cast<Number>(value);
        return value > 0 ? std::numeric_limits<Number>::max() : std::numeric_limits<Number>::min();
      } else {
        return static_cast<Number>(static_cast<double>(value));
      }
    });
  }
}

void append_utf8(std::uint32_t code, std::string& text) {
  constexpr std::uint32_t kReplacement = 0xfffd;
  if (code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) code = kReplacement;
  int following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::array<std::uint32_t, 4> kLeads = {0, 0xc0, 0xe0, 0xf0};
  text += static_cast<char>(kLeads.at(following) | code >> (6 * following));
  while (following-- > 0) text += static_cast<char>(0x80 | (code >> (6 * following) & 0x3f));
}

}  // namespace

std::size_t number_count(const Property& property, const Sample& sample) {
  const std::uint64_t size = sample.file->block_size(sample.values);
  const std::uint64_t bytes = size - std::min<std::uint64_t>(size, sizeof(Digest));
  const std::uint64_t count = bytes / size_of(property.pod);
  const auto extent = static_cast<std::uint64_t>(std::max(property.extent, 1));
  if ((size > 0 && size < sizeof(Digest)) || bytes % size_of(property.pod) != 0 ||
      (!is_text(property.pod) && count % extent != 0))
    refuse_sample(property, sample, "ends within a value");
  if (sample.file->block_size(sample.dimensions) > kMostRank * sizeof(std::uint64_t))
    refuse_sample(property, sample, "has too many dimensions");
  const std::string dimensions = sample.file->block(sample.dimensions);
  double claimed = dimensions.empty() ? 0 : static_cast<double>(extent);
  for (std::size_t at = 0; at + sizeof(std::uint64_t) <= dimensions.size();) {
    std::uint64_t length = 0;
    std::memcpy(&length, &dimensions[at], sizeof length);
    claimed *= static_cast<double>(length);
    at += sizeof length;
  }
  if (claimed > static_cast<double>(count))
    refuse_sample(property, sample, "claims more values than it holds");
  return count;
}

std::string read_bytes(const Property& property, const Sample& sample) {
  std::string bytes(number_count(property, sample) * size_of(property.pod), '\0');
  read_as<char>(property, sample, std::span(bytes.data(), bytes.size()));
  return bytes;
}

template <class Number>
void read_numbers(const Property& property, const Sample& sample, std::span<Number> numbers) {
  switch (property.pod) {
    case Pod::kBool:
    case Pod::kUint8:
      return read_as<std::uint8_t>(property, sample, numbers);
    case Pod::kInt8:
      return read_as<std::int8_t>(property, sample, numbers);
    case Pod::kUint16:
      return read_as<std::uint16_t>(property, sample, numbers);
    case Pod::kInt16:
      return read_as<std::int16_t>(property, sample, numbers);
    case Pod::kUint32:
      return read_as<std::uint32_t>(property, sample, numbers);
    case Pod::kInt32:
      return read_as<std::int32_t>(property, sample, numbers);
    case Pod::kUint64:
      return read_as<std::uint64_t>(property, sample, numbers);
    case Pod::kInt64:
      return read_as<std::int64_t>(property, sample, numbers);
    case Pod::kHalf:
      return read_as<Half>(property, sample, numbers);
    case Pod::kFloat:
      return read_as<float>(property, sample, numbers);
    case Pod::kDouble:
      return read_as<double>(property, sample, numbers);
    case Pod::kString:
    case Pod::kWideString:
      break;
  }
  refuse_sample(property, sample, "must hold numbers");
}

template void read_numbers(const Property&, const Sample&, std::span<float>);
template void read_numbers(const Property&, const Sample&, std::span<double>);
template void read_numbers(const Property&, const Sample&, std::span<std::int32_t>);
template void read_numbers(const Property&, const Sample&, std::span<std::int64_t>);

std::int32_t read_flag(const Property* property, Moment moment, std::int32_t fallback) {
  if (property == nullptr || !is_integer(property->pod)) return fallback;
  const auto numbers = read_settings<std::int32_t>(property, property->bracket(moment).before);
  return numbers.empty() ? fallback : numbers.front();
}

bool has_differing_samples(const Property* property) {
  if (property == nullptr || !property->samples.changes()) return false;
  const Sample first = property->samples.stored(0);
  const std::string bytes = read_bytes(*property, first);
  std::set<Reference> seen = {first.values};
  for (std::uint32_t place = 1; place < property->samples.stored_count(); ++place) {
    const Sample sample = property->samples.stored(place);
    if (seen.insert(sample.values).second && read_bytes(*property, sample) != bytes) return true;
  }
  return false;
}

// Each string ends with a zero.
std::vector<std::string> read_strings(const Property& property, const Sample& sample) {
  if (!is_text(property.pod)) refuse_sample(property, sample, "must hold text");
  const std::string bytes = read_bytes(property, sample);
  const std::size_t width = size_of(property.pod);
  std::vector<std::string> strings(1);
  for (std::size_t at = 0; at < bytes.size(); at += width) {
    std::uint32_t code = 0;
    std::memcpy(&code, &bytes[at], width);
    if (code == 0) {
      strings.emplace_back();
    } else if (width == 1) {
      strings.back() += bytes[at];
    } else {
      append_utf8(code, strings.back());
    }
  }
  if (strings.back().empty()) strings.pop_back();
  return strings;
}

std::string first_string(const Property* property) {
  if (property == nullptr || property->samples.count == 0) return {};
  const Sample sample = property->samples[0];
  if (number_count(*property, sample) > kLongestName)
    refuse_sample(*property, sample, "is too long for a name");
  std::vector<std::string> strings = read_strings(*property, sample);
  return strings.empty() ? std::string() : std::move(strings.front());
}

}  // namespace sinew::formats::alembic
