#include "client/usd/shape_reader.h"

#include <limits>
#include <numeric>

#include "client/usd/messages.h"
#include "client/usd/primvar_reader.h"
#include "client/usd/subset_reader.h"
#include "core/geometry/errors.h"
#include "core/geometry/object_paths.h"
#include "core/geometry/space.h"
#include "core/geometry/subdivision.h"

namespace sinew::usd {
namespace {

/// Between samples of differing topology nothing can be blended, so the earlier one holds.
UsdTimeCode coherent_time(const UsdPrim& prim, UsdTimeCode time) {
  for (const TfToken& name : {UsdGeomTokens->faceVertexIndices, UsdGeomTokens->curveVertexCounts}) {
    const UsdAttribute topology = prim.GetAttribute(name);
    double before = 0;
    double after = 0;
    bool has_samples = false;
    if (topology &&
        topology.GetBracketingTimeSamples(time.GetValue(), &before, &after, &has_samples) &&
        has_samples && before != after &&
        value_of<VtIntArray>(topology, before) != value_of<VtIntArray>(topology, after))
      return before;
  }
  return time;
}

Indices offsets_from(const UsdAttribute& counts, UsdTimeCode time, std::size_t total) {
  const auto sizes = value_of<VtIntArray>(counts, time);
  Indices offsets(sizes.size() + 1);
  std::size_t sum = 0;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] < 0)
      refuse(counts.GetPrim(), fmt::format("has a negative size for element {}", i));
    sum += sizes[i];
    offsets[i + 1] = static_cast<int>(sum);
  }
  if (sum != total) {
    refuse(counts.GetPrim(), fmt::format("has {} that add up to {}, but {} vertices to share out",
                                         counts.GetName().GetString(), sum, total));
  }
  return offsets;
}

void read_faces(const UsdGeomMesh& mesh, UsdTimeCode time, Geometry& geometry) {
  const auto corners = value_of<VtIntArray>(mesh.GetFaceVertexIndicesAttr(), time);
  geometry.corners.assign(corners.begin(), corners.end());
  geometry.offsets = offsets_from(mesh.GetFaceVertexCountsAttr(), time, corners.size());
  read_primvars(mesh.GetPrim(), time, {}, geometry);
}

void read_subdivision(const UsdGeomMesh& mesh, UsdTimeCode time, Geometry& geometry) {
  const auto scheme = value_of<TfToken>(mesh.GetSubdivisionSchemeAttr());
  if (scheme != UsdGeomTokens->none && geometry.element_count() > 0) {
    // USD ignores the normals of a subdivision surface, so they may be anything.
    std::erase_if(geometry.attributes, [](const Attribute& a) { return a.name == "normal"; });
    geometry.set_attribute({kSchemeAttribute,
                            Domain::kElement,
                            1,
                            Indices(geometry.element_count()),
                            {scheme.GetString()}});
  }
  const auto integers = [&](const UsdAttribute& attribute) {
    const auto values = value_of<VtIntArray>(attribute, time);
    return Indices(values.begin(), values.end());
  };
  const auto sharpnesses = [&](const UsdAttribute& attribute) {
    const auto given = value_of<VtFloatArray>(attribute, time);
    Floats values(given.begin(), given.end());
    std::ranges::replace(values, std::numeric_limits<float>::infinity(),
                         UsdGeomMesh::SHARPNESS_INFINITE);
    return values;
  };
  try {
    set_creases(
        geometry,
        {integers(mesh.GetCreaseIndicesAttr()), integers(mesh.GetCreaseLengthsAttr()),
         sharpnesses(mesh.GetCreaseSharpnessesAttr()), integers(mesh.GetCornerIndicesAttr()),
         sharpnesses(mesh.GetCornerSharpnessesAttr())});
  } catch (const InputError&) {
    warn(geometry.source + " has creases that do not fit its points, so they are left out.");
  }
}

