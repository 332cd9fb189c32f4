#include "core/geometry/character.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/geometry/errors.h"
#include "core/geometry/stray_points.h"

namespace sinew {
namespace {

// With these bounds, no skinned position overflows a float.
constexpr double kLargestReach = 1e18;

bool is_moderate(double number) { return std::abs(number) < kLargestCoordinate; }

template <class Matrix>
bool are_moderate(const Matrix& numbers) {
  return (numbers.array().abs() < kLargestCoordinate).all();
}

[[noreturn]] void refuse_character(const Character& character, const std::string& cause) {
  throw InputError(fmt::format("{}: {}. Repair it, and export again.", character.source, cause));
}

void validate_joints(const Character& character) {
  std::set<std::string_view> names;
  for (int index = 0; index < std::ssize(character.joints); ++index) {
    const Joint& joint = character.joints[index];
    const auto require = [&](bool holds, std::string_view cause) {
      if (!holds)
        refuse_character(character, fmt::format("joint {} (\"{}\") {}", index, joint.name, cause));
    };
    require(names.insert(joint.name).second, "has the name of an earlier joint");
    require(joint.parent >= -1 && joint.parent < index, "has a parent that is no earlier joint");
    require(are_moderate(joint.translation) && are_moderate(joint.rotation.coeffs()) &&
                are_moderate(joint.scale),
            "has a translation, rotation or scale that is not finite");
    require(joint.rotation.squaredNorm() > 0, "has a rotation of four zeros");
    require(is_invertible(joint.bind), "has a bind matrix that cannot be inverted");
  }
}

void validate_morph(const Character& character, const Morph& morph) {
  const auto require = [&](bool holds, std::string_view cause) {
    if (!holds) refuse_character(character, fmt::format("the morph \"{}\" {}", morph.name, cause));
  };
  require(morph.offsets.cols() == std::ssize(morph.points), "needs one offset for each point");
  require(is_moderate(morph.weight) && are_moderate(morph.offsets),
          "has a weight or an offset that is not finite");
  for (const int point : morph.points)
    require(point >= 0 && point < character.mesh.point_count(), "moves a point that is not there");
}

void validate_channel(const Character& character, int index) {
  const Channel& channel = character.channels[index];
  const bool is_morph = channel.target == Channel::Target::kMorph;
  const auto count = is_morph ? std::ssize(character.morphs) : std::ssize(character.joints);
  if (channel.index < 0 || channel.index >= count) {
    refuse_character(character, fmt::format("channel {} animates {} {}, but there are {}", index,
                                            is_morph ? "morph" : "joint", channel.index, count));
  }
  const std::string& name =
      is_morph ? character.morphs[channel.index].name : character.joints[channel.index].name;
  const auto require = [&](bool holds, std::string_view cause) {
    if (!holds)
      refuse_character(character, fmt::format("channel {}, of \"{}\", {}", index, name, cause));
  };
  require(!channel.times.empty(), "has no keys");
  require(std::ranges::all_of(channel.times, is_moderate) &&
              std::ranges::all_of(channel.values, is_moderate),
          "has a key that is not finite");
  require(std::ranges::is_sorted(channel.times), "has keys that go back in time");
  const std::size_t per_key = channel.interpolation == Channel::Interpolation::kCubic ? 3 : 1;
  const std::size_t needed = channel.times.size() * per_key * channel.width();
  require(channel.values.size() == needed,
          fmt::format("has {} numbers, but its keys need {}", channel.values.size(), needed));
}

/// Scales multiply down a chain, so numbers that are each finite can still overflow together.
void validate_reach(const Character& character) {
  std::vector<double> scales;
  scales.reserve(character.joints.size());
  for (const Joint& joint : character.joints) scales.push_back(joint.scale.cwiseAbs().maxCoeff());
  for (const Channel& channel : character.channels) {
    if (channel.target != Channel::Target::kScale) continue;
    const bool is_cubic = channel.interpolation == Channel::Interpolation::kCubic;
    for (std::size_t i = 0; i < channel.values.size(); ++i) {
      if (is_cubic && i / 3 % 3 != 1) continue;
      scales[channel.index] = std::max<double>(scales[channel.index], std::abs(channel.values[i]));
    }
  }
  for (std::size_t index = 0; index < scales.size(); ++index) {
    const Joint& joint = character.joints[index];
    if (joint.parent >= 0) scales[index] *= scales[joint.parent];
    if (scales[index] * joint.bind.linear().inverse().norm() < kLargestReach) continue;
    refuse_character(character, fmt::format("the joint \"{}\" is scaled up more than {:g} times",
                                            joint.name, kLargestReach));
  }
}

void validate_weights(const Character& character) {
  const auto& [influences, weights] = std::tie(character.influences, character.weights);
  const int count = character.mesh.point_count();
  if (influences.cols() != count || weights.cols() != count ||
      influences.rows() != weights.rows()) {
    refuse_character(
        character,
        fmt::format("it has {} points, but {} by {} influences and {} by {} weights", count,
                    influences.rows(), influences.cols(), weights.rows(), weights.cols()));
  }
  for (int point = 0; point < count; ++point) {
    for (int row = 0; row < influences.rows(); ++row) {
      const int joint = influences(row, point);
      if (joint < 0 || joint >= std::ssize(character.joints)) {
        refuse_character(character, fmt::format("point {} follows joint {}, but there are {}",
                                                point, joint, character.joints.size()));
      }
      if (weights(row, point) >= 0 && is_moderate(weights(row, point))) continue;
      refuse_character(character,
                       fmt::format("point {} has the weight {}, which is negative or not finite",
                                   point, weights(row, point)));
    }
  }
}

}  // namespace

Eigen::Vector4d Channel::value_at(double seconds) const {
  const bool is_cubic = interpolation == Interpolation::kCubic;
  Eigen::Vector4d travel = Eigen::Vector4d::Zero();
  // `side` is -1 for the slope before a cubic key, and 1 for the slope after.
  const auto at = [&](std::ptrdiff_t key, int side = 0) -> Eigen::Vector4d {
    const std::ptrdiff_t first = (is_cubic ? 3 * key + 1 + side : key) * width();
    Eigen::Vector4d value = Eigen::Vector4d::Zero();
    for (int i = 0; i < width(); ++i) value[i] = values[first + i];
    return side != 0 || travel.isZero(0) ? value : Eigen::Vector4d(value + travel);
  };
  if (loop_seconds > 0) {
    // The ends are floats, so a frame that starts a cycle may fall just short of it.
    const double cycles = (seconds - loop_start) / loop_seconds;
    const double whole = std::floor(cycles + 1e-6 * (1 + std::abs(cycles)));
    seconds -= loop_seconds * whole;
    // Each cycle of a translation starts where the last one ended.
    if (target == Target::kTranslation) travel = whole * (at(std::ssize(times) - 1) - at(0));
  }
  // Key times are floats, so a frame that falls on a step is found only after the same rounding.
  const auto next = std::ranges::upper_bound(times, static_cast<float>(seconds)) - times.begin();
  if (next == 0) return at(0);
  const std::ptrdiff_t key = next - 1;
  if (next == std::ssize(times) || interpolation == Interpolation::kStep) return at(key);
  const double span = static_cast<double>(times[next]) - times[key];
  const double t = std::clamp((seconds - times[key]) / span, 0.0, 1.0);
  if (is_cubic) {
    const double eased = t * t * (3 - 2 * t);
    return (1 - eased) * at(key) + eased * at(next) +
           span * t * (1 - t) * ((1 - t) * at(key, 1) - t * at(next, -1));
  }
  if (target != Target::kRotation) return (1 - t) * at(key) + t * at(next);
  const Eigen::Quaterniond from(at(key).normalized());
  return from.slerp(t, Eigen::Quaterniond(at(next).normalized())).coeffs();
}

double Character::start() const {
  double first = duration();
  for (const Channel& channel : channels) {
    if (!channel.times.empty()) first = std::min<double>(first, channel.times.front());
  }
  return first;
}

double Character::duration() const {
  double last = 0;
  for (const Channel& channel : channels) {
    if (!channel.times.empty()) last = std::max<double>(last, channel.times.back());
  }
  return last;
}

int Character::joint_index(const std::string& name) const {
  const auto found = std::ranges::find(joints, name, &Joint::name);
  if (found != joints.end()) return static_cast<int>(found - joints.begin());
  // A rig has hundreds of joints, so list those that start most like the name.
  std::vector<std::string_view> names;
  names.reserve(joints.size());
  for (const Joint& joint : joints) names.emplace_back(joint.name);
  std::ranges::stable_sort(names, std::greater{}, [&](std::string_view other) {
    return std::ranges::mismatch(other, name).in1 - other.begin();
  });
  names.resize(std::min<std::size_t>(names.size(), 12));
  throw InputError(fmt::format("{}: there is no joint \"{}\". Name one of its {} joints: {}{}.",
                               source, name, joints.size(), fmt::join(names, ", "),
                               names.size() < joints.size() ? " and others" : ""));
}

std::size_t Character::byte_size() const {
  std::size_t numbers = influences.size() + weights.size();
  for (const Morph& morph : morphs) numbers += morph.points.size() + morph.offsets.size();
  for (const Channel& channel : channels) numbers += channel.times.size() + channel.values.size();
  return mesh.byte_size() + joints.size() * sizeof(Joint) + numbers * sizeof(float);
}

bool is_invertible(const Eigen::Affine3d& map) {
  const double upright_volume = map.linear().colwise().norm().prod();
  return map.affine().allFinite() && std::isnormal(upright_volume) &&
         std::abs(map.linear().determinant()) > 1e-12 * upright_volume;
}

void validate(const Character& character) {
  validate(character.mesh);
  validate_joints(character);
  for (const Morph& morph : character.morphs) validate_morph(character, morph);
  for (int index = 0; index < std::ssize(character.channels); ++index)
    validate_channel(character, index);
  validate_reach(character);
  validate_weights(character);
}

}  // namespace sinew
