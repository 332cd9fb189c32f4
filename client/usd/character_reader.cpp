#include "client/usd/character_reader.h"

#include <numeric>

#include "client/usd/attributes.h"
#include "client/usd/merging.h"
#include "client/usd/messages.h"
#include "client/usd/shape_reader.h"
#include "client/usd/skin.h"
#include "core/geometry/errors.h"

namespace sinew::usd {
namespace {

class CharacterReader {
 public:
  explicit CharacterReader(const Scene& scene) : scene_(scene) {}

  formats::UsdCharacter read() {
    std::vector<std::pair<UsdPrim, const Skin*>> meshes;
    for (const Placed& placed : scene_.visible(scene_.start())) {
      const Skin* skin = skins_.find(placed.prim);
      if (UsdSkelRoot::Find(placed.prim) && placed.instancers.empty() &&
          kind_of(placed.prim) == Kind::kMesh)
        meshes.emplace_back(placed.prim, skin);
    }
    // Skeletons count even when hidden, as they mostly are.
    for (const UsdPrim& prim : UsdPrimRange(scene_.root(), UsdTraverseInstanceProxies())) {
      if (prim.IsA<UsdSkelSkeleton>()) add_skeleton(skins_.skeleton(prim));
    }
    if (character_.joints.empty() &&
        std::ranges::all_of(meshes, [](const auto& mesh) { return mesh.second == nullptr; }))
      throw InputError("it has no skeleton. Export the character with UsdSkel, under a SkelRoot.");
    for (const auto& [prim, skin] : meshes) add_mesh(prim, skin);
    join_meshes();
    const std::vector<double> range = scene_.range();
    return {std::move(character_), zero_time_, scene_.frames_per_second(),
            range.empty() ? zero_time_ : range.back()};
  }

 private:
  struct Rig {
    int first_joint = 0;
    Eigen::Affine3d bind_space = Eigen::Affine3d::Identity();  ///< To the stage's.
  };
  struct Weights {
    Eigen::MatrixXi joints;
    Eigen::MatrixXf shares;
  };

  [[nodiscard]] double first_time() const {
    if (!scene_.start().IsEarliestTime()) return scene_.start().GetValue();
    std::set<double> times;
    for (const UsdPrim& prim : UsdPrimRange(scene_.root(), UsdTraverseInstanceProxies())) {
      if (prim.IsA<UsdSkelSkeleton>()) add_skeleton_times(skins_.skeleton(prim), times);
    }
    return times.empty() ? 1 : *times.begin();
  }

  /// Adds nothing if every key is `rest`, and one key if all are alike.
  void add_channel(Channel::Target target, std::size_t index, const std::set<double>& times,
                   const Eigen::MatrixXd& keys, const Eigen::VectorXd& rest) {
    const auto all_are = [&](const Eigen::VectorXd& value) {
      return (keys.colwise() - value).norm() <= 1e-7 * value.norm();
    };
    if (all_are(rest)) return;
    Channel channel{.target = target, .index = static_cast<int>(index)};
    channel.times.reserve(times.size());
    for (const double time : times)
      channel.times.push_back(static_cast<float>((time - zero_time_) / scene_.frames_per_second()));
    if (all_are(keys.col(0))) channel.times = {0};
    channel.values.assign(keys.data(), keys.data() + channel.times.size() * keys.rows());
    character_.channels.push_back(std::move(channel));
  }

  int add_joint(const std::string& name, int parent, const Eigen::Affine3d& rest,
                const Eigen::Affine3d& bind, const std::set<double>& times,
                const std::vector<Pose>& poses) {
    const std::size_t index = character_.joints.size();
    const Pose own = to_pose(rest);
    character_.joints.push_back(
        {unique_name(name, names_), parent, own.translation, own.rotation, own.scale, bind});
    Eigen::MatrixXd keys(10, poses.size());
    for (int i = 0; i < keys.cols(); ++i)
      keys.col(i) << poses[i].translation, poses[i].rotation.coeffs(), poses[i].scale;
    add_channel(Channel::Target::kTranslation, index, times, keys.topRows(3), own.translation);
    add_channel(Channel::Target::kRotation, index, times, keys.middleRows(3, 4),
                own.rotation.coeffs());
    add_channel(Channel::Target::kScale, index, times, keys.bottomRows(3), own.scale);
    return static_cast<int>(index);
  }