VaryingPlaces varying_places(const Geometry& curves, bool is_periodic) {
  const bool is_bezier = curves.basis == Basis::kBezier;
  VaryingPlaces places;
  for (int curve = 0; curve < curves.element_count(); ++curve) {
    const int size = static_cast<int>(curves.element(curve).size());
    if (size == 0) continue;
    const int count = std::max(1, is_bezier ? (size + 2) / 3 : is_periodic ? size : size - 2);
    const auto index = [&](int i) {
      return static_cast<int>(places.count) +
             (is_periodic ? (i + count) % count : std::clamp(i, 0, count - 1));
    };
    for (int k = 0; k < size; ++k) {
      const int before = is_bezier ? k / 3 : k - 1;
      places.before.push_back(index(before));
      places.after.push_back(index(before + 1));
      places.shares.push_back(is_bezier ? static_cast<float>(k % 3) / 3 : 0);
    }
    places.count += count;
  }
  return places;
}

void close_curves(Geometry& curves) {
  const Indices offsets = std::exchange(curves.offsets, {0});
  curves.corners.clear();
  for (std::size_t curve = 1; curve < offsets.size(); ++curve) {
    Indices loop(offsets[curve] - offsets[curve - 1] + 1, offsets[curve - 1]);
    std::iota(loop.begin(), loop.end() - 1, offsets[curve - 1]);
    curves.add_element(loop);
  }
}

void read_curves(const UsdGeomCurves& curves, UsdTimeCode time, Geometry& geometry) {
  geometry.corners.resize(geometry.point_count());
  std::iota(geometry.corners.begin(), geometry.corners.end(), 0);
  geometry.offsets = offsets_from(curves.GetCurveVertexCountsAttr(), time, geometry.corners.size());
  TfToken wrap = UsdGeomTokens->pinned;
  VaryingPlaces varying;
  if (const UsdGeomBasisCurves basis_curves{curves.GetPrim()}) {
    wrap = value_of<TfToken>(basis_curves.GetWrapAttr());
    if (value_of<TfToken>(basis_curves.GetTypeAttr()) != UsdGeomTokens->linear) {
      const auto basis = value_of<TfToken>(basis_curves.GetBasisAttr());
      if (basis == UsdGeomTokens->catmullRom) {
        geometry.set_attribute(constant_label(kBasisAttribute, basis));
      } else if (basis == UsdGeomTokens->bezier || basis == UsdGeomTokens->bspline) {
        geometry.basis = basis == UsdGeomTokens->bezier ? Basis::kBezier : Basis::kBSpline;
      } else {
        refuse(curves.GetPrim(), fmt::format("has the unknown basis \"{}\"", basis.GetString()));
      }
      if (geometry.basis != Basis::kBezier && wrap == UsdGeomTokens->nonperiodic)
        geometry.set_attribute(constant_label(kWrapAttribute, wrap));
      if (geometry.basis == Basis::kBezier || wrap != UsdGeomTokens->pinned)
        varying = varying_places(geometry, wrap == UsdGeomTokens->periodic);
    }
  } else {
    const auto orders = value_of<VtIntArray>(UsdGeomNurbsCurves(curves).GetOrderAttr(), time);
    if (std::ranges::any_of(orders, [](int order) { return order > 2; })) {
      geometry.basis = Basis::kBSpline;
      warn("NURBS curves are read as cubic B-splines, without their knots and weights.");
    }
  }
  read_primvars(curves.GetPrim(), time, varying, geometry);
}

}  // namespace

std::optional<Kind> kind_of(const UsdPrim& prim) {
  if (prim.IsA<UsdGeomMesh>()) return Kind::kMesh;
  if (prim.IsA<UsdGeomBasisCurves>() || prim.IsA<UsdGeomNurbsCurves>()) return Kind::kCurves;
  if (prim.IsA<UsdGeomPoints>()) return Kind::kPoints;
  return std::nullopt;
}

