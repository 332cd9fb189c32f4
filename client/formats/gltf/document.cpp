#include "client/formats/gltf/document.h"

#include <google/protobuf/stubs/strutil.h>

#include <algorithm>
#include <cstring>

#include "client/formats/gltf/compression.h"
#include "client/formats/gltf/nodes.h"
#include "client/formats/gltf/side_files.h"
#include "client/formats/input_limits.h"
#include "client/formats/text.h"

namespace sinew::formats::gltf {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostNumbers = std::size_t{1} << 29;
constexpr int kDeepestJson = 200;

/// JSON values are copied and written by recursion, so depth alone would overflow the stack.
bool nests_too_deeply(std::string_view json) {
  int depth = 0;
  bool is_quoted = false;
  for (std::size_t i = 0; i < json.size() && depth <= kDeepestJson; ++i) {
    const char c = json[i];
    if (c == '\\') ++i;
    if (c == '"') is_quoted = !is_quoted;
    if (!is_quoted && (c == '[' || c == '{')) ++depth;
    if (!is_quoted && (c == ']' || c == '}')) --depth;
  }
  return depth > kDeepestJson;
}

struct Chunks {
  std::string_view json;
  std::string_view binary;
  bool has_more = false;
};

Chunks chunks_of(std::string_view bytes) {
  if (!bytes.starts_with("glTF")) return {without_byte_order_mark(bytes)};
  const auto span_at = [&](std::size_t offset, std::size_t size) {
    if (offset + size > bytes.size()) throw Damage("it is cut short");
    return bytes.substr(offset, size);
  };
  const auto number_at = [&](std::size_t offset) -> std::size_t {
    std::uint32_t number = 0;
    std::memcpy(&number, span_at(offset, 4).data(), 4);
    return number;
  };
  if (number_at(4) != 2) throw Damage(fmt::format("it is glTF version {}", number_at(4)));
  bytes = span_at(0, number_at(8));
  Chunks chunks{span_at(20, number_at(12))};
  std::size_t next = 20 + chunks.json.size();
  if (next + 8 <= bytes.size() && span_at(next + 4, 3) == "BIN") {
    chunks.binary = span_at(next + 8, number_at(next));
    next += 8 + chunks.binary.size();
  }
  chunks.has_more = next + 8 < bytes.size();
  return chunks;
}

std::string bytes_of_file(const fs::path& path) {
  return read_within(path, kMostGltfBytes, "glTF", [](std::string_view start, const std::string&) {
    if (!start.starts_with("glTF") && start.find('\0') != std::string_view::npos)
      throw Damage("it is neither binary glTF nor JSON");
  });
}

Json parsed(std::string_view text) {
  if (nests_too_deeply(text)) throw Damage("its JSON is nested too deeply");
  Json json = Json::parse(text);
  const std::string_view version = as_text(member(json, "asset", "version"));
  if (version.empty()) throw Damage("it is not valid glTF (it states no version)");
  if (!version.starts_with('2'))
    throw Damage(fmt::format("it is glTF version {}", printable(version.substr(0, 20))));
  return json;
}

void require_known_extensions(const Document& document) {
  for (const Json& required : list_in(document.json, "extensionsRequired")) {
    const std::string_view name = as_text(required);
    if (is_about_looks(name) || is_of_vrm(name) || name == kDraco || name == kQuantization ||
        name == kInstancing || name == kPointer || name == "KHR_node_visibility" ||
        std::ranges::count(kMeshoptExtensions, name) > 0)
      continue;
    throw InputError(
        fmt::format("{}: it requires {}, which Sinew does not read. Export it without that.",
                    document.name(), printable(name.substr(0, 100))));
  }
}

std::string buffer_beside(const fs::path& owner, std::string_view uri, std::uintmax_t room) {
  const fs::path relative = path_in_uri(uri).lexically_normal();
  const fs::path path = owner.parent_path() / relative;
  if (std::error_code error;
      relative.is_absolute() || *relative.begin() == ".." || !is_regular_file(path, error)) {
    throw InputError(
        fmt::format("{}: its buffer \"{}\" is not a file in the same folder or below it. Put it "
                    "there, or export a .glb.",
                    printable(owner.string()), printable(relative.string().substr(0, 240))));
  }
  try {
    return read_within(path, room, "the rest of this glTF");
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", printable(owner.string()), error.what()));
  }
}

/// Some exporters, those of VRM 0.x above all, write -1 for an index that they leave unset.
void erase_unset_indices(Json& json) {
  const auto erase_in = [](Json& owner, const auto& is_unset) {
    if (owner.is_object()) std::erase_if(owner.get_ref<Json::object_t&>(), is_unset);
  };
  const auto is_minus_one = [](const auto& entry) {
    return entry.first != "extras" && entry.second == -1;
  };
  const auto is_no_index = [](const auto& entry) {
    return !entry.second.is_number() || entry.second < 0;
  };
  for (const char* list : {"nodes", "skins", "textures", "images"}) {
    for (Json& item : items_in(json, list)) erase_in(item, is_minus_one);
  }
  for (Json& accessor : items_in(json, "accessors")) {
    erase_in(accessor, [](const auto& entry) {
      return (entry.first == "bufferView" && entry.second == -1) ||
             (entry.first == "sparse" && size_in(entry.second, "count") == 0);
    });
  }
  for (Json& mesh : items_in(json, "meshes")) {
    for (Json& primitive : items_in(mesh, "primitives")) {
      erase_in(primitive, is_minus_one);
      if (primitive.contains("attributes")) erase_in(primitive["attributes"], is_minus_one);
      for (Json& target : items_in(primitive, "targets")) erase_in(target, is_no_index);
    }
  }
}

std::vector<int> views_unused_by_core(const Json& json) {
  std::set<int> used;
  for (const char* list : {"accessors", "images", "meshes"}) {
    for_each_member(member(json, list), [&](const std::string& key, const Json& value) {
      if (key == "bufferView" && value.is_number()) used.insert(as_index(value));
    });
  }
  std::vector<int> unused;
  for (int view = 0; view < count_in(json, "bufferViews"); ++view) {
    if (!used.contains(view)) unused.push_back(view);
  }
  return unused;
}

}  // namespace

