#include "core/creature/muscle/timing.h"

#include <cmath>
#include <numbers>

#include "core/base/ranges.h"
#include "core/base/scalar.h"

namespace sinew {
namespace {

/// Shortening by this share of the rest length is full effort, if it comes within the muscle's lead
/// or these seconds, whichever is longer.
constexpr double kFullEffort = 0.05;
constexpr double kEffortSeconds = 0.12;
/// Effort is averaged over the recent past, with weights that decay, so that it is released softly.
constexpr int kReleaseSteps = 24;
constexpr double kReleaseStep = 1.0 / 120;
constexpr double kReleaseDecay = 0.06;
constexpr double kLongestJiggle = 2;
constexpr double kLatestMuscleTime = 1e9;

// Clients send only the samples of an anatomy that are within its window.
static_assert(kLongestJiggle + 2 / MotionSamples::kPerSecond <=
              parameters::Muscles::kAnatomy.behind_seconds);
static_assert(2 / MotionSamples::kPerSecond <= parameters::Muscles::kAnatomy.ahead_seconds);

std::int64_t sample_before(double elapsed) {
  return static_cast<std::int64_t>(std::floor(elapsed * MotionSamples::kPerSecond));
}

/// A muscle's length over a stretch of time, as a share of its rest length.
class LengthHistory {
 public:
  LengthHistory(const MuscleShape& shape, std::size_t first, MotionSamples& samples, double from,
                double to)
      : first_sample_(sample_before(from)), lengths_(sample_before(to) + 2 - first_sample_) {
    const auto& path = shape.muscle().path;
    for (std::int64_t k = 0; k < std::ssize(lengths_); ++k) {
      const AttachmentMaps maps = samples.at(first_sample_ + k).subspan(first, path.size());
      const double rest = shape.rest_length() * rig_scale(maps);
      lengths_[k] = rest > 0 ? MuscleCurve(path, maps).length() / rest : 1;
    }
  }

  [[nodiscard]] double at(double elapsed) const {
    const double place = elapsed * MotionSamples::kPerSecond - static_cast<double>(first_sample_);
    const auto k =
        std::clamp<std::int64_t>(static_cast<std::int64_t>(place), 0, std::ssize(lengths_) - 2);
    return lengths_[k] + (place - static_cast<double>(k)) * (lengths_[k + 1] - lengths_[k]);
  }

