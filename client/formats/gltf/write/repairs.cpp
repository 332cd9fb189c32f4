#include <algorithm>

#include "client/formats/gltf/accessors.h"
#include "client/formats/gltf/nodes.h"
#include "client/formats/gltf/write/animation.h"
#include "client/formats/gltf/write/edits.h"
#include "client/formats/gltf/write/encoding.h"
#include "client/formats/gltf/write/skinning.h"

namespace sinew::formats::gltf {
namespace {

// How far from 1 the length of a unit vector is, at worst, once it is stored in 8 bits.
constexpr float kUnitSlack = 0.0067F;

class Repairs {
 public:
  explicit Repairs(Document& document) : document_(document), json_(document.json) {}

  std::set<std::string> make() && {
    mend_clips();
    mend_nodes();
    mend_skins();
    for (const Json& mesh : list_in(json_, "meshes")) {
      for (const Json& primitive : list_in(mesh, "primitives")) {
        for (const auto& [semantic, accessor] : entries_in(primitive, "attributes"))
          mend_attribute(semantic, as_index(accessor));
      }
    }
    return std::move(mended_);
  }

 private:
  bool is_new(int accessor) { return seen_.insert(accessor).second; }

  void replace(int accessor, const Eigen::MatrixXf& values, const char* fault) {
    set_elements(document_, accessor, float_elements(values));
    mended_.insert(fault);
  }

  void mend_clips() {
    for (Json& animation : items_in(json_, "animations")) {
      mend_times(animation);
      std::set<AnimationTarget> targets;
      Json::array_t channels;
      const Json::array_t& stated = list_in(animation, "channels");
      for (auto channel = stated.rbegin(); channel != stated.rend(); ++channel) {
        const std::optional<AnimationTarget> target = target_of(*channel);
        if (target && !targets.insert(*target).second) continue;  // The last one counts.
        channels.push_back(*channel);
        if (!target || target->property == Channel::Target::kMorph) continue;
        animated_.insert(target->node);
        if (target->property == Channel::Target::kRotation)
          mend_rotations(sampler_of(animation, *channel));
      }
      std::reverse(channels.begin(), channels.end());
      animation["channels"] = std::move(channels);
    }
    if (count_in(json_, "animations") == 0) return;
    std::erase_if(json_["animations"].get_ref<Json::array_t&>(),
                  [](const Json& animation) { return count_in(animation, "channels") == 0; });
  }

  void mend_times(Json& animation) {
    std::map<int, Eigen::MatrixXf> inputs;
    float zero = 0;
    for (const Json& sampler : list_in(animation, "samplers")) {
      const auto [input, is_first] = inputs.try_emplace(index_in(sampler, "input"));
      if (is_first) input->second = read_floats(document_, input->first, "key times", 1);
      if (input->second.size() > 0) zero = std::min(zero, input->second(0));
    }
    std::map<int, int> replaced;
    for (const auto& [accessor, times] : inputs) {
      const Eigen::MatrixXf legal = legal_times(times, zero);
      if (legal != times) replaced[accessor] = add_floats(document_, legal);
    }
    for (Json& sampler : items_in(animation, "samplers")) {
      const auto found = replaced.find(index_in(sampler, "input"));
      if (found == replaced.end()) continue;
      sampler["input"] = found->second;
      mended_.insert("key times that repeat or are below 0");
    }
  }

  void mend_rotations(const Json& sampler) {
    const int output = index_in(sampler, "output");
    if (!is_new(output)) return;
    Eigen::MatrixXf keys = read_floats(document_, output, "key values", 4);
    const bool has_slopes = text_in(sampler, "interpolation") == "CUBICSPLINE";
    if (normalise_rotations(keys, has_slopes, kUnitSlack))
      replace(output, keys, "rotations that are not of unit length");
  }

  void mend_nodes() {
    const std::vector<int> parents = parents_of(document_);
    for (int index = 0; index < std::ssize(parents); ++index) {
      const std::vector<Joint> joints = joints_of_node(document_, index);
      if (joints.size() > 1) insert_parent(index, parents[index], joints[0]);
      Json& node = document_.item("nodes", index);
      if (joints.size() > 1 || !is_legal(index, joints[0])) set_transform(node, joints.back());
      if (index_in(node, "mesh") < 0) continue;
      Json& mesh = document_.item("meshes", index_in(node, "mesh"));
      if (std::ranges::none_of(list_in(mesh, "primitives"), is_weighted)) node.erase("skin");
      const std::size_t count = morph_weights(document_, index).size();
      for (Json* owner : {&node, &mesh}) {
        if (count_in(*owner, "weights") > 0)
          (*owner)["weights"].get_ref<Json::array_t&>().resize(count, 0.0);
      }
    }
  }

  [[nodiscard]] bool is_legal(int index, const Joint& joint) const {
    const Json& node = document_.item("nodes", index);
    if (count_in(node, "matrix") == 0)
      return std::abs(vector_in(node, "rotation", Eigen::Vector4d(0, 0, 0, 1)).norm() - 1) <
             kUnitSlack;
    const auto stated = vector_in(node, "matrix", Eigen::Vector<double, 16>());
    return !animated_.contains(index) && !node.contains("translation") &&
           !node.contains("rotation") && !node.contains("scale") &&
           (Eigen::Matrix4d(stated.data()) - local_matrix(joint).matrix()).isZero(1e-5);
  }

  /// A matrix may not shear, but a scaled parent and a turned child can.
  void insert_parent(int child, int above, const Joint& outer) {
    Json node;
    const std::string_view name = text_in(document_.item("nodes", child), "name");
    if (!name.empty()) node["name"] = fmt::format("{}_shear", name);
    node["children"].push_back(child);
    set_transform(node, outer);
    const int added = append_to(json_, "nodes", std::move(node));
    const auto relink = [&](Json& owner, const char* list) {
      for (Json& link : items_in(owner, list)) {
        if (as_index(link) == child) link = added;
      }
    };
    if (above >= 0) return relink(document_.item("nodes", above), "children");
    for (Json& scene : items_in(json_, "scenes")) relink(scene, "nodes");
  }

