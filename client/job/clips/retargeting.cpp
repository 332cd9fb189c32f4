#include "client/job/clips/retargeting.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "client/job/clips/joint_names.h"
#include "client/job/clips/rest_fit.h"
#include "core/geometry/errors.h"
#include "core/geometry/pose.h"

namespace sinew::job {
namespace {

constexpr double kMostRetargetedKeys = 1 << 25;

/// Those of all its joints' keys, with more where they are sparse, and one just before each step.
std::vector<float> times_to_retarget(const Character& clip, std::size_t joint_count) {
  constexpr float kStepSeconds = 1e-3F;
  constexpr double kSparseSeconds = 0.051;
  constexpr double kFillPerSecond = 120;
  std::set<float> keys;
  for (const Channel& channel : clip.channels) {
    if (channel.target == Channel::Target::kMorph) continue;
    keys.insert(channel.times.begin(), channel.times.end());
    if (channel.interpolation != Channel::Interpolation::kStep) continue;
    for (std::size_t k = 1; k < channel.times.size(); ++k) {
      const auto value = channel.values.begin() + static_cast<std::ptrdiff_t>(k) * channel.width();
      if (!std::equal(value - channel.width(), value, value))
        keys.insert(std::max(channel.times[k] - kStepSeconds, channel.times[k - 1]));
    }
  }
  std::vector<float> times;
  for (const float key : keys) {
    const double from = times.empty() ? key : times.back();
    const double steps =
        key - from > kSparseSeconds ? std::round((key - from) * kFillPerSecond) : 1;
    if ((static_cast<double>(times.size()) + steps) * static_cast<double>(joint_count) >
        kMostRetargetedKeys) {
      throw InputError(fmt::format("{}: its clip would need over {:.0f} keys. Shorten it.",
                                   clip.source, kMostRetargetedKeys));
    }
    for (int step = 1; step <= steps; ++step) {
      const auto time = static_cast<float>(std::lerp(from, double{key}, step / steps));
      if (times.empty() || time > times.back()) times.push_back(time);
    }
  }
  return times;
}

Mat3 mirror_of(const Joint& joint) {
  return joint.scale.unaryExpr([](double s) { return s < 0 ? -1.0 : 1.0; }).asDiagonal();
}

/// A skeleton in one pose, joint by joint from the root.
struct Stance {
  std::vector<Eigen::Affine3d> places;
  std::vector<Mat3> axes;  // Of each place, untouched by scale.

  [[nodiscard]] Eigen::Affine3d place(int joint) const {
    return joint < 0 ? Eigen::Affine3d::Identity() : places[joint];
  }
  [[nodiscard]] Mat3 axes_at(int joint) const { return joint < 0 ? Mat3::Identity() : axes[joint]; }

  void add(const Joint& posed, const Joint& saved) {
    places.push_back(place(posed.parent) * Eigen::Translation3d(posed.translation) *
                     posed.rotation * Eigen::Scaling(posed.scale));
    axes.emplace_back(axes_at(posed.parent) * posed.rotation.toRotationMatrix() * mirror_of(saved));
  }
};

/// Takes a shift in the scene into a joint's parent. A parent of no size passes none on.
Mat3 into_parent(const Eigen::Affine3d& parent) {
  return is_invertible(parent) ? Mat3(parent.linear().inverse()) : Mat3(Mat3::Zero());
}

/// Its place in its parent in the bind pose, which need not be the pose that the file was saved in.
Vec3 bound_translation(const Character& character, int joint) {
  const Joint& own = character.joints[joint];
  if (own.parent < 0) return own.bind.translation();
  return character.joints[own.parent].bind.inverse() * Vec3(own.bind.translation());
}

/// A skeleton that was scaled after it was bound plays at its new size. This gives its bind pose
/// that size too. The result's mesh no longer fits it.
Character with_bind_at_saved_size(Character character) {
  Stance saved;
  std::vector<double> growths;
  for (const Joint& joint : character.joints) {
    saved.add(joint, joint);
    const double growth = saved.places.back().linear().norm() / joint.bind.linear().norm();
    if (std::isnormal(growth)) growths.push_back(growth);
  }
  std::ranges::sort(growths);
  const double median = growths.empty() ? 1 : growths[growths.size() / 2];
  if (std::abs(median - 1) < 0.01) return character;
  for (Joint& joint : character.joints) joint.bind.prescale(median);
  return character;
}

class Retargeter {
 public:
  Retargeter(const Character& clip, const Character& character, const Pairing& pairing,
             const RestFit& fit)
      : clip_(clip),
        character_(character),
        pairing_(pairing),
        fit_(fit),
        times_(times_to_retarget(clip, character.joints.size())),
        keys_(character.joints.size(), Eigen::MatrixXf(10, std::ssize(times_))),
        is_carrier_(character.joints.size()),
        slides_(clip.joints.size()),
        slips_(fit.feet.size(), Positions(3, std::ssize(times_))),
        rises_(std::ssize(fit.feet), std::ssize(times_)) {
    for (int joint = pairing.hips; joint >= 0; joint = pairing.above[joint])
      is_carrier_[joint] = true;
    for (const Channel& channel : clip.channels) {
      if (channel.target != Channel::Target::kTranslation) continue;
      const Vec3 first = channel.value_at(channel.times.front()).head<3>();
      slides_[channel.index] = std::ranges::any_of(channel.times, [&](float time) {
        return !first.isApprox(channel.value_at(time).head<3>(), 1e-3);
      });
    }
  }

