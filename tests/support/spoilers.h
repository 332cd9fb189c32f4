#pragma once

#include <algorithm>
#include <array>
#include <string>

#include "tests/support/shapes.h"

// The ways in which meshes really come, each made from a clean one.
namespace sinew::test::messy {

inline Geometry moved(Geometry geometry, const Vec3& by) {
  geometry.origin += by;
  return geometry;
}

using Loop = std::vector<std::int32_t>;

/// Rebuilds a mesh, with one face in every `period` replaced by those that `edit` returns.
template <class Edit>
auto each_face(int period, Edit edit) {
  return [=](const Geometry& tidy) {
    Geometry mesh{.source = "spoiled", .kind = Kind::kMesh, .origin = tidy.origin};
    mesh.points = tidy.points;
    for (int face = 0; face < tidy.element_count(); ++face) {
      const Loop loop(tidy.element(face).begin(), tidy.element(face).end());
      for (const Loop& made :
           face % period == period / 2 ? edit(loop, mesh) : std::vector<Loop>{loop})
        mesh.add_element(made);
    }
    return mesh;
  };
}

/// Adds a point at a blend of a face's first three, raised by a share of the face's own size.
inline int add_point(Geometry& mesh, const Loop& face, const Eigen::Vector3f& weights,
                     float height = 0) {
  const Eigen::Matrix3f corners = mesh.points(Eigen::all, std::array{face[0], face[1], face[2]});
  const Eigen::Vector3f area =
      (corners.col(1) - corners.col(0)).cross(corners.col(2) - corners.col(0));
  mesh.points.conservativeResize(3, mesh.point_count() + 1);
  mesh.points.rightCols<1>() =
      corners * weights + height * std::sqrt(area.norm()) * area.normalized();
  return mesh.point_count() - 1;
}

/// As an eye is: small, closed, and most of the way from the middle to the surface.
inline Geometry with_loose_part(const Geometry& mesh) {
  const Eigen::AlignedBox3d box = bounds(mesh.positions());
  const Vec3 centre = 0.2 * box.center() + 0.8 * mesh.position(mesh.point_count() * 5 / 9);
  const double radius = 0.01 * box.sizes().maxCoeff();
  return merged(mesh,
                mapped(sphere(4), [&](const Vec3& p) -> Vec3 { return centre + radius * p; }));
}

inline Geometry with_stray_point(Geometry mesh) {
  mesh.attributes.clear();
  mesh.points.conservativeResize(3, mesh.point_count() + 1);
  mesh.points.rightCols<1>() << 3e4, 9e4, -5e4;
  return mesh;
}

struct Spoiler {
  std::string name;
  std::function<Geometry(const Geometry&)> spoil;
  Vec3 place = Vec3::Zero();  ///< Where the whole scene goes.
};

inline std::vector<Spoiler> spoilers() {
  using Loops = std::vector<Loop>;
  const auto turned = [](const Loop& f, Geometry&) { return Loops{{f.rbegin(), f.rend()}}; };
  const auto notched = [](const Loop& f, Geometry& mesh) {
    const int notch = add_point(mesh, f, {0.4F, 0.3F, 0.3F});
    Loop concave = f;
    concave.insert(concave.begin() + 1, notch);
    return Loops{concave, {f[0], f[1], notch}};
  };
  const auto repeated = [](const Loop& f, Geometry&) {
    return Loops{f, f, {f.rbegin(), f.rend()}};
  };
  const auto emptied = [](const Loop& f, Geometry& mesh) {
    return Loops{{f[0], f[0], f[1]}, {f[0], add_point(mesh, f, {0.5F, 0.5F, 0}), f[1]}, f};
  };
  const auto finned = [](const Loop& f, Geometry& mesh) {
    return Loops{{f[0], f[1], add_point(mesh, f, {0.5F, 0.5F, 0}, 0.3F)}, f};
  };
  return {{"unwelded triangles", triangle_soup},
          {"inside out", each_face(1, turned)},
          {"mixed winding", each_face(2, turned)},
          {"concave faces", each_face(7, notched)},
          {"repeated faces", each_face(3, repeated)},
          {"empty faces", each_face(11, emptied)},
          {"three-face edges", each_face(37, finned)},
          {"holes", each_face(59, [](const Loop&, Geometry&) { return Loops{}; })},
          {"a loose part", with_loose_part},
          {"a stray point", with_stray_point},
          {"far from the origin", [](const Geometry& mesh) { return mesh; }, {1e6, -1e6, 1e6}}};
}

/// All of the same, several at a time, for systems that take seconds to run.
inline std::vector<Spoiler> combined_spoilers() {
  std::vector<Spoiler> groups(3, {"", [](const Geometry& mesh) { return mesh; }});
  std::size_t next = 0;
  for (const Spoiler& one : spoilers()) {
    Spoiler& group = groups[next++ % groups.size()];
    group.name += one.name + "; ";
    group.place += one.place;
    group.spoil = [one, before = group.spoil](const Geometry& m) { return one.spoil(before(m)); };
  }
  return groups;
}

}  // namespace sinew::test::messy
