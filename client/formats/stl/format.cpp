#include "client/formats/format.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "client/formats/assimp/import.h"
#include "client/formats/binary_file.h"
#include "client/formats/input_limits.h"
#include "client/formats/text.h"

// assimp reads the triangles. It would take a text that is cut off as whole, and knows only lower
// case, so the file is checked and tidied first.
namespace sinew::formats {
namespace {

constexpr std::uintmax_t kMostStlBytes = (std::uintmax_t{4} << 30) - 1;
constexpr std::size_t kStlHeaderBytes = 84;
constexpr std::size_t kStlTriangleBytes = 50;
constexpr std::string_view kStlBlanks = " \t\r\n";

struct TidyStl {
  std::string bytes;
  std::uint64_t corner_count = 0;
  std::vector<std::string> solids;
};

std::string_view without_stl_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kStlBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kStlBlanks) + 1);
}

/// Many binary files start with "solid" too, but their count of triangles has a zero byte or fits.
bool is_text_stl(const BinaryFile& file) {
  const std::string_view start = file.bytes.substr(0, 512);
  const std::string_view text = without_stl_blanks(without_byte_order_mark(start));
  return lower_case(std::string(text.substr(0, 5))) == "solid" &&
         start.substr(0, kStlHeaderBytes).find('\0') == std::string_view::npos &&
         (file.bytes.size() < kStlHeaderBytes ||
          file.bytes.size() !=
              kStlHeaderBytes + kStlTriangleBytes * file.header<std::uint32_t>(80));
}

TidyStl tidy_binary_stl(const BinaryFile& file) {
  const std::uint64_t count = file.header<std::uint32_t>(80);
  const std::uint64_t held = (file.bytes.size() - kStlHeaderBytes) / kStlTriangleBytes;
  const std::size_t size = kStlHeaderBytes + kStlTriangleBytes * count;
  if (held < count ||
      (held > count && file.bytes.find_first_not_of('\0', size) != std::string_view::npos)) {
    file.fail(fmt::format(
        "it is cut off or damaged, or is not STL: its header claims {} triangles, and it holds {}",
        count, held));
  }
  TidyStl tidy{std::string(file.bytes.substr(0, size)), 3 * count};
  // With a colour in the header, a triangle's top bit means that it has none of its own. assimp
  // takes that bit to mean that it has one, as it does in other files.
  if (file.bytes.substr(0, 80).find("COLOR=") != std::string_view::npos) {
    for (std::size_t at = kStlHeaderBytes + kStlTriangleBytes - 1; at < size;
         at += kStlTriangleBytes)
      tidy.bytes[at] = static_cast<char>(tidy.bytes[at] ^ 0x80);
  }
  return tidy;
}

TidyStl tidy_text_stl(const BinaryFile& file) {
  TidyStl tidy;
  tidy.bytes.reserve(file.bytes.size());
  bool is_in_solid = false;
  for (std::string_view rest = without_byte_order_mark(file.bytes); !rest.empty();) {
    const auto length = static_cast<std::size_t>(
        std::ranges::find_if(rest, [](char c) { return c == '\r' || c == '\n'; }) - rest.begin());
    const std::string_view own = without_stl_blanks(rest.substr(0, length));
    rest.remove_prefix(std::min(length + 1, rest.size()));
    const std::string line = lower_case(std::string(own));
    if (line.starts_with("solid")) {
      tidy.bytes +=
          fmt::format("{}solid {}\n", is_in_solid ? "endsolid\n" : "", tidy.solids.size());
      tidy.solids.push_back(printable(without_stl_blanks(own.substr(5))));
      is_in_solid = true;
    } else if (line.starts_with("endsolid") || line.starts_with("end solid")) {
      if (std::exchange(is_in_solid, false)) tidy.bytes += "endsolid\n";
    } else if (line.starts_with("facet") && line.find("vertex") == std::string::npos) {
      // The normal is not used, and that of a flat triangle is often written as no number.
      if (is_in_solid) tidy.bytes += "facet normal 0 0 0\n";
    } else {
      for (auto at = line.find("vertex"); at != std::string::npos; at = line.find("vertex", at + 1))
        ++tidy.corner_count;
      if (is_in_solid) (tidy.bytes += line) += '\n';
    }
  }
  if (is_in_solid) file.fail("it is cut off: its last solid has no endsolid");
  return tidy;
}