Document::Document() { json["asset"] = {{"version", "2.0"}, {"generator", "Sinew"}}; }

Document::Document(const fs::path& path) : path_(path) {
  const Chunks chunks = chunks_of(storage_.emplace_back(bytes_of_file(path)));
  json = parsed(chunks.json);
  has_further_chunks_ = chunks.has_more;
  require_known_extensions(*this);
  erase_unset_indices(json);
  load_buffers(chunks.binary);
  spare_views_ = views_unused_by_core(json);
  decompress();
  set_vrm_facing(*this, Facing::kAsGltf);
}

void Document::load_buffers(std::string_view binary_chunk) {
  std::uintmax_t room = kMostGltfBytes - storage_.front().size();
  for (const Json& buffer : list_in(json, "buffers")) {
    const std::string_view uri = text_in(buffer, "uri");
    const bool is_fallback = std::ranges::any_of(kMeshoptExtensions, [&](const char* name) {
      return flag_in(member(buffer, "extensions", name), "fallback");
    });
    std::string_view bytes = buffers_.empty() ? binary_chunk : std::string_view();
    if (uri.starts_with("data:")) {
      bytes = storage_.emplace_back(data_in_uri(uri));
    } else if (!uri.empty() && !is_fallback) {
      bytes = storage_.emplace_back(buffer_beside(path_, uri, room));
      room -= bytes.size();
    }
    buffers_.push_back(bytes);
    stored_bytes_ += bytes.size();
  }
  json.erase("buffers");
}

void Document::decompress() {
  for (Json& view : items_in(json, "bufferViews")) {
    for (const char* name : kMeshoptExtensions) {
      if (!has_extension(view, name)) continue;
      view.update(store(decode_meshopt(*this, member(view, "extensions", name))));
      view.erase("byteOffset");
      erase_extension(view, name);
      compressions_.insert(name);
    }
  }
  for (Json& mesh : items_in(json, "meshes")) {
    for (Json& primitive : items_in(mesh, "primitives")) {
      if (!has_extension(primitive, kDraco)) continue;
      decode_draco(*this, primitive);
      erase_extension(primitive, kDraco);
      compressions_.insert(kDraco);
    }
  }
  forget_claims();
}

const Json& Document::item(std::string_view list, int index) const {
  const Json::array_t& items = list_in(json, list);
  const bool exists = index >= 0 && index < std::ssize(items);
  if (exists && items[index].is_object()) return items[index];
  const std::string_view one = list.substr(0, list.size() - (list == "meshes" ? 2 : 1));
  throw Damage(exists ? fmt::format("{} {} is not an object", one, index)
                      : fmt::format("it refers to {} {}, but has {}", one, index, items.size()));
}

