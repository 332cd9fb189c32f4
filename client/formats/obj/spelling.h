#pragma once

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

// What the writers of OBJ text share.
namespace sinew::formats {

/// In its shortest exact form. A buffer on the stack lets fmt skip its checks.
template <class Number>
void append_obj_number(char separator, Number number, std::string& out) {
  std::array<char, 32> digits;  // The longest double has 24.
  digits[0] = separator;
  const char* end = fmt::format_to(&digits[1], FMT_COMPILE("{}"), number);
  out.append(digits.data(), end - digits.data());
}

/// A name stays one line of text with no comment in it, whatever it holds.
[[nodiscard]] inline std::string as_obj_name(std::string name) {
  for (std::size_t k = 0; k < name.size(); ++k) {
    const bool starts_word = k == 0 || name[k - 1] == ' ';
    const bool is_last = k + 1 == name.size();
    if (static_cast<unsigned char>(name[k]) < ' ' ||
        (name[k] == '#' && starts_word && (is_last || name[k + 1] == ' ' || name[k + 1] == '#')))
      name[k] = '_';
  }
  name.erase(name.find_last_not_of(' ') + 1);
  if (name.ends_with('\\')) name.back() = '_';
  return name;
}

/// A normal, or a UV and a zero.
using ObjValue = std::array<float, 3>;

struct ObjValueHash {
  std::size_t operator()(const ObjValue& value) const {
    // Adding zero makes -0 the same bytes as 0, which it equals.
    const ObjValue plain = {value[0] + 0.0F, value[1] + 0.0F, value[2] + 0.0F};
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(&plain), sizeof plain});
  }
};

/// The number that each distinct value has in a file.
using ObjValueNumbers = std::unordered_map<ObjValue, int, ObjValueHash>;

/// UV and normal numbers count from 1, and 0 means none.
inline void append_obj_corner(int vertex, int uv, int normal, std::string& out) {
  append_obj_number(' ', vertex, out);
  if (uv > 0) append_obj_number('/', uv, out);
  if (normal == 0) return;
  if (uv == 0) out += '/';
  append_obj_number('/', normal, out);
}

/// What Blender writes for faces with no material. A bare `usemtl` would be passed over.
constexpr std::string_view kNoObjMaterial = "(null)";

}  // namespace sinew::formats