  /// A joint that moves as the prim does. With `is_optional`, -1 if it stays at the origin.
  int add_carrier(const UsdPrim& prim, bool is_optional) {
    std::set<double> times{zero_time_};
    add_sample_times(prim, times);
    add_whole_frames(times);
    std::vector<Pose> poses;
    poses.reserve(times.size());
    for (const double time : times) {
      const Eigen::Affine3d place = world_transform(prim, time);
      is_optional = is_optional && place.matrix() == Eigen::Matrix4d::Identity();
      poses.push_back(to_pose(place));
      if (!(place.linear().transpose() * place.linear()).isDiagonal(1e-4))
        warn(prim.GetPath().GetString() + " is sheared, which a joint cannot be.");
    }
    const Eigen::Affine3d rest = world_transform(prim, zero_time_);
    return is_optional ? -1 : add_joint(prim.GetName(), -1, rest, rest, times, poses);
  }

  const Rig& add_skeleton(const PlacedSkeleton& skeleton) {
    const auto [entry, is_new] = rigs_.try_emplace(skeleton.prim.GetPath());
    Rig& rig = entry->second;
    const VtTokenArray paths = skeleton.GetJointOrder();
    if (!is_new || paths.empty()) return rig;
    VtMatrix4dArray binds;
    VtMatrix4dArray rests;
    std::set<double> times{zero_time_};
    add_skeleton_times(skeleton, times);
    std::vector<std::vector<Pose>> poses(paths.size());
    for (const double time : times) {
      VtMatrix4dArray locals;
      if (!skeleton.ComputeJointLocalTransforms(&locals, time) || locals.size() != paths.size())
        refuse(skeleton.prim, "needs a rest transform for each joint");
      for (std::size_t j = 0; j < paths.size(); ++j)
        poses[j].push_back(to_pose(to_affine(locals[j])));
      if (rests.empty()) rests = locals;
    }
    if (skeleton.HasRestPose()) skeleton.ComputeJointLocalTransforms(&rests, zero_time_, true);
    if (!skeleton.GetJointWorldBindTransforms(&binds))
      refuse(skeleton.prim, "needs a bind transform for each joint");
    // Many exporters bind in the skeleton's space, and not in the stage's.
    if (to_affine(binds[0]).isApprox(to_affine(rests[0]), 1e-4))
      rig.bind_space = world_transform(skeleton.prim, zero_time_);

    const int carrier = add_carrier(skeleton.prim, /*is_optional=*/true);
    rig.first_joint = static_cast<int>(character_.joints.size());
    const auto names = value_of<VtTokenArray>(skeleton.GetSkeleton().GetJointNamesAttr());
    for (std::size_t j = 0; j < paths.size(); ++j) {
      const std::string& path = paths[j];
      const int parent = skeleton.GetTopology().GetParent(j);
      add_joint(
          names.size() == paths.size() ? names[j].GetString() : path.substr(path.rfind('/') + 1),
          parent < 0 ? carrier : rig.first_joint + parent, to_affine(rests[j]),
          rig.bind_space * to_affine(binds[j]), times, poses[j]);
    }
    return rig;
  }

