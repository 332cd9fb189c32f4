#include "core/geometry/space.h"

#include <algorithm>
#include <array>

#include "core/geometry/subdivision.h"

namespace sinew {
namespace {

Eigen::Affine3d as_map(const SpaceChange& change) {
  Eigen::Affine3d map(Eigen::Translation3d(change.offset));
  map.linear() = change.scale * change.turn;
  return map;
}

/// Maps each run of `stride` numbers by its first three.
void map_vectors(std::vector<float>& numbers, int stride, const Eigen::Affine3d& map) {
  auto vectors = Eigen::MatrixXf::Map(numbers.data(), stride, std::ssize(numbers) / stride);
  for (auto vector : vectors.colwise())
    vector.head<3>() = (map * Vec3(vector.head<3>().cast<double>())).cast<float>();
}

bool is_length(const Attribute& attribute) {
  constexpr std::array kLengths = {"width",       "radius",       "up_radius",
                                   "groom_width", "voxel_size",   "rest_thickness",
                                   "thickness",   "ray_distance", "fat"};
  return std::ranges::count(kLengths, attribute.name) > 0;
}

bool is_motion(const Attribute& attribute) {
  return attribute.width % 3 == 0 &&
         (attribute.name == "velocity" || attribute.name == "acceleration");
}

void scale_numbers(std::vector<float>& numbers, double factor) {
  for (float& number : numbers) number = static_cast<float>(number * factor);
}

void change_attribute(Attribute& attribute, const SpaceChange& change) {
  auto* numbers = std::get_if<std::vector<float>>(&attribute.values);
  if (numbers == nullptr) return;
  const std::string& name = attribute.name;
  if (is_length(attribute)) scale_numbers(*numbers, change.scale);
  if (attribute.width % 3 != 0) return;
  if (name == "normal" || name == "axes") map_vectors(*numbers, 3, as_map({change.turn}));
  if (is_motion(attribute)) map_vectors(*numbers, 3, as_map({change.turn, change.scale}));
  if (name == "rest_position") map_vectors(*numbers, 3, as_map(change));
}

/// Each face keeps its first `kept` corners.
template <class Number>
void reverse_corners(std::vector<Number>& values, std::ptrdiff_t width, const Geometry& mesh,
                     int kept) {
  const auto at = [&](int corner) { return values.begin() + corner * width; };
  for (int face = 0; face < mesh.element_count(); ++face) {
    int low = mesh.offsets[face] + kept;
    for (int high = mesh.offsets[face + 1] - 1; low < high; ++low, --high)
      std::swap_ranges(at(low), at(low + 1), at(high));
  }
}

}  // namespace

void change_space(Geometry& geometry, const SpaceChange& change) {
  if (change.is_identity()) return;
  const Eigen::Affine3d map = as_map(change);
  geometry.origin = map * geometry.origin;
  geometry.points = (map.linear() * geometry.points.cast<double>()).cast<float>().eval();
  for (Attribute& attribute : geometry.attributes) change_attribute(attribute, change);
  if (geometry.kind == Kind::kMesh && change.turn.determinant() < 0) flip_faces(geometry);
}

void flip_faces(Geometry& mesh) {
  reverse_corners(mesh.corners, 1, mesh, 1);
  for (Attribute& attribute : mesh.attributes) {
    if (attribute.domain != Domain::kCorner) continue;
    // A crease is of the edge after its corner, which becomes the edge before it.
    const int kept = attribute.name == kCreaseAttribute ? 0 : 1;
    std::visit([&](auto& values) { reverse_corners(values, attribute.width, mesh, kept); },
               attribute.values);
  }
}

void change_space(Character& character, const SpaceChange& change) {
  if (change.is_identity()) return;
  change_space(character.mesh, change);
  // Each joint's own space changes as the scene's does, so that a turn stays a pure turn.
  const Eigen::Affine3d within = as_map({change.turn, change.scale});
  const Mat3 of_rotations = change.turn.determinant() * change.turn;
  const auto of_place = [&](const Joint& joint) {
    return joint.parent < 0 ? as_map(change) : within;
  };
  for (Joint& joint : character.joints) {
    joint.translation = of_place(joint) * joint.translation;
    joint.rotation.vec() = of_rotations * joint.rotation.vec();
    joint.scale = change.turn.cwiseAbs() * joint.scale;
    joint.bind = as_map(change) * joint.bind * within.inverse();
  }
  for (Morph& morph : character.morphs)
    morph.offsets = (within.linear().cast<float>() * morph.offsets).eval();
  for (Channel& channel : character.channels) {
    if (channel.target == Channel::Target::kRotation)
      map_vectors(channel.values, 4, as_map({of_rotations}));
    if (channel.target == Channel::Target::kScale)
      map_vectors(channel.values, 3, as_map({change.turn.cwiseAbs()}));
    if (channel.target != Channel::Target::kTranslation) continue;
    map_vectors(channel.values, 3, within);
    const bool has_slopes = channel.interpolation == Channel::Interpolation::kCubic;
    Eigen::MatrixXf::Map(channel.values.data(), has_slopes ? 9 : 3, std::ssize(channel.times))
        .middleRows<3>(has_slopes ? 3 : 0)
        .colwise() += of_place(character.joints[channel.index]).translation().cast<float>();
  }
}

void change_space(Nurbs& nurbs, const SpaceChange& change) {
  for (NurbsSurface& surface : nurbs.surfaces) {
    surface.points.topRows<3>() = as_map(change) * Positions(surface.points.topRows<3>());
    if (change.turn.determinant() > 0) continue;
    for (Eigen::Index row = 0; row < surface.v_count(); ++row)
      surface.points.middleCols(row * surface.u_count(), surface.u_count())
          .rowwise()
          .reverseInPlace();
    std::ranges::reverse(surface.u_knots);
    for (double& knot : surface.u_knots) knot = -knot;
  }
}

void scale_lengths(Geometry& geometry, double factor) {
  for (Attribute& attribute : geometry.attributes) {
    auto* numbers = std::get_if<std::vector<float>>(&attribute.values);
    if (numbers != nullptr && (is_length(attribute) || is_motion(attribute)))
      scale_numbers(*numbers, factor);
  }
}

Axes usual_axes(const Vec3& up) {
  return {up, up.z() == 0 ? Vec3::UnitZ() : Vec3(-up.z() * Vec3::UnitY())};
}

std::string axis_name(const Vec3& direction) {
  int axis = 0;
  direction.cwiseAbs().maxCoeff(&axis);
  return std::string(direction[axis] < 0 ? "-" : "") + "xyz"[axis];
}

}  // namespace sinew