  std::vector<Channel> channels() {
    if (times_.empty()) return {};
    for (int key = 0; key < std::ssize(times_); ++key) add_pose(key);
    if (fit_.stands && !fit_.feet.empty()) plant_feet();
    std::vector<Channel> channels;
    for (int joint = 0; joint < std::ssize(keys_); ++joint) {
      if (pairing_.source[joint] < 0) continue;
      const Joint& saved = character_.joints[joint];
      add_channel({Channel::Target::kTranslation, joint}, 0, saved.translation, channels);
      add_channel({Channel::Target::kRotation, joint}, 3, saved.rotation.coeffs(), channels);
      add_channel({Channel::Target::kScale, joint}, 7, saved.scale, channels);
    }
    return channels;
  }

 private:
  /// Where a joint belongs, if it goes as far as its partner does in proportion.
  [[nodiscard]] Vec3 goal(int joint, const Stance& source) const {
    const int partner = pairing_.source[joint];
    const Mat3 map = fit_.scale * fit_.turn;
    return map * source.places[partner].translation() +
           fit_.anchored * (character_.joints[joint].bind.translation() -
                            map * clip_.joints[partner].bind.translation());
  }

  void follow(int joint, const Joint& partner, const Stance& source, const Stance& stance,
              Joint& own) const {
    const int index = pairing_.source[joint];
    const Joint& saved = clip_.joints[index];
    const Mat3& offset = fit_.offsets[joint];
    const Mat3 turn = stance.axes_at(own.parent).transpose() * fit_.turn * source.axes[index] *
                      offset * mirror_of(own);
    own.rotation = Eigen::Quaterniond(Mat3(turn * turn.determinant())).normalized();
    const Vec3 growth = partner.scale.binaryExpr(
        saved.scale, [](double now, double usual) { return usual != 0 ? now / usual : now; });
    own.scale = own.scale.cwiseProduct(offset.cwiseAbs2().transpose() * growth);
    const Eigen::Affine3d parent = stance.place(own.parent);
    if (is_carrier_[joint] || pairing_.above[joint] < 0) {
      own.translation += into_parent(parent) * (goal(joint, source) - parent * own.translation);
      return;
    }
    // A bare skeleton may not record where a joint that slides rests. One of the same build does.
    const bool is_copied = fit_.has_same_build && !clip_.is_skinned() && slides_[index] &&
                           pairing_.source[own.parent] == saved.parent;
    const Vec3 slide = is_copied ? partner.translation
                                 : Vec3(partner.translation - bound_translation(clip_, index));
    own.translation =
        into_parent(parent) * fit_.scale * fit_.turn * source.place(saved.parent).linear() * slide;
    if (!is_copied) own.translation += bound_translation(character_, joint);
  }

  void add_pose(int key) {
    const std::vector<Joint> posed = posed_joints(clip_, times_[key], Scales::kAsKeyed);
    Stance source;
    for (std::size_t k = 0; k < posed.size(); ++k) source.add(posed[k], clip_.joints[k]);
    Stance stance;
    for (int joint = 0; joint < std::ssize(keys_); ++joint) {
      const Joint& saved = character_.joints[joint];
      Joint own{{}, saved.parent, saved.translation, saved.rotation.normalized(), saved.scale};
      if (const int partner = pairing_.source[joint]; partner >= 0)
        follow(joint, posed[partner], source, stance, own);
      stance.add(own, saved);
      Eigen::Vector4f rotation = own.rotation.coeffs().cast<float>();
      const Eigen::Vector4f before = key > 0
                                         ? Eigen::Vector4f(keys_[joint].block<4, 1>(3, key - 1))
                                         : Eigen::Vector4f(saved.rotation.coeffs().cast<float>());
      if (rotation.dot(before) < 0) rotation *= -1;
      keys_[joint].col(key) << own.translation.cast<float>(), rotation, own.scale.cast<float>();
    }
    for (int k = 0; k < std::ssize(fit_.feet); ++k) {
      const int foot = fit_.feet[k];
      const Vec3 wanted = goal(foot, source);
      slips_[k].col(key) = wanted - stance.places[foot].translation();
      rises_(k, key) = fit_.up.dot(wanted - character_.joints[foot].bind.translation());
    }
    if (pairing_.hips >= 0)
      into_hips_.push_back(into_parent(stance.place(character_.joints[pairing_.hips].parent)));
  }

