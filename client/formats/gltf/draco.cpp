#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

#include "client/formats/gltf/accessors.h"
#include "client/formats/gltf/compression.h"

namespace sinew::formats::gltf {
namespace {

constexpr const char* kBadDraco = "its Draco-compressed data is damaged";

/// The larger of the numbers of faces and of points with which a stream begins.
std::size_t count_claimed_by(std::string_view stream) {
  draco::DecoderBuffer buffer;
  buffer.Init(stream.data(), stream.size());
  draco::DracoHeader header{};
  if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok()) throw Damage(kBadDraco);
  const bool is_mesh = header.encoder_type == draco::TRIANGULAR_MESH;
  if (header.version_major != 2 || header.version_minor < 2) {
    throw Damage(fmt::format("its Draco stream is of version {}.{}, and glTF needs 2.2",
                             header.version_major, header.version_minor));
  }
  draco::GeometryMetadata metadata;
  bool is_read = (header.flags & METADATA_FLAG_MASK) == 0 ||
                 draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata);
  std::uint8_t traversal = 0;
  if (is_mesh && header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING)
    is_read = is_read && buffer.Decode(&traversal);
  std::uint32_t first = 0;
  std::uint32_t second = 0;
  is_read = is_read &&
            (is_mesh ? draco::DecodeVarint(&first, &buffer) && draco::DecodeVarint(&second, &buffer)
                     : buffer.Decode(&first));
  if (!is_read) throw Damage(kBadDraco);
  return std::max(first, second);
}

std::unique_ptr<draco::PointCloud> decoded_draco(const Document& document,
                                                 std::string_view stream) {
  // The library allocates by the header. Even a flat, regular grid packs less tightly than this.
  constexpr std::size_t kMostFacesPerByte = 4096;
  constexpr std::size_t kNumbersPerFace = 12;
  const std::size_t count = count_claimed_by(stream);
  if (count > kMostFacesPerByte * stream.size()) {
    throw Damage(
        fmt::format("a Draco stream of {} bytes claims {} faces or points", stream.size(), count));
  }
  document.claim(kNumbersPerFace * count);
  draco::DecoderBuffer buffer;
  buffer.Init(stream.data(), stream.size());
  auto decoded = draco::Decoder().DecodePointCloudFromBuffer(&buffer);
  if (!decoded.ok()) throw Damage(kBadDraco);
  return std::move(decoded).value();
}

Elements elements_of_draco(const Document& document, const draco::PointCloud& cloud, int id,
                           const Json& accessor) {
  static const std::map<draco::DataType, int> kComponents = {
      {draco::DT_INT8, kInt8},     {draco::DT_UINT8, kUint8},   {draco::DT_INT16, kInt16},
      {draco::DT_UINT16, kUint16}, {draco::DT_UINT32, kUint32}, {draco::DT_FLOAT32, kFloat}};
  const draco::PointAttribute* attribute = cloud.GetAttributeByUniqueId(id);
  Elements elements{index_in(accessor, "componentType"), std::string(text_in(accessor, "type")),
                    flag_in(accessor, "normalized")};
  const int width = elements.width();
  if (attribute == nullptr || attribute->num_components() != width) throw Damage(kBadDraco);
  const auto value_of = [&](std::uint32_t point) {
    const draco::AttributeValueIndex value = attribute->mapped_index(draco::PointIndex(point));
    if (value.value() >= attribute->size()) throw Damage(kBadDraco);
    return value;
  };
  const std::size_t count = cloud.num_points();
  document.claim(count * width);
  if (const auto own = kComponents.find(attribute->data_type());
      own != kComponents.end() && own->second == elements.component) {
    const std::size_t size = elements.element_size();
    elements.bytes.reserve(count * size);
    for (std::uint32_t point = 0; point < count; ++point)
      elements.bytes.append(reinterpret_cast<const char*>(attribute->GetAddress(value_of(point))),
                            size);
    return elements;
  }
  // Some exporters compress joints and colours as another type than their accessors have.
  Eigen::MatrixXf values(width, static_cast<Eigen::Index>(count));
  for (std::uint32_t point = 0; point < count; ++point) {
    if (!attribute->ConvertValue(value_of(point), values.col(point).data()))
      throw Damage(kBadDraco);
  }
  if (elements.component >= kFloat || elements.is_normalized) return float_elements(values);
  if (!(values.array().abs() < 1e9F).all()) throw Damage(kBadDraco);
  const Eigen::MatrixXi whole = values.array().round().cast<int>();
  return integer_elements({whole.data(), count * width}, width, elements.component);
}

}  // namespace

void decode_draco(Document& document, Json& primitive) {
  const Json& extension = member(primitive, "extensions", kDraco);
  const auto is_filled = [&](int accessor) {
    return index_in(document.item("accessors", accessor), "bufferView") != -1;
  };
  std::vector<std::pair<int, int>> wanted;  // An accessor, and its attribute in the stream.
  for (const auto& [semantic, id] : entries_in(extension, "attributes")) {
    const int accessor = index_in(member(primitive, "attributes"), semantic);
    if (accessor >= 0 && !is_filled(accessor)) wanted.emplace_back(accessor, as_index(id));
  }
  // The file has them uncompressed too, or another primitive shares the stream.
  const int indices = index_in(primitive, "indices");
  if (wanted.empty() && indices >= 0 && is_filled(indices)) return;
  const std::unique_ptr<draco::PointCloud> cloud = decoded_draco(
      document, document.bytes_of(document.item("bufferViews", index_in(extension, "bufferView"))));
  for (const auto& [accessor, id] : wanted) {
    set_elements(document, accessor,
                 elements_of_draco(document, *cloud, id, document.item("accessors", accessor)));
  }
  const auto* mesh = dynamic_cast<const draco::Mesh*>(cloud.get());
  if (mesh == nullptr) return;
  std::vector<int> corners;
  corners.reserve(std::size_t{3} * mesh->num_faces());
  for (draco::FaceIndex face(0); face < mesh->num_faces(); ++face) {
    for (const draco::PointIndex& point : mesh->face(face))
      corners.push_back(static_cast<int>(point.value()));
  }
  Elements faces = integer_elements(corners, 1, kUint32);
  if (indices >= 0 && !is_filled(indices)) {
    set_elements(document, indices, std::move(faces));
  } else {
    primitive["indices"] = add_elements(document, std::move(faces));
  }
  primitive.erase("mode");  // A strip is decoded as triangles.
}

}  // namespace sinew::formats::gltf
