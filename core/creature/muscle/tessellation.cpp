#include "core/creature/tessellation.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "core/creature/muscle/spline_basis.h"
#include "core/geometry/errors.h"

namespace sinew {
namespace {

constexpr int kFewestCurvedSteps = 32;
constexpr std::size_t kMostTessellatedPoints = 20'000'000;

/// Every knot is among them, so that creases stay sharp.
std::vector<double> tessellation_parameters(const std::vector<double>& knots, int order) {
  std::vector<double> breaks(knots.begin() + order - 1, knots.end() - order + 1);
  breaks.erase(std::unique(breaks.begin(), breaks.end()), breaks.end());
  const int spans = static_cast<int>(breaks.size()) - 1;
  const int steps = order == 2 ? 1 : std::max(2, (kFewestCurvedSteps + spans - 1) / spans);
  std::vector<double> parameters;
  parameters.reserve(static_cast<std::size_t>(spans) * steps + 1);
  for (int span = 0; span < spans; ++span) {
    for (int step = 0; step < steps; ++step)
      parameters.push_back(std::lerp(breaks[span], breaks[span + 1], 1.0 * step / steps));
  }
  parameters.push_back(breaks.back());
  return parameters;
}

struct ParameterGrid {
  std::vector<double> u;
  std::vector<double> v;
};

void evaluate_grid(const NurbsSurface& surface, const ParameterGrid& grid, int first_point,
                   Positions& positions) {
  std::vector<SplineBasis> columns;
  columns.reserve(grid.u.size());
  for (const double u : grid.u)
    columns.push_back(spline_basis(surface.u_knots, surface.u_order, u));
  Eigen::Matrix4Xd weighted = surface.points;
  weighted.row(3) /= weighted.row(3).maxCoeff();
  for (auto point : weighted.colwise()) point.head<3>() *= point.w();

  const Eigen::Index count = surface.u_count();
  Eigen::Matrix4Xd curve(4, count);
  int point = first_point;
  for (const double v : grid.v) {
    const SplineBasis row = spline_basis(surface.v_knots, surface.v_order, v);
    curve.setZero();
    for (int k = 0; k < surface.v_order; ++k)
      curve += row.values[k] * weighted.middleCols((row.first + k) * count, count);
    for (const SplineBasis& column : columns) {
      Eigen::Vector4d sum = Eigen::Vector4d::Zero();
      for (int k = 0; k < surface.u_order; ++k)
        sum += column.values[k] * curve.col(column.first + k);
      positions.col(point++) = sum.head<3>() / sum.w();
    }
  }
}

}  // namespace

Geometry tessellate(const Nurbs& nurbs) {
  validate(nurbs);
  std::vector<ParameterGrid> grids;
  grids.reserve(nurbs.surfaces.size());
  std::size_t point_count = 0;
  for (const NurbsSurface& surface : nurbs.surfaces) {
    grids.push_back({tessellation_parameters(surface.u_knots, surface.u_order),
                     tessellation_parameters(surface.v_knots, surface.v_order)});
    point_count += grids.back().u.size() * grids.back().v.size();
    if (point_count > kMostTessellatedPoints) {
      throw InputError(fmt::format(
          "{}: its mesh would have over {} points. Use fewer surfaces, or fewer spans in them.",
          nurbs.source, kMostTessellatedPoints));
    }
  }

  Geometry mesh{.source = nurbs.source, .kind = Kind::kMesh, .axes = nurbs.axes};
  Positions positions(3, static_cast<Eigen::Index>(point_count));
  std::vector<std::int32_t> objects;
  std::vector<std::string> names(grids.size());
  int first = 0;
  for (int index = 0; index < std::ssize(grids); ++index) {
    const NurbsSurface& surface = nurbs.surfaces[index];
    evaluate_grid(surface, grids[index], first, positions);
    const int columns = static_cast<int>(grids[index].u.size());
    const int rows = static_cast<int>(grids[index].v.size());
    for (int row = 0; row + 1 < rows; ++row) {
      for (int column = 0; column + 1 < columns; ++column) {
        const int corner = first + row * columns + column;
        mesh.add_element(std::array{corner, corner + 1, corner + columns + 1, corner + columns});
      }
    }
    objects.resize(mesh.element_count(), index);
    names[index] = surface.name.empty() ? fmt::format("surface{}", index + 1) : surface.name;
    first += rows * columns;
  }
  mesh.set_positions(positions);
  if (!mesh.points.allFinite()) {
    throw InputError(
        fmt::format("{}: its points or weights span too wide a range. Rebuild it.", nurbs.source));
  }
  mesh.set_attribute({"object", Domain::kElement, 1, std::move(objects), std::move(names)});
  return mesh;
}

}  // namespace sinew
