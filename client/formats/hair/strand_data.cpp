#include <cstring>
#include <numeric>

#include "client/formats/binary_file.h"
#include "client/formats/hair/codecs.h"

// The .data files of USC-HairSalon and later research sets: a 32-bit count of strands, and for each
// strand a 32-bit count of points and then their coordinates as floats.
namespace sinew::formats {
namespace {

constexpr std::uint64_t kStrandCountBytes = 4;
constexpr std::uint64_t kStrandPointBytes = 12;

/// The format has no signature, so a file of another sort shows only as counts that do not fit.
[[noreturn]] void refuse_strand_data(const std::string& name, std::string_view cause) {
  throw InputError(
      fmt::format("{}: {}. Check that it is a binary strand file as in USC-HairSalon, and copy it "
                  "again.",
                  name, cause));
}

std::uint64_t strand_data_count(std::string_view bytes, std::uint64_t offset,
                                const std::string& name) {
  std::uint32_t count = 0;
  if (offset + sizeof count > bytes.size()) refuse_strand_data(name, "the file is cut off");
  std::memcpy(&count, bytes.data() + offset, sizeof count);
  if (count > kMostFilePoints) {
    refuse_strand_data(name, fmt::format("the count at byte {} is {}, and the limit is {}", offset,
                                         count, kMostFilePoints));
  }
  return count;
}

}  // namespace

void check_strand_data_start(std::string_view start, const std::string& name) {
  if (strand_data_count(start, 0, name) == 0) refuse_strand_data(name, "it counts no strands");
  strand_data_count(start, kStrandCountBytes, name);
}

Geometry parse_strand_data(std::string_view bytes, const std::string& name, Warnings& warnings) {
  const std::uint64_t strands = strand_data_count(bytes, 0, name);
  std::uint64_t end = kStrandCountBytes;
  std::uint64_t total = 0;
  for (std::uint64_t strand = 0; strand < strands; ++strand) {
    const std::uint64_t count = strand_data_count(bytes, end, name);
    total += count;
    end += kStrandCountBytes + count * kStrandPointBytes;
    if (end > bytes.size()) {
      refuse_strand_data(
          name, fmt::format("the file is cut off or damaged: strand {} of {} claims {} points, "
                            "which would end past its {} bytes",
                            strand, strands, count, bytes.size()));
    }
  }
  if (end < bytes.size()) {
    refuse_strand_data(
        name, fmt::format("its {} strands end at byte {} of {}", strands, end, bytes.size()));
  }
  BinaryFile{bytes, name}.require_point_count(total);

  Geometry hair{.source = name, .kind = Kind::kCurves, .points = Points(3, total)};
  hair.corners.resize(total);
  std::iota(hair.corners.begin(), hair.corners.end(), 0);
  for (std::uint64_t offset = kStrandCountBytes; offset < end;) {
    const std::uint64_t count = strand_data_count(bytes, offset, name);
    offset += kStrandCountBytes;
    if (count == 0) continue;
    std::memcpy(&hair.points(0, hair.offsets.back()), &bytes[offset], count * kStrandPointBytes);
    hair.offsets.push_back(hair.offsets.back() + static_cast<std::int32_t>(count));
    offset += count * kStrandPointBytes;
  }
  if (const std::uint64_t empty = strands - hair.element_count(); empty > 0)
    warnings.push_back(
        fmt::format("{}: {} strands have no points, and are left out.", name, empty));
  return hair;
}

}  // namespace sinew::formats
