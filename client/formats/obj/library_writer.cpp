#include "client/formats/obj/library_writer.h"

#include "client/formats/losses.h"
#include "client/formats/obj/channels.h"
#include "client/formats/obj/spelling.h"
#include "client/formats/obj/statements.h"

namespace sinew::formats {
namespace {

class LibraryWriter {
 public:
  explicit LibraryWriter(SideFiles& files) : files_(files) {}

  void add(const Material& material) {
    const bool is_opaque = material.alpha == Material::Alpha::kOpaque;
    const double gloss = 1 - std::clamp(material.roughness, 0.0, 1.0);
    add_name(material.name);
    add_colour("Kd", material.color);
    // Blender reads these two as a dielectric of that roughness, and they serve Phong shaders too.
    add_colour("Ks", Vec3::Constant(0.5));
    add_number("Ns", 1000 * gloss * gloss);
    add_colour("Ke", material.emission);
    add_number("d", is_opaque ? 1 : material.opacity);
    add_number("illum", 2);
    add_number("Pr", material.roughness);
    add_number("Pm", material.metallic);
    // A map whose value is zero has no effect, but importers would let it replace that value.
    if (!material.color.isZero(0)) add_map("map_Kd", material.color_map);
    if (!material.emission.isZero(0)) add_map("map_Ke", material.emission_map);
    if (material.roughness > 0) add_grey_map("map_Pr", material.roughness_map);
    if (material.metallic > 0) add_grey_map("map_Pm", material.metallic_map);
    if (!is_opaque) add_map("map_d", material.opacity_map, /*names_channel=*/true);
    add_map("map_Bump", material.normal_map);
    if (material.occlusion_map) lost_["occlusion maps"].insert(material.occlusion_map->name);
    if (material.alpha == Material::Alpha::kMask) lost_["alpha cutoffs"].insert(material.name);
  }

  void add_name(const std::string& name) {
    text_ += fmt::format("{}newmtl {}\n", text_.empty() ? "" : "\n", as_obj_name(name));
  }

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const ExtraNames& lost() const { return lost_; }

 private:
  void add_number(std::string_view keyword, double number) {
    text_ += fmt::format("{} {}\n", keyword, static_cast<float>(number));
  }

  void add_colour(std::string_view keyword, const Vec3& colour) {
    const Eigen::Vector3f own = colour.cast<float>();
    text_ += fmt::format("{} {} {} {}\n", keyword, own.x(), own.y(), own.z());
  }

  void add_grey_map(std::string_view keyword, const std::optional<Texture>& map) {
    if (map) add_map(keyword, as_grey_map(*map));
  }

  void add_map(std::string_view keyword, const std::optional<Texture>& map,
               bool names_channel = false) {
    if (!map) return;
    if (map->uv_set != 0) {
      lost_["textures on other UV sets than the first"].insert(map->name);
      return;
    }
    if (map->uv_radians != 0) lost_["rotations of textures"].insert(map->name);
    text_ += keyword;
    const Eigen::Vector2f offset = map->uv_offset.cast<float>();
    const Eigen::Vector2f scale = map->uv_scale.cast<float>();
    if (!offset.isZero(0)) text_ += fmt::format(" -o {} {} 0", offset.x(), offset.y());
    if (!scale.isOnes(0)) text_ += fmt::format(" -s {} {} 1", scale.x(), scale.y());
    if (!map->repeats) text_ += " -clamp on";
    if (names_channel || map->channel != 0)
      text_ += fmt::format(" -imfchan {}", "rgbm"[std::clamp(map->channel, 0, 3)]);
    text_ += fmt::format(" {}\n", files_.add(*map));
  }

  SideFiles& files_;
  std::string text_;
  ExtraNames lost_;
};

}  // namespace

std::string write_library(const Geometry& geometry, const Asset& asset, SideFiles& files,
                          const Writing& writing) {
  std::map<std::string, const Material*> defined;
  for (const Material& material : asset.materials) defined.try_emplace(material.name, &material);
  LibraryWriter library(files);
  bool defines_any = false;
  for (const Part& part : defined.empty() ? std::vector<Part>() : parts_of(geometry)) {
    if (part.role != Part::Role::kMaterial) continue;
    const auto found = defined.find(part.name);
    defines_any = defines_any || found != defined.end();
    found != defined.end() ? library.add(*found->second) : library.add_name(part.name);
  }
  if (!defines_any) return "";
  warn_of_losses(geometry, {.extras = as_extras(library.lost())}, RigFate::kKept, writing);
  return files.add("materials.mtl", library.text());
}

std::string copy_library(const ObjLibrary& library, const std::set<std::string>* kept,
                         SideFiles& files, ExtraNames& lost) {
  std::string text;
  const char* copied = library.text.data();
  TextureFiles textures;
  std::map<std::string_view, std::string> copies;
  bool is_kept = true;
  for (ObjStatements statements(library.text); statements.next();) {
    const std::string keyword = statements.keyword();
    if (keyword == "newmtl") is_kept = kept == nullptr || kept->contains(statements.name());
    if (!is_kept) {
      text.append(copied, statements.whole().begin());
      copied = statements.whole().end();
    }
    if (!is_kept || !ObjStatements::is_map(keyword)) continue;
    const std::string_view name = parse_map_statement(statements.arguments()).file;
    if (name.empty()) continue;
    const auto [copy, is_new] = copies.try_emplace(name, name);
    if (is_new) {
      if (const std::optional<Texture> texture = textures.read(library.path.parent_path(), name)) {
        copy->second = files.add(*texture);
      } else {
        lost[kUnreadTextures].emplace(name);
      }
    }
    text.append(copied, name.begin()).append(copy->second);
    copied = name.end();
  }
  text.append(copied, library.text.data() + library.text.size());
  return files.add(library.path.stem().string() + ".mtl", std::move(text));
}

}  // namespace sinew::formats
