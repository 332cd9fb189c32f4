#include "client/examples/arm.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/scalar.h"

namespace sinew::examples {
namespace {

// The arm is modelled straight, along X from the shoulder's socket, and then bent.
constexpr double kElbowX = 0.30;
constexpr double kWristX = 0.555;
constexpr double kFistX = 0.625;
constexpr double kRestBend = 20 * kDegree;
constexpr double kFullBend = 125 * kDegree;

constexpr int kArmSides = 48;
constexpr int kShoulderRings = 11;
constexpr int kShaftRings = 80;
constexpr int kFistRings = 15;
constexpr int kArmRings = kShoulderRings + kShaftRings + kFistRings;

/// 0 up to `from`, 1 from `to` on, and smooth between.
double eased_between(double from, double to, double x) {
  return 1 - fade_out((x - from) / (to - from));
}

/// A ball swept from one place and radius to another, and melted into what came before it.
struct ArmMass {
  Vec3 from;
  double from_radius = 0;
  Vec3 to;
  double to_radius = 0;
  double melt = 0;
  double belly = 0;  // Added to the radius half way along.
};

std::vector<ArmMass> arm_masses() {
  std::vector<ArmMass> masses = {
      {{0.000, 0.000, 0.000}, 0.048, {0.295, 0.000, 0.000}, 0.034, 0.01},             // Upper arm.
      {{0.003, 0.004, 0.000}, 0.052, {0.150, 0.008, 0.010}, 0.020, 0.012, 0.014},     // Deltoid.
      {{0.080, 0.010, 0.000}, 0.018, {0.295, 0.010, 0.000}, 0.014, 0.014, 0.022},     // Biceps.
      {{0.030, -0.012, 0.000}, 0.026, {0.295, -0.010, 0.000}, 0.016, 0.014, 0.019},   // Triceps.
      {{0.310, 0.000, 0.000}, 0.030, {0.570, 0.000, 0.008}, 0.019, 0.006},            // Radius.
      {{0.300, -0.019, 0.000}, 0.016, {0.570, 0.000, -0.009}, 0.018, 0.01},           // Ulna.
      {{0.280, 0.002, 0.005}, 0.020, {0.500, 0.001, 0.004}, 0.010, 0.014, 0.02},      // Extensors.
      {{0.290, -0.002, -0.006}, 0.018, {0.520, 0.000, -0.004}, 0.010, 0.012, 0.019},  // Flexors.
      {{0.590, 0.005, 0.000}, 0.023, {0.628, 0.012, 0.000}, 0.027, 0.01},             // Palm.
      {{0.632, 0.012, -0.018}, 0.019, {0.634, 0.012, 0.019}, 0.019, 0.006},           // Grip.
      {{0.582, 0.007, 0.015}, 0.017, {0.614, 0.028, 0.031}, 0.013, 0.01},             // Thumb,
      {{0.614, 0.028, 0.031}, 0.013, {0.638, 0.041, 0.012}, 0.010, 0.003}};  // over the fingers.
  for (const double z : {-0.029, -0.010, 0.009, 0.028}) {
    const double reach = 0.655 - 9 * square(z - 0.008);
    const Vec3 knuckle(reach, -0.006, z);
    const Vec3 middle(reach + 0.003, 0.028, z);
    masses.push_back({{0.575, -0.002, 0.4 * z}, 0.013, knuckle, 0.0115, 0.004});
    masses.push_back({knuckle, 0.0115, middle, 0.0105, 0.002});
    masses.push_back({middle, 0.0105, {reach - 0.030, 0.031, 0.9 * z}, 0.0095, 0.002});
  }
  return masses;
}

/// Roughly the distance to the skin, and negative under it.
double outside_arm(const std::vector<ArmMass>& masses, const Vec3& point) {
  double distance = 1;
  for (const ArmMass& mass : masses) {
    const Vec3 along = mass.to - mass.from;
    const double t = std::clamp((point - mass.from).dot(along) / along.squaredNorm(), 0.0, 1.0);
    const double radius =
        std::lerp(mass.from_radius, mass.to_radius, t) + mass.belly * 4 * t * (1 - t);
    const double own = (point - mass.from - t * along).norm() - radius;
    const double overlap = std::max(0.0, mass.melt - std::abs(own - distance));
    distance = std::min(distance, own) - square(overlap) / (4 * mass.melt);
  }
  return distance;
}

/// Rings count from the shoulder's pole at 0 to the fist's. Side 0, the seam, faces -Z.
Vec3 straight_arm_point(const std::vector<ArmMass>& masses, int ring, int side) {
  const double shaft = std::clamp((ring - kShoulderRings) / (kShaftRings + 1.0), 0.0, 1.0);
  const double tilt =
      ring < kShoulderRings
          ? static_cast<double>(ring) / kShoulderRings - 1
          : std::max(0.0, 1 + static_cast<double>(ring - kArmRings - 1) / kFistRings);
  const double around = 2 * std::numbers::pi * side / kArmSides;
  const double spread = std::cos(tilt * std::numbers::pi / 2);
  const Vec3 outward(std::sin(tilt * std::numbers::pi / 2), spread * std::sin(around),
                     -spread * std::cos(around));
  // Rings close up towards the hand, where the arm is thinner.
  const double x = kFistX * shaft * (1.25 - 0.25 * shaft);
  const Vec3 centre(x, 0.012 * eased_between(kWristX, kFistX, x), 0);
  double radius = 0.09;
  for (int step = 0; step < 24; ++step) radius -= outside_arm(masses, centre + radius * outward);
  return centre + radius * outward;
}

/// Quads between the rings, and a fan at each pole, which are the first and last points.
Geometry arm_topology() {
  Geometry mesh{.source = "arm", .kind = Kind::kMesh};
  std::vector<float> uvs;
  for (int ring = 0; ring <= kArmRings; ++ring) {
    for (int side = 0; side < kArmSides; ++side) {
      std::vector<std::int32_t> face;
      for (const auto& [r, s] :
           {std::pair{ring, side}, {ring, side + 1}, {ring + 1, side + 1}, {ring + 1, side}}) {
        const bool is_pole = r == 0 || r > kArmRings;
        if (is_pole && s != side) continue;
        face.push_back(r == 0 ? 0 : 1 + (r - 1) * kArmSides + s % kArmSides * (is_pole ? 0 : 1));
        uvs.push_back((static_cast<float>(s) + (is_pole ? 0.5F : 0)) / kArmSides);
        uvs.push_back(static_cast<float>(r) / (kArmRings + 1));
      }
      mesh.add_element(face);
    }
  }
  mesh.attributes = {
      {"uv", Domain::kCorner, 2, std::move(uvs)},
      {"object", Domain::kElement, 1, std::vector<std::int32_t>(mesh.element_count()), {"arm"}}};
  return mesh;
}

Eigen::Quaterniond arm_bend(double angle) {
  return Eigen::Quaterniond(Eigen::AngleAxisd(angle, Vec3::UnitZ()));
}

Channel curl_channel(int joint, double rest_angle, double curled_angle) {
  Channel channel{.target = Channel::Target::kRotation, .index = joint};
  for (int frame = 1; frame <= 48; ++frame) {
    const double curl = eased_between(4, 24, frame) - eased_between(27, 48, frame);
    const Eigen::Vector4f key =
        arm_bend(std::lerp(rest_angle, curled_angle, curl)).coeffs().cast<float>();
    channel.times.push_back(static_cast<float>(frame - 1) / 24);
    channel.values.insert(channel.values.end(), key.begin(), key.end());
  }
  return channel;
}

}  // namespace

Character arm() {
  Character character{.source = "arm"};
  character.joints = {{"shoulder", -1, {-0.035, 0, 0}},
                      {"upper_arm", 0, {0.035, 0, 0}},
                      {"forearm", 1, {kElbowX, 0, 0}, arm_bend(kRestBend)},
                      {"hand", 2, {kWristX - kElbowX, 0, 0}}};
  Eigen::Affine3d place = Eigen::Affine3d::Identity();
  for (Joint& joint : character.joints)
    joint.bind = place = place * Eigen::Translation3d(joint.translation) * joint.rotation;
  character.channels = {curl_channel(1, 0, 4 * kDegree), curl_channel(2, kRestBend, kFullBend),
                        curl_channel(3, 0, 14 * kDegree)};

  const std::vector<ArmMass> masses = arm_masses();
  const int count = kArmRings * kArmSides + 2;
  const Vec3 elbow(kElbowX, 0, 0);
  Positions positions(3, count);
  character.influences = Eigen::Vector4i(0, 1, 2, 3).replicate(1, count);
  character.weights.resize(4, count);
  for (int point = 0; point < count; ++point) {
    const int index = point + kArmSides - 1;
    const Vec3 straight = straight_arm_point(masses, index / kArmSides, index % kArmSides);
    const double past_shoulder = eased_between(-0.05, 0.04, straight.x());
    const double past_elbow = eased_between(kElbowX - 0.055, kElbowX + 0.055, straight.x());
    const double past_wrist = eased_between(kWristX - 0.025, kWristX + 0.025, straight.x());
    positions.col(point) = elbow + arm_bend(past_elbow * kRestBend) * (straight - elbow);
    character.weights.col(point) = Eigen::Vector4d(1 - past_shoulder, past_shoulder - past_elbow,
                                                   past_elbow - past_wrist, past_wrist)
                                       .cast<float>();
  }
  Geometry mesh = arm_topology();
  mesh.set_positions(positions);
  mesh.set_attribute({"normal", Domain::kPoint, 3, std::vector<float>(positions.size())});
  character.mesh = deformed(mesh, positions);
  return character;
}

}  // namespace sinew::examples
