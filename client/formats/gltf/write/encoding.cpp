#include "client/formats/gltf/write/encoding.h"

#include <google/protobuf/stubs/strutil.h>

#include <algorithm>

#include "client/formats/binary_file.h"
#include "client/formats/gltf/accessors.h"
#include "client/formats/gltf/compression.h"
#include "client/formats/gltf/images.h"
#include "client/formats/gltf/nodes.h"
#include "client/formats/gltf/write/references.h"
#include "client/formats/pixels.h"

namespace sinew::formats::gltf {
namespace {

constexpr int kVertexBuffer = 34962;
constexpr int kIndexBuffer = 34963;

std::size_t in_whole_words(std::size_t bytes) { return (bytes + 3) / 4 * 4; }

/// The new buffer, and its views.
class Packer {
 public:
  Packer(const Document& document, const Writing& writing) : writing_(writing) {
    bytes_.reserve(std::min(document.stored_bytes(), kMostBytes));
    if (can_renumber(document.json, "bufferViews")) return;
    for (const int index : document.spare_views()) {
      const Json& view = document.item("bufferViews", index);
      kept_[index] = view;
      kept_[index].update(place(document.bytes_of(view)));
    }
  }

  int add(std::string_view bytes, int target = 0, std::size_t stride = 0) {
    while (kept_.contains(next_)) ++next_;
    Json& view = kept_[next_] = place(bytes);
    if (target != 0) view["target"] = target;
    if (stride != 0) view["byteStride"] = stride;
    return next_;
  }

  /// For a side file, which counts towards the limit too.
  void count(std::size_t size) {
    counted_ += size;
    if (counted_ <= kMostBytes) return;
    throw InputError(printable(writing_.path.string()) +
                     ": this is over 2 GiB, which is too large for glTF. Write it as .ply.");
  }

  /// Puts the views in the JSON, and returns the buffer.
  std::string finish(Json& json) && {
    Json& views = json["bufferViews"] = Json::array();
    for (const auto& [index, view] : kept_) {
      while (std::ssize(views) <= index) views.push_back(view);
    }
    if (!bytes_.empty()) json["buffers"][0]["byteLength"] = bytes_.size();
    return std::move(bytes_);
  }

 private:
  static constexpr std::size_t kMostBytes = (std::size_t{2} << 30) - 1;

  Json place(std::string_view bytes) {
    count(in_whole_words(bytes.size()));
    Json view = {{"buffer", 0}, {"byteOffset", bytes_.size()}, {"byteLength", bytes.size()}};
    bytes_ += bytes;
    bytes_.resize(in_whole_words(bytes_.size()));
    return view;
  }

