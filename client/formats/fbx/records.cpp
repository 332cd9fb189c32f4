#include "client/formats/fbx/records.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/geometry/errors.h"

namespace sinew::formats::fbx {

const Record& Record::operator[](std::string_view child) const {
  static const Record kNone;
  const auto found = std::ranges::find(children, child, &Record::name);
  return found != children.end() ? *found : kNone;
}

double Record::number(std::size_t field, double otherwise) const {
  if (field >= fields.size()) return otherwise;
  if (const auto* whole = std::get_if<std::int64_t>(&fields[field]))
    return static_cast<double>(*whole);
  const auto* real = std::get_if<double>(&fields[field]);
  return real != nullptr ? *real : otherwise;
}

std::int64_t Record::integer(std::size_t field, std::int64_t otherwise) const {
  const auto* whole = field < fields.size() ? std::get_if<std::int64_t>(&fields[field]) : nullptr;
  return whole != nullptr ? *whole : otherwise;
}

std::string_view Record::text(std::size_t field) const {
  const auto* own = field < fields.size() ? std::get_if<std::string_view>(&fields[field]) : nullptr;
  return own != nullptr ? *own : std::string_view();
}

void refuse_damaged(const std::string& name, std::string_view cause) {
  throw InputError(fmt::format("{}: {}. Copy or export it again.", name, cause));
}

}  // namespace sinew::formats::fbx
