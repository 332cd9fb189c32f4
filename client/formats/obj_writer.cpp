#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "client/formats/codecs.h"

namespace sinew::formats {
namespace {

using Out = fmt::appender;

/// A name stays one line of text, whatever it holds.
std::string one_line(std::string label) {
  std::ranges::replace_if(
      label, [](unsigned char c) { return c < ' '; }, '_');
  if (label.ends_with('\\')) label.back() = '_';
  return label;
}

void write_vertices(const Geometry& geometry, const Attribute* colours, Out out) {
  // As many digits as the floats hold, which is more than nine only far from the origin.
  const bool is_far = is_far_from_origin(geometry);
  for (int point = 0; point < geometry.point_count(); ++point) {
    const Vec3 p = geometry.position(point);
    if (is_far) {
      fmt::format_to(out, FMT_COMPILE("v {} {} {}"), p.x(), p.y(), p.z());
    } else {
      const Eigen::Vector3f q = p.cast<float>();
      fmt::format_to(out, FMT_COMPILE("v {} {} {}"), q.x(), q.y(), q.z());
    }
    if (colours != nullptr) {
      const auto rgb =
          std::span(std::get<std::vector<float>>(colours->values)).subspan(3L * point, 3);
      fmt::format_to(out, " {}", fmt::join(rgb, " "));
    }
    *out++ = '\n';
  }
}

/// Writes the distinct values, so that UV islands stay joined, and returns each one's number.
std::vector<int> write_pool(const Attribute* attribute, std::string_view keyword, Out out) {
  if (attribute == nullptr) return {};
  const auto& values = std::get<std::vector<float>>(attribute->values);
  std::map<std::array<float, 3>, int> numbers;
  std::vector<int> number_of_value;
  for (std::size_t first = 0; first < values.size(); first += attribute->width) {
    const auto value = std::span(values).subspan(first, attribute->width);
    std::array<float, 3> key{};
    std::ranges::copy(value, key.begin());
    const auto [entry, is_new] = numbers.try_emplace(key, numbers.size() + 1);
    if (is_new) fmt::format_to(out, "{} {}\n", keyword, fmt::join(value, " "));
    number_of_value.push_back(entry->second);
  }
  return number_of_value;
}

/// Writes a statement such as `g NAME` whenever an element's label differs from the last.
struct LabelRun {
  std::string_view keyword;
  const Attribute* attribute;
  std::string current;

  void write(int element, Out out) {
    if (attribute == nullptr) return;
    const int value = std::get<std::vector<std::int32_t>>(attribute->values)[element];
    std::string label =
        attribute->labels.empty() ? std::to_string(value) : one_line(attribute->labels[value]);
    if (label != current) fmt::format_to(out, "{} {}\n", keyword, label);
    current = std::move(label);
  }
};

}  // namespace

std::string write_obj(const Geometry& geometry, AttributeSource& attributes,
                      const std::string& /*name*/) {
  fmt::memory_buffer text;
  const Out out(text);
  if (const auto* libraries =
          attributes.take<std::int32_t>("material_library", 1, {Domain::kConstant})) {
    for (const std::string& file : libraries->labels)
      fmt::format_to(out, "mtllib {}\n", one_line(file));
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
    text.push_back(is_mesh ? 'f' : 'l');
    for (int corner = geometry.offsets[element]; corner < geometry.offsets[element + 1]; ++corner) {
      fmt::format_to(out, FMT_COMPILE(" {}"), geometry.corners[corner] + 1);
      if (uv != nullptr)
        fmt::format_to(out, "/{}", uv_numbers[geometry.value_index(uv->domain, element, corner)]);
      if (normal == nullptr) continue;
      fmt::format_to(out, "{}{}", uv != nullptr ? "/" : "//",
                     normal_numbers[geometry.value_index(normal->domain, element, corner)]);
    }
    text.push_back('\n');
  }
  return fmt::to_string(text);
}

}  // namespace sinew::formats