Geometry read_as_authored(const UsdPrim& prim, UsdTimeCode time) {
  Geometry geometry{.source = prim.GetPath().GetString(),
                    .kind = kind_of(prim).value_or(Kind::kPoints)};
  VtVec3fArray points;
  if (const UsdAttribute given = UsdGeomPointBased(prim).GetPointsAttr();
      !given.Get(&points, time) && given.HasAuthoredValue())
    refuse(prim, "has points that are of the wrong type, or in a clip that is missing");
  geometry.points = to_points(points);
  if (geometry.kind == Kind::kMesh) {
    read_faces(UsdGeomMesh(prim), time, geometry);
  } else if (geometry.kind == Kind::kCurves) {
    read_curves(UsdGeomCurves(prim), time, geometry);
  } else {
    read_primvars(prim, time, {}, geometry);
  }
  return geometry;
}

std::vector<bool> unseen_elements(const UsdPrim& prim, UsdTimeCode time, const Geometry& authored) {
  const int count = authored.element_count();
  std::vector<bool> is_unseen(count);
  for (int i = 0; i < count; ++i) is_unseen[i] = authored.element(i).empty();
  for (const int hole : value_of<VtIntArray>(prim.GetAttribute(UsdGeomTokens->holeIndices), time)) {
    if (hole < 0 || hole >= count)
      refuse(prim, fmt::format("has a hole at face {}, but {} faces", hole, count));
    is_unseen[hole] = true;
  }
  return is_unseen;
}

Geometry read_shape(const Scene& scene, const UsdPrim& prim, UsdTimeCode time) {
  time = coherent_time(prim, time);
  Geometry geometry = read_as_authored(prim, time);
  read_subsets(scene, prim, time, geometry);
  const UsdGeomMesh mesh(prim);
  if (mesh) read_subdivision(mesh, time, geometry);
  remove_elements(geometry, unseen_elements(prim, time, geometry));
  if (mesh && value_of<TfToken>(mesh.GetOrientationAttr()) == UsdGeomTokens->leftHanded)
    flip_faces(geometry);
  if (const UsdGeomBasisCurves curves{prim};
      curves && value_of<TfToken>(curves.GetWrapAttr()) == UsdGeomTokens->periodic)
    close_curves(geometry);
  if (const std::string name = original_name(prim);
      name != prim.GetName().GetString() && geometry.find_attribute("object") == nullptr) {
    const Domain domain = whole_part_domain(geometry.kind);
    geometry.set_attribute({"object", domain, 1, Indices(geometry.count(domain)), {name}});
  }
  std::vector<std::string> other_names;
  for (UsdPrim above = prim; !above.IsPseudoRoot(); above = above.GetParent()) {
    if (std::string name = original_name(above); name != above.GetName().GetString())
      other_names.push_back(std::move(name));
  }
  set_object_path(geometry, prim.GetPath().GetString(), other_names);
  validate(geometry);
  return geometry;
}

void transform(Geometry& geometry, const Eigen::Affine3d& map) {
  geometry.origin = map * geometry.origin;
  const Mat3 linear = map.linear();
  if (linear == Mat3::Identity()) return;
  const auto turn = [](float* first, Eigen::Index size, const Mat3& by, bool is_unit) {
    for (Eigen::Index i = 0; i < size; i += 3) {
      const Vec3 turned = by * Eigen::Vector3f::Map(first + i).cast<double>();
      Eigen::Vector3f::Map(first + i) = (is_unit ? turned.normalized() : turned).cast<float>();
    }
  };
  const double volume = linear.determinant();
  turn(geometry.points.data(), geometry.points.size(), linear, false);
  if (Floats* velocities = floats_of(geometry, "velocity", 3))
    turn(velocities->data(), std::ssize(*velocities), linear, false);
  if (Floats* normals = floats_of(geometry, "normal", 3); normals != nullptr && volume != 0)
    turn(normals->data(), std::ssize(*normals), linear.inverse().transpose(), true);
  if (Floats* widths = floats_of(geometry, "width", 1)) {
    for (float& width : *widths) width *= static_cast<float>(std::cbrt(std::abs(volume)));
  }
  if (volume < 0 && geometry.kind == Kind::kMesh) flip_faces(geometry);
}

}  // namespace sinew::usd
