#include "client/usd/character_reader.h"

#include <numeric>

#include "client/formats/motion.h"
#include "client/usd/joints.h"
#include "client/usd/merging.h"
#include "client/usd/messages.h"
#include "client/usd/shape_reader.h"
#include "core/geometry/errors.h"

namespace sinew::usd {
namespace {

constexpr std::size_t kMostCachedPoints = std::size_t{1} << 25;

Indices points_from(int first, int count) {
  Indices points(count);
  std::iota(points.begin(), points.end(), first);
  return points;
}

class CharacterReader {
 public:
  CharacterReader(const Scene& scene, formats::ExtraNames* limits)
      : scene_(scene), limits_(limits) {}

  formats::UsdCharacter read() {
    std::vector<Placed> meshes = scene_.visible(scene_.start());
    std::erase_if(meshes, [](const Placed& own) { return kind_of(own.prim) != Kind::kMesh; });
    for (const PlacedSkeleton& skeleton : skeletons_) joints_.add_skeleton(skeleton);
    if (character_.joints.empty() && std::ranges::none_of(meshes, [&](const Placed& own) {
          return skins_.find(own.prim) != nullptr;
        }))
      throw InputError("it has no skeleton. Export the character with UsdSkel, under a SkelRoot.");
    for (const Placed& placed : meshes) add_mesh(placed);
    join_weights(weights_, character_);
    character_.mesh = merged(std::move(meshes_));
    character_.mesh.kind = Kind::kMesh;
    scene_.describe(character_.mesh);
    const std::vector<double> range = scene_.range();
    return {std::move(character_), zero_time_, scene_.frames_per_second(),
            range.empty() ? zero_time_ : range.back()};
  }

 private:
  void note_limit(const char* sort, const UsdPrim& prim, const char* warning) {
    const std::string path = prim.GetPath().GetString();
    if (limits_ == nullptr) return warn(path + warning);
    (*limits_)[sort].insert(path);
  }

  /// A shape that several meshes share by name is one morph, if its weights are the same in all.
  void add_morph(Morph morph, const std::set<double>& times, const Eigen::RowVectorXd& keys) {
    const auto [entry, is_new] = morphs_.try_emplace(
        {morph.name, times, {keys.begin(), keys.end()}}, character_.morphs.size());
    if (is_new) {
      if (keys.minCoeff() == keys.maxCoeff()) morph.weight = keys[0];
      joints_.add_channel(Channel::Target::kMorph, entry->second, times, keys,
                          Eigen::VectorXd::Constant(1, morph.weight));
      character_.morphs.push_back(std::move(morph));
      return;
    }
    Morph& shared = character_.morphs[entry->second];
    shared.points.insert(shared.points.end(), morph.points.begin(), morph.points.end());
    shared.offsets.conservativeResize(3, shared.offsets.cols() + morph.offsets.cols());
    shared.offsets.rightCols(morph.offsets.cols()) = morph.offsets;
  }

  /// Each in-between is a morph of its own.
  void add_blend_shapes(const Skin& skin, const Mat3& to_stage, int count) {
    const UsdSkelBlendShapeQuery& shapes = skin.shapes;
    const auto offsets = shapes.ComputeSubShapePointOffsets();
    const auto points = shapes.ComputeBlendShapePointIndices();
    std::set<double> times{zero_time_};
    add_skeleton_times(skin.skeleton, times);
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      if (shapes.GetInbetween(i)) add_whole_frames(times);
    }
    Eigen::MatrixXd keys(offsets.size(), times.size());
    for (int column = 0; const double time : times) {
      const VtFloatArray weights = skin.shape_weights(time);
      keys.col(column++) = Eigen::VectorXf::Map(weights.cdata(), keys.rows()).cast<double>();
    }
    const auto names = value_of<VtTokenArray>(skin.skinning.GetBlendShapesAttr());
    for (int i = 0; i < keys.rows(); ++i) {
      if (offsets[i].empty()) continue;
      const std::size_t owner = shapes.GetBlendShapeIndex(i);
      Morph morph{.name = owner < names.size() ? names[owner].GetString() : "shape",
                  .points = {points[owner].cbegin(), points[owner].cend()},
                  .offsets = to_stage.cast<float>() * to_points(offsets[i])};
      if (const auto between = shapes.GetInbetween(i))
        morph.name += ':' + between.GetAttr().GetBaseName().GetString();
      if (morph.points.empty()) morph.points = points_from(0, count);
      for (int& point : morph.points) {
        if (point < 0 || point >= count)
          refuse(shapes.GetBlendShape(owner).GetPrim(), "moves a point that is not there");
        point += point_count_;
      }
      add_morph(std::move(morph), times, keys.row(i));
    }
  }

  /// Each sample of a point cache is a morph, whose weight peaks at its time.
  void add_cached_points(const UsdPrim& prim, const Points& rest, const Mat3& to_stage) {
    const UsdAttribute points = UsdGeomPointBased(prim).GetPointsAttr();
    std::vector<double> times;
    if (!points.GetTimeSamples(&times) || times.size() < 2) return;
    cached_points_ += times.size() * rest.cols();
    if (cached_points_ > kMostCachedPoints || std::ranges::any_of(times, [&](double time) {
          return std::ssize(value_of<VtVec3fArray>(points, time)) != rest.cols();
        })) {
      return note_limit(
          formats::kUnfitCaches, prim,
          " has animated points that a character cannot hold, so it keeps its first shape.");
    }
    for (std::size_t k = 0; k < times.size(); ++k) {
      const Points offsets = to_points(value_of<VtVec3fArray>(points, times[k])) - rest;
      if (offsets.isZero(0)) continue;
      const std::set around = {times[k - (k > 0 ? 1 : 0)], times[k],
                               times[std::min(k + 1, times.size() - 1)]};
      add_morph({.name = fmt::format("{}_{}", prim.GetName().GetString(), times[k]),
                 .points = points_from(point_count_, static_cast<int>(rest.cols())),
                 .offsets = to_stage.cast<float>() * offsets},
                around, Eigen::RowVectorXd::Unit(std::ssize(around), k > 0 ? 1 : 0));
    }
  }