using StlPoint = std::array<float, 3>;

struct StlPointHash {
  std::size_t operator()(const StlPoint& point) const {
    return std::hash<std::string_view>{}({reinterpret_cast<const char*>(&point), sizeof point});
  }
};

/// Points are numbered as they are first used.
void add_welded_solid(const assimp::Mesh& solid, std::vector<float>& points, Geometry& mesh) {
  std::unordered_map<StlPoint, int, StlPointHash> numbers;
  for (std::size_t at = 0; at < solid.positions.size(); at += 3) {
    const float* own = &solid.positions[at];
    const StlPoint point = {own[0] + 0.0F, own[1] + 0.0F, own[2] + 0.0F};  // -0 becomes 0.
    if (!Eigen::Vector3f(own).allFinite()) {
      throw InputError(fmt::format("{}: triangle {} has a point that is not finite. Repair it.",
                                   mesh.source, mesh.element_count()));
    }
    const auto [found, is_new] = numbers.try_emplace(point, static_cast<int>(points.size() / 3));
    if (is_new) points.insert(points.end(), point.begin(), point.end());
    mesh.corners.push_back(found->second);
    if (mesh.corners.size() % 3 == 0) mesh.offsets.push_back(static_cast<int>(mesh.corners.size()));
  }
}

void add_stl_colors(const std::vector<float>& corner_colors, Geometry& mesh) {
  constexpr std::size_t kNumbersPerTriangle = 12;
  std::vector<float> colors;
  colors.reserve(3 * corner_colors.size() / kNumbersPerTriangle);
  for (std::size_t at = 0; at < corner_colors.size(); at += kNumbersPerTriangle)
    colors.insert(colors.end(), &corner_colors[at], &corner_colors[at + 3]);
  mesh.set_attribute({"color", Domain::kElement, 3, std::move(colors)});
}

Geometry read_stl(const std::filesystem::path& path, Kind /*preferred*/, Warnings& /*warnings*/) {
  const std::string bytes = read_within(path, kMostStlBytes, "STL");
  const BinaryFile file{bytes, printable(path.string())};
  const TidyStl tidy = is_text_stl(file) ? tidy_text_stl(file) : tidy_binary_stl(file);
  if (tidy.corner_count == 0) file.fail("it has no triangles");
  const assimp::Scene scene = assimp::import_scene(tidy.bytes, "stl", file.name);

  Geometry mesh{.source = file.name, .kind = Kind::kMesh};
  std::vector<float> points;
  std::vector<std::int32_t> objects;
  std::vector<std::string> names;
  std::unordered_map<std::string, int> labels;
  for (std::size_t k = 0; k < scene.meshes.size(); ++k) {
    add_welded_solid(scene.meshes[k], points, mesh);
    if (k >= tidy.solids.size() || scene.meshes[k].positions.empty()) continue;
    const std::string name = tidy.solids[k].empty() ? fmt::format("solid_{}", k) : tidy.solids[k];
    const auto [label, is_new] = labels.try_emplace(name, static_cast<int>(names.size()));
    if (is_new) names.push_back(name);
    objects.resize(mesh.element_count(), label->second);
  }
  if (mesh.corners.size() != tidy.corner_count || tidy.corner_count % 3 != 0)
    file.fail("a facet does not have three vertices, or lies outside its solid");
  mesh.set_positions(Points::Map(points.data(), 3, std::ssize(points) / 3).cast<double>());
  if (!names.empty()) mesh.set_attribute({"object", Domain::kElement, 1, objects, names});
  if (scene.meshes.size() == 1 && !scene.meshes[0].color_sets.empty())
    add_stl_colors(scene.meshes[0].color_sets[0], mesh);
  return mesh;
}

}  // namespace

Format stl_format() {
  return {
      .name = "STL", .extensions = {".stl"}, .space = Format::Space::kUnstated, .read = read_stl};
}

}  // namespace sinew::formats
