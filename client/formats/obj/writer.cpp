#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

#include "client/formats/codecs.h"

namespace sinew::formats {
namespace {

/// A name stays one line of text, whatever it holds.
std::string one_line(std::string label) {
  std::ranges::replace_if(
      label, [](unsigned char c) { return c < ' '; }, '_');
  if (label.ends_with('\\')) label.back() = '_';
  return label;
}

/// Appends numbers in their shortest exact form. A buffer on the stack lets fmt skip its checks.
class ObjText {
 public:
  explicit ObjText(std::size_t likely_size) { text_.reserve(likely_size); }

  void add(std::string_view words) { text_ += words; }
  void add(char letter) { text_ += letter; }

  template <class Number>
  void add(char separator, Number number) {
    std::array<char, 32> digits;  // The longest double has 24.
    digits[0] = separator;
    const char* end = fmt::format_to(&digits[1], FMT_COMPILE("{}"), number);
    text_.append(digits.data(), end - digits.data());
  }

  void add_line(std::string_view keyword, const std::string& name) {
    text_ += fmt::format("{} {}\n", keyword, name);
  }

  [[nodiscard]] std::string finish() && { return std::move(text_); }

 private:
  std::string text_;
};

void write_vertices(const Geometry& geometry, const Attribute* colours, ObjText& out) {
  // As many digits as the floats hold, which is more than nine only far from the origin.
  const bool is_far = is_far_from_origin(geometry);
  for (int point = 0; point < geometry.point_count(); ++point) {
    out.add('v');
    const Vec3 position = geometry.position(point);
    for (const double number : position)
      is_far ? out.add(' ', number) : out.add(' ', static_cast<float>(number));
    for (int k = 0; k < 3 && colours != nullptr; ++k)
      out.add(' ', std::get<std::vector<float>>(colours->values)[3L * point + k]);
    out.add('\n');
  }
}

using PoolValue = std::array<float, 3>;

struct PoolValueHash {
  std::size_t operator()(const PoolValue& value) const {
    // Adding zero makes -0 the same bytes as 0, which it equals.
    const PoolValue plain = {value[0] + 0.0F, value[1] + 0.0F, value[2] + 0.0F};
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(&plain), sizeof plain});
  }
};

/// Writes the distinct values, so that UV islands stay joined, and returns each one's number.
std::vector<int> write_pool(const Attribute* attribute, std::string_view keyword, ObjText& out) {
  if (attribute == nullptr) return {};
  const auto& values = std::get<std::vector<float>>(attribute->values);
  std::unordered_map<PoolValue, int, PoolValueHash> numbers;
  std::vector<int> number_of_value(values.size() / attribute->width);
  for (std::size_t index = 0; index < number_of_value.size(); ++index) {
    const auto value = std::span(values).subspan(index * attribute->width, attribute->width);
    PoolValue key{};
    std::ranges::copy(value, key.begin());
    const auto [entry, is_new] = numbers.try_emplace(key, numbers.size() + 1);
    number_of_value[index] = entry->second;
    if (!is_new) continue;
    out.add(keyword);
    for (const float number : value) out.add(' ', number);
    out.add('\n');
  }
  return number_of_value;
}

/// Writes a statement such as `g NAME` whenever an element's label differs from the last.
struct LabelRun {
  std::string_view keyword;
  const Attribute* attribute;
  std::string current;

  void write(int element, ObjText& out) {
    if (attribute == nullptr) return;
    const auto& values = std::get<std::vector<std::int32_t>>(attribute->values);
    const int value = values[element];
    if (element > 0 && value == values[element - 1]) return;
    std::string label =
        attribute->labels.empty() ? std::to_string(value) : one_line(attribute->labels[value]);
    if (label != current) out.add_line(keyword, label);
    current = std::move(label);
  }
};

}  // namespace

std::string write_obj(const Geometry& geometry, AttributeSource& attributes,
                      const std::string& /*name*/) {
  constexpr std::size_t kLettersPerByte = 4;
  ObjText out(kLettersPerByte * geometry.byte_size());
  if (const auto* libraries =
          attributes.take<std::int32_t>("material_library", 1, {Domain::kConstant})) {
    for (const std::string& file : libraries->labels) out.add_line("mtllib", one_line(file));
  }
  write_vertices(geometry, attributes.take<float>("color", 3, {Domain::kPoint}), out);

  const bool is_mesh = geometry.kind == Kind::kMesh;
  const Attribute* uv = attributes.take<float>("uv", 2, {Domain::kPoint, Domain::kCorner});
  const Attribute* normal =
      is_mesh ? attributes.take<float>("normal", 3, {Domain::kPoint, Domain::kCorner}) : nullptr;
  const std::vector<int> uv_numbers = write_pool(uv, "vt", out);
  const std::vector<int> normal_numbers = write_pool(normal, "vn", out);
  const auto labels = [&](const char* name) {
    return attributes.take<std::int32_t>(name, 1, {Domain::kElement});
  };
  std::array<LabelRun, 3> runs = {
      {{"o", labels("object")}, {"g", labels("group")}, {"usemtl", labels("material")}}};

  for (int element = 0; element < geometry.element_count(); ++element) {
    for (LabelRun& run : runs) run.write(element, out);
    out.add(is_mesh ? 'f' : 'l');
    for (int corner = geometry.offsets[element]; corner < geometry.offsets[element + 1]; ++corner) {
      out.add(' ', geometry.corners[corner] + 1);
      if (uv != nullptr)
        out.add('/', uv_numbers[geometry.value_index(uv->domain, element, corner)]);
      if (normal == nullptr) continue;
      if (uv == nullptr) out.add('/');
      out.add('/', normal_numbers[geometry.value_index(normal->domain, element, corner)]);
    }
    out.add('\n');
  }
  return std::move(out).finish();
}

}  // namespace sinew::formats
