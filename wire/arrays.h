#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>

#include "core/geometry/errors.h"
#include "wire/blobs.h"

namespace sinew::wire {

static_assert(std::endian::native == std::endian::little, "Arrays travel as they lie in memory.");

template <class Array>
v1::Blob pack(const Array& numbers, Blobs& blobs) {
  return add_blob(
      {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(*numbers.data())},
      blobs);
}

/// Unpacks the arrays of one value, and words its errors.
struct Unpacker {
  const Blobs& blobs;
  std::string name;

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(
        fmt::format("{}: {}. Send it as sinew/v1/geometry.proto describes.", name, cause));
  }

  template <class Number>
  [[nodiscard]] std::string_view bytes_of(const v1::Blob& blob, std::string_view field,
                                          std::size_t width) const {
    const std::string_view bytes = find_blob(blob, blobs);
    if (bytes.size() % (width * sizeof(Number)) != 0 ||
        bytes.size() / sizeof(Number) > std::numeric_limits<std::int32_t>::max()) {
      fail(fmt::format("its {} cannot be {} bytes long", field, bytes.size()));
    }
    return bytes;
  }

  template <class Number>
  [[nodiscard]] std::vector<Number> numbers(const v1::Blob& blob, std::string_view field,
                                            std::size_t width = 1) const {
    const std::string_view bytes = bytes_of<Number>(blob, field, width);
    std::vector<Number> result(bytes.size() / sizeof(Number));
    bytes.copy(reinterpret_cast<char*>(result.data()), bytes.size());
    return result;
  }
};

}  // namespace sinew::wire
