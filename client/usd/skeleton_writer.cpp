#include "client/usd/skeleton_writer.h"

#include <numeric>

#include "client/usd/attributes.h"
#include "client/usd/geometry_writer.h"
#include "client/usd/scene.h"
#include "core/geometry/errors.h"
#include "core/geometry/parts.h"

namespace sinew::usd {
namespace {

struct SkelPrims {
  UsdSkelRoot root;
  UsdSkelSkeleton skeleton;
  UsdSkelAnimation animation;
};

SkelPrims define_skeleton(StageWriter& stage, const SdfPath& path, const std::string& clip) {
  return {UsdSkelRoot(stage.define(path, "SkelRoot")),
          UsdSkelSkeleton(stage.define(stage.child(path, "skeleton"), "Skeleton")),
          UsdSkelAnimation(stage.define(
              stage.child(path, clip.empty() ? "animation" : clip, "clip"), "SkelAnimation"))};
}

void write_rest(const SkelPrims& prims, const std::vector<Joint>& joints) {
  VtTokenArray paths(joints.size());
  VtTokenArray names(joints.size());
  VtMatrix4dArray binds(joints.size());
  VtMatrix4dArray rests(joints.size());
  std::set<std::string> taken;
  for (std::size_t j = 0; j < joints.size(); ++j) {
    const Joint& joint = joints[j];
    paths[j] = TfToken((joint.parent < 0 ? "" : paths[joint.parent].GetString() + '/') +
                       unique_name(TfMakeValidIdentifier(joint.name), taken));
    names[j] = TfToken(joint.name);
    binds[j] = to_matrix(joint.bind);
    rests[j] = to_matrix(Eigen::Affine3d().fromPositionOrientationScale(
        joint.translation, joint.rotation.normalized(), joint.scale));
  }
  prims.skeleton.GetJointsAttr().Set(paths);
  prims.skeleton.GetJointNamesAttr().Set(names);
  prims.skeleton.GetBindTransformsAttr().Set(binds);
  prims.skeleton.GetRestTransformsAttr().Set(rests);
  prims.animation.GetJointsAttr().Set(paths);
  UsdSkelBindingAPI::Apply(prims.skeleton.GetPrim())
      .CreateAnimationSourceRel()
      .SetTargets({prims.animation.GetPath()});
}

void write_pose(StageWriter& stage, const SkelPrims& prims, const std::vector<Joint>& joints,
                UsdTimeCode time) {
  VtVec3fArray translations(joints.size());
  VtQuatfArray rotations(joints.size());
  VtVec3hArray scales(joints.size());
  for (std::size_t j = 0; j < joints.size(); ++j) {
    translations[j] = GfVec3f(GfVec3d(joints[j].translation.data()));
    rotations[j] = to_quaternion(joints[j].rotation.normalized());
    scales[j] = GfVec3h(GfVec3d(joints[j].scale.data()));
  }
  stage.set(prims.animation.GetTranslationsAttr(), VtValue(translations), time);
  stage.set(prims.animation.GetRotationsAttr(), VtValue(rotations), time);
  stage.set(prims.animation.GetScalesAttr(), VtValue(scales), time);
}

/// Once the pose is set, and all that it carries.
void write_skeleton_extents(StageWriter& stage, const SkelPrims& prims, UsdTimeCode time) {
  for (const UsdGeomBoundable& prim :
       {UsdGeomBoundable(prims.skeleton), UsdGeomBoundable(prims.root)}) {
    VtVec3fArray extent;
    if (UsdGeomBoundable::ComputeExtentFromPlugins(prim, time, &extent))
      stage.set(prim.GetExtentAttr(), VtValue(extent), time);
  }
}

/// USD samples all joints at the same times, and only blends linearly between them.
std::set<double> clip_times(const Character& character, double rate) {
  std::set<double> times{0};
  bool is_linear = true;
  for (const Channel& channel : character.channels) {
    is_linear = is_linear && channel.interpolation == Channel::Interpolation::kLinear;
    for (const float seconds : channel.times) {
      // Seconds are floats, so a key on a frame comes back a little off it.
      const double frame = std::round(seconds * rate);
      times.insert(static_cast<float>(frame / rate) == seconds ? frame : seconds * rate);
    }
  }
  if (!is_linear) add_whole_frames(times);
  return times;
}

/// `part` has the points of `mesh`, and `names` the name of each of its morphs.
void bind_mesh(StageWriter& stage, const SkelPrims& prims, const UsdPrim& mesh,
               const Character& part, const VtTokenArray& names,
               UsdTimeCode placed_at = UsdTimeCode::Default()) {
  const Eigen::Affine3d place = world_transform(mesh, placed_at);
  const UsdSkelBindingAPI binding = UsdSkelBindingAPI::Apply(mesh);
  binding.CreateSkeletonRel().SetTargets({prims.skeleton.GetPath()});
  if (const auto rows = static_cast<int>(part.weights.rows()); rows > 0) {
    binding.CreateGeomBindTransformAttr().Set(to_matrix(place));
    Eigen::MatrixXf shares = part.weights;
    for (auto column : shares.colwise()) {
      if (const float sum = column.sum(); sum > 0) column /= sum;
    }
    binding.CreateJointIndicesPrimvar(false, rows).Set(to_array<int>(part.influences));
    binding.CreateJointWeightsPrimvar(false, rows).Set(to_array<float>(shares));
  }
  VtTokenArray own;
  for (std::size_t k = 0; k < part.morphs.size(); ++k) {
    const Morph& morph = part.morphs[k];
    if (morph.points.empty()) continue;
    own.push_back(names[k]);
    const UsdSkelBlendShape shape(
        stage.define(stage.child(mesh.GetPath(), names[k], "shape"), "BlendShape"));
    shape.GetOffsetsAttr().Set(
        to_array<GfVec3f>(Points(place.linear().inverse().cast<float>() * morph.offsets)));
    shape.GetPointIndicesAttr().Set(to_array<int>(morph.points));
    binding.CreateBlendShapeTargetsRel().AddTarget(shape.GetPath());
  }
  if (!own.empty()) binding.CreateBlendShapesAttr().Set(own);
}

/// The morph whose weight each one follows. A shape that several meshes have under one name is one
/// channel of the animation, as long as it is keyed alike in all.
std::vector<std::size_t> leading_morphs(const Character& character) {
  std::vector<const Channel*> keys(character.morphs.size());
  for (const Channel& channel : character.channels) {
    if (channel.target == Channel::Target::kMorph) keys[channel.index] = &channel;
  }
  const auto are_keyed_alike = [&](std::size_t a, std::size_t b) {
    if (keys[a] == nullptr || keys[b] == nullptr)
      return keys[a] == keys[b] && character.morphs[a].weight == character.morphs[b].weight;
    return keys[a]->interpolation == keys[b]->interpolation && keys[a]->times == keys[b]->times &&
           keys[a]->values == keys[b]->values;
  };
  std::map<std::string, std::size_t> firsts;
  std::vector<std::size_t> leaders(keys.size());
  for (std::size_t k = 0; k < keys.size(); ++k) {
    const std::size_t first = firsts.try_emplace(character.morphs[k].name, k).first->second;
    leaders[k] = are_keyed_alike(first, k) ? first : k;
  }
  return leaders;
}

struct BlendShapes {
  VtTokenArray names;               // Of each morph.
  std::vector<std::size_t> played;  // The morph for each of the animation's blend shapes.
};

/// Each morph that follows another is merged into that one.
BlendShapes declare_blend_shapes(const SkelPrims& prims, Character& character) {
  const std::vector<std::size_t> leaders = leading_morphs(character);
  VtTokenArray names(leaders.size());
  VtTokenArray played;
  std::vector<std::size_t> morphs;
  std::set<std::string> taken;
  for (std::size_t k = 0; k < leaders.size(); ++k) {
    Morph& own = character.morphs[k];
    if (leaders[k] == k) {
      played.push_back(names[k] = TfToken(unique_name(own.name, taken)));
      morphs.push_back(k);
      continue;
    }
    Morph& leader = character.morphs[leaders[k]];
    leader.points.insert(leader.points.end(), own.points.begin(), own.points.end());
    leader.offsets.conservativeResize(3, leader.offsets.cols() + own.offsets.cols());
    leader.offsets.rightCols(own.offsets.cols()) = own.offsets;
    own = {};
  }
  if (!played.empty()) prims.animation.GetBlendShapesAttr().Set(played);
  return {names, morphs};
}

void write_skin(OutputWriter& output, const SkelPrims& prims, const Character& character,
                const VtTokenArray& names) {
  const UsdTimeCode always = UsdTimeCode::Default();
  const std::vector<NamedSubset> objects = separate_objects(character.mesh);
  for (const auto& [name, subset] : objects) {
    const Character part = restricted(character, subset);
    bind_mesh(output.stage(), prims, output.write_object(name, part.mesh, always), part, names);
  }
  if (objects.empty() && character.mesh.point_count() > 0) {
    const SdfPath path = output.stage().child(output.path(), "mesh");
    bind_mesh(output.stage(), prims, output.write_prim(path, character.mesh, always), character,
              names);
  }
}

void write_clip(StageWriter& stage, const SkelPrims& prims, const Character& character,
                const std::vector<std::size_t>& played, double start_frame, double rate) {
  for (const double frame : clip_times(character, rate)) {
    std::vector<Joint> joints = character.joints;
    VtFloatArray weights(character.morphs.size());
    std::ranges::transform(character.morphs, weights.begin(),
                           [](const Morph& morph) { return static_cast<float>(morph.weight); });
    for (const Channel& channel : character.channels) {
      const Eigen::Vector4d value = channel.value_at(static_cast<float>(frame / rate));
      if (channel.target == Channel::Target::kMorph) {
        weights[channel.index] = static_cast<float>(value[0]);
      } else if (channel.target == Channel::Target::kTranslation) {
        joints[channel.index].translation = value.head<3>();
      } else if (channel.target == Channel::Target::kScale) {
        joints[channel.index].scale = value.head<3>();
      } else if (value.squaredNorm() > 0) {
        joints[channel.index].rotation.coeffs() = value;
      }
    }
    const UsdTimeCode time =
        character.channels.empty() ? UsdTimeCode::Default() : start_frame + frame;
    write_pose(stage, prims, joints, time);
    VtFloatArray shares(played.size());
    std::ranges::transform(played, shares.begin(), [&](std::size_t k) { return weights[k]; });
    if (!shares.empty())
      stage.set(prims.animation.GetBlendShapeWeightsAttr(), VtValue(shares), time);
    write_skeleton_extents(stage, prims, time);
  }
}

/// The weights and morphs of these points, which may repeat.
Character skin_of_points(const Character& character, const std::vector<int>& points) {
  Character part{.influences = character.influences(Eigen::all, points),
                 .weights = character.weights(Eigen::all, points)};
  for (const Morph& morph : character.morphs) {
    Morph& own = part.morphs.emplace_back();
    if (morph.points.empty()) continue;
    Points all = Points::Zero(3, character.mesh.point_count());
    for (int k = 0; k < morph.offsets.cols(); ++k) all.col(morph.points[k]) += morph.offsets.col(k);
    Indices moved;
    for (int k = 0; k < std::ssize(points); ++k) {
      if (all.col(points[k]).isZero(0)) continue;
      own.points.push_back(k);
      moved.push_back(points[k]);
    }
    own.offsets = all(Eigen::all, moved);
  }
  return part;
}

/// A curve has points of its own, and a periodic one does not repeat its first.
Indices points_as_written(const UsdPrim& prim, const Geometry& geometry) {
  Indices points;
  if (geometry.kind != Kind::kCurves) {
    points.resize(geometry.point_count());
    std::iota(points.begin(), points.end(), 0);
    return points;
  }
  const auto counts = value_of<VtIntArray>(UsdGeomBasisCurves(prim).GetCurveVertexCountsAttr());
  for (int curve = 0; curve < geometry.element_count(); ++curve)
    std::ranges::copy(geometry.element(curve).first(counts[curve]), std::back_inserter(points));
  return points;
}

}  // namespace

bool has_joint_axes(const Geometry& geometry) {
  const Attribute* axes = geometry.find_attribute("axes");
  return geometry.kind == Kind::kCurves && geometry.point_count() > 0 && axes != nullptr &&
         axes->width == 9 && axes->domain == Domain::kPoint && axes->values.index() == 0;
}

void write_joints(StageWriter& stage, const SdfPath& path, const Geometry& curves,
                  UsdTimeCode time) {
  const SkelPrims prims = define_skeleton(stage, path, {});
  const Vec3 anchor =
      stage.anchor(prims.root.GetPrim(), curves.origin, size_of(curves.points), time);
  std::vector<Joint> joints(curves.point_count());
  for (int curve = 0; curve < curves.element_count(); ++curve) {
    const auto points = curves.element(curve);
    for (std::size_t k = 0; k < points.size(); ++k) {
      Joint& joint = joints[points[k]];
      joint.name = fmt::format("curve_{}_joint_{}", curve, k);
      if (k > 0 && points[k - 1] < points[k]) joint.parent = points[k - 1];
    }
  }
  const auto& axes = std::get<Floats>(curves.find_attribute("axes")->values);
  const Attribute* names = curves.find_attribute("name");
  const bool has_names =
      names != nullptr && names->domain == Domain::kPoint && !names->labels.empty();
  for (int j = 0; j < curves.point_count(); ++j) {
    Joint& joint = joints[j];
    if (has_names) joint.name = names->labels[std::get<Indices>(names->values)[j]];
    const Mat3 own = Eigen::Matrix3f::Map(&axes[9L * j]).cast<double>();
    // A feather of no length has no axes, and its children must still be placed.
    if (own.inverse().allFinite()) joint.bind.linear() = own;
    joint.bind.translation() = curves.position(j);
    const Eigen::Affine3d above = joint.parent < 0 ? Eigen::Affine3d(Eigen::Translation3d(anchor))
                                                   : joints[joint.parent].bind;
    const Pose pose = to_pose(above.inverse() * joint.bind);
    joint.translation = pose.translation;
    joint.rotation = pose.rotation;
    joint.scale = pose.scale;
  }
  const std::size_t known = value_of<VtTokenArray>(prims.skeleton.GetJointsAttr()).size();
  if (known == 0) {
    write_rest(prims, joints);
  } else if (known != joints.size()) {
    throw InputError(
        fmt::format("{} changes from {} joints to {}. Write each frame to a file of its own.",
                    path.GetString(), known, joints.size()));
  }
  write_pose(stage, prims, joints, time);
  write_skeleton_extents(stage, prims, time);
}

void write_character(OutputWriter& output, const Character& character, double start_frame) {
  StageWriter& stage = output.stage();
  const std::string& clip = output.look().clip;
  stage.note_axes(character.mesh.axes);
  const SkelPrims prims = define_skeleton(stage, output.path(), clip);
  if (!clip.empty()) note_original_name(prims.animation.GetPrim(), clip);
  write_rest(prims, character.joints);
  Character skin = character;
  const BlendShapes shapes = declare_blend_shapes(prims, skin);
  write_skin(output, prims, skin, shapes.names);
  write_clip(stage, prims, character, shapes.played, start_frame,
             stage.options().frames_per_second);
}

void bind_worn(StageWriter& stage, const SdfPath& root, const std::vector<WornPrim>& prims,
               const formats::TimedCharacter& worn, const std::string& clip,
               UsdTimeCode placed_at) {
  const Character& character = worn.character;
  const UsdPrim top = stage.stage()->GetPrimAtPath(root);
  top.SetTypeName(TfToken("SkelRoot"));
  const std::string& wearer = character.source;
  const SkelPrims skel{
      UsdSkelRoot(top),
      UsdSkelSkeleton(stage.define(stage.child(root, "skeleton", "of " + wearer), "Skeleton")),
      UsdSkelAnimation(
          stage.define(stage.child(root, clip.empty() ? "animation" : clip, "clip of " + wearer),
                       "SkelAnimation"))};
  if (!clip.empty()) note_original_name(skel.animation.GetPrim(), clip);
  // The joints are in the stage's space, wherever the hair's own group is.
  if (UsdGeomXformable(top).GetXformOpOrderAttr().HasAuthoredValue())
    skel.skeleton.SetResetXformStack(true);
  write_rest(skel, character.joints);
  Character skin = character;
  const BlendShapes shapes = declare_blend_shapes(skel, skin);
  for (const auto& [path, points] : prims) {
    bind_mesh(stage, skel, stage.stage()->GetPrimAtPath(path), skin_of_points(skin, points),
              shapes.names, placed_at);
  }
  stage.stage()->SetTimeCodesPerSecond(worn.frames_per_second);
  stage.stage()->SetFramesPerSecond(worn.frames_per_second);
  write_clip(stage, skel, character, shapes.played, worn.start_frame, worn.frames_per_second);
}

void write_worn(OutputWriter& output, const formats::TimedCharacter& worn) {
  StageWriter& stage = output.stage();
  const Geometry& hair = worn.character.mesh;
  output.write(hair, UsdTimeCode::Default());
  std::vector<WornPrim> prims;
  if (const UsdPrim whole = stage.stage()->GetPrimAtPath(output.path());
      whole.IsA<UsdGeomGprim>()) {
    prims.push_back({output.path(), points_as_written(whole, hair)});
  } else {
    for (const auto& [name, subset] : separate_objects(hair))
      prims.push_back({stage.child(output.path(), name, "object"), subset.points});
  }
  bind_worn(stage, SdfPath(kRootPrim), prims, worn, output.look().clip, UsdTimeCode::Default());
}

}  // namespace sinew::usd
