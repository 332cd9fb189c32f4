#include "client/formats/gltf/file.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "client/formats/files.h"
#include "client/formats/input_limits.h"
#include "client/formats/text.h"
#include "core/geometry/errors.h"

namespace sinew::formats {
namespace {

constexpr std::int64_t kMostGltfNumbers = std::int64_t{1} << 29;
constexpr int kDeepestGltfJson = 200;

template <class Number>
Number load_unaligned(const void* bytes) {
  Number number;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

template <class Integer>
double integer_component(const unsigned char* bytes, bool is_normalized) {
  const double number = load_unaligned<Integer>(bytes);
  return is_normalized ? std::max(number / std::numeric_limits<Integer>::max(), -1.0) : number;
}

double component_at(const unsigned char* bytes, int type, bool is_normalized) {
  switch (type) {
    case TINYGLTF_COMPONENT_TYPE_BYTE:
      return integer_component<std::int8_t>(bytes, is_normalized);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
      return integer_component<std::uint8_t>(bytes, is_normalized);
    case TINYGLTF_COMPONENT_TYPE_SHORT:
      return integer_component<std::int16_t>(bytes, is_normalized);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
      return integer_component<std::uint16_t>(bytes, is_normalized);
    case TINYGLTF_COMPONENT_TYPE_INT:
      return integer_component<std::int32_t>(bytes, is_normalized);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
      return integer_component<std::uint32_t>(bytes, is_normalized);
    case TINYGLTF_COMPONENT_TYPE_FLOAT:
      return load_unaligned<float>(bytes);
    default:
      return load_unaligned<double>(bytes);
  }
}

struct StridedBytes {
  const unsigned char* first = nullptr;
  std::size_t stride = 0;

  const unsigned char* operator[](std::size_t element) const { return first + element * stride; }
};

/// `count` elements of `size` bytes, once they are known to lie inside their view and buffer.
StridedBytes bounded_bytes(const GltfFile& file, int view_index, std::size_t offset,
                           std::size_t count, std::size_t size, const std::string& what) {
  const auto& view = file.item(file.model().bufferViews, view_index, "buffer view");
  const auto& data = file.item(file.model().buffers, view.buffer, "buffer").data;
  if (view.byteOffset > data.size() || view.byteLength > data.size() - view.byteOffset)
    file.refuse(fmt::format("buffer view {} runs past the end of its buffer", view_index));
  const std::size_t stride = view.byteStride == 0 ? size : view.byteStride;
  if (stride < size) file.refuse(fmt::format("{} has elements wider than its stride", what));
  if (count == 0) return {};
  if (offset > view.byteLength || size > view.byteLength - offset ||
      count - 1 > (view.byteLength - offset - size) / stride) {
    file.refuse(fmt::format("{} runs past the end of buffer view {}", what, view_index));
  }
  return {data.data() + view.byteOffset + offset, stride};
}

/// tinygltf copies "extras" by recursion, so depth alone would overflow the stack.
bool nests_too_deeply(std::string_view json) {
  int depth = 0;
  bool is_quoted = false;
  for (std::size_t i = 0; i < json.size() && depth <= kDeepestGltfJson; ++i) {
    const char c = json[i];
    if (c == '\\') ++i;
    if (c == '"') is_quoted = !is_quoted;
    if (!is_quoted && (c == '[' || c == '{')) ++depth;
    if (!is_quoted && (c == ']' || c == '}')) --depth;
  }
  return depth > kDeepestGltfJson;
}

/// The JSON chunk. tinygltf's own check of the binary chunk's length is eight bytes short.
std::string_view json_of_glb(const GltfFile& file, std::string_view bytes) {
  const auto number_at = [&](std::size_t offset) -> std::size_t {
    if (offset + 4 > bytes.size()) file.refuse("it is cut short");
    return load_unaligned<std::uint32_t>(bytes.data() + offset);
  };
  if (number_at(4) != 2) file.refuse(fmt::format("it is glTF version {}", number_at(4)));
  const std::size_t json_end = 20 + number_at(12);
  const std::size_t end = json_end < number_at(8) ? json_end + 8 + number_at(json_end) : json_end;
  if (std::max(end, number_at(8)) > bytes.size()) file.refuse("it is cut short");
  return bytes.substr(20, json_end - 20);
}

/// tinygltf reads a + in an address as a space, so a space in `name` may stand for either.
std::filesystem::path gltf_neighbour(const std::filesystem::path& folder, const std::string& name) {
  std::error_code error;
  if (exists(folder / name, error)) return folder / name;
  for (std::filesystem::directory_iterator entry(folder / ".", error), end; !error && entry != end;
       entry.increment(error)) {
    std::string spaced = entry->path().filename();
    std::ranges::replace(spaced, '+', ' ');
    if (spaced == name) return folder / entry->path().filename();
  }
  return folder / name;
}

/// All of the file system that tinygltf sees.
struct GltfNeighbours {
  std::filesystem::path folder;
  const tinygltf::Model* model = nullptr;
  std::uintmax_t room = 0;  ///< The bytes that its buffers may still have.
  std::string missing;

  /// Empty for a name that leads out of the folder.
  [[nodiscard]] std::filesystem::path find(const std::string& name) const {
    std::filesystem::path path = folder;
    for (const auto& part : std::filesystem::path(name).lexically_normal()) {
      if (part.is_absolute() || part == ".." || part.native().find('\0') != std::string::npos)
        return {};
      path = gltf_neighbour(path, part);
    }
    return path;
  }

  static bool exists(const std::string& name, void* data) {
    auto& self = *static_cast<GltfNeighbours*>(data);
    // Buffers are parsed before their views, and images after.
    if (!self.model->bufferViews.empty()) return false;
    std::error_code error;
    if (is_regular_file(self.find(name), error)) return true;
    if (self.missing.empty()) self.missing = name;
    return false;
  }

  static bool read(std::vector<unsigned char>* out, std::string* /*error*/, const std::string& name,
                   void* data) {
    auto& self = *static_cast<GltfNeighbours*>(data);
    const std::string bytes = read_within(self.find(name), self.room, "the rest of this glTF");
    self.room -= bytes.size();
    out->assign(bytes.begin(), bytes.end());
    return true;
  }
};

/// Those that leave geometry alone, and those that the reader itself deals with.
bool is_known_gltf_extension(const std::string& name) {
  const auto holds = [&](const char* word) { return name.find(word) != std::string::npos; };
  return holds("_materials_") || holds("_texture_") || holds("_lights_") ||
         name == "KHR_mesh_quantization" || name == "KHR_node_visibility" ||
         name == "EXT_mesh_gpu_instancing" || name == "KHR_animation_pointer";
}

/// The start of what tinygltf said, which may quote a whole embedded buffer.
std::string brief_gltf_error(const std::string& error) {
  std::string line = error.substr(0, std::min<std::size_t>(error.find('\n'), 240));
  line.erase(line.find_last_not_of(". ") + 1);
  return printable(line);
}

}  // namespace

GltfFile::GltfFile(const std::filesystem::path& path) : name_(printable(path.string())) {
  const std::string bytes =
      read_within(path, kMostGltfBytes, "glTF", [&](std::string_view start, const std::string&) {
        if (!start.starts_with("glTF") && start.find('\0') != std::string_view::npos)
          refuse("it is neither binary glTF nor JSON");
      });
  const bool is_binary = bytes.starts_with("glTF");
  const std::string_view json =
      is_binary ? json_of_glb(*this, bytes) : without_byte_order_mark(bytes);
  if (nests_too_deeply(json)) refuse("its JSON is nested too deeply");
  const auto holds = [&](std::string_view text) { return json.find(text) != std::string::npos; };
  animates_nodes_by_pointer_ =
      holds("KHR_animation_pointer") && (holds(R"("/nodes/)") || holds(R"("\/nodes\/)"));

  GltfNeighbours neighbours{path.parent_path(), &model_, kMostGltfBytes - bytes.size()};
  tinygltf::TinyGLTF loader;
  loader.SetImageLoader([](auto...) { return true; }, nullptr);
  loader.SetFsCallbacks({.FileExists = GltfNeighbours::exists,
                         .ExpandFilePath = [](const std::string& name, void*) { return name; },
                         .ReadWholeFile = GltfNeighbours::read,
                         .user_data = &neighbours});
  std::string error;
  std::string ignored;
  bool is_loaded = false;
  try {
    is_loaded = is_binary ? loader.LoadBinaryFromMemory(
                                &model_, &error, &ignored,
                                reinterpret_cast<const unsigned char*>(bytes.data()),
                                static_cast<unsigned>(bytes.size()))
                          : loader.LoadASCIIFromString(&model_, &error, &ignored, json.data(),
                                                       static_cast<unsigned>(json.size()), "");
  } catch (const InputError& thrown) {
    throw InputError(fmt::format("{}: {}", name_, thrown.what()));
  } catch (const std::exception& thrown) {
    error = thrown.what();
  }
  for (const std::string& extension : model_.extensionsRequired) {
    if (extension == "KHR_draco_mesh_compression" || extension.ends_with("_meshopt_compression")) {
      throw InputError(fmt::format("{}: it is compressed with {}. Export it without compression.",
                                   name_, printable(extension)));
    }
    if (is_known_gltf_extension(extension)) continue;
    throw InputError(
        fmt::format("{}: it requires {}, which Sinew does not read. Export it without that.", name_,
                    printable(extension)));
  }
  if (!is_loaded && !neighbours.missing.empty()) {
    throw InputError(
        fmt::format("{}: its buffer \"{}\" is not a file in the same folder or below it. Put it "
                    "there, or export a .glb.",
                    name_, brief_gltf_error(neighbours.missing)));
  }
  if (!is_loaded) refuse(fmt::format("it is not valid glTF ({})", brief_gltf_error(error)));
  if (!model_.asset.version.starts_with("2"))
    refuse(fmt::format("it is glTF version {}", brief_gltf_error(model_.asset.version)));
  for (const tinygltf::Buffer& buffer : model_.buffers) buffer_bytes_ += buffer.data.size();
}

void GltfFile::refuse(const std::string& cause) const {
  throw InputError(fmt::format("{}: {}. Export it again, as glTF 2.0.", name_, cause));
}

void GltfFile::claim(std::int64_t numbers) {
  claimed_ += numbers;
  if (claimed_ <= kMostGltfNumbers) return;
  throw InputError(fmt::format("{}: it unpacks to more than {} numbers. Export less of the scene.",
                               name_, kMostGltfNumbers));
}

template <class Number>
Eigen::MatrixX<Number> GltfFile::read(int index, std::string_view use, int width, int count) {
  const tinygltf::Accessor& accessor = item(model_.accessors, index, "accessor");
  const std::string what = fmt::format("accessor {} ({})", index, printable(use));
  const int rows = tinygltf::GetNumComponentsInType(accessor.type);
  const int size = tinygltf::GetComponentSizeInBytes(accessor.componentType);
  if (rows < 1 || size < 1) refuse(what + " is of an unknown type");
  if (width >= 0 && rows != width)
    refuse(fmt::format("{} has {} numbers in each element, not {}", what, rows, width));
  if (count >= 0 && accessor.count != static_cast<std::size_t>(count))
    refuse(fmt::format("{} has {} elements, not {}", what, accessor.count, count));
  const std::size_t element_size = static_cast<std::size_t>(rows) * size;
  StridedBytes dense;
  if (accessor.bufferView != -1) {
    dense = bounded_bytes(*this, accessor.bufferView, accessor.byteOffset, accessor.count,
                          element_size, what);
  } else if (count < 0 && accessor.count > buffer_bytes_) {
    refuse(fmt::format("{} has {} elements, but no data", what, accessor.count));
  }
  const auto columns = static_cast<Eigen::Index>(accessor.count);
  claim(rows * columns);
  Eigen::MatrixX<Number> numbers = Eigen::MatrixX<Number>::Zero(rows, columns);
  const auto store = [&](Eigen::Index column, const unsigned char* bytes) {
    for (int row = 0; row < rows; ++row, bytes += size) {
      const double number = component_at(bytes, accessor.componentType,
                                         accessor.normalized && std::is_floating_point_v<Number>);
      if (!(std::abs(number) <= std::numeric_limits<Number>::max())) {
        refuse(fmt::format("element {} of {} is {}, which is not finite or is too large", column,
                           what, number));
      }
      numbers(row, column) = static_cast<Number>(number);
    }
  };
  if (dense.first != nullptr) {
    for (Eigen::Index column = 0; column < columns; ++column) store(column, dense[column]);
  }
  const auto& sparse = accessor.sparse;
  if (!sparse.isSparse) return numbers;
  const int index_size = tinygltf::GetComponentSizeInBytes(sparse.indices.componentType);
  if (index_size < 1 || sparse.count < 0 || sparse.count > columns)
    refuse(what + " has a sparse part of the wrong type or length");
  const StridedBytes places = bounded_bytes(
      *this, sparse.indices.bufferView, sparse.indices.byteOffset, sparse.count, index_size, what);
  const StridedBytes values = bounded_bytes(
      *this, sparse.values.bufferView, sparse.values.byteOffset, sparse.count, element_size, what);
  for (int i = 0; i < sparse.count; ++i) {
    const double column = component_at(places[i], sparse.indices.componentType, false);
    if (!(column >= 0 && column < static_cast<double>(columns)))
      refuse(fmt::format("{} replaces element {}, but has {}", what, column, columns));
    store(static_cast<Eigen::Index>(column), values[i]);
  }
  return numbers;
}

Eigen::MatrixXf GltfFile::floats(int accessor, std::string_view use, int width, int count) {
  return read<float>(accessor, use, width, count);
}

Eigen::MatrixXi GltfFile::integers(int accessor, std::string_view use, int width, int count) {
  return read<int>(accessor, use, width, count);
}

std::string UniqueNames::take(const std::string& wanted, const std::string& if_empty) {
  const std::string stem = wanted.empty() ? if_empty : printable(wanted);
  std::string name = stem;
  while (!repeats_.try_emplace(name, 1).second) name = fmt::format("{}_{}", stem, ++repeats_[stem]);
  return name;
}

}  // namespace sinew::formats