Json& Document::item(std::string_view list, int index) {
  return const_cast<Json&>(std::as_const(*this).item(list, index));
}

std::string_view Document::bytes_of(const Json& view) const {
  const int buffer = index_in(view, "buffer");
  if (buffer < 0 || buffer >= std::ssize(buffers_))
    throw Damage(fmt::format("it refers to buffer {}, which it does not have", buffer));
  const std::string_view bytes = buffers_[buffer];
  const std::size_t offset = size_in(view, "byteOffset");
  const std::size_t length = size_in(view, "byteLength");
  if (offset > bytes.size() || length > bytes.size() - offset) {
    throw Damage(fmt::format("a buffer view runs past the end of buffer {}, which has {} bytes",
                             buffer, bytes.size()));
  }
  return bytes.substr(offset, length);
}

Json Document::store(std::string bytes) {
  buffers_.emplace_back(storage_.emplace_back(std::move(bytes)));
  stored_bytes_ += buffers_.back().size();
  return {{"buffer", buffers_.size() - 1}, {"byteLength", buffers_.back().size()}};
}

void Document::claim(std::size_t numbers) const {
  claimed_ += std::min(numbers, kMostNumbers + 1);
  if (claimed_ <= kMostNumbers) return;
  throw InputError(fmt::format("{}: it unpacks to more than {} numbers. Export less of the scene.",
                               name(), kMostNumbers));
}

std::string data_in_uri(std::string_view uri) {
  constexpr std::size_t kAtOnce = std::size_t{1} << 30;  // The decoder counts in 32 bits.
  const std::size_t comma = uri.find(',');
  if (comma == std::string_view::npos) throw Damage("an address starts with data:, and has none");
  if (!uri.substr(0, comma).ends_with(";base64")) return percent_decoded(uri.substr(comma + 1));
  std::string bytes;
  for (std::size_t first = comma + 1; first < uri.size(); first += kAtOnce) {
    const std::string_view text = uri.substr(first, kAtOnce);
    std::string some;
    if (!google::protobuf::Base64Unescape({text.data(), text.size()}, &some))
      throw Damage("its embedded data is not valid Base64");
    bytes += some;
  }
  return bytes;
}

fs::path path_in_uri(std::string_view uri) {
  std::string name = percent_decoded(uri);
  std::ranges::replace(name, '\\', '/');  // As Windows writes paths.
  std::ranges::replace(name, '\0', '?');
  return name;
}

bool is_about_looks(std::string_view extension) {
  const auto holds = [&](const char* word) { return extension.find(word) != std::string::npos; };
  return holds("_materials_") || holds("_texture_") || holds("_lights_");
}

bool is_of_vrm(std::string_view extension) {
  return extension == "VRM" || extension.starts_with("VRMC_");
}

std::set<std::string> extensions_in(const Json& json) {
  std::set<std::string> names;
  for_each_member(json, [&](const std::string& key, const Json& value) {
    if (key != "extensions" || !value.is_object()) return;
    for (const auto& entry : value.get_ref<const Json::object_t&>()) names.insert(entry.first);
  });
  return names;
}

void refuse_damaged(const fs::path& path, std::string_view cause) {
  throw InputError(
      fmt::format("{}: {}. Export it again, as glTF 2.0.", printable(path.string()), cause));
}

void refuse_invalid(const fs::path& path, const Json::exception& error) {
  // It starts with the library's own code, and may end by quoting a whole embedded buffer.
  std::string_view words = error.what();
  words = words.substr(words.find(' ') + 1);
  words = words.substr(0, std::min<std::size_t>(words.find("; last read"), 240));
  refuse_damaged(path, fmt::format("it is not valid glTF ({})", printable(words)));
}

std::vector<fs::path> side_files(const fs::path& path) {
  return naming_the_file(path, [&] {
    const Json json = parsed(chunks_of(bytes_of_file(path)).json);
    std::vector<fs::path> named;
    for_each_member(json, [&](const std::string& key, const Json& value) {
      const std::string_view uri = key == "uri" ? as_text(value) : "";
      if (!uri.empty() && !uri.starts_with("data:"))
        named.push_back(path.parent_path() / path_in_uri(uri));
    });
    return named;
  });
}

}  // namespace sinew::formats::gltf
