#include "client/usd/piece.h"

#include "client/formats/text.h"
#include "client/usd/geometry_writer.h"
#include "client/usd/messages.h"
#include "client/usd/primvar_writer.h"
#include "client/usd/shape_reader.h"
#include "core/geometry/surface_maps.h"

namespace sinew::usd {
namespace {

/// A fourth number is the handedness of the frame.
bool is_tangent(const Attribute& attribute) {
  const std::string name = formats::lower_case(attribute.name);
  return (TfStringContains(name, "tangent") || TfStringContains(name, "binormal")) &&
         attribute.values.index() == 0 && (attribute.width == 3 || attribute.width == 4) &&
         (attribute.domain == Domain::kPoint || attribute.domain == Domain::kCorner);
}

void turn_tangents(const Geometry& mesh, const std::vector<Mat3>& gradients, Attribute& tangents) {
  auto& numbers = std::get<Floats>(tangents.values);
  for (int k = 0; k < mesh.count(tangents.domain); ++k) {
    auto tangent = Eigen::Vector3f::Map(&numbers[1L * k * tangents.width]);
    const Mat3& gradient = gradients[tangents.domain == Domain::kPoint ? k : mesh.corners[k]];
    tangent = tangent.norm() * (gradient * tangent.cast<double>()).normalized().cast<float>();
  }
}

/// The primvar counts for more than the plain attribute.
UsdAttribute widths_of(const UsdPrim& prim) {
  const UsdAttribute primvar = prim.GetAttribute(TfToken("primvars:widths"));
  return primvar && primvar.HasAuthoredValue() ? primvar : prim.GetAttribute(UsdGeomTokens->widths);
}

void require_steady_topology(const UsdPrim& prim) {
  for (const TfToken& name : {UsdGeomTokens->faceVertexIndices, UsdGeomTokens->faceVertexCounts,
                              UsdGeomTokens->curveVertexCounts}) {
    const UsdAttribute topology = prim.GetAttribute(name);
    std::vector<double> times;
    if (topology) topology.GetTimeSamples(&times);
    for (const double time : times) {
      if (value_of<VtIntArray>(topology, time) != value_of<VtIntArray>(topology, times.front()))
        throw Unfit("the topology of " + prim.GetPath().GetString() + " changes with time");
    }
  }
}

}  // namespace

bool are_alike(const Positions& given, const Positions& wanted) {
  if (given.cols() != wanted.cols()) return false;
  if (wanted.cols() == 0) return true;
  const double size = (wanted.rowwise().maxCoeff() - wanted.rowwise().minCoeff()).maxCoeff();
  const double rounding = 1e-6 * wanted.cwiseAbs().maxCoeff();
  // Far from the origin, floats are too coarse for the shape. Only a lone point has none to lose.
  const double tolerance = size > rounding ? 1e-3 * size : rounding;
  return ((given - wanted).array().abs() <= tolerance).all();
}

Piece::Piece(const UsdPrim& prim, UsdTimeCode time)
    : path_(prim.GetPath()), authored_(read_as_authored(prim, time)) {
  std::erase_if(authored_.attributes, [](const Attribute& own) {
    return own.name != "normal" && own.name != "width" && !is_tangent(own);
  });
  for (const int point : authored_.corners) {
    if (point < 0 || point >= authored_.point_count())
      throw Unfit(path_.GetString() + " has a face on a point that is not there");
  }
  if (authored_.kind != Kind::kMesh) listed_widths_ = value_of<VtFloatArray>(widths_of(prim), time);
  std::set<double> times;
  add_transform_times(prim, times);
  moves_ = times.size() > 1;
}

Piece::Piece(const UsdPrim& prim, UsdTimeCode time, const Geometry& rest, Indices points,
             int& next_element)
    : Piece(prim, time) {
  require_steady_topology(prim);
  points_ = std::move(points);
  const std::vector<bool> is_unseen = unseen_elements(prim, time, authored_);
  elements_.assign(authored_.element_count(), 0);
  corners_.assign(authored_.corners.size(), 0);
  for (int element = 0; element < authored_.element_count(); ++element) {
    if (is_unseen[element]) continue;
    elements_[element] = next_element++;
    const auto own = authored_.element(element);
    const int size = static_cast<int>(own.size());
    const bool is_reversed =
        !std::equal(own.begin(), own.end(), rest.element(elements_[element]).begin(),
                    [&](int point, int other) { return points_[point] == other; });
    for (int k = 0; k < size; ++k) {
      corners_[authored_.offsets[element] + k] =
          rest.offsets[elements_[element]] + (is_reversed ? (size - k) % size : k);
    }
  }
  const int first = *std::ranges::find_if(points_, [](int point) { return point >= 0; });
  std::ranges::replace(points_, -1, first);
}

Positions Piece::target_in(const Geometry& result) const {
  Positions target(3, std::ssize(points_));
  for (int k = 0; k < target.cols(); ++k) target.col(k) = result.position(points_[k]);
  return target;
}

Attribute Piece::share_of(const Attribute& whole) const {
  if (whole.domain == Domain::kConstant) return whole;
  if (whole.domain == Domain::kElement) return gathered(whole, elements_, Domain::kElement);
  if (whole.domain == Domain::kPoint) return gathered(whole, points_, Domain::kPoint);
  return gathered(whole, corners_,
                  authored_.kind == Kind::kMesh ? Domain::kCorner : Domain::kPoint);
}

Points Piece::in_own_space(const Positions& target, const Eigen::Affine3d& place) const {
  // A prim that is scaled to nothing looks the same with any points.
  Points points = authored_.points;
  if (is_invertible(place)) points = mapped(place.inverse(), target).cast<float>();
  if (!are_alike(mapped(place, points), target))
    throw Unfit("the transform of " + path_.GetString() + " cannot place the new points precisely");
  return points;
}

void Piece::write_points(StageWriter& writer, const Points& points, UsdTimeCode time) const {
  const UsdPrim prim = writer.stage()->GetPrimAtPath(path_);
  const bool is_mesh = authored_.kind == Kind::kMesh;
  const UsdTimeCode now = time.IsDefault() ? UsdTimeCode::EarliestTime() : time;
  const auto widths = is_mesh ? VtFloatArray() : value_of<VtFloatArray>(widths_of(prim), now);
  const float widest = widths.empty() ? 0 : *std::max_element(widths.cbegin(), widths.cend());
  write_local_points(writer, prim, points, std::max(widest, 0.0F) / 2, time);
  if (!is_mesh || authored_.attributes.empty()) return;
  const Geometry moved{.kind = Kind::kMesh,
                       .points = points,
                       .offsets = authored_.offsets,
                       .corners = authored_.corners};
  std::vector<Mat3> gradients;
  for (Attribute attribute : authored_.attributes) {
    if (attribute.name == "normal") {
      if (attribute.domain == Domain::kConstant)
        attribute = on_domain(authored_, attribute, Domain::kElement);
      turn_normals(authored_, moved, attribute);
    } else if (is_tangent(attribute)) {
      if (gradients.empty()) gradients = deformation_gradients(authored_, moved);
      turn_tangents(authored_, gradients, attribute);
    } else {
      continue;
    }
    replace_primvar(writer, prim, attribute, time);
  }
}

// Widths that are only scaled keep their interpolation.
bool Piece::write_scaled_widths(StageWriter& writer, const Attribute& widths,
                                UsdTimeCode time) const {
  const Attribute* old = authored_.find_attribute("width");
  if (old == nullptr || listed_widths_.empty() || old->width != 1 || widths.width != 1 ||
      widths.values.index() != 0)
    return false;
  const auto at_points = [&](const Attribute& own) {
    const auto numbers = std::get<Floats>(on_domain(authored_, own, Domain::kPoint).values);
    return Eigen::VectorXd(
        Eigen::VectorXf::Map(numbers.data(), std::ssize(numbers)).cast<double>());
  };
  const Eigen::VectorXd before = at_points(*old);
  const Eigen::VectorXd after = at_points(widths);
  const double ratio = before.norm() > 0 ? after.norm() / before.norm() : 1;
  if ((after - ratio * before).norm() > 1e-5 * after.norm()) return false;
  if (std::abs(ratio - 1) < 1e-6 && !(moves_ && time.IsNumeric())) return true;
  VtFloatArray scaled = listed_widths_;
  for (float& width : scaled) width = static_cast<float>(width * ratio);
  writer.set(widths_of(writer.stage()->GetPrimAtPath(path_)), VtValue(scaled), time);
  return true;
}

void Piece::write_attribute(StageWriter& writer, const Attribute& whole,
                            const Eigen::Affine3d& place, UsdTimeCode time) const {
  const UsdPrim prim = writer.stage()->GetPrimAtPath(path_);
  if (const UsdGeomMesh mesh{prim}) {
    // Its own are turned with its points, and USD ignores the normals of a subdivision surface.
    const bool is_normal = whole.name == "normal";
    if (((is_normal || is_tangent(whole)) && authored_.find_attribute(whole.name) != nullptr) ||
        (is_normal && value_of<TfToken>(mesh.GetSubdivisionSchemeAttr()) != UsdGeomTokens->none))
      return;
  }
  Geometry holder;
  holder.set_attribute(share_of(whole));
  if (is_invertible(place)) transform(holder, place.inverse());
  const Attribute& own = holder.attributes.front();
  if (own.name != "width" || !write_scaled_widths(writer, own, time))
    replace_primvar(writer, prim, own, time);
}

}  // namespace sinew::usd
