#include "client/formats/obj/library_reader.h"

#include <algorithm>
#include <cmath>

#include "client/formats/obj/channels.h"
#include "client/formats/obj/statements.h"

namespace sinew::formats {
namespace {

/// One `newmtl`: the arguments of each keyword, in lower case, under its spelling in the file.
struct MaterialStatement {
  std::string_view spelling;
  std::vector<std::string_view> words;
};
using MaterialStatements = std::map<std::string, MaterialStatement>;

/// Many materials may share a picture, so each is read and decoded once.
struct LibraryPictures {
  TextureFiles files;
  std::map<SharedBytes, PictureTraits> traits;

  const PictureTraits& traits_of(const Texture& map) {
    const auto [known, is_new] = traits.try_emplace(map.bytes);
    if (is_new) known->second = traits_of_picture(*map.bytes);
    return known->second;
  }
};

class MaterialReader {
 public:
  MaterialReader(MaterialStatements statements, std::filesystem::path folder,
                 LibraryPictures& pictures, ExtraNames& extras)
      : left_(std::move(statements)),
        folder_(std::move(folder)),
        pictures_(pictures),
        extras_(extras) {}

  Material read(const std::string& name) && {
    // OBJ has no word for it, and its importers draw both sides.
    Material material{.name = name, .is_double_sided = true};
    material.color_map = take_map("map_kd");
    material.emission_map = take_map("map_ke");
    material.metallic_map = take_map("map_pm");
    material.roughness_map = take_map("map_pr");
    material.occlusion_map = take_map("map_ao");
    material.opacity_map = take_map("map_d");
    material.normal_map = take_normal_map();
    material.color = take_factor("kd", material.color_map, 1).cwiseMin(1);
    material.emission = take_factor("ke", material.emission_map, 0);
    material.metallic = std::min(take_factor("pm", material.metallic_map, 0).x(), 1.0);
    // Blender's rule, so that its roughness comes back.
    const double exponent = std::min(take_numbers("ns").value_or(Vec3::Zero()).x(), 1000.0);
    material.roughness = std::min(
        take_factor("pr", material.roughness_map, 1 - std::sqrt(exponent / 1000)).x(), 1.0);
    const double clear = take_numbers("tr").value_or(Vec3::Zero()).x();
    material.opacity =
        std::clamp(take_numbers("d").value_or(Vec3::Constant(1 - clear)).x(), 0., 1.);
    if (material.opacity < 1 || material.opacity_map) material.alpha = Material::Alpha::kBlend;
    name_what_is_left();
    return material;
  }

 private:
  /// One number stands for three. None is negative.
  static std::optional<Vec3> numbers_of(const std::vector<std::string_view>& words) {
    if (words.empty()) return std::nullopt;
    Vec3 numbers;
    for (int k = 0; k < 3; ++k) {
      const std::optional<double> number = number_in_word(words[words.size() < 3 ? 0 : k]);
      if (!number || !std::isfinite(static_cast<float>(*number))) return std::nullopt;
      numbers[k] = std::max(*number, 0.0);
    }
    return numbers;
  }

  std::optional<Vec3> take_numbers(const std::string& keyword) {
    const auto found = left_.find(keyword);
    if (found == left_.end()) return std::nullopt;
    std::optional<Vec3> numbers = numbers_of(found->second.words);
    if (numbers) left_.erase(found);
    return numbers;
  }

  /// A map multiplies its value. Maya writes zero for a value that has a map, and Blender nothing.
  Vec3 take_factor(const std::string& keyword, const std::optional<Texture>& map, double usual) {
    const std::optional<Vec3> given = take_numbers(keyword);
    if (map && (!given || given->isZero(0))) return Vec3::Ones();
    return given.value_or(Vec3::Constant(usual));
  }

  std::optional<Texture> take_map(const std::string& keyword) {
    const auto found = left_.extract(keyword);
    if (found.empty()) return std::nullopt;
    MapStatement map = parse_map_statement(found.mapped().words);
    if (map.file.empty()) return std::nullopt;
    std::optional<Texture> file = pictures_.files.read(folder_, map.file);
    if (!file) {
      extras_[kUnreadTextures].emplace(map.file);
      return std::nullopt;
    }
    for (const std::string& option : map.other_options) extras_["texture options"].insert(option);
    Texture& texture = map.placement;
    texture.name = std::move(file->name);
    texture.bytes = std::move(file->bytes);
    if (keyword == "map_d" && !map.names_channel && pictures_.traits_of(texture).is_mask_in_alpha)
      texture.channel = 3;
    return std::move(texture);
  }

  /// The format means a height map by `bump`, but most exporters now put a normal map there.
  std::optional<Texture> take_normal_map() {
    if (std::optional<Texture> map = take_map("norm")) return map;
    for (const char* keyword : {"map_bump", "bump"}) {
      std::optional<Texture> map = take_map(keyword);
      if (!map) continue;
      if (!pictures_.traits_of(*map).is_grey) return map;
      extras_["height maps"].insert(map->name);
    }
    return std::nullopt;
  }

  /// Exporters write these values where the artist has set nothing.
  static bool is_unset(const std::string& keyword, const std::vector<std::string_view>& words) {
    const std::optional<Vec3> numbers = numbers_of(words);
    const auto is_among = [&](std::initializer_list<double> values) {
      return numbers && std::ranges::any_of(values, [&](double value) {
               return (numbers->array() == value).all();
             });
    };
    if (keyword == "ka") return is_among({0, 1});
    if (keyword == "ks") return is_among({0, 0.5});
    if (keyword == "ni") return is_among({1, 1.45, 1.5});
    if (keyword == "tf") return is_among({1});
    if (keyword == "pcr") return is_among({0, 0.03});
    return keyword == "illum" ? is_among({1, 2}) : is_among({0});
  }

  void name_what_is_left() {
    for (const auto& [keyword, statement] : left_) {
      if (ObjStatements::is_map(keyword)) {
        extras_["textures"].emplace(parse_map_statement(statement.words).file);
      } else if (!is_unset(keyword, statement.words)) {
        extras_["material settings"].emplace(statement.spelling.substr(0, 40));
      }
    }
  }

  MaterialStatements left_;
  std::filesystem::path folder_;
  LibraryPictures& pictures_;
  ExtraNames& extras_;
};

}  // namespace

std::vector<Material> read_materials(const std::vector<ObjLibrary>& libraries,
                                     std::set<std::string> used, ExtraNames& extras) {
  std::vector<Material> materials;
  LibraryPictures pictures;
  for (const ObjLibrary& library : libraries) {
    if (library.text.empty() && !used.empty()) extras[kUnreadLibraries].insert(library.name);
    ObjStatements statements(library.text);
    for (bool has_more = statements.next(); has_more;) {
      const std::string name = statements.name();
      const bool is_wanted = statements.keyword() == "newmtl" && used.erase(name) > 0;
      MaterialStatements own;
      while ((has_more = statements.next()) && statements.keyword() != "newmtl") {
        if (!is_wanted) continue;
        const auto words = statements.arguments();
        own[statements.keyword()] = {statements.words()[0], {words.begin(), words.end()}};
      }
      if (!is_wanted) continue;
      materials.push_back(
          MaterialReader(std::move(own), library.path.parent_path(), pictures, extras).read(name));
    }
  }
  return materials;
}

}  // namespace sinew::formats
