#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "client/formats/fbx/records.h"

namespace sinew::formats::fbx {
namespace {

constexpr std::uint64_t kBestDeflateRatio = 1032;
constexpr std::uint32_t kFirstWideVersion = 7500;

std::size_t bytes_per_number(char type) {
  return type == 'd' || type == 'l' ? 8 : type == 'f' || type == 'i' ? 4 : 1;
}

class BinaryParser {
 public:
  BinaryParser(std::string_view bytes, const std::string& name) : bytes_(bytes), name_(name) {}

  Record parse() {
    take(kBinaryMark.size());
    if (next<char>() != 0) refuse_damaged(name_, "its numbers are big-endian");
    is_wide_ = next<std::uint32_t>() >= kFirstWideVersion;
    Record root;
    // An empty record ends the file's list, and a footer follows it.
    while (add_record(root, bytes_.size(), 0)) continue;
    return root;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    refuse_damaged(name_, fmt::format("the file is cut off or damaged: at byte {} of {}, {}", at_,
                                      bytes_.size(), cause));
  }

  std::string_view take(std::uint64_t count) {
    if (count > bytes_.size() - at_) fail(fmt::format("{} more should follow", count));
    at_ += count;
    return bytes_.substr(at_ - count, count);
  }

  template <class Number>
  Number next() {
    Number number{};
    take(sizeof number).copy(reinterpret_cast<char*>(&number), sizeof number);
    return number;
  }

  std::uint64_t next_size() { return is_wide_ ? next<std::uint64_t>() : next<std::uint32_t>(); }

  Array next_array(char type) {
    const std::uint64_t count = next<std::uint32_t>();
    const auto encoding = next<std::uint32_t>();
    const std::string_view stored = take(next<std::uint32_t>());
    const std::uint64_t size = count * bytes_per_number(type);
    if (encoding > 1) fail("an array is compressed in an unknown way");
    if (encoding == 0 ? size != stored.size() : size > kBestDeflateRatio * stored.size())
      fail(fmt::format("an array claims {} numbers in {} bytes", count, stored.size()));
    return {type, count, encoding == 1, stored};
  }

  Field next_field() {
    switch (const char type = next<char>()) {
      case 'B':
      case 'C':
      case 'Z':
        return std::int64_t{next<std::uint8_t>()};
      case 'Y':
        return std::int64_t{next<std::int16_t>()};
      case 'I':
        return std::int64_t{next<std::int32_t>()};
      case 'L':
        return next<std::int64_t>();
      case 'F':
        return double{next<float>()};
      case 'D':
        return next<double>();
      case 'R':
      case 'S':
        return take(next<std::uint32_t>());
      default:
        if (std::string_view("bcilfd").find(type) == std::string_view::npos)
          fail("a value is of no known type");
        return next_array(type);
    }
  }

  /// False at the empty record that ends a list.
  bool add_record(Record& parent, std::uint64_t limit, int depth) {
    const std::uint64_t end = next_size();
    const std::uint64_t field_count = next_size();
    const std::uint64_t field_bytes = next_size();
    const std::string_view name = take(next<std::uint8_t>());
    if (end == 0 && name.empty()) return false;
    if (end > limit || end < at_ || field_bytes > end - at_ || field_count > field_bytes)
      fail("a record claims more than there is room for");
    if (depth > kDeepestRecord) fail("records are nested too deeply");
    Record record{name};
    const std::uint64_t fields_end = at_ + field_bytes;
    while (record.fields.size() < field_count && at_ < fields_end)
      record.fields.push_back(next_field());
    if (at_ > fields_end || record.fields.size() < field_count)
      fail("a record's values overrun it");
    at_ = fields_end;
    while (at_ < end && add_record(record, end, depth + 1)) continue;
    at_ = end;
    parent.children.push_back(std::move(record));
    return true;
  }

  std::string_view bytes_;
  const std::string& name_;
  std::uint64_t at_ = 0;
  bool is_wide_ = false;
};

/// Grows only as the stream bears out its claim.
std::string inflated(std::string_view stored, std::uint64_t size, const std::string& name) {
  constexpr std::uint64_t kStep = 1 << 20;
  z_stream stream{};
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(stored.data()));
  stream.avail_in = static_cast<uInt>(stored.size());
  int status = inflateInit(&stream);
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
  std::string bytes;
  while (status == Z_OK && stream.total_out <= size) {
    const std::uint64_t room = std::min(kStep, size + 1 - stream.total_out);
    bytes.resize(stream.total_out + room);
    stream.next_out = reinterpret_cast<Bytef*>(bytes.data() + stream.total_out);
    stream.avail_out = static_cast<uInt>(room);
    status = inflate(&stream, Z_NO_FLUSH);
  }
  if (status != Z_STREAM_END || stream.total_out != size)
    refuse_damaged(name, "a compressed array is damaged, or is not of the size that it claims");
  return bytes;
}

template <class Stored>
std::vector<double> widened(const char* bytes, std::uint64_t count) {
  std::vector<double> numbers(count);
  for (double& number : numbers) {
    Stored stored{};
    std::memcpy(&stored, bytes, sizeof stored);
    bytes += sizeof stored;
    number = static_cast<double>(stored);
  }
  return numbers;
}

}  // namespace

Record parse_binary(std::string_view bytes, const std::string& name) {
  return BinaryParser(bytes, name).parse();
}

std::vector<double> decode_binary(const Array& array, const std::string& name) {
  if (array.count == 0) return {};
  const std::string plain =
      array.is_deflated ? inflated(array.bytes, array.count * bytes_per_number(array.type), name)
                        : std::string();
  const char* bytes = array.is_deflated ? plain.data() : array.bytes.data();
  if (array.type == 'd') return widened<double>(bytes, array.count);
  if (array.type == 'f') return widened<float>(bytes, array.count);
  if (array.type == 'l') return widened<std::int64_t>(bytes, array.count);
  if (array.type == 'i') return widened<std::int32_t>(bytes, array.count);
  return widened<std::uint8_t>(bytes, array.count);
}

}  // namespace sinew::formats::fbx
