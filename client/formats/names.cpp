#include "client/formats/names.h"

#include <fmt/format.h>
#include <google/protobuf/stubs/common.h>

#include <algorithm>
#include <vector>

#include "client/formats/files.h"
#include "client/formats/text.h"
#include "core/geometry/errors.h"

namespace sinew::formats {

std::string legible(std::string_view name) {
  const auto is_control = [](unsigned char c) { return std::iscntrl(c) != 0; };
  const bool is_text =
      std::ranges::none_of(name, is_control) && google::protobuf::internal::IsStructurallyValidUTF8(
                                                    name.data(), static_cast<int>(name.size()));
  return is_text ? std::string(name) : printable(name);
}

std::string UniqueNames::take(std::string_view wanted, const std::string& if_empty) {
  const std::string stem = wanted.empty() ? if_empty : legible(wanted);
  std::string name = stem;
  while (!repeats_.try_emplace(name, 1).second) name = fmt::format("{}_{}", stem, ++repeats_[stem]);
  return name;
}

std::string some_of(std::span<const std::string> names) {
  constexpr std::size_t kMostNamed = 12;
  const std::size_t named = std::min(names.size(), kMostNamed);
  return fmt::format("{}{}", fmt::join(names.first(named), ", "),
                     named < names.size() ? fmt::format(" and {} more", names.size() - named) : "");
}

std::string clips_in_words(std::span<const std::string> clips) {
  std::vector<std::string> numbered(clips.size());
  for (std::size_t k = 0; k < clips.size(); ++k) numbered[k] = fmt::format("{} {:?}", k, clips[k]);
  return some_of(numbered);
}

int find_clip(std::span<const std::string> clips, const std::string& wanted,
              const std::string& file) {
  const std::string loosely = lower_case(wanted);
  std::vector<int> alike;
  int numbered = -1;
  for (int k = 0; k < std::ssize(clips); ++k) {
    if (clips[k] == wanted) return k;
    const std::string name = lower_case(clips[k]);
    if (name == loosely || name.ends_with('|' + loosely)) alike.push_back(k);
    if (std::to_string(k) == wanted) numbered = k;
  }
  if (alike.size() == 1) return alike.front();
  if (numbered >= 0) return numbered;
  throw InputError(fmt::format("{}: there is no clip {:?}. {}.", file, wanted,
                               clips.empty()
                                   ? "It has no animation, so name none"
                                   : "Give the number or name of one of " + clips_in_words(clips)));
}

}  // namespace sinew::formats
