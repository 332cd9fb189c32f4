#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// What the PLY reader and writer agree on. Beyond the usual properties, a header may hold:
//   comment sinew kind mesh|curves|points
//   comment sinew basis linear|bezier|bspline
//   comment sinew axes UP_X UP_Y UP_Z FORWARD_X FORWARD_Y FORWARD_Z
//   comment sinew origin X Y Z
//   comment sinew attribute NAME DOMAIN float|int WIDTH, then its properties or its one value
//   comment sinew label TEXT, for each label of the attribute above it
//   comment sinew controls X Y Z: the properties that hold the control points of smooth curves,
//     whose vertices then lie on the curves
// NAME and TEXT are percent-encoded, and a lone % is empty.
namespace sinew::formats {

enum class PlyType { kInt8, kUint8, kInt16, kUint16, kInt32, kUint32, kFloat32, kFloat64 };

// Each is in the order of its enumeration.
constexpr std::array<std::string_view, 8> kPlyTypes = {"char", "uchar", "short", "ushort",
                                                       "int",  "uint",  "float", "double"};
constexpr std::array<std::string_view, 3> kPlyKinds = {"points", "curves", "mesh"};
constexpr std::array<std::string_view, 3> kPlyBases = {"linear", "bezier", "bspline"};
constexpr std::array<std::string_view, 4> kPlyDomains = {"constant", "element", "point", "corner"};

/// Calls `body` with a zero of that type.
template <class Body>
auto with_ply_type(PlyType type, const Body& body) {
  switch (type) {
    case PlyType::kInt8:
      return body(std::int8_t{});
    case PlyType::kUint8:
      return body(std::uint8_t{});
    case PlyType::kInt16:
      return body(std::int16_t{});
    case PlyType::kUint16:
      return body(std::uint16_t{});
    case PlyType::kInt32:
      return body(std::int32_t{});
    case PlyType::kUint32:
      return body(std::uint32_t{});
    case PlyType::kFloat32:
      return body(float{});
    case PlyType::kFloat64:
      break;
  }
  return body(double{});
}

inline std::size_t size_of(PlyType type) {
  return with_ply_type(type, [](auto zero) { return sizeof(zero); });
}

struct PlyConvention {
  std::string attribute;
  std::vector<std::string> properties;
};

/// The names that other programs know. An attribute's first entry is the one that is written.
inline const std::vector<PlyConvention>& ply_conventions() {
  static const std::vector<PlyConvention> conventions = {
      {"normal", {"nx", "ny", "nz"}},
      {"uv", {"s", "t"}},
      {"uv", {"u", "v"}},
      {"uv", {"texture_u", "texture_v"}},
      {"color", {"red", "green", "blue"}},
      {"color", {"diffuse_red", "diffuse_green", "diffuse_blue"}},
      {"alpha", {"alpha"}},
      {"alpha", {"diffuse_alpha"}},
      {"velocity", {"vx", "vy", "vz"}}};
  return conventions;
}

/// MeshLab's convention: each such comment names a texture, and this face property picks one.
constexpr std::string_view kPlyTextureComment = "comment TextureFile ";
constexpr const char* kPlyTextureProperty = "texnumber";

}  // namespace sinew::formats
