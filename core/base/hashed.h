#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>

namespace sinew {

/// A number in [0, 1) that depends on nothing but the three keys.
[[nodiscard]] inline double hashed(std::uint64_t a, std::uint64_t b, std::uint64_t c) {
  std::uint64_t state = 0;
  for (const std::uint64_t key : {a, b, c}) {  // SplitMix64's mixing, once per key.
    state += key + 0x9e3779b97f4a7c15;
    state = (state ^ (state >> 30)) * 0xbf58476d1ce4e5b9;
    state = (state ^ (state >> 27)) * 0x94d049bb133111eb;
    state ^= state >> 31;
  }
  return std::ldexp(static_cast<double>(state >> 11), -53);
}

}  // namespace sinew
