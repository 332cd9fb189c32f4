#include "client/usd/refitting.h"

#include <numeric>

#include "client/usd/editing.h"
#include "client/usd/messages.h"
#include "core/geometry/rebinding.h"

namespace sinew::usd {
namespace {

/// The points of several prims, before and after.
class PointPairs {
 public:
  void add(Positions from, Positions to) {
    count_ += from.cols();
    parts_.emplace_back(std::move(from), std::move(to));
  }

  /// For the joints of `skeleton`, whose binds are their places among the first points.
  [[nodiscard]] std::vector<KeyChange> changes_for(Character skeleton) const {
    Positions from(3, count_);
    Positions to(3, count_);
    for (Eigen::Index first = 0; const auto& [before, after] : parts_) {
      from.middleCols(first, before.cols()) = before;
      to.middleCols(first, before.cols()) = after;
      first += before.cols();
    }
    Geometry reshaped;
    reshaped.set_positions(to);
    skeleton.mesh.set_positions(from);
    return rebind(skeleton, reshaped).changes;
  }

 private:
  std::vector<std::pair<Positions, Positions>> parts_;
  Eigen::Index count_ = 0;
};

/// The prim whose transform places it.
UsdPrim carrier_of(const UsdPrim& prim, Skins& skins) {
  const Skin* skin = skins.find(prim);
  return skin != nullptr && skin->skinning.HasJointInfluences() ? skin->skeleton.prim : prim;
}

/// The turn and the scale of the whole go above the keys, so that paths turn and grow with it.
/// Then each prim that moves by its own keys shifts its pivot as far as its points still must go.
void refit_transforms(const UsdStageRefPtr& stage, const std::vector<Reshaping>& prims,
                      UsdTimeCode time) {
  Skins skins;
  std::map<SdfPath, std::vector<std::size_t>> movers;
  for (std::size_t k = 0; k < prims.size(); ++k) {
    const UsdPrim prim = stage->GetPrimAtPath(prims[k].piece->path());
    bool is_reset = false;
    for (UsdPrim above = carrier_of(prim, skins); above && !is_reset; above = above.GetParent()) {
      const UsdGeomXformable xformable(above);
      if (!xformable) continue;
      is_reset = xformable.GetResetXformStack();
      if (xformable.TransformMightBeTimeVarying()) movers[above.GetPath()].push_back(k);
    }
  }
  if (movers.empty()) return;
  PointPairs pairs;
  std::vector<Positions> seen;
  seen.reserve(prims.size());
  for (const auto& [piece, target] : prims) {
    seen.push_back(
        evaluated(stage->GetPrimAtPath(piece->path()), piece->authored().points, skins, time));
    pairs.add(seen.back(), target);
  }
  Joint middle;
  middle.bind.translation() = seen.front().rowwise().mean();
  const KeyChange change = pairs.changes_for({.joints = {middle}}).front();
  const Eigen::Affine3d whole =
      to_affine(SpaceChange{change.turn.toRotationMatrix(), change.scale, change.shift});
  move_stage(stage, whole);

  std::map<SdfPath, Vec3> shifts;
  std::map<SdfPath, Eigen::Affine3d> maps;
  for (const auto& [path, members] : movers) {
    Vec3 sum = Vec3::Zero();
    Eigen::Index count = 0;
    for (const std::size_t k : members) {
      sum += (prims[k].target - mapped(whole, seen[k])).rowwise().sum();
      count += seen[k].cols();
    }
    Vec3 shift = shifts[path] = sum / static_cast<double>(count);
    Eigen::Affine3d outer = Eigen::Affine3d::Identity();
    if (const UsdPrim prim = stage->GetPrimAtPath(path);
        !UsdGeomXformable(prim).GetResetXformStack()) {
      outer = world_transform(prim.GetParent(), time);
      const auto above = SdfPathFindLongestStrictPrefix(shifts, path);
      if (above != shifts.end()) shift -= above->second;
    }
    if (is_invertible(outer)) maps[path] = Eigen::Translation3d(outer.linear().inverse() * shift);
  }
  append_transforms(stage, maps);
}

struct AttributeEdit {
  SdfPath attribute;
  VtValue value;
  SdfTimeSampleMap samples;
};

Eigen::Affine3d changed(Eigen::Affine3d local, const KeyChange& change) {
  local.linear() = change.turn * local.linear();
  local.translation() = change.translation(local.translation());
  return local;
}

void edit_skeleton(const PlacedSkeleton& skeleton, const std::vector<KeyChange>& changes,
                   UsdTimeCode time, std::vector<AttributeEdit>& edits) {
  const UsdSkelSkeleton prim(skeleton.prim);
  const auto old_binds = value_of<VtMatrix4dArray>(prim.GetBindTransformsAttr());
  auto rests = value_of<VtMatrix4dArray>(prim.GetRestTransformsAttr());
  // Exporters bind in the stage's space or in the skeleton's, and only the root tells which.
  Eigen::Affine3d space = world_transform(skeleton.prim, time);
  const auto gap_through = [&](const Eigen::Affine3d& map) {
    return ((map * to_affine(rests[0])).matrix() - to_affine(old_binds[0]).matrix()).norm();
  };
  if (!rests.empty() && gap_through(Eigen::Affine3d::Identity()) < gap_through(space))
    space.setIdentity();
  VtMatrix4dArray binds = old_binds;
  for (std::size_t j = 0; j < changes.size(); ++j) {
    const int parent = skeleton.GetTopology().GetParent(j);
    const auto above = [&](const VtMatrix4dArray& all) {
      return parent < 0 ? space : to_affine(all[parent]);
    };
    binds[j] = to_matrix(above(binds) *
                         changed(above(old_binds).inverse() * to_affine(old_binds[j]), changes[j]));
    if (j < rests.size()) rests[j] = to_matrix(changed(to_affine(rests[j]), changes[j]));
  }
  edits.push_back({prim.GetBindTransformsAttr().GetPath(), VtValue(binds)});
  if (!rests.empty()) edits.push_back({prim.GetRestTransformsAttr().GetPath(), VtValue(rests)});
}

void edit_animation(const UsdSkelAnimation& animation, const std::map<TfToken, KeyChange>& changes,
                    std::vector<AttributeEdit>& edits) {
  const auto joints = value_of<VtTokenArray>(animation.GetJointsAttr());
  const auto edit_keys = [&]<class Key>(const UsdAttribute& attribute,
                                        Key (*change)(const Key&, const KeyChange&)) {
    const auto keys_at = [&](UsdTimeCode time) {
      VtArray<Key> keys;
      if (!attribute.Get(&keys, time))
        return time.IsDefault() ? VtValue() : VtValue(SdfValueBlock());
      for (std::size_t j = 0; j < std::min(keys.size(), joints.size()); ++j) {
        if (const auto own = changes.find(joints[j]); own != changes.end())
          keys[j] = change(keys[j], own->second);
      }
      return VtValue(keys);
    };
    AttributeEdit edit{attribute.GetPath(), keys_at(UsdTimeCode::Default())};
    std::vector<double> times;
    attribute.GetTimeSamples(&times);
    for (const double time : times) edit.samples[time] = keys_at(time);
    if (!edit.value.IsEmpty() || !times.empty()) edits.push_back(std::move(edit));
  };
  edit_keys(
      animation.GetTranslationsAttr(), +[](const GfVec3f& key, const KeyChange& change) {
        return GfVec3f(GfVec3d(change.translation(to_vector(key)).data()));
      });
  edit_keys(
      animation.GetRotationsAttr(), +[](const GfQuatf& key, const KeyChange& change) {
        return to_quaternion(change.rotation(to_rotation(key)));
      });
}

/// In the skeleton's own space, so that no prim's transform needs to change.
std::vector<KeyChange> changes_of(
    const std::vector<std::pair<const Reshaping*, const Skin*>>& users, UsdTimeCode time) {
  const PlacedSkeleton& skeleton = users.front().second->skeleton;
  const Eigen::Affine3d place = world_transform(skeleton.prim, time);
  VtMatrix4dArray places;
  skeleton.ComputeJointSkelTransforms(&places, time);
  Character character;
  character.joints.resize(places.size());
  for (std::size_t j = 0; j < places.size(); ++j) {
    character.joints[j].parent = skeleton.GetTopology().GetParent(j);
    character.joints[j].bind = to_affine(places[j]);
    if (!is_invertible(place * character.joints[j].bind))
      throw Unfit("a joint of " + skeleton.prim.GetPath().GetString() + " is scaled to nothing");
  }
  Indices numbers(places.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  PointPairs pairs;
  std::vector<Weights> weights;
  weights.reserve(users.size());
  for (const auto& [user, skin] : users) {
    const Geometry& old = user->piece->authored();
    pairs.add(skin->skinned(skin->blended(old.points, time), time).cast<double>(),
              mapped(place.inverse(), user->target));
    weights.push_back(skin->weights(old.point_count(), numbers, time));
  }
  join_weights(weights, character);
  return pairs.changes_for(std::move(character));
}

void refit_skeletons(const UsdStageRefPtr& stage, const std::vector<Reshaping>& prims,
                     UsdTimeCode time) {
  Skins skins;
  std::map<SdfPath, std::vector<std::pair<const Reshaping*, const Skin*>>> users;
  for (const Reshaping& own : prims) {
    const Skin* skin = skins.find(stage->GetPrimAtPath(own.piece->path()));
    if (skin != nullptr && skin->skinning.HasJointInfluences())
      users[skin->skeleton.prim.GetPath()].emplace_back(&own, skin);
  }
  if (users.empty()) return;
  // Further clips lie in the stage, bound to no skeleton.
  std::set<UsdPrim> spare;
  std::set<UsdPrim> bound;
  for (const UsdPrim& prim : stage->Traverse(UsdTraverseInstanceProxies())) {
    if (prim.IsA<UsdSkelAnimation>()) spare.insert(prim);
    if (prim.IsA<UsdSkelSkeleton>())
      bound.insert(UsdSkelBindingAPI(prim).GetInheritedAnimationSource());
  }
  std::erase_if(spare, [&](const UsdPrim& prim) { return bound.contains(prim); });
  std::vector<AttributeEdit> edits;
  for (const auto& [path, own] : users) {
    const PlacedSkeleton& skeleton = own.front().second->skeleton;
    const std::vector<KeyChange> changes = changes_of(own, time);
    edit_skeleton(skeleton, changes, time, edits);
    const VtTokenArray joints = skeleton.GetJointOrder();
    std::map<TfToken, KeyChange> named;
    for (std::size_t j = 0; j < changes.size(); ++j) named[joints[j]] = changes[j];
    if (const UsdSkelAnimation clip{skeleton.animation()}) {
      if (bound.erase(clip.GetPrim()) == 0) throw Unfit("its skeletons share an animation");
      edit_animation(clip, named, edits);
    }
    std::erase_if(spare, [&](const UsdPrim& prim) {
      const UsdSkelAnimation clip(prim);
      const auto keyed = value_of<VtTokenArray>(clip.GetJointsAttr());
      const bool fits = std::all_of(keyed.begin(), keyed.end(),
                                    [&](const TfToken& joint) { return named.contains(joint); });
      if (fits) edit_animation(clip, named, edits);
      return fits;
    });
  }
  for (const auto& [path, value, samples] : edits)
    replace_values(editable(stage, path.GetPrimPath()).GetAttribute(path.GetNameToken()), value,
                   samples);
}

}  // namespace

void refit_rig(const UsdStageRefPtr& stage, const std::vector<Reshaping>& prims, UsdTimeCode time) {
  refit_transforms(stage, prims, time);
  refit_skeletons(stage, prims, time);
}

}  // namespace sinew::usd
