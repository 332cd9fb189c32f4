#include "client/formats/alembic/archive/digest.h"

#include <bit>
#include <cstring>

namespace sinew::formats::alembic {
namespace {

Digest scrambled(const Digest& words) {
  constexpr std::uint64_t kFirst = 0x87c37b91114253d5;
  constexpr std::uint64_t kSecond = 0x4cf5ad432745937f;
  return {std::rotl(words[0] * kFirst, 31) * kSecond, std::rotl(words[1] * kSecond, 33) * kFirst};
}

std::uint64_t avalanched(std::uint64_t word) {
  word = (word ^ word >> 33) * 0xff51afd7ed558ccd;
  word = (word ^ word >> 33) * 0xc4ceb9fe1a85ec53;
  return word ^ word >> 33;
}

}  // namespace

Digest digest_of(std::string_view bytes) {
  const std::uint64_t size = bytes.size();
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  for (; bytes.size() >= sizeof(Digest); bytes.remove_prefix(sizeof(Digest))) {
    Digest words;
    std::memcpy(words.data(), bytes.data(), sizeof words);
    words = scrambled(words);
    low = (std::rotl(low ^ words[0], 27) + high) * 5 + 0x52dce729;
    high = (std::rotl(high ^ words[1], 31) + low) * 5 + 0x38495ab5;
  }
  Digest tail = {};
  bytes.copy(reinterpret_cast<char*>(tail.data()), bytes.size());
  tail = scrambled(tail);
  low ^= tail[0] ^ size;
  high ^= tail[1] ^ size;
  low += high;
  high = avalanched(high + low);
  low = avalanched(low) + high;
  return {low, high + low};
}

}  // namespace sinew::formats::alembic
