#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "core/geometry/errors.h"

namespace sinew::formats {

/// The most that one file may hold. Each point may have four corners, which are counted in 32 bits.
constexpr std::uint64_t kMostFilePoints = 500'000'000;
constexpr std::uint64_t kMostFileCorners = 4 * kMostFilePoints;

/// Little-endian numbers from a file in memory. Every size is checked before it is allocated.
struct BinaryFile {
  std::string_view bytes;
  std::string name;

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format("{}: {}. Copy or export it again.", name, cause));
  }

  template <class Number>
  [[nodiscard]] std::vector<Number> array(std::uint64_t offset, std::uint64_t count,
                                          std::string_view what) const {
    if (offset > bytes.size() || count > (bytes.size() - offset) / sizeof(Number)) {
      fail(fmt::format("the file is cut off or damaged: its {} would end past its {} bytes", what,
                       bytes.size()));
    }
    std::vector<Number> numbers(count);
    std::copy_n(bytes.data() + offset, count * sizeof(Number),
                reinterpret_cast<char*>(numbers.data()));
    return numbers;
  }

  template <class Number>
  [[nodiscard]] Number header(std::uint64_t offset) const {
    return array<Number>(offset, 1, "header").front();
  }

  void require_point_count(std::uint64_t count) const {
    if (count > kMostFilePoints)
      fail(fmt::format("its header claims {} points, and the limit is {}", count, kMostFilePoints));
  }
};

template <class Numbers>
void append_bytes(const Numbers& numbers, std::string& out) {
  out.append(reinterpret_cast<const char*>(numbers.data()),
             numbers.size() * sizeof(*numbers.data()));
}

}  // namespace sinew::formats
