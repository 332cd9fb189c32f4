#include "client/usd/write_back.h"

#include <deque>

#include "client/usd/editing.h"
#include "client/usd/freezing.h"
#include "client/usd/messages.h"
#include "client/usd/provenance.h"
#include "client/usd/refitting.h"
#include "client/usd/shape_reader.h"
#include "client/usd/skeleton_writer.h"
#include "client/usd/velocities.h"
#include "core/geometry/subdivision.h"

namespace sinew::usd {
namespace {

/// What tells the prims apart or describes their form, which no result changes.
bool is_structure(const std::string& name) {
  return std::ranges::count(
             std::array{"object", "material", kUnitAttribute, kBasisAttribute, kWrapAttribute,
                        kSchemeAttribute, kCreaseAttribute, kCornerAttribute},
             name) > 0;
}

bool is_same_attribute(const Attribute& one, const Attribute& other) {
  return std::tie(one.domain, one.width, one.values, one.labels) ==
         std::tie(other.domain, other.width, other.values, other.labels);
}

/// The cached points are skinned already.
void unbind(const UsdPrim& prim) {
  const UsdSkelBindingAPI binding = UsdSkelBindingAPI::Apply(prim);
  binding.CreateSkeletonRel().SetTargets({});
  for (const UsdAttribute& attribute :
       {binding.GetJointIndicesAttr(), binding.GetJointWeightsAttr(),
        binding.GetBlendShapesAttr()}) {
    if (attribute.HasAuthoredValue()) attribute.Block();
  }
}

void warn_of_prims(const char* what, std::vector<std::string> names) {
  constexpr std::size_t kMostNamed = 12;
  if (names.size() > kMostNamed) {
    names.resize(kMostNamed);
    names.emplace_back("...");
  }
  if (!names.empty()) warn(fmt::format("{}: {}.", what, TfStringJoin(names, ", ")));
}

}  // namespace

WriteBack::WriteBack(formats::UsdOrigin origin, const formats::UsdStage& options, Kind kind,
                     Bundle& bundle)
    : origin_(std::move(origin)),
      asset_(origin_.path, origin_.prim),
      selection_(select(asset_, kind, PartSelection(origin_.parts))),
      writer_(options, open(options, bundle)) {
  if (kind == Kind::kMesh && origin_.placing.turn.determinant() < 0) throw Unfit("it is mirrored");
  if (selection_.chosen.empty()) throw Unfit("the input shows none of it at its start");
  require_shown_as_itself(asset_.root());
  pieces_.reserve(selection_.chosen.size());
  int next_element = 0;
  for (std::size_t k = 0; k < selection_.chosen.size(); ++k) {
    const Placed& placed = selection_.chosen[k];
    if (!placed.instancers.empty())
      throw Unfit("the instances of a point instancer cannot differ in shape");
    pieces_.emplace_back(placed.prim, asset_.start(), selection_.geometry,
                         std::move(selection_.points[k]), next_element);
  }
  keep_selected();
  const UsdStageRefPtr& stage = writer_.stage();
  for (const Piece& piece : pieces_) std::ignore = editable(stage, piece.path());
  // What is kept beside a pose is still posed by the asset's own rig, so all goes to the new space.
  if (origin_.is_posed) move_stage(stage, to_affine(origin_.placing));
  note_provenance(stage->GetRootLayer(), origin_, options, kind, bundle);
  if (!options.is_animated) return;
  Skins skins;
  for (const Placed& placed : selection_.chosen) {
    const UsdGeomPointBased shape(stage->GetPrimAtPath(placed.prim.GetPath()));
    if (shape.GetAccelerationsAttr().HasAuthoredValue()) shape.GetAccelerationsAttr().Block();
    if (skins.find(placed.prim) != nullptr) unbind(shape.GetPrim());
  }
}

UsdStageRefPtr WriteBack::open(const formats::UsdStage& options, Bundle& bundle) const {
  const SdfLayerHandle root = asset_.stage()->GetRootLayer();
  if (!options.is_animated) return asset_.open_beside(bundle.take(root));
  const SdfLayerRefPtr layer = SdfLayer::CreateAnonymous();
  if (root->HasDefaultPrim()) layer->SetDefaultPrim(root->GetDefaultPrim());
  layer->SetTimeCodesPerSecond(options.frames_per_second);
  layer->SetFramesPerSecond(options.frames_per_second);
  // USD itself makes up for a sublayer's other rate.
  layer->InsertSubLayerPath(bundle.refer_to(origin_.path));
  layer->SetSubLayerOffset(SdfLayerOffset(origin_.frame_offset), 0);
  return asset_.open_beside(layer);
}

void WriteBack::keep_selected() {
  const bool is_whole = origin_.parts.empty() && asset_.root().IsPseudoRoot();
  if (is_whole && origin_.is_posed) return;
  std::set<SdfPath> chosen;
  for (const Piece& piece : pieces_) chosen.insert(piece.path());
  std::set<SdfPath> shown;
  for (const Placed& placed : asset_.visible(asset_.start()))
    shown.insert((placed.instancers.empty() ? placed.prim : placed.instancers.front()).GetPath());
  const bool takes_the_rest = takes_the_unnamed(PartSelection(origin_.parts));
  std::vector<std::string> dropped;
  std::vector<std::string> stale;
  keep_geometry(writer_.stage(), [&](const UsdPrim& prim) {
    const SdfPath path = prim.GetPath();
    if (chosen.contains(path)) return true;
    if (!takes_the_rest || selection_.others.contains(path) ||
        !path.HasPrefix(asset_.root().GetPath()))
      return false;
    if (origin_.is_posed) return true;
    // The head that a groom came with is no part of it.
    if (selection_.geometry.kind != Kind::kMesh && prim.IsA<UsdGeomMesh>()) return false;
    (shown.contains(path) ? dropped : stale).push_back(prim.GetName());
    return !shown.contains(path);
  });
  warn_of_prims("it drops the input's prims of other kinds, which were not deformed", dropped);
  warn_of_prims("its hidden, proxy and guide prims keep their old shapes", stale);
}

void WriteBack::add(double time, const Geometry& result) {
  const Geometry& rest = selection_.geometry;
  if (result.kind != rest.kind || result.basis != rest.basis ||
      result.point_count() != rest.point_count() || result.offsets != rest.offsets ||
      result.corners != rest.corners)
    throw Unfit("its points or elements are not those of its input");
  writer_.note_axes(result.axes);
  if (writer_.options().is_animated) {
    add_frame(time, result);
  } else {
    add_still(result);
  }
}

void WriteBack::add_worn(const formats::TimedCharacter& worn, const std::string& clip) {
  const UsdStageRefPtr& stage = writer_.stage();
  if (!Skins().skeletons_in(asset_).empty()) throw Unfit("its own skeleton is replaced");
  const SdfPath top = pieces_.front().path().GetPrefixes().front();
  const std::string type = stage->GetPrimAtPath(top).GetTypeName();
  if (std::ranges::count(std::array{"", "Xform", "Scope", "SkelRoot"}, type) == 0 ||
      !std::ranges::all_of(pieces_, [&](const Piece& own) { return own.path().HasPrefix(top); }))
    throw Unfit("its prims have no group above them all, to be their SkelRoot");
  add(1, worn.character.mesh);
  std::vector<WornPrim> prims;
  prims.reserve(pieces_.size());
  for (const Piece& piece : pieces_) prims.push_back({piece.path(), piece.points()});
  bind_worn(writer_, top, prims, worn, clip, asset_.start());
}

void WriteBack::add_still(const Geometry& result) {
  const UsdStageRefPtr& stage = writer_.stage();
  const UsdTimeCode time = origin_.is_posed ? UsdTimeCode(origin_.posed_at) : asset_.start();
  std::vector<Reshaping> prims;
  prims.reserve(pieces_.size());
  std::set<SdfPath> paths;
  for (const Piece& piece : pieces_) {
    prims.push_back({&piece, piece.target_in(result)});
    paths.insert(piece.path());
  }
  std::deque<Piece> bystanders;
  if (origin_.is_posed) {
    Skins skins;
    for (const UsdPrim& prim : stage->Traverse(UsdTraverseInstanceProxies())) {
      if (!kind_of(prim) || paths.contains(prim.GetPath()) || skins.find(prim) == nullptr) continue;
      const Piece& piece = bystanders.emplace_back(prim, time);
      prims.push_back({&piece, evaluated(prim, piece.authored().points, skins, time)});
    }
    for (const Piece& piece : bystanders) std::ignore = editable(stage, piece.path());
    freeze_pose(stage, time);
  } else {
    refit_rig(stage, prims, time);
  }
  add_attributes(result, UsdTimeCode::Default(), time);
  reshape(writer_, prims, time);
  // Motion that was sampled along with the old points does not belong to the new ones.
  for (const Piece& piece : pieces_) {
    const UsdGeomPointBased shape(stage->GetPrimAtPath(piece.path()));
    for (const UsdAttribute& motion : {shape.GetVelocitiesAttr(), shape.GetAccelerationsAttr()}) {
      if (motion.GetNumTimeSamples() > 0) replace_values(motion, VtValue(SdfValueBlock()));
    }
  }
  set_outer_extents(result, UsdTimeCode::Default(), time);
}

void WriteBack::add_frame(double time, const Geometry& result) {
  const UsdTimeCode now = writer_.time_code(time);
  add_attributes(result, now, now);
  for (const Piece& piece : pieces_) {
    const Eigen::Affine3d place =
        world_transform(writer_.stage()->GetPrimAtPath(piece.path()), now);
    piece.write_points(writer_, piece.in_own_space(piece.target_in(result), place), now);
  }
  add_velocities(time, result);
  set_outer_extents(result, now, now);
  times_.push_back(time);
}

void WriteBack::add_velocities(double time, const Geometry& result) {
  // The asset's own pass through a deformer unchanged, so they say nothing of the result.
  const Attribute* given = result.find_attribute("velocity");
  const bool is_solved = given != nullptr && given->domain == Domain::kPoint && given->width == 3 &&
                         given->values.index() == 0 &&
                         selection_.geometry.find_attribute("velocity") == nullptr;
  for (const Piece& piece : pieces_) {
    const UsdPrim prim = writer_.stage()->GetPrimAtPath(piece.path());
    if (!is_solved) {
      if (times_.empty()) ask_for_velocities(prim);
      continue;
    }
    // A renderer adds the motion of the prim's transform, so that is taken out.
    constexpr double kStep = 0.01;
    const Eigen::Affine3d place = world_transform(prim, time);
    const Positions own = piece.in_own_space(piece.target_in(result), place).cast<double>();
    const Positions carried = (mapped(world_transform(prim, time + kStep), own) -
                               mapped(world_transform(prim, time - kStep), own)) *
                              (writer_.options().frames_per_second / (2 * kStep));
    const auto numbers = std::get<Floats>(piece.share_of(*given).values);
    Points velocities = Points::Map(numbers.data(), 3, own.cols()) - carried.cast<float>();
    if (is_invertible(place))
      velocities = Points(place.linear().inverse().cast<float>() * velocities);
    writer_.set(prim.GetAttribute(UsdGeomTokens->velocities),
                VtValue(to_array<GfVec3f>(velocities)), time);
  }
}

void WriteBack::add_attributes(const Geometry& result, UsdTimeCode time, UsdTimeCode placed_at) {
  const auto write = [&](const Piece& piece, const Attribute& attribute, UsdTimeCode at,
                         UsdTimeCode placed) {
    piece.write_attribute(writer_, attribute,
                          world_transform(writer_.stage()->GetPrimAtPath(piece.path()), placed),
                          at);
  };
  for (const Attribute& attribute : result.attributes) {
    const std::string& name = attribute.name;
    if (is_structure(name) || (name == "velocity" && time.IsNumeric())) continue;
    const Attribute* old = selection_.geometry.find_attribute(name);
    const bool is_first_change =
        (old == nullptr || !is_same_attribute(attribute, *old)) && changed_.insert(name).second;
    for (const Piece& piece : pieces_) {
      if (is_first_change && old != nullptr) {
        for (const double earlier : times_) write(piece, *old, earlier, earlier);
      }
      // A width that is unchanged in the stage's space may have changed in the prim's.
      if (changed_.contains(name) ||
          (name == "width" && piece.authored().find_attribute(name) != nullptr))
        write(piece, attribute, time, placed_at);
    }
  }
}

// A SkelRoot's extent, and a model's hint, stand for everything under them.
void WriteBack::set_outer_extents(const Geometry& result, UsdTimeCode time, UsdTimeCode placed_at) {
  std::map<UsdPrim, Eigen::AlignedBox3d> boxes;
  for (const Piece& piece : pieces_) {
    for (UsdPrim above = writer_.stage()->GetPrimAtPath(piece.path()).GetParent();
         !above.IsPseudoRoot(); above = above.GetParent()) {
      if (const UsdAttribute hint = above.GetAttribute(UsdGeomTokens->extentsHint);
          hint && hint.HasAuthoredValue())
        hint.Block();
      if (!above.IsA<UsdSkelRoot>()) continue;
      const Eigen::Affine3d place = world_transform(above, placed_at);
      if (!is_invertible(place)) continue;
      const Positions inside = mapped(place.inverse(), piece.target_in(result));
      boxes[above]
          .extend(Vec3(inside.rowwise().minCoeff()))
          .extend(Vec3(inside.rowwise().maxCoeff()));
    }
  }
  for (const auto& [root, box] : boxes) {
    if (time.IsNumeric() || origin_.is_posed) {
      writer_.set(root.GetAttribute(UsdGeomTokens->extent),
                  VtValue(VtVec3fArray{GfVec3f(GfVec3d(box.min().data())),
                                       GfVec3f(GfVec3d(box.max().data()))}),
                  time);
    }
    if (time.IsNumeric()) continue;
    // With none, OpenUSD works it out from the joints, in any frame.
    for (const UsdPrim& prim : UsdPrimRange(root)) {
      const UsdAttribute extent = prim.GetAttribute(UsdGeomTokens->extent);
      if ((prim.IsA<UsdSkelSkeleton>() || (prim == root && !origin_.is_posed)) &&
          extent.HasAuthoredValue())
        replace_values(extent, VtValue(SdfValueBlock()));
    }
  }
}

SdfLayerRefPtr WriteBack::finish() { return writer_.finish(); }

}  // namespace sinew::usd
