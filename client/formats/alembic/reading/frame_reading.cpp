#include "client/formats/alembic/reading/frame_reading.h"

#include <fmt/format.h>

#include "client/formats/binary_file.h"
#include "core/geometry/errors.h"

namespace sinew::formats::alembic {

std::string FrameReading::subject() const {
  const std::string& file = scene_.archive().file->name();
  return path_.empty() ? file : fmt::format("{}:{}", file, printable(path_));
}

void FrameReading::warn(const std::string& cause) {
  if (told_.insert(cause).second) warnings_.push_back(fmt::format("{}: {}", subject(), cause));
}

void FrameReading::refuse(std::string_view cause) const {
  throw InputError(fmt::format("{}: {}. Export it again.", subject(), cause));
}

void FrameReading::spend(std::uint64_t bytes) {
  constexpr std::uint64_t kAllowed = std::uint64_t{2} << 30;
  constexpr std::uint64_t kAllowedPerByte = 16;
  const OgawaReader& file = *scene_.archive().file;
  const std::uint64_t most = kAllowed + kAllowedPerByte * file.size();
  spent_ += bytes;
  if (spent_ <= most) return;
  throw InputError(fmt::format(
      "{}: one frame of it would take over {} MiB. Export fewer of its objects or instances.",
      file.name(), most >> 20));
}

std::size_t FrameReading::spend_on(const Property& property, const Sample& sample) {
  const std::size_t count = number_count(property, sample);
  if (count > kMostFileCorners)
    refuse(fmt::format("one of its arrays has over {} numbers", kMostFileCorners));
  spend(count * (is_text(property.pod) ? sizeof(float) + 4 : sizeof(float)));
  return count;
}

}  // namespace sinew::formats::alembic
