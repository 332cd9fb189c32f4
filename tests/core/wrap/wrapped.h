#pragma once

#include <cmath>

#include "client/formats/formats.h"
#include "core/base/scalar.h"
#include "core/wrap/mesh_wrap.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"

namespace sinew::test::wrap_tests {

inline const WrapOptions kAffine{.mode = WrapMode::kAffine};

struct Wrapped {
  Wrapped(const Geometry& source, const Geometry& target, const WrapOptions& options = {})
      : mesh(wrap_mesh(source, target, options, report)) {}

  [[nodiscard]] Figure figure(const std::string& name) const {
    return report.figures.at(std::ranges::find(report.figures, name, &Figure::name) -
                             report.figures.begin());
  }
  [[nodiscard]] bool is_good() const {
    return std::ranges::all_of(report.figures, &Figure::is_within_limit);
  }

  Report report;
  Geometry mesh;
};

inline Geometry head(const std::string& name) {
  formats::Warnings warnings;
  return formats::read_geometry(data("heads/" + name + ".obj"), Kind::kMesh, warnings);
}

inline double size_of(const Geometry& mesh) { return bounds(mesh.positions()).diagonal().norm(); }

/// How near `share` of the points are to their true places, as a share of the size.
inline double error(const Geometry& mesh, const Geometry& truth, double share = 1) {
  const Eigen::VectorXd gaps = (mesh.positions() - truth.positions()).colwise().norm();
  return gaps.allFinite() ? percentile({gaps.begin(), gaps.end()}, share) / size_of(truth) : NAN;
}

/// A closed shape with no symmetry.
inline Geometry pebble(int rings = 16) { return sphere(rings, 0.25); }

/// No affine map does this.
inline Geometry bent(const Geometry& mesh) {
  return mapped(mesh, [](const Vec3& p) -> Vec3 {
    return p + 0.12 * Vec3(p.y() * p.y(), std::sin(2 * p.z()), p.x() * p.y());
  });
}

/// The faces of `mesh` whose first point lies above `height` in `original`.
inline Geometry faces_above(const Geometry& mesh, const Geometry& original, double height) {
  Geometry part{
      .source = "mask", .kind = Kind::kMesh, .origin = mesh.origin, .points = mesh.points};
  for (int face = 0; face < mesh.element_count(); ++face) {
    if (original.position(mesh.element(face)[0]).y() > height) part.add_element(mesh.element(face));
  }
  return part;
}

/// A unit sphere, with a bump on top that is 0.15 high.
inline Geometry knobbed_sphere(int rings = 20) {
  return mapped(sphere(rings), [](const Vec3& p) -> Vec3 {
    return p * (1 + 0.15 * fade_out((p - Vec3::UnitY()).norm() / 0.5));
  });
}

inline double greatest_radius(const Geometry& mesh) {
  return mesh.positions().colwise().norm().maxCoeff();
}

}  // namespace sinew::test::wrap_tests