  // Legs of other proportions do not end just where the scaled clip's do. So the hips shift by what
  // the lowest feet miss, while those are near the ground.
  void plant_feet() {
    constexpr double kSharedHeight = 0.03;  // Of the hips'. Feet this near in height both bear.
    constexpr double kFlightHeight = 0.25;
    for (Positions& slip : slips_) {
      const Vec3 mean = slip.rowwise().mean();
      slip.colwise() -= Vec3(mean - mean.dot(fit_.up) * fit_.up);  // A wider stance is no slip.
    }
    for (int key = 0; key < rises_.cols(); ++key) {
      const double lowest = rises_.col(key).minCoeff() / fit_.hips_height;
      Vec3 sum = Vec3::Zero();
      double total = 0;
      for (int k = 0; k < rises_.rows(); ++k) {
        const double weight =
            std::exp((lowest - rises_(k, key) / fit_.hips_height) / kSharedHeight);
        sum += weight * slips_[k].col(key);
        total += weight;
      }
      const double grounded = std::exp(-std::pow(std::max(lowest, 0.0) / kFlightHeight, 2));
      keys_[pairing_.hips].block<3, 1>(0, key) +=
          (into_hips_[key] * sum * grounded / total).cast<float>();
    }
  }

  void add_channel(Channel channel, int row, const Eigen::VectorXd& saved,
                   std::vector<Channel>& channels) const {
    const Eigen::MatrixXf keys = keys_[channel.index].middleRows(row, channel.width());
    const auto stays_at = [&](const Eigen::VectorXf& value) {
      return (keys.colwise() - value).norm() <= 1e-6F * keys.norm();
    };
    if (stays_at(saved.cast<float>())) return;
    const Eigen::Index count = stays_at(keys.col(0)) ? 1 : keys.cols();
    channel.times.assign(times_.begin(), times_.begin() + count);
    channel.values.assign(keys.data(), keys.data() + count * keys.rows());
    channels.push_back(std::move(channel));
  }

  const Character& clip_;
  const Character& character_;
  const Pairing& pairing_;
  const RestFit& fit_;
  std::vector<float> times_;
  std::vector<Eigen::MatrixXf> keys_;  // For each joint: translations, rotations and scales.
  std::vector<bool> is_carrier_;       // The hips, and the joints above them.
  std::vector<bool> slides_;  // For each of the clip's joints: whether it moves within its parent.
  std::vector<Positions> slips_;  // For each foot: how far it misses its goal, at each key.
  Eigen::MatrixXd rises_;         // For each foot and key: its goal's height above its rest.
  std::vector<Mat3> into_hips_;
};

/// Several meshes may each have a morph of one name.
void add_morph_channels(const Character& clip, const Character& character,
                        std::vector<Channel>& channels, formats::Warnings& warnings) {
  std::map<std::string, const Channel*> by_name;
  for (const Channel& channel : clip.channels) {
    if (channel.target == Channel::Target::kMorph)
      by_name.try_emplace(plain_name(clip.morphs[channel.index].name), &channel);
  }
  std::map<std::string, const Channel*> unused = by_name;
  for (int morph = 0; morph < std::ssize(character.morphs); ++morph) {
    const auto found = by_name.find(plain_name(character.morphs[morph].name));
    if (found == by_name.end()) continue;
    channels.emplace_back(*found->second).index = morph;
    unused.erase(found->first);
  }
  if (unused.empty()) return;
  warnings.push_back(fmt::format("{}: its clip moves {} morphs that {} lacks, such as {}.",
                                 clip.source, unused.size(), character.source,
                                 clip.morphs[unused.begin()->second->index].name));
}

}  // namespace

std::vector<Channel> retarget(const Character& clip, const Character& character, const Vec3& up,
                              const SpaceChange& declared, formats::Warnings& warnings) {
  const Pairing pairing = pair_joints(character, clip, warnings);
  const Character source = with_bind_at_saved_size(clip);
  const Character target = with_bind_at_saved_size(character);
  const RestFit fit = fit_rests(target, source, pairing, up, declared);
  std::vector<Channel> channels = Retargeter(source, target, pairing, fit).channels();
  add_morph_channels(clip, character, channels, warnings);
  return channels;
}

}  // namespace sinew::job
