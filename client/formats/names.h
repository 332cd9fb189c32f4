#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

// The names that files give to their objects, joints, materials and clips.
namespace sinew::formats {

/// As it is, unless it has control characters or is not UTF-8. Then it is escaped.
[[nodiscard]] std::string legible(std::string_view name);

/// Hands out each name once, made legible, and numbers the repeats.
class UniqueNames {
 public:
  std::string take(std::string_view wanted, const std::string& if_empty = {});

 private:
  std::map<std::string, int> repeats_;
};

/// The first few, and how many more there are.
[[nodiscard]] std::string some_of(std::span<const std::string> names);

/// The first few, with their numbers.
[[nodiscard]] std::string clips_in_words(std::span<const std::string> clips);

/// By its name; else by that name in any case, with or without Blender's "Armature|" before it;
/// else by its number. Throws InputError, naming `file` and listing some, if there is no such clip.
[[nodiscard]] int find_clip(std::span<const std::string> clips, const std::string& wanted,
                            const std::string& file);

}  // namespace sinew::formats