  void mend_skins() {
    const std::vector<int> parents = parents_of(document_);
    std::set<int> scattered_roots;
    for (Json& skin : items_in(json_, "skins")) {
      std::set<int> roots;
      for (const Json& joint : list_in(skin, "joints")) {
        int node = as_index(joint);
        std::ignore = document_.item("nodes", node);
        const int skeleton = index_in(skin, "skeleton");
        bool is_under_skeleton = node == skeleton;
        for (; parents[node] >= 0; node = parents[node]) {
          document_.claim(1);
          is_under_skeleton = is_under_skeleton || parents[node] == skeleton;
        }
        if (!is_under_skeleton) skin.erase("skeleton");
        roots.insert(node);
      }
      if (roots.size() > 1) scattered_roots.insert(roots.begin(), roots.end());
      mend_inverse_binds(index_in(skin, "inverseBindMatrices"));
    }
    if (!scattered_roots.empty() && count_in(json_, "scenes") == 1)
      add_common_root(scattered_roots);
    for (int node = 0; node < std::ssize(parents); ++node) {
      const Json& owner = document_.item("nodes", node);
      if (index_in(owner, "mesh") < 0 || index_in(owner, "skin") < 0) continue;
      const int joints = count_in(document_.item("skins", index_in(owner, "skin")), "joints");
      for (const Json& primitive : list_in(mesh_of(document_, node), "primitives"))
        mend_weights(weight_sets(primitive), joints);
    }
  }

  /// It takes the whole scene, so that the order of meshes stays.
  void add_common_root(std::set<int> roots) {
    Json& scene = document_.item("scenes", 0);
    Json node = {{"name", "skeleton"}, {"children", list_in(scene, "nodes")}};
    for (const Json& listed : list_in(scene, "nodes")) roots.erase(as_index(listed));
    for (const int root : roots) node["children"].push_back(root);
    scene["nodes"] = Json::array({append_to(json_, "nodes", std::move(node))});
  }

  void mend_inverse_binds(int accessor) {
    if (accessor < 0 || !is_new(accessor)) return;
    const Eigen::MatrixXf stated = read_floats(document_, accessor, "inverse bind matrices", 16);
    Eigen::MatrixXf affine = stated;
    for (const int row : {3, 7, 11, 15}) affine.row(row).setConstant(row == 15 ? 1 : 0);
    if (affine != stated) set_elements(document_, accessor, float_elements(affine));
  }

  void mend_weights(const std::vector<std::pair<int, int>>& sets, int joint_count) {
    if (sets.empty() || !weight_sets_seen_.insert(sets).second) return;
    const auto count = static_cast<int>(read_elements(document_, sets[0].first, "JOINTS").count());
    document_.claim(8 * sets.size() * count);
    Eigen::MatrixXi joints(4 * std::ssize(sets), count);
    Eigen::MatrixXf weights(joints.rows(), count);
    for (Eigen::Index set = 0; set < std::ssize(sets); ++set) {
      joints.middleRows(4 * set, 4) = read_integers(document_, sets[set].first, "JOINTS", 4, count);
      weights.middleRows(4 * set, 4) =
          read_floats(document_, sets[set].second, "WEIGHTS", 4, count);
    }
    if (!make_weights_legal(joints, weights, joint_count)) return;
    for (Eigen::Index set = 0; set < std::ssize(sets); ++set) {
      set_elements(document_, sets[set].first, joint_elements(joints.middleRows(4 * set, 4)));
      replace(sets[set].second, weights.middleRows(4 * set, 4),
              "skin weights that do not sum to 1, or that name a joint wrongly");
    }
  }

  void mend_attribute(const std::string& semantic, int accessor) {
    const bool is_color = semantic == "COLOR_0";
    const bool is_tangent = semantic == "TANGENT";
    if (!(is_color || is_tangent || semantic == "NORMAL") || !is_new(accessor)) return;
    const Eigen::MatrixXf stated = read_floats(document_, accessor, semantic,
                                               is_color     ? -1
                                               : is_tangent ? 4
                                                            : 3);
    Eigen::MatrixXf legal = stated;
    if (is_color) legal = stated.cwiseMax(0).cwiseMin(1);
    for (Eigen::Index k = 0; k < legal.cols() && !is_color; ++k) {
      const Vec3 direction = legal.col(k).head<3>().cast<double>();
      if (std::abs(direction.norm() - 1) > kUnitSlack) {
        legal.col(k).head<3>() =
            (direction.isZero(0) ? Vec3::Unit(is_tangent ? 0 : 1) : direction.normalized())
                .cast<float>();
      }
      if (is_tangent) legal(3, k) = legal(3, k) < 0 ? -1 : 1;
    }
    if (legal == stated) return;
    replace(
        accessor, legal,
        is_color ? "colours outside 0 to 1" : "normals or tangents that are not of unit length");
  }

  Document& document_;
  Json& json_;
  std::set<int> seen_;
  std::set<std::vector<std::pair<int, int>>> weight_sets_seen_;
  std::set<int> animated_;
  std::set<std::string> mended_;
};

}  // namespace

void repair(Document& document, const Writing& writing) {
  document.forget_claims();
  const std::set<std::string> mended = Repairs(document).make();
  if (mended.empty()) return;
  warn(writing, fmt::format("it corrects what glTF does not allow in the input: {}",
                            fmt::join(mended, "; ")));
}

}  // namespace sinew::formats::gltf
