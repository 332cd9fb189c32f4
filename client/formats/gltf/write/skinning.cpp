#include "client/formats/gltf/write/skinning.h"

namespace sinew::formats::gltf {
namespace {

bool are_legal(std::span<const int> joints, std::span<const float> weights, int joint_count) {
  constexpr double kRoundingOfEach = 2e-7;  // What the specification allows.
  float sum = 0;
  int used = 0;
  for (std::size_t slot = 0; slot < joints.size(); ++slot) {
    if (joints[slot] < 0 || joints[slot] >= joint_count || weights[slot] < 0) return false;
    if (weights[slot] == 0) continue;
    for (std::size_t earlier = 0; earlier < slot; ++earlier) {
      if (joints[earlier] == joints[slot] && weights[earlier] > 0) return false;
    }
    sum += weights[slot];
    ++used;
  }
  return std::abs(sum - 1) <= kRoundingOfEach * used;
}

void make_legal(std::span<int> joints, std::span<float> weights, int joint_count) {
  const auto exists = [&](int joint) { return joint >= 0 && joint < joint_count; };
  double sum = 0;
  for (std::size_t slot = 0; slot < joints.size(); ++slot) {
    if (weights[slot] < 0 || !exists(joints[slot])) weights[slot] = 0;
    sum += weights[slot];
  }
  if (sum == 0) sum = weights[0] = 1;
  for (std::size_t slot = 0; slot < joints.size(); ++slot) {
    weights[slot] = static_cast<float>(weights[slot] / sum);
    for (std::size_t earlier = 0; earlier < slot; ++earlier) {
      if (joints[earlier] == joints[slot] && weights[earlier] > 0)
        weights[earlier] += std::exchange(weights[slot], 0.F);
    }
    if (weights[slot] == 0 || !exists(joints[slot])) joints[slot] = 0;
  }
}

}  // namespace

bool make_weights_legal(Eigen::MatrixXi& joints, Eigen::MatrixXf& weights, int joint_count) {
  const auto slots = static_cast<std::size_t>(joints.rows());
  bool is_changed = false;
  for (Eigen::Index vertex = 0; vertex < joints.cols(); ++vertex) {
    const std::span own_joints(&joints(0, vertex), slots);
    const std::span own_weights(&weights(0, vertex), slots);
    if (are_legal(own_joints, own_weights, joint_count)) continue;
    make_legal(own_joints, own_weights, joint_count);
    is_changed = true;
  }
  return is_changed;
}

Elements joint_elements(const Eigen::MatrixXi& joints) {
  return integer_elements({joints.data(), static_cast<std::size_t>(joints.size())}, 4, kUint16);
}

}  // namespace sinew::formats::gltf
