#include "client/formats/fbx/clips.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace sinew::formats::fbx {
namespace {

/// Keys this close were baked frame by frame. Their angles may jump by whole turns, so what the
/// curves do between them is not followed.
constexpr double kBakedKeySeconds = 0.051;
/// Curved spans are sampled at this rate, on which the frames of 24, 30 and 60 a second fall.
constexpr double kSamplesPerSecond = 120;

using Sampler = std::function<Eigen::VectorXd(double seconds)>;

bool is_straight(const Sampler& sample, double from, double to) {
  const Eigen::VectorXd first = sample(from);
  const Eigen::VectorXd last = sample(to);
  // Uneven shares, so that no symmetry hides a curve.
  return std::ranges::all_of(std::array{0.07, 0.29, 0.53, 0.79, 0.96}, [&](double share) {
    const Eigen::VectorXd gap = sample(std::lerp(from, to, share)) - first - share * (last - first);
    return (gap.array().abs() <= 1e-7 * (1 + first.array().abs())).all();
  });
}

class Baker {
 public:
  Baker(Document& document, const Take& take) : document_(document), take_(take) {}

  void add_joint(int index, const Joint& saved, const Skeleton::Driver& driver,
                 const Motion& motion) {
    const auto numbers_of = [](const Joint& joint) {
      Eigen::VectorXd numbers(10);
      numbers << joint.translation, joint.rotation.coeffs(), joint.scale;
      return numbers;
    };
    const Sampler sample = [&](double seconds) {
      return numbers_of(driver.joint_in(motion.pose(driver.node, seconds)));
    };
    const std::vector<double> times = times_to_sample(motion.key_times(driver.node), sample);
    Eigen::MatrixXd keys = sampled(times, sample);
    for (Eigen::Index k = 1; k < keys.cols(); ++k) {
      if (keys.col(k).segment<4>(3).dot(keys.col(k - 1).segment<4>(3)) < 0)
        keys.col(k).segment<4>(3) *= -1;
    }
    const Eigen::VectorXd usual = numbers_of(saved);
    add(Channel::Target::kTranslation, index, times, keys.topRows(3), usual.head(3));
    add(Channel::Target::kRotation, index, times, keys.middleRows(3, 4), usual.segment(3, 4));
    add(Channel::Target::kScale, index, times, keys.bottomRows(3), usual.tail(3));
  }

  void add_slider(const Slider& slider, const Property& percent) {
    std::vector<double> key_times;
    percent.add_times(key_times);
    for (int shape = 0; shape < std::ssize(slider.full_percents); ++shape) {
      const auto weight_at = [&](double own) -> Eigen::VectorXd {
        return Eigen::VectorXd::Constant(1, slider.weight_at(shape, own));
      };
      const Sampler sample = [&](double seconds) { return weight_at(percent.at(seconds).x()); };
      const std::vector<double> times = times_to_sample(
          key_times, slider.full_percents.size() == 1 || !percent.moves() ? sample : Sampler());
      add(Channel::Target::kMorph, slider.first_morph + shape, times, sampled(times, sample),
          weight_at(slider.percent));
    }
  }

  std::vector<Channel> finish() { return std::move(channels_); }

 private:
  /// With no sampler, no span counts as straight.
  std::vector<double> times_to_sample(std::vector<double> keys, const Sampler& sample) {
    const double start = take_.start();
    const double stop = take_.stop();
    document_.claim(static_cast<double>(keys.size()));
    if (keys.empty()) return {start};
    const auto [first, last] = std::ranges::minmax(keys);
    if (first < start - kBakedKeySeconds || last > stop + kBakedKeySeconds)
      document_.leave_out("keys outside the range of their take", take_.name());
    std::erase_if(keys, [&](double time) { return time <= start || time >= stop; });
    keys.push_back(stop);
    std::ranges::sort(keys);
    std::vector<double> times = {start};
    // Channels hold their times as floats, which must still rise.
    const auto add_time = [&](double time) {
      if (static_cast<float>(time - start) > static_cast<float>(times.back() - start + 1e-5))
        times.push_back(time);
    };
    for (const double key : keys) {
      const double from = times.back();
      if (key - from > kBakedKeySeconds && !(sample && is_straight(sample, from, key))) {
        const double steps = std::ceil((key - from) * kSamplesPerSecond);
        constexpr double kNumbersPerSample = 64;
        document_.claim(kNumbersPerSample * steps);
        const double before = std::floor((from - start) * kSamplesPerSecond);
        for (int step = 1; step <= steps; ++step) {
          const double time = start + (before + step) / kSamplesPerSecond;
          if (time < key - 1e-4) add_time(time);
        }
      }
      add_time(key);
    }
    return times;
  }

  Eigen::MatrixXd sampled(const std::vector<double>& times, const Sampler& sample) {
    const Eigen::Index width = sample(times[0]).size();
    document_.claim(static_cast<double>(width * std::ssize(times)));
    Eigen::MatrixXd keys(width, std::ssize(times));
    for (int k = 0; k < keys.cols(); ++k) keys.col(k) = sample(times[k]);
    return keys;
  }

  void add(Channel::Target target, int index, const std::vector<double>& times,
           const Eigen::MatrixXd& keys, const Eigen::VectorXd& usual) {
    const auto stays_at = [&](const Eigen::VectorXd& value) {
      return (keys.colwise() - value).norm() <= 1e-7 * keys.norm();
    };
    if (stays_at(usual)) return;
    const Eigen::MatrixXf kept =
        keys.leftCols(stays_at(keys.col(0)) ? 1 : keys.cols()).cast<float>();
    Channel& channel = channels_.emplace_back(Channel{target, index});
    channel.values.assign(kept.data(), kept.data() + kept.size());
    channel.times.resize(kept.cols());
    for (int k = 0; k < kept.cols(); ++k)
      channel.times[k] = static_cast<float>(times[k] - take_.start());
  }

  Document& document_;
  const Take& take_;
  std::vector<Channel> channels_;
};

}  // namespace

std::vector<Channel> bake_take(Document& document, Take& take, const std::vector<Node>& nodes,
                               const Skeleton& skeleton, const std::vector<Slider>& sliders) {
  const Motion motion(nodes, take);
  Baker baker(document, take);
  for (int joint = 0; joint < std::ssize(skeleton.joints()); ++joint) {
    const Skeleton::Driver& driver = skeleton.drivers()[joint];
    if (driver.node >= 0) baker.add_joint(joint, skeleton.joints()[joint], driver, motion);
  }
  for (const Slider& slider : sliders)
    baker.add_slider(slider,
                     take.property(*slider.channel, "DeformPercent", {slider.percent, 0, 0}));
  return baker.finish();
}

}  // namespace sinew::formats::fbx