  const Writing& writing_;
  std::map<int, Json> kept_;
  int next_ = 0;
  std::string bytes_;
  std::size_t counted_ = 0;
};

struct AccessorUse {
  int target = 0;
  bool needs_bounds = false;
};

std::map<int, AccessorUse> uses_of_accessors(const Json& json) {
  std::map<int, AccessorUse> uses;
  const auto add_vertices = [&](const Json& attributes) {
    for (auto entry = attributes.begin(); attributes.is_object() && entry != attributes.end();
         ++entry) {
      AccessorUse& use = uses[as_index(*entry)];
      use = {kVertexBuffer, use.needs_bounds || entry.key() == "POSITION"};
    }
  };
  for (const Json& mesh : list_in(json, "meshes")) {
    for (const Json& primitive : list_in(mesh, "primitives")) {
      add_vertices(member(primitive, "attributes"));
      std::ranges::for_each(list_in(primitive, "targets"), add_vertices);
      uses[index_in(primitive, "indices")].target = kIndexBuffer;
    }
  }
  for (const Json& animation : list_in(json, "animations")) {
    for (const Json& sampler : list_in(animation, "samplers"))
      uses[index_in(sampler, "input")].needs_bounds = true;
  }
  return uses;
}

void pack_accessor(Document& document, int index, const AccessorUse& use, Packer& packer) {
  document.forget_claims();  // The packer has a limit of its own.
  Elements elements = read_elements(document, index, "data");
  Json& accessor = document.item("accessors", index);
  if (use.needs_bounds || accessor.contains("min") || accessor.contains("max"))
    std::tie(accessor["min"], accessor["max"]) = bounds_of(elements);
  if (storage_of(document, index) == Storage::kSparse) {
    if (!accessor.contains("sparse") || elements.bytes.empty()) return;
    set_elements(document, index, std::move(elements), Storage::kSparse);
    for (const char* part : {"indices", "values"}) {
      Json& view = accessor["sparse"][part]["bufferView"];
      view = packer.add(document.bytes_of(document.item("bufferViews", as_index(view))));
    }
    return;
  }
  // Each vertex must start on a multiple of four bytes.
  const std::size_t size = elements.element_size();
  const std::size_t stride = use.target == kVertexBuffer ? in_whole_words(size) : 0;
  if (stride > size) {
    std::string padded(elements.count() * stride, '\0');
    for (std::size_t k = 0; k * stride < padded.size(); ++k)
      elements.bytes.copy(&padded[k * stride], size, k * size);
    elements.bytes = std::move(padded);
  }
  accessor.erase("byteOffset");
  accessor.erase("sparse");
  accessor["bufferView"] = packer.add(elements.bytes, use.target, stride);
}

/// One pixel that leaves a material as it would be with no texture.
std::string stand_in_for(const Json& json, int image) {
  bool is_normal_map = false;
  for_each_member(member(json, "materials"), [&](const std::string& key, const Json& value) {
    if (key != "normalTexture" && !key.ends_with("NormalTexture")) return;
    const int texture = index_in(value, "index");
    is_normal_map |= texture >= 0 && texture < count_in(json, "textures") &&
                     index_in(list_in(json, "textures")[texture], "source") == image;
  });
  const std::uint8_t level = is_normal_map ? 128 : 255;
  return as_png({1, 1, {level, level, 255, 255}});
}

void pack_images(Document& document, const Writing& writing, Packer& packer, OutputFile& file) {
  std::set<std::string> missing;
  for (int index = 0; index < count_in(document.json, "images"); ++index) {
    Json& image = document.item("images", index);
    const std::string_view uri = text_in(image, "uri");
    if (uri.starts_with("http://") || uri.starts_with("https://")) continue;
    const bool is_file = !uri.empty() && !uri.starts_with("data:");
    const std::string stem = image_stem(document, index);
    std::string bytes = image_bytes(document, index).value_or("");
    if (!image_type(bytes)) {
      if (const std::optional<Pixels> pixels = decode_pixels(bytes)) {
        bytes = as_png(*pixels);
      } else if (bytes.empty() || !image.contains("mimeType")) {
        missing.insert(printable(is_file ? uri : stem));
        bytes = stand_in_for(document.json, index);
      }
    }
    const std::optional<ImageType> type = image_type(bytes);
    if (type) image["mimeType"] = type->mime;
    if (is_file && !image.contains("name")) image["name"] = stem;
    image.erase("uri");
    image.erase("bufferView");
    // A .gltf keeps beside it the pictures that were files, and so those from other formats too.
    if (!type || extension_of(writing.path) != ".gltf" || !(is_file || document.path().empty())) {
      image["bufferView"] = packer.add(bytes);
      continue;
    }
    packer.count(bytes.size());
    file.companions.push_back(companion_of(writing.path, stem + type->extension, std::move(bytes)));
    std::string address;
    for (const unsigned char c : file.companions.back().path.filename().string()) {
      const bool is_plain = std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
      address += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
    }
    image["uri"] = address;
  }
  if (missing.empty()) return;
  warn(writing, fmt::format("the input's textures {} are missing or are not images, so each has a "
                            "blank in its place",
                            fmt::join(missing, ", ")));
}

void declare_extensions(Json& json) {
  const std::set<std::string> present = extensions_in(json);
  const auto is_gone = [&](const Json& name) {
    const std::string_view own = as_text(name);
    return !present.contains(std::string(own)) &&
           (own == kDraco || own == kInstancing || std::ranges::count(kMeshoptExtensions, own) > 0);
  };
  Json::array_t used = list_in(json, "extensionsUsed");
  Json::array_t required = list_in(json, "extensionsRequired");
  const auto add = [](Json::array_t& names, const Json& name) {
    if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
  };
  for (const std::string& name : present) add(used, name);
  for (const Json& name : required) add(used, name);
  for (const Json& name : used) {
    if (as_text(name) == kQuantization) add(required, name);
  }
  std::erase_if(used, is_gone);
  std::erase_if(required, is_gone);
  json["extensionsUsed"] = used;
  json["extensionsRequired"] = required;
}

/// glTF allows none.
void erase_empty_lists(Json& json) {
  const auto erase_in = [](Json& owner) {
    if (!owner.is_object()) return;
    std::erase_if(owner.get_ref<Json::object_t&>(), [](const auto& entry) {
      return entry.first != "extras" && entry.second.is_array() && entry.second.empty();
    });
  };
  erase_in(json);
  for (const char* list : {"scenes", "nodes", "meshes"})
    std::ranges::for_each(items_in(json, list), erase_in);
  for (Json& mesh : items_in(json, "meshes"))
    std::ranges::for_each(items_in(mesh, "primitives"), erase_in);
}

void warn_of_what_is_not_copied(const Document& document, const Writing& writing) {
  for (const std::string& extension : document.compressions())
    warn(writing, fmt::format("it is written uncompressed, without the input's {}", extension));
  if (document.has_further_chunks()) warn(writing, "it drops the input's further binary chunks");
  for_each_member(
      member(document.json, "extensions"), [&](const std::string& key, const Json& uri) {
        if (key == "uri" && uri.is_string() && !as_text(uri).starts_with("data:") &&
            as_text(uri).find("://") == std::string_view::npos)
          warn(writing,
               fmt::format("an extension names the file {:?}, which is not copied", as_text(uri)));
      });
}

std::string text_of(const Json& json, int indent) {
  return json.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

std::string as_glb(const Json& json, std::string buffer) {
  std::string text = text_of(json, -1);
  text.resize(in_whole_words(text.size()), ' ');
  const auto word = [](std::size_t number) { return static_cast<std::uint32_t>(number); };
  const std::size_t length = 20 + text.size() + (buffer.empty() ? 0 : 8 + buffer.size());
  std::string start = "glTF";
  append_bytes(std::array{word(2), word(length), word(text.size())}, start);
  start += "JSON" + text;
  if (buffer.empty()) return start;
  append_bytes(std::array{word(buffer.size())}, start);
  start.append("BIN\0", 4);
  buffer.insert(0, start);
  return buffer;
}

std::string as_gltf(Json& json, std::string_view buffer) {
  constexpr std::size_t kAtOnce = std::size_t{3} << 20;
  if (buffer.empty()) return text_of(json, 2) + '\n';
  std::string uri = "data:application/octet-stream;base64,";
  for (std::size_t first = 0; first < buffer.size(); first += kAtOnce) {
    const std::string_view bytes = buffer.substr(first, kAtOnce);
    std::string text;
    google::protobuf::Base64Escape({bytes.data(), bytes.size()}, &text);
    uri += text;
  }
  json["buffers"][0]["uri"] = std::move(uri);
  return text_of(json, 2) + '\n';
}

}  // namespace

OutputFile encode(Document& document, const Writing& writing) {
  Json& json = document.json;
  const std::string extension = extension_of(writing.path);
  if (extension == ".vrm") {
    if (!has_extension(json, "VRM") && !has_extension(json, "VRMC_vrm") &&
        extension_of(document.path()) != ".vrm") {
      throw InputError(printable(writing.path.string()) +
                       ": a VRM needs an avatar's metadata, which only a copy or a deformation of "
                       "a VRM has. Write it as .glb.");
    }
    set_vrm_facing(document, Facing::kAsVrm);
  }
  warn_of_what_is_not_copied(document, writing);
  if (can_renumber(json, "accessors")) keep_items(json, "accessors", used_items(json, "accessors"));
  OutputFile file{writing.path};
  Packer packer(document, writing);
  std::map<int, AccessorUse> uses = uses_of_accessors(json);
  for (int accessor = 0; accessor < count_in(json, "accessors"); ++accessor)
    pack_accessor(document, accessor, uses[accessor], packer);
  pack_images(document, writing, packer, file);
  std::string buffer = std::move(packer).finish(json);
  declare_extensions(json);
  erase_empty_lists(json);
  file.bytes = extension == ".gltf" ? as_gltf(json, buffer) : as_glb(json, std::move(buffer));
  return file;
}

}  // namespace sinew::formats::gltf
