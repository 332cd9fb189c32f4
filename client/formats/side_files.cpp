#include "client/formats/side_files.h"

#include <algorithm>
#include <span>

#include "client/formats/formats.h"
#include "client/formats/input_limits.h"
#include "client/formats/text.h"
#include "core/geometry/errors.h"

namespace sinew::formats {
namespace {

std::optional<std::filesystem::path> file_in_any_case(
    std::filesystem::path place, std::span<const std::filesystem::path> names) {
  std::error_code error;
  for (const std::filesystem::path& name : names) {
    std::filesystem::path next = place / name;
    if (!exists(next, error)) {
      const std::string wanted = lower_case(name.string());
      std::set<std::filesystem::path> matches;
      for (std::filesystem::directory_iterator entry(place / ".", error), end;
           !error && entry != end; entry.increment(error)) {
        if (lower_case(entry->path().filename().string()) == wanted)
          matches.insert(entry->path().filename());
      }
      if (matches.empty()) return std::nullopt;
      next = place / *matches.begin();
    }
    place = next;
  }
  return is_regular_file(place, error) ? std::optional(place) : std::nullopt;
}

std::string as_one_plain_word(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '-'; }, '_');
  if (name.starts_with('-') || name.starts_with('.')) name.front() = '_';
  return name;
}

}  // namespace

std::optional<std::filesystem::path> find_named_file(const std::filesystem::path& folder,
                                                     std::string_view name) {
  constexpr std::size_t kLongestPath = 4096;
  constexpr std::size_t kDeepestTail = 4;
  if (name.size() > kLongestPath) return std::nullopt;
  if (name.size() > 2 && name.starts_with('"') && name.ends_with('"'))
    name = name.substr(1, name.size() - 2);
  std::string plain(name);
  std::ranges::replace(plain, '\\', '/');
  const std::filesystem::path path = plain;
  const std::vector<std::filesystem::path> names(path.begin(), path.end());
  std::optional<std::filesystem::path> found = file_in_any_case(folder, names);
  for (std::size_t tail = std::min(names.size(), kDeepestTail + 1); !found && tail-- > 1;)
    found = file_in_any_case(folder, std::span(names).last(tail));
  return found;
}

bool are_in_one_folder(const std::filesystem::path& first, const std::filesystem::path& second) {
  std::error_code error;
  return equivalent(first.parent_path() / ".", second.parent_path() / ".", error);
}

std::optional<std::string> read_image_file(const std::filesystem::path& path,
                                           std::uintmax_t most_bytes) {
  const StartCheck require_image = [&](std::string_view start, const std::string& name) {
    if (image_extension(start, path).empty()) throw InputError(name + ": it is not an image.");
  };
  try {
    std::string bytes = read_within(path, most_bytes, "textures", require_image);
    require_image(bytes, path);
    return bytes;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::optional<Texture> TextureFiles::read(const std::filesystem::path& folder,
                                          std::string_view name) {
  const std::optional<std::filesystem::path> path = find_named_file(folder, name);
  if (!path) return std::nullopt;
  const auto [known, is_new] = pictures_.try_emplace(path->lexically_normal());
  if (is_new) {
    known->second = SharedBytes(read_image_file(*path, room_).value_or(""));
    room_ -= std::min<std::uintmax_t>(room_, known->second->size());
  }
  if (known->second->empty()) return std::nullopt;
  Texture texture{path->filename().string(), known->second};
  if (!path->has_extension()) texture.name += image_extension(*texture.bytes, *path);
  return texture;
}

std::string SideFiles::add(const std::string& name, std::string bytes) {
  return add_in("", name, std::move(bytes));
}

std::string SideFiles::add(const Texture& texture) {
  const auto [known, is_new] = textures_.try_emplace({texture.name, texture.bytes});
  if (is_new) known->second = add_in("textures/", texture.name, *texture.bytes);
  return known->second;
}

std::string SideFiles::add_in(const std::string& folder, const std::string& name,
                              std::string bytes) {
  constexpr std::size_t kLongestName = 120;
  const std::filesystem::path plain =
      as_one_plain_word(name.substr(name.size() - std::min(name.size(), kLongestName)));
  OutputFile file = companion_of(
      owner_, folder + without_hash(plain.stem()) + plain.extension().string(), std::move(bytes));
  const std::filesystem::path place = file.path;
  files_.try_emplace(place, std::move(file));
  return folder + place.filename().string();
}

OutputFile SideFiles::finish(std::string bytes_of_owner) && {
  OutputFile owner{owner_, std::move(bytes_of_owner)};
  owner.companions.reserve(files_.size());
  for (auto& [place, file] : files_) owner.companions.push_back(std::move(file));
  return owner;
}

}  // namespace sinew::formats
