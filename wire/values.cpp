#include "wire/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "wire/arrays.h"

namespace sinew::wire {
namespace {

// The core's enumerations list their values in the protocol's order, less its "unspecified".
Attribute decode_attribute(const v1::Attribute& message, const Unpacker& unpack) {
  if (message.domain() == v1::Attribute::DOMAIN_UNSPECIFIED ||
      message.type() == v1::Attribute::TYPE_UNSPECIFIED) {
    unpack.fail(fmt::format("its attribute \"{}\" needs a domain and a type", message.name()));
  }
  Attribute attribute{message.name(), static_cast<Domain>(message.domain() - 1),
                      message.has_width() ? message.width() : 1};
  if (message.type() == v1::Attribute::TYPE_FLOAT32) {
    attribute.values = unpack.numbers<float>(message.values(), message.name());
  } else {
    attribute.values = unpack.numbers<std::int32_t>(message.values(), message.name());
  }
  attribute.labels.assign(message.labels().begin(), message.labels().end());
  return attribute;
}

Image decode_image(const v1::Image& message, const Blobs& blobs) {
  const Unpacker unpack{blobs, message.name().empty() ? "an unnamed image" : message.name()};
  Image image{unpack.name, message.width(), message.height(), message.channels(),
              unpack.numbers<std::uint8_t>(message.pixels(), "pixels")};
  if (image.width < 1 || image.height < 1 || (image.channels != 1 && image.channels != 3) ||
      1.0 * image.width * image.height * image.channels !=
          static_cast<double>(image.pixels.size())) {
    unpack.fail(fmt::format("{} bytes are not {} by {} pixels of {} channels", image.pixels.size(),
                            image.width, image.height, image.channels));
  }
  return image;
}

Document decode_document(const v1::Document& message, const Blobs& blobs) {
  const Unpacker unpack{blobs, message.name().empty() ? "an unnamed document" : message.name()};
  if (message.format() == v1::Document::FORMAT_UNSPECIFIED) unpack.fail("it has no format");
  return {unpack.name, static_cast<Document::Format>(message.format() - 1),
          std::string(find_blob(message.content(), blobs))};
}

}  // namespace

void set_vector(v1::Vector& message, const Vec3& vector) {
  message.set_x(vector.x());
  message.set_y(vector.y());
  message.set_z(vector.z());
}

Geometry decode(const v1::Geometry& message, const Blobs& blobs) {
  const Unpacker unpack{blobs, message.name().empty() ? "unnamed geometry" : message.name()};
  if (message.kind() == v1::Geometry::KIND_UNSPECIFIED) unpack.fail("it has no kind");
  Geometry geometry{unpack.name, static_cast<Kind>(message.kind() - 1),
                    static_cast<Basis>(message.basis())};
  if (message.has_up()) geometry.axes.up = decode(message.up());
  if (message.has_forward()) geometry.axes.forward = decode(message.forward());
  geometry.origin = decode(message.origin());
  const std::string_view points = unpack.bytes_of<float>(message.points(), "points", 3);
  geometry.points.resize(3, static_cast<Eigen::Index>(points.size() / (3 * sizeof(float))));
  points.copy(reinterpret_cast<char*>(geometry.points.data()), points.size());

  geometry.corners = unpack.numbers<std::int32_t>(message.indices(), "indices");
  const auto counts = unpack.numbers<std::int32_t>(message.counts(), "counts");
  if (geometry.corners.empty() && !counts.empty()) {
    geometry.corners.resize(geometry.point_count());
    std::iota(geometry.corners.begin(), geometry.corners.end(), 0);
  }
  for (const int count : counts) {
    if (count < 1 || count > std::ssize(geometry.corners) - geometry.offsets.back()) {
      unpack.fail(
          fmt::format("element {} cannot have {} corners", geometry.element_count(), count));
    }
    geometry.offsets.push_back(geometry.offsets.back() + count);
  }
  for (const auto& attribute : message.attributes()) {
    geometry.set_attribute(decode_attribute(attribute, unpack));
  }
  validate(geometry);
  return geometry;
}

v1::Value encode(const Geometry& geometry, Blobs& blobs) {
  v1::Value value;
  v1::Geometry& message = *value.mutable_geometry();
  message.set_name(geometry.source);
  message.set_kind(static_cast<v1::Geometry::Kind>(static_cast<int>(geometry.kind) + 1));
  message.set_basis(static_cast<v1::Geometry::Basis>(geometry.basis));
  set_vector(*message.mutable_origin(), geometry.origin);
  set_vector(*message.mutable_up(), geometry.axes.of_scene().up);
  set_vector(*message.mutable_forward(), geometry.axes.of_scene().forward);
  *message.mutable_points() = pack(geometry.points, blobs);
  std::vector<std::int32_t> counts(geometry.element_count());
  for (int e = 0; e < geometry.element_count(); ++e)
    counts[e] = geometry.offsets[e + 1] - geometry.offsets[e];
  *message.mutable_counts() = pack(counts, blobs);
  if (!std::ranges::equal(geometry.corners, std::views::iota(0, geometry.point_count()))) {
    *message.mutable_indices() = pack(geometry.corners, blobs);
  }
  for (const Attribute& attribute : geometry.attributes) {
    v1::Attribute& packed = *message.add_attributes();
    packed.set_name(attribute.name);
    packed.set_domain(static_cast<v1::Attribute::Domain>(static_cast<int>(attribute.domain) + 1));
    packed.set_type(static_cast<v1::Attribute::Type>(attribute.values.index() + 1));
    packed.set_width(attribute.width);
    *packed.mutable_values() =
        std::visit([&](const auto& v) { return pack(v, blobs); }, attribute.values);
    packed.mutable_labels()->Assign(attribute.labels.begin(), attribute.labels.end());
  }
  return value;
}

v1::Value encode(const Image& image, Blobs& blobs) {
  v1::Value value;
  v1::Image& message = *value.mutable_image();
  message.set_name(image.source);
  message.set_width(image.width);
  message.set_height(image.height);
  message.set_channels(image.channels);
  *message.mutable_pixels() = pack(image.pixels, blobs);
  return value;
}

v1::Value encode(const Document& document, Blobs& blobs) {
  v1::Value value;
  v1::Document& message = *value.mutable_document();
  message.set_name(document.source);
  message.set_format(static_cast<v1::Document::Format>(static_cast<int>(document.format) + 1));
  *message.mutable_content() = add_blob(document.content, blobs);
  return value;
}

v1::Value encode(const Value& value, Blobs& blobs) {
  if (const auto* geometry = std::get_if<Geometry>(&value)) return encode(*geometry, blobs);
  if (const auto* image = std::get_if<Image>(&value)) return encode(*image, blobs);
  if (const auto* document = std::get_if<Document>(&value)) return encode(*document, blobs);
  if (const auto* character = std::get_if<Character>(&value)) return encode(*character, blobs);
  if (const auto* nurbs = std::get_if<Nurbs>(&value)) return encode(*nurbs, blobs);
  throw InputError("A field cannot be an output. Mesh it with a mesh_field node.");
}

Value decode(const v1::Value& message, const Blobs& blobs) {
  if (message.has_geometry()) return decode(message.geometry(), blobs);
  if (message.has_image()) return decode_image(message.image(), blobs);
  if (message.has_document()) return decode_document(message.document(), blobs);
  if (message.has_character()) return decode(message.character(), blobs);
  if (message.has_nurbs()) return decode(message.nurbs(), blobs);
  throw InputError("The value holds nothing. Set one of its kinds.");
}

}  // namespace sinew::wire
