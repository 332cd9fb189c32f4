#pragma once

#include "client/formats/format.h"
#include "client/formats/gltf/document.h"

namespace sinew::formats::gltf {

/// Adds an asset's materials to a document as they are needed. glTF fixes which channel of which
/// picture each map is, so others are packed into new pictures.
class MaterialWriter {
 public:
  MaterialWriter(Document& document, const Asset& asset, const Writing& writing);

  /// For a mesh with that many UV sets. A label with no material gets a plain one of its name.
  [[nodiscard]] int index_of(const std::string& label, int uv_sets);

 private:
  /// Where red, green, blue and alpha come from. A channel with no texture is full.
  using Recipe = std::array<std::pair<const Texture*, int>, 4>;

  [[nodiscard]] Json material_of(const Material& material, int uv_sets);
  [[nodiscard]] const Texture* usable(const std::optional<Texture>& map, const Texture* partner,
                                      int uv_sets);
  /// `is_ready` if the first texture's own picture will do.
  void set_map(Json& owner, const char* key, const Recipe& recipe, bool is_ready);
  [[nodiscard]] int image_of(const Recipe& recipe, const Texture& first, bool is_ready);
  void drop(const Texture& texture, std::string_view cause);

  Document& document_;
  const Writing& writing_;
  std::map<std::string, const Material*> materials_;
  std::map<std::string, int> indices_;
  std::map<std::vector<std::pair<SharedBytes, int>>, int> images_;
  std::map<std::pair<int, bool>, int> textures_;  // By image, and whether it repeats.
  std::set<std::string> dropped_;
};

}  // namespace sinew::formats::gltf
