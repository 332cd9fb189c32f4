#include "core/tail/spokes.h"

#include <fmt/format.h>

#include <complex>

#include "core/base/similarity.h"
#include "core/geometry/errors.h"

namespace sinew::tail {
namespace {

constexpr int kPastSamples = 16;
constexpr double kSampleSeconds = 1.0 / 30;
// Clients send only the samples of the guides that are within their window.
static_assert(kPastSamples * kSampleSeconds <= parameters::Tail::kGuides.behind_seconds);
constexpr double kLongestLag = 40 * kDegree;

Rotation root_turn(const Controls& c) {
  return rotation_from_degrees(c.rotate) * rotation_exp({0, (180 + c.swing) * kDegree, 0}) *
         rotation_exp({-c.lift * kDegree, 0, 0}) * rotation_exp({0, 0, c.roll * kDegree});
}

/// The sum of the joints' angles up to a share of the spoke's length.
Vec3 joint_angles(const std::vector<Vec3>& joints, double share) {
  Vec3 sum = Vec3::Zero();
  const auto count = static_cast<double>(joints.size());
  for (int k = 0; k < std::ssize(joints); ++k)
    sum += std::clamp(share * count - k, 0.0, 1.0) * joints[k];
  return sum;
}

Spokes from_angles(const Controls& c) {
  std::array<Rotation, kSegments + 1> spine = {root_turn(c)};
  const Rotation spine_step = rotation_exp(Vec3(0, c.bend, c.twist) * kDegree / kSegments);
  for (int j = 0; j < kSegments; ++j) spine[j + 1] = spine[j] * spine_step;
  Spokes spokes{c.position, std::vector<Spoke>(c.spokes.size())};
  for (int k = 0; k < std::ssize(c.spokes); ++k) {
    const SpokeControls& own = c.spokes[k];
    const double across = k / (static_cast<double>(c.spokes.size()) - 1) - 0.5;
    Rotation turn = rotation_exp({0, (c.fan * across + own.fan) * kDegree, 0}) *
                    rotation_exp({-(c.cup + own.lift) * kDegree, 0, 0}) *
                    rotation_exp({0, 0, own.roll * kDegree});
    const Vec3 even = Vec3(c.curl + own.curl, own.bend, own.twist) / kSegments;
    const auto step_of = [](const Vec3& angles) {
      return rotation_exp(angles.cwiseProduct(Vec3(-kDegree, kDegree, kDegree)));
    };
    const Rotation even_step = step_of(even);
    for (int j = 0; j <= kSegments; ++j) {
      spokes.all[k].rotations[j] = spine[j] * turn;
      turn *= own.joints.empty() ? even_step
                                 : step_of(even + joint_angles(own.joints, (j + 1.0) / kSegments) -
                                           joint_angles(own.joints, 1.0 * j / kSegments));
    }
  }
  return spokes;
}

/// The point at a distance along a polyline, which runs on straight past both ends.
Vec3 point_along(const std::vector<Vec3>& line, double distance) {
  for (std::size_t k = 1;; ++k) {
    const double length = (line[k] - line[k - 1]).norm();
    if (distance <= length || k + 1 == line.size())
      return line[k - 1] + distance / length * (line[k] - line[k - 1]);
    distance -= length;
  }
}

std::vector<std::vector<Vec3>> guide_lines(const Geometry& guides, double length) {
  std::vector<std::vector<Vec3>> lines(guides.element_count());
  for (int k = 0; k < guides.element_count(); ++k) {
    for (const int point : guides.element(k)) {
      const Vec3 place = guides.position(point);
      if (lines[k].empty() || (place - lines[k].back()).norm() > 1e-6 * length)
        lines[k].push_back(place);
    }
    if (lines[k].size() < 2)
      throw InputError(
          fmt::format("{}: spoke {} has no length. Draw it from root to tip.", guides.source, k));
  }
  return lines;
}

Spokes from_guides(const Controls& c, const Geometry& guides, const SpokeSizes& sizes) {
  const auto lines = guide_lines(guides, sizes.length);
  const auto direction = [&](std::size_t k, int j) -> Vec3 {
    // A wide difference rounds the corners of a curve that has few points.
    const auto at = [&](double step) {
      return point_along(lines[k], step / kSegments * sizes.length);
    };
    const Vec3 way = at(j + 2) + at(j + 1) - at(j - 1) - at(j - 2);
    return way.norm() > 0 ? way.normalized() : Vec3::UnitZ();
  };
  // The fan's own plane gives the face, and the root's turn does where the spokes coincide.
  Vec3 face = Vec3::Zero();
  for (std::size_t k = 1; k < lines.size(); ++k) face += direction(k - 1, 4).cross(direction(k, 4));
  face += 0.2 * fade_out(face.norm() / 0.3) * (root_turn(c) * Vec3::UnitY());
  Spokes spokes{Vec3::Zero(), std::vector<Spoke>(lines.size())};
  for (const auto& line : lines) spokes.origin += line.front() / static_cast<double>(lines.size());
  for (std::size_t k = 0; k < lines.size(); ++k) {
    const Vec3 along = direction(k, 0);
    const Vec3 side =
        face.cross(along).norm() > 1e-9 ? face.cross(along).normalized() : along.unitOrthogonal();
    Mat3 frame;
    frame << side, along.cross(side), along;
    for (int j = 0; j <= kSegments; ++j) {
      frame = rotation_between(frame.col(2), direction(k, j)) * frame;
      spokes.all[k].rotations[j] = Rotation(frame).normalized();
    }
    spokes.all[k].hub =
        (lines[k].front() - spokes.origin) / sizes.length - sizes.hub_radius * along;
  }
  return spokes;
}

Spokes still_spokes(const Controls& c, const SpokeSizes& sizes) {
  validate(c);
  return c.guides ? from_guides(c, *c.guides, sizes) : from_angles(c);
}

Rotation middle_turn(const Spokes& spokes, int j) {
  const std::size_t count = spokes.all.size();
  const Rotation& first = spokes.all[(count - 1) / 2].rotations[j];
  return count % 2 == 1 ? first : first.slerp(0.5, spokes.all[count / 2].rotations[j]);
}

using PastWeights = Eigen::Array<double, kPastSamples, 1>;

/// A spring's answer to an impulse, tapered to nothing at the last sample. A damping of 1 has no
/// negative weight, and so never overshoots.
PastWeights spring_weights(double frequency, double damping) {
  const double rate = 2 * std::numbers::pi * frequency;
  const double ringing = rate * std::sqrt(std::max(1 - damping * damping, 1e-9));
  const std::complex<double> step =
      std::exp(std::complex(-damping * rate, ringing) * kSampleSeconds);
  PastWeights weights;
  std::complex<double> wave = 1;
  for (int i = 0; i < kPastSamples; ++i, wave *= step)
    weights[i] = wave.imag() * (1 - square(1.0 * i / kPastSamples));
  return weights / weights.sum();
}

/// The whole tail swings past its goal, while each spoke only lags within it. So none overtakes.
void add_dynamics(const std::vector<Spokes>& past, const Controls& c, double length,
                  Spokes& spokes) {
  for (int j = 1; j <= kSegments; ++j) {
    const double along = 1.0 * j / kSegments;
    const double frequency = c.dynamics_frequency * (2 - along);
    const PastWeights swinging = spring_weights(frequency, c.dynamics_damping);
    const PastWeights settling = spring_weights(frequency, 1);
    std::array<Rotation, kPastSamples> middles = {middle_turn(past[0], j)};
    Vec3 turned = Vec3::Zero();
    Vec3 lag = Vec3::Zero();
    for (int i = 1; i < kPastSamples; ++i) {
      middles[i] = middle_turn(past[i], j);
      turned += rotation_log(middles[i] * middles[i - 1].conjugate());
      lag += swinging[i] *
             (turned + (middles[0] * Vec3::UnitZ()).cross(past[i].origin - spokes.origin) / length);
    }
    if (lag.norm() > 0) lag *= kLongestLag * std::tanh(lag.norm() / kLongestLag) / lag.norm();
    const Rotation middle = rotation_exp(c.dynamics * along * lag) * middles[0];
    for (std::size_t k = 0; k < spokes.all.size(); ++k) {
      Rotation earlier = middles[0].conjugate() * past[0].all[k].rotations[j];
      const double share = 0.5 * c.dynamics * along;
      Eigen::Vector4d sum = (1 - share) * earlier.coeffs();
      for (int i = 1; i < kPastSamples; ++i) {
        const Rotation own = middles[i].conjugate() * past[i].all[k].rotations[j];
        earlier.coeffs() = own.dot(earlier) < 0 ? (-own.coeffs()).eval() : own.coeffs();
        sum += share * settling[i] * earlier.coeffs();
      }
      spokes.all[k].rotations[j] = middle * Rotation(sum).normalized();
    }
  }
}

void hold_under_robe(const Controls& c, Spokes& spokes) {
  std::vector<double> headings(spokes.all.size());
  for (std::size_t k = 0; k < headings.size(); ++k) {
    const Vec3 way =
        middle_turn(spokes, 0).conjugate() * spokes.all[k].rotations[0] * Vec3::UnitZ();
    headings[k] = std::atan2(way.x(), way.z());
  }
  const double fan = headings.back() - headings.front();
  if (fan <= c.robe_opening * kDegree) return;
  for (int j = 0; j <= kSegments; ++j) {
    const Vec3 face = middle_turn(spokes, j) * Vec3::UnitY();
    const double closing = c.robe_hold * (1 - c.robe_opening * kDegree / fan) *
                           fade_out((1.0 * j / kSegments - c.robe_length) / 0.5);
    for (std::size_t k = 0; k < headings.size(); ++k)
      spokes.all[k].rotations[j] =
          rotation_exp(-closing * headings[k] * face) * spokes.all[k].rotations[j];
  }
}

}  // namespace

Spokes pose_spokes(const Animation& animation, const Controls& now, double seconds,
                   const SpokeSizes& sizes) {
  Spokes spokes = still_spokes(now, sizes);
  if (now.dynamics > 0) {
    std::vector<Spokes> past(kPastSamples, spokes);
    for (int i = 1; i < kPastSamples; ++i) {
      past[i] = still_spokes(animation(seconds - i * kSampleSeconds), sizes);
      if (past[i].all.size() != spokes.all.size())
        throw InputError("Dynamic spokes cannot change in number.");
    }
    add_dynamics(past, now, sizes.length, spokes);
  }
  if (now.robe_hold > 0) hold_under_robe(now, spokes);
  return spokes;
}

}  // namespace sinew::tail
