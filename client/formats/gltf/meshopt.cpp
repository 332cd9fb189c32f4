#include <meshoptimizer.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "client/formats/gltf/compression.h"

// meshoptimizer 0.18 predates version 1 of the attribute stream and the colour filter, so those two
// are decoded here, by the appendices of the KHR_meshopt_compression specification.
namespace sinew::formats::gltf {
namespace {

constexpr const char* kBadMeshopt = "its meshopt-compressed data is damaged";

template <class Word>
Word from_zigzag(Word code) {
  return static_cast<Word>((code & 1) != 0 ? ~(code >> 1) : code >> 1);
}

template <class Word>
Word word_at(const void* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

class AttributeStream {
 public:
  explicit AttributeStream(std::span<const std::uint8_t> blocks) : rest_(blocks) {}

  [[nodiscard]] bool is_at_end() const { return rest_.empty(); }

  /// Writes the coded differences of one block of elements.
  void read_block(std::uint8_t* out, std::size_t count, std::size_t stride) {
    const auto controls = take(stride / 4);
    for (std::size_t byte = 0; byte < stride; ++byte) {
      std::array<std::uint8_t, kLongestBlock> column{};
      const int control = two_bits(controls, byte);
      if (control < 2) read_groups(column.data(), (count + kGroup - 1) / kGroup, control);
      if (control == 3) std::ranges::copy(take(count), column.begin());
      for (std::size_t k = 0; k < count; ++k) out[k * stride + byte] = column[k];
    }
  }

  static constexpr std::size_t kLongestBlock = 256;
  static constexpr std::size_t kGroup = 16;

 private:
  static int two_bits(std::span<const std::uint8_t> packed, std::size_t index) {
    return (packed[index / 4] >> (2 * (index % 4))) & 3;
  }

  std::span<const std::uint8_t> take(std::size_t size) {
    if (size > rest_.size()) throw Damage(kBadMeshopt);
    return std::exchange(rest_, rest_.subspan(size)).first(size);
  }

  void read_groups(std::uint8_t* out, std::size_t groups, int control) {
    constexpr std::array<std::size_t, 5> kBits = {0, 1, 2, 4, 8};
    const auto header = take((groups + 3) / 4);
    for (std::size_t group = 0; group < groups; ++group) {
      const std::size_t bits = kBits[control + two_bits(header, group)];
      const auto packed = take(kGroup * bits / 8);
      const int all_ones = (1 << bits) - 1;  // Under 8 bits, it says that a whole byte follows.
      for (std::size_t k = 0; k < kGroup && bits > 0; ++k) {
        const std::size_t shift = bits == 1 ? k % 8 : 8 - bits - k * bits % 8;
        const int code = (packed[k * bits / 8] >> shift) & all_ones;
        out[group * kGroup + k] =
            code == all_ones && bits < 8 ? take(1)[0] : static_cast<std::uint8_t>(code);
      }
    }
  }

  std::span<const std::uint8_t> rest_;
};

/// Turns four bytes of coded differences from `before` into values.
void undo_differences(std::uint8_t* bytes, const std::uint8_t* before, int mode) {
  const auto add = [&]<class Word>(Word) {
    for (std::size_t k = 0; k < 4; k += sizeof(Word)) {
      const auto sum =
          static_cast<Word>(word_at<Word>(before + k) + from_zigzag(word_at<Word>(bytes + k)));
      std::memcpy(bytes + k, &sum, sizeof sum);
    }
  };
  if (mode == 0) return add(std::uint8_t{});
  if (mode == 1) return add(std::uint16_t{});
  if ((mode & 15) != 2) throw Damage(kBadMeshopt);
  const std::uint32_t value =
      word_at<std::uint32_t>(before) ^ std::rotr(word_at<std::uint32_t>(bytes), mode >> 4);
  std::memcpy(bytes, &value, sizeof value);
}

void decode_version_1(std::uint8_t* out, std::size_t count, std::size_t stride,
                      std::span<const std::uint8_t> stream) {
  const std::size_t tail_size = stride + stride / 4;
  const std::size_t padded_tail = std::max<std::size_t>(tail_size, 24);
  if (stream.size() < 1 + padded_tail) throw Damage(kBadMeshopt);
  AttributeStream blocks(stream.subspan(1, stream.size() - 1 - padded_tail));
  const std::size_t block =
      std::min(8192 / stride / AttributeStream::kGroup * AttributeStream::kGroup,
               AttributeStream::kLongestBlock);
  for (std::size_t first = 0; first < count; first += block)
    blocks.read_block(out + first * stride, std::min(block, count - first), stride);
  if (!blocks.is_at_end()) throw Damage(kBadMeshopt);
  const auto modes = stream.last(stride / 4);
  const std::uint8_t* before = stream.last(tail_size).data();
  for (std::size_t k = 0; k < count; ++k, before = out, out += stride) {
    for (std::size_t byte = 0; byte < stride; byte += 4)
      undo_differences(out + byte, before + byte, modes[byte / 4]);
  }
}

/// From YCoCg. The highest set bit of the alpha gives the precision.
template <class Word>
void decode_colors(std::string& bytes) {
  using Signed = std::make_signed_t<Word>;
  constexpr double kFull = std::numeric_limits<Word>::max();
  for (std::size_t at = 0; at < bytes.size(); at += 4 * sizeof(Word)) {
    auto words = word_at<std::array<Word, 4>>(&bytes[at]);
    const int top = std::max((1 << std::bit_width(words[3])) - 1, 1);
    const double luma = words[0];
    const double orange = static_cast<Signed>(words[1]);
    const double green = static_cast<Signed>(words[2]);
    const int alpha = words[3] & (top >> 1);
    const std::array color = {luma + orange - green, luma + green, luma - orange - green,
                              2.0 * alpha + (alpha & 1)};
    for (std::size_t k = 0; k < 4; ++k)
      words[k] = static_cast<Word>(std::clamp(std::round(color[k] * kFull / top), 0.0, kFull));
    std::memcpy(&bytes[at], words.data(), sizeof words);
  }
}

void undo_filter(std::string_view filter, std::string& bytes, std::size_t stride) {
  const std::size_t count = bytes.size() / stride;
  if (filter == "NONE") return;
  if (filter == "OCTAHEDRAL" && stride <= 8)
    return meshopt_decodeFilterOct(bytes.data(), count, stride);
  if (filter == "QUATERNION" && stride == 8)
    return meshopt_decodeFilterQuat(bytes.data(), count, stride);
  if (filter == "EXPONENTIAL") return meshopt_decodeFilterExp(bytes.data(), count, stride);
  if (filter == "COLOR" && stride == 4) return decode_colors<std::uint8_t>(bytes);
  if (filter == "COLOR" && stride == 8) return decode_colors<std::uint16_t>(bytes);
  throw Damage(fmt::format("meshopt has no filter {:?} for elements of {} bytes",
                           filter.substr(0, 20), stride));
}

}  // namespace

std::string decode_meshopt(const Document& document, const Json& extension) {
  constexpr std::size_t kBestRatio = 1024;  // Two bits stand for a block of 256 equal bytes.
  const std::string_view source = document.bytes_of(extension);
  const std::span stream(reinterpret_cast<const std::uint8_t*>(source.data()), source.size());
  const std::string_view mode = text_in(extension, "mode");
  const std::size_t count = size_in(extension, "count");
  const std::size_t stride = size_in(extension, "byteStride");
  const bool is_indices = mode == "INDICES" || (mode == "TRIANGLES" && count % 3 == 0);
  const bool is_allowed = is_indices ? stride == 2 || stride == 4
                                     : mode == "ATTRIBUTES" && stride % 4 == 0 && stride <= 256;
  if (!is_allowed || stride == 0 || stream.empty()) throw Damage(kBadMeshopt);
  if (count > kBestRatio * stream.size() / stride) {
    throw Damage(fmt::format("a meshopt stream of {} bytes claims {} elements of {} bytes",
                             stream.size(), count, stride));
  }
  document.claim(count * stride / 4);
  std::string bytes(count * stride, '\0');
  if (!is_indices && stream[0] == 0xa1) {
    decode_version_1(reinterpret_cast<std::uint8_t*>(bytes.data()), count, stride, stream);
  } else {
    using Decoder = int (*)(void*, std::size_t, std::size_t, const unsigned char*, std::size_t);
    Decoder decode = meshopt_decodeVertexBuffer;
    if (mode == "TRIANGLES") decode = meshopt_decodeIndexBuffer;
    if (mode == "INDICES") decode = meshopt_decodeIndexSequence;
    if (decode(bytes.data(), count, stride, stream.data(), stream.size()) != 0)
      throw Damage(kBadMeshopt);
  }
  if (!is_indices) undo_filter(text_in(extension, "filter", "NONE"), bytes, stride);
  return bytes;
}

}  // namespace sinew::formats::gltf