  [[nodiscard]] Weights read_weights(const Skin& skin, int count, int first_joint) const {
    const UsdPrim& prim = skin.skinning.GetPrim();
    if (skin.skinning.GetSkinningMethod() == UsdSkelTokens->dualQuaternion)
      warn(prim.GetPath().GetString() + " asks for dual quaternions, but is skinned linearly.");
    VtIntArray indices;
    VtFloatArray shares;
    if (!skin.skinning.ComputeVaryingJointInfluences(count, &indices, &shares, zero_time_))
      refuse(prim, "has joint indices or weights that do not fit its points");
    // A mesh may list the joints in an order of its own.
    VtIntArray joints(skin.skeleton.GetJointOrder().size());
    std::iota(joints.begin(), joints.end(), first_joint);
    const int none = -1;
    if (const auto& mapper = skin.skinning.GetJointMapper())
      mapper->Remap(std::exchange(joints, {}), &joints, 1, &none);
    const int rows = skin.skinning.GetNumInfluencesPerComponent();
    // A single row would mean rigid parts.
    const int all_rows = std::max(rows, skin.skinning.IsRigidlyDeformed() ? 1 : 2);
    Weights weights{Eigen::MatrixXi::Zero(all_rows, count), Eigen::MatrixXf::Zero(all_rows, count)};
    for (int point = 0, i = 0; point < count; ++point) {
      for (int row = 0; row < rows; ++row, ++i) {
        if (shares[i] == 0) continue;
        if (indices[i] < 0 || indices[i] >= std::ssize(joints) || joints[indices[i]] == none)
          refuse(prim,
                 fmt::format("binds point {} to joint {}, which is missing", point, indices[i]));
        weights.joints(row, point) = joints[indices[i]];
        weights.shares(row, point) = shares[i];
      }
      if (const float sum = weights.shares.col(point).sum(); sum > 0)
        weights.shares.col(point) /= sum;
    }
    return weights;
  }

  /// Each in-between is a morph of its own.
  void add_morphs(const Skin& skin, const Mat3& to_stage, int count) {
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
      if (morph.points.empty()) {
        morph.points.resize(count);
        std::iota(morph.points.begin(), morph.points.end(), 0);
      }
      for (int& point : morph.points) {
        if (point < 0 || point >= count)
          refuse(shapes.GetBlendShape(owner).GetPrim(), "moves a point that is not there");
        point += point_count_;
      }
      if (keys.row(i).minCoeff() == keys.row(i).maxCoeff()) morph.weight = keys(i, 0);
      add_channel(Channel::Target::kMorph, character_.morphs.size(), times, keys.row(i),
                  Eigen::VectorXd::Constant(1, morph.weight));
      character_.morphs.push_back(std::move(morph));
    }
  }

  /// A mesh that no joint is bound to follows its own transform.
  void add_mesh(const UsdPrim& prim, const Skin* skin) {
    Geometry& mesh = meshes_.emplace_back(read_shape(prim, scene_.start()));
    const int count = mesh.point_count();
    Eigen::Affine3d to_stage = world_transform(prim, zero_time_);
    if (skin != nullptr && skin->skinning.HasJointInfluences()) {
      const Rig& rig = add_skeleton(skin->skeleton);
      to_stage = rig.bind_space * to_affine(skin->skinning.GetGeomBindTransform(zero_time_));
      weights_.push_back(read_weights(*skin, count, rig.first_joint));
    } else {
      weights_.push_back({Eigen::MatrixXi::Constant(1, count, add_carrier(prim, false)),
                          Eigen::MatrixXf::Ones(1, count)});
    }
    transform(mesh, to_stage);
    if (skin != nullptr && skin->skinning.HasBlendShapes())
      add_morphs(*skin, to_stage.linear(), count);
    point_count_ += count;
  }

  void join_meshes() {
    Eigen::Index rows = 0;
    for (const Weights& weights : weights_) rows = std::max(rows, weights.joints.rows());
    character_.influences.setZero(rows, point_count_);
    character_.weights.setZero(rows, point_count_);
    for (Eigen::Index first = 0; const auto& [joints, shares] : weights_) {
      character_.influences.block(0, first, joints.rows(), joints.cols()) = joints;
      character_.weights.block(0, first, joints.rows(), joints.cols()) = shares;
      first += joints.cols();
    }
    character_.mesh = merged(std::move(meshes_));
    character_.mesh.kind = Kind::kMesh;
    scene_.describe(character_.mesh);
  }

  const Scene& scene_;
  Skins skins_;
  double zero_time_ = first_time();  // The time code of the clip's time 0.
  Character character_;
  std::map<SdfPath, Rig> rigs_;
  std::set<std::string> names_;
  std::vector<Geometry> meshes_;
  std::vector<Weights> weights_;
  int point_count_ = 0;
};

}  // namespace

formats::UsdCharacter read_character(const Scene& scene) { return CharacterReader(scene).read(); }

}  // namespace sinew::usd