 private:
  std::int64_t first_sample_;
  std::vector<double> lengths_;
};

/// Where a damped spring is, `age` seconds after a unit acceleration began.
double spring_step_response(double age, double frequency, double damping) {
  if (age <= 0) return 0;
  const double ringing = frequency * std::sqrt(1 - square(damping));
  const double sine = ringing > 0 ? std::sin(ringing * age) / ringing : age;
  const double decay = damping * frequency;
  return (1 - std::exp(-decay * age) * (std::cos(ringing * age) + decay * sine)) /
         square(frequency);
}

/// How far flesh on a spring lags each attachment. Acceleration is a second difference, held for
/// one sample. The start has none, since the flesh begins by moving with the body.
std::vector<Vec3> attachment_lags(const Muscle& muscle, std::size_t first, MotionSamples& samples,
                                  double activation) {
  constexpr double kStep = 1 / MotionSamples::kPerSecond;
  const double relaxed = 2 * std::numbers::pi * muscle.jiggle_frequency;
  const double frequency = relaxed * (1 + activation);
  // By then the ringing is down to 1%.
  const double memory =
      std::max(4.6 / std::max(muscle.jiggle_damping * relaxed, 4.6 / kLongestJiggle), 4 * kStep);
  const double now = samples.elapsed();
  std::vector<Vec3> lags(muscle.path.size(), Vec3::Zero());
  const std::int64_t last = sample_before(now + kStep / 2);
  for (auto k = std::max<std::int64_t>(1, sample_before(now - memory) + 1); k <= last; ++k) {
    const double age = now - static_cast<double>(k) * kStep;
    const double response =
        spring_step_response(age + kStep / 2, frequency, muscle.jiggle_damping) -
        spring_step_response(age - kStep / 2, frequency, muscle.jiggle_damping);
    const double weight = response * fade_out(4 * age / memory - 3) / square(kStep);
    const AttachmentMaps before = samples.at(k - 1).subspan(first);
    const AttachmentMaps during = samples.at(k).subspan(first);
    const AttachmentMaps after = samples.at(k + 1).subspan(first);
    for (std::size_t a = 0; a < lags.size(); ++a) {
      const Vec3& rest = muscle.path[a].position;
      lags[a] -= weight * (after[a] * rest + before[a] * rest - 2 * (during[a] * rest));
    }
  }
  return lags;
}

}  // namespace

MotionSamples::MotionSamples(const AttachmentMotion& motion, const MuscleScene& scene,
                             std::size_t attachments)
    : motion_(motion),
      attachments_(attachments),
      seconds_(scene.seconds),
      start_(scene.start),
      elapsed_(scene.seconds - scene.start) {
  require_in_range("The muscles' time in seconds", seconds_, -kLatestMuscleTime, kLatestMuscleTime);
  require_in_range("The muscles' start in seconds", start_, -kLatestMuscleTime, kLatestMuscleTime);
  now_ = checked(seconds_);
}

AttachmentMaps MotionSamples::at(std::int64_t sample) {
  sample = std::max<std::int64_t>(sample, 0);
  const double seconds = start_ + static_cast<double>(sample) / kPerSecond;
  if (seconds == seconds_) return now_;
  auto found = samples_.find(sample);
  if (found == samples_.end()) found = samples_.emplace(sample, checked(seconds)).first;
  return found->second;
}

std::vector<Eigen::Affine3d> MotionSamples::checked(double seconds) const {
  std::vector<Eigen::Affine3d> maps = motion_(seconds);
  if (maps.size() != attachments_) {
    throw InputError(fmt::format(
        "The muscles have {} attachments, but their motion has {}. Make it from the same muscles.",
        attachments_, maps.size()));
  }
  for (const Eigen::Affine3d& map : maps) {
    if ((map.affine().array().abs() < 1e30).all()) continue;
    throw InputError(fmt::format(
        "What carries the muscles is not finite at {:g} seconds. Repair its animation.", seconds));
  }
  return maps;
}

double muscle_activation(const MuscleShape& shape, std::size_t first, MotionSamples& samples) {
  const Muscle& muscle = shape.muscle();
  const double now = samples.elapsed();
  if (muscle.gain == 0 || now <= 0) return muscle.activation;
  static const auto weights = [] {
    Eigen::Array<double, kReleaseSteps, 1> decay;
    for (int k = 0; k < kReleaseSteps; ++k) decay[k] = std::exp(-k * kReleaseStep / kReleaseDecay);
    return (decay / decay.sum()).eval();
  }();

  const double window = std::max(muscle.lead_seconds, kEffortSeconds);
  const double ahead = now + muscle.lead_seconds;
  const LengthHistory lengths(shape, first, samples,
                              ahead - window - (kReleaseSteps - 1) * kReleaseStep, ahead);
  double effort = 0;
  for (int k = 0; k < kReleaseSteps; ++k) {
    const double ago = k * kReleaseStep;
    const double shortening = lengths.at(ahead - ago - window) - lengths.at(ahead - ago);
    const double onset = 1 - fade_out((now - ago) * MotionSamples::kPerSecond);
    effort += weights[k] * onset * (1 - fade_out(shortening / kFullEffort));
  }
  return std::min(muscle.activation + muscle.gain * effort, 1.0);
}

void add_jiggle(const MuscleShape& shape, std::size_t first, MotionSamples& samples,
                const MuscleCurve& curve, double activation, MuscleRings& rings) {
  const Muscle& muscle = shape.muscle();
  if (muscle.jiggle == 0) return;
  const double scale = rig_scale(samples.now().subspan(first, muscle.path.size()));
  // The second bound keeps the rings of a stubby muscle in order.
  const double limit = std::min(scale * shape.belly_radius() / 2, curve.length() / 8);
  const std::vector<Vec3> lags = attachment_lags(muscle, first, samples, activation);
  int next = 1;
  for (int ring = 1; ring + 1 < kMuscleRings; ++ring) {
    const double share = ring_shares()[ring];
    while (next + 1 < std::ssize(lags) && curve.share_of(next) < share) ++next;
    const double begin = curve.share_of(next - 1);
    const double width = curve.share_of(next) - begin;
    const double mix = width > 0 ? (share - begin) / width : 0;
    const Vec3 lag = muscle.jiggle * (lags[next - 1] + mix * (lags[next] - lags[next - 1]));
    if (const double size = lag.norm(); size > 0 && limit > 0) {
      rings.centre[ring] +=
          std::sin(std::numbers::pi * share) * limit * std::tanh(size / limit) / size * lag;
    }
  }
}

}  // namespace sinew
