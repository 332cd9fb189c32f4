#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "client/formats/alembic/archive/archive.h"

// The values in a sample of a file. Each function throws InputError if the sample is damaged, or is
// not of the sort that it reads.
namespace sinew::formats::alembic {

[[nodiscard]] inline bool is_text(Pod pod) { return pod >= Pod::kString; }
[[nodiscard]] inline bool is_integer(Pod pod) { return pod < Pod::kHalf; }

/// Of its numbers, or of the characters of its strings.
[[nodiscard]] std::size_t number_count(const Property& property, const Sample& sample);

/// As they are stored, without their digest.
[[nodiscard]] std::string read_bytes(const Property& property, const Sample& sample);

/// Converts from any type of number to float, double, int32_t or int64_t. `numbers` has room for
/// just that many. Integers are clamped, and come only from integers.
template <class Number>
void read_numbers(const Property& property, const Sample& sample, std::span<Number> numbers);

template <class Number>
[[nodiscard]] std::vector<Number> read_numbers(const Property& property, const Sample& sample) {
  std::vector<Number> numbers(number_count(property, sample));
  read_numbers(property, sample, std::span(numbers));
  return numbers;
}

/// For the few numbers of a transform or a flag. None if `property` is null, or has no samples.
template <class Number>
[[nodiscard]] std::vector<Number> read_settings(const Property* property, std::uint32_t index) {
  constexpr std::size_t kMostSettings = 4096;
  if (property == nullptr || property->samples.count == 0) return {};
  const Sample sample = property->samples[index];
  if (number_count(*property, sample) > kMostSettings) sample.file->fail("a setting is too long");
  return read_numbers<Number>(*property, sample);
}

/// The first number of its last sample up to that moment, or else `fallback`.
[[nodiscard]] std::int32_t read_flag(const Property* property, Moment moment,
                                     std::int32_t fallback);

/// Some exporters store every sample, even if all are the same. False if `property` is null.
[[nodiscard]] bool has_differing_samples(const Property* property);

/// In UTF-8.
[[nodiscard]] std::vector<std::string> read_strings(const Property& property, const Sample& sample);

/// The first string of its first sample. Empty if `property` is null, or has none.
[[nodiscard]] std::string first_string(const Property* property);

}  // namespace sinew::formats::alembic