  void follow(const UsdPrim& carrier, int count) {
    weights_.push_back({Eigen::MatrixXi::Constant(1, count, joints_.add_carrier(carrier)),
                        Eigen::MatrixXf::Ones(1, count)});
  }

  /// It follows its outermost instancer.
  void add_instance(const Placed& placed, Geometry& mesh) {
    const Skin* skin = skins_.find(placed.prim);
    transform(mesh, placed.instance * (skin != nullptr ? skin->apply(mesh, zero_time_)
                                                       : world_transform(placed.prim, zero_time_)));
    const UsdPrim& instancer = placed.instancers.front();
    follow(instancer, mesh.point_count());
    if (!seen_instances_.emplace(instancer.GetPath(), placed.prim.GetPath()).second) return;
    bool moves = skin != nullptr;
    for (const UsdPrim& prim : {instancer, placed.instancers.back(), placed.prim}) {
      for (const UsdAttribute& attribute : prim.GetAuthoredAttributes()) {
        moves = moves || (attribute.ValueMightBeTimeVarying() &&
                          !(prim == instancer && UsdGeomXformOp::IsXformOp(attribute)));
      }
    }
    if (moves) {
      note_limit(formats::kAnimatedInstances, instancer,
                 " has animated instances, which a character holds in their first pose.");
    }
  }

  /// A mesh that no joint is bound to follows its own transform.
  void add_mesh(const Placed& placed) {
    const UsdPrim& prim = placed.prim;
    Geometry& mesh = meshes_.emplace_back(read_shape(scene_, prim, scene_.start()));
    const int count = mesh.point_count();
    const Skin* skin = skins_.find(prim);
    if (!placed.instancers.empty()) {
      add_instance(placed, mesh);
      point_count_ += count;
      return;
    }
    Eigen::Affine3d to_stage;
    if (skin != nullptr && skin->skinning.HasJointInfluences()) {
      if (skin->skinning.GetSkinningMethod() == UsdSkelTokens->dualQuaternion)
        note_limit(formats::kDualQuaternions, prim,
                   " asks for dual quaternions, but as a character it is skinned linearly.");
      const JointReader::Rig& rig = joints_.add_skeleton(skin->skeleton);
      to_stage = rig.bind_space * to_affine(skin->skinning.GetGeomBindTransform(zero_time_));
      Weights& weights = weights_.emplace_back(skin->weights(count, rig.joints, zero_time_));
      if (!normalize(weights))
        note_limit(formats::kUnevenWeights, prim,
                   " has weights that do not sum to 1, so as a character it has them scaled.");
    } else {
      follow(prim, count);
      to_stage = character_.joints[joints_.add_carrier(prim)].bind;
    }
    add_cached_points(prim, mesh.points, to_stage.linear());
    transform(mesh, to_stage);
    if (skin != nullptr && skin->skinning.HasBlendShapes())
      add_blend_shapes(*skin, to_stage.linear(), count);
    point_count_ += count;
  }

  /// False if that changes any by much.
  static bool normalize(Weights& weights) {
    bool were_whole = true;
    for (auto shares : weights.shares.colwise()) {
      const float sum = shares.sum();
      were_whole = were_whole && std::abs(sum - 1) < 0.01F;
      if (sum > 0) shares /= sum;
    }
    return were_whole;
  }

  [[nodiscard]] double first_time() {
    if (!scene_.start().IsEarliestTime()) return scene_.start().GetValue();
    std::set<double> times;
    for (const PlacedSkeleton& skeleton : skeletons_) add_skeleton_times(skeleton, times);
    for (const Placed& placed : scene_.visible(scene_.start())) {
      if (kind_of(placed.prim) != Kind::kMesh) continue;
      add_sample_times(placed.prim, times);
      if (const Skin* skin = skins_.find(placed.prim)) add_skeleton_times(skin->skeleton, times);
    }
    return times.empty() ? 1 : *times.begin();
  }

  const Scene& scene_;
  formats::ExtraNames* limits_;
  Skins skins_;
  std::vector<PlacedSkeleton> skeletons_ = skins_.skeletons_in(scene_);
  double zero_time_ = first_time();  // The time code of the clip's time 0.
  Character character_;
  JointReader joints_{character_, zero_time_, scene_.frames_per_second(), skeletons_};
  std::map<std::tuple<std::string, std::set<double>, std::vector<double>>, std::size_t> morphs_;
  std::set<std::pair<SdfPath, SdfPath>> seen_instances_;
  std::vector<Geometry> meshes_;
  std::vector<Weights> weights_;
  int point_count_ = 0;
  std::size_t cached_points_ = 0;
};

}  // namespace

formats::UsdCharacter read_character(const Scene& scene, formats::ExtraNames* limits) {
  return CharacterReader(scene, limits).read();
}

}  // namespace sinew::usd
