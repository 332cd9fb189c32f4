#include "core/tail/tail.h"

#include <cstring>

#include "core/base/parallel.h"
#include "core/base/run_together.h"
#include "core/geometry/errors.h"
#include "core/geometry/point_values.h"
#include "core/tail/instanced_geometry.h"
#include "core/tail/instances.h"
#include "core/tail/placement.h"
#include "core/tail/shaft.h"

namespace sinew::tail {

struct Tail::Tables {
  Tables(const Geometry* given, const Layout& own)
      : layout(own),
        instances(make_instances(own)),
        feather(given != nullptr ? Feather(*given) : Feather(peacock_feather())),
        faces(instanced_faces(feather, instances, own.count)),
        curves(instanced_curves(instances, own)),
        seats(own.count),
        vane(feather.places) {
    for (int layer = 0; layer < std::ssize(instances); ++layer) {
      for (int k = 0; k < std::ssize(instances[layer]); ++k)
        seats[instances[layer][k].id] = {layer, k};
    }
    Eigen::Matrix3Xf joint_places(3, 2L * own.joints);
    for (Eigen::Index k = 0; k < own.joints; ++k) {
      const float along = static_cast<float>(k) / static_cast<float>(own.joints - 1);
      const float bow = feather.shaft_bow[std::lround(along * Feather::kSamples)];
      joint_places.middleCols<2>(2 * k) << along, along, 0, -0.2F * feather.half_width, bow, bow;
    }
    joint_pairs = VaneRows(joint_places);
    // The outer vanes of a wide fan must not meet behind its hub.
    for (const auto& place : feather.places.colwise())
      hub_radius = std::max(hub_radius, 2.0 * std::abs(place.y()) - 0.4 * place.x());
  }

  Layout layout;
  FeatherInstances instances;
  Feather feather;
  Geometry faces;
  Geometry curves;
  std::vector<std::pair<int, int>> seats;  // By id: the layer, and the place in it.
  VaneRows vane;
  VaneRows joint_pairs;
  double hub_radius = 0.1;
};

namespace {

constexpr double kVelocitySeconds = 1.0 / 480;
static_assert(kVelocitySeconds <= parameters::Tail::kGuides.ahead_seconds);

/// The whole rig at one time, up to where each feather can be put in place alone.
class Moment {
 public:
  /// Only this calls `animation`, which need not be safe for threads.
  Moment(const Tail::Tables& tables, const Animation& animation, double seconds)
      : tables_(tables),
        seconds_(seconds),
        controls(animation(seconds)),
        length(controls.length.value_or(tables.feather.length)),
        spokes(pose_spokes(animation, controls, seconds, {length, tables.hub_radius})) {}

  /// Makes the sheet and the stack.
  void lay_out(const Surroundings& surroundings) {
    const Tail::Tables& tables = tables_;
    const Columns free = loft(spokes, tables.hub_radius, overhang_of(controls),
                              std::max(2.2 * tables.feather.half_width, 0.1));
    std::vector<Eigen::Matrix<double, kRows, Eigen::Dynamic>> places(tables.instances.size());
    for (int layer = 0; layer < std::ssize(places); ++layer)
      places[layer] = place_layer(tables.instances[layer], layer, controls, seconds_);
    const auto build = [&](const Columns& columns) {
      sheet = std::make_unique<Sheet>(columns);
      stack = std::make_unique<Stack>(tables.feather, tables.instances, controls, *sheet, places);
    };
    const March settings{surroundings, spokes.origin, length};
    const Columns marched = march(free, settings);
    build(marched);
    const Clearances clearances = clearances_for(marched, settings, stack->thickness());
    if (clearances != Clearances{}) build(march(free, settings, clearances));
  }

  [[nodiscard]] double presence(int id) const {
    const auto [layer, k] = tables_.seats[id];
    return presence_of(tables_.instances[layer][k], controls);
  }

  /// Of the feathers with these ids, which are at most SheetPlaces::kWidth.
  [[nodiscard]] std::vector<Shaft> shafts(int begin, int end) const {
    std::vector<Shaft> all;
    all.reserve(end - begin);
    for (int id = begin; id < end; ++id) {
      const auto [layer, k] = tables_.seats[id];
      all.emplace_back(stack->lane(layer, k), tables_.instances[layer][k],
                       static_cast<float>(std::max(presence(id), 1e-3)));
    }
    Shaft::measure(all, *sheet, tables_.feather);
    return all;
  }

  void place(const Shaft& shaft, const VaneRows& vane, SheetPoints& points) const {
    shaft.place(vane, points);
    sheet->evaluate(points);
  }

 private:
  const Tail::Tables& tables_;
  double seconds_;

 public:
  Controls controls;
  double length;
  Spokes spokes;
  std::unique_ptr<Sheet> sheet;
  std::unique_ptr<Stack> stack;
};

void store_vector(const Eigen::Array4f& padded, float* three) {
  std::memcpy(three, padded.data(), 3 * sizeof(float));
}

using JointAxes = Eigen::Matrix<float, 9, Eigen::Dynamic>;

/// `pairs` has each joint, and then a point beside it.
[[gnu::flatten]] void place_joints(const SheetPoints& pairs, float length,
                                   Eigen::Ref<Points> points, Eigen::Ref<JointAxes> axes) {
  const auto at = [&](Eigen::Index k) -> Eigen::Vector4f { return pairs[k].matrix(); };
  const Eigen::Index last = points.cols() - 1;
  for (Eigen::Index k = 0; k <= last; ++k) {
    const Eigen::Vector4f point = length * at(2 * k);
    const Eigen::Vector4f along =
        (at(2 * std::min(k + 1, last)) - at(2 * std::min(k, last - 1))).normalized();
    const Eigen::Vector4f face = (at(2 * k + 1) - at(2 * k)).cross3(along).normalized();
    store_vector(point.array(), &points(0, k));
    store_vector(along.cross3(face).array(), &axes(0, k));
    store_vector(along.array(), &axes(3, k));
    store_vector(face.array(), &axes(6, k));
  }
}

/// Writes three numbers for each of `count` points, to both arrays.
[[gnu::flatten]] void place_vane(const Moment& now, const SheetPoints& here, const Moment& soon,
                                 const SheetPoints& next, Eigen::Index count, float* points,
                                 float* velocities) {
  Eigen::Array4f moved = Eigen::Array4f::Zero();
  moved.head<3>() = (soon.spokes.origin - now.spokes.origin).cast<float>();
  const auto length = static_cast<float>(now.length);
  const auto next_length = static_cast<float>(soon.length);
  for (Eigen::Index p = 0; p < count; ++p) {
    const Eigen::Array4f point = length * here[p];
    const Eigen::Array4f velocity =
        (next_length * next[p] - point + moved) * static_cast<float>(1 / kVelocitySeconds);
    store_vector(point, points + 3 * p);
    store_vector(velocity, velocities + 3 * p);
  }
}

Geometry robe_over(const Moment& now) {
  constexpr int kSide = 33;
  Geometry robe{.source = "the robe",
                .kind = Kind::kMesh,
                .origin = now.spokes.origin,
                .points = Points(3, kSide * kSide)};
  std::array<Eigen::Array4f, kRows> tops;
  for (int row = 0; row < kRows; ++row) tops[row].setConstant(now.stack->top()[row]);
  SheetPoints points;
  points.resize(kSide * kSide);
  for (int p = 0; p < kSide * kSide; ++p) {
    const int row = p / kSide;
    const double along = row / (kSide - 1.0);
    const double across = p % kSide / (kSide - 1.0) - 0.5;
    const double arch = 1 - 4 * across * across;
    const auto place =
        static_cast<float>(along * now.controls.robe_length * kSegments * (0.85 + 0.15 * arch));
    const double height =
        0.006 + 0.02 * arch * (1 - 0.6 * along) + 0.004 * along * (1 + std::cos(40 * across));
    points.set(p, place, static_cast<float>(across),
               Span(place, kRows).blend(tops.data())[0] + static_cast<float>(height));
    if (row > 0 && p % kSide > 0) robe.add_element(std::array{p - kSide - 1, p - 1, p, p - kSide});
  }
  now.sheet->evaluate(points);
  for (int p = 0; p < kSide * kSide; ++p)
    robe.points.col(p) = static_cast<float>(now.length) * points[p].head<3>();
  robe.set_attribute({"color", Domain::kConstant, 3, std::vector{0.62F, 0.08F, 0.1F}});
  return robe;
}

void report_conditions(const Moment& now, double length_error, Report& report) {
  double skew = 0;
  for (int row = 0; row < kRows; ++row) skew = std::max(skew, now.sheet->bending(row).skew);
  report.figures.push_back({"fold", now.stack->fold(), 1,
                            "The tail bends too tightly for its thickness, so feathers may cross. "
                            "Ease the bend, raise its root, or use fewer feathers."});
  report.figures.push_back({"skew", skew, 0.97,
                            "The spokes lie along one another, so feathers may cross. Bend them "
                            "less, or keep them in order."});
  report.figures.push_back({"length_error", length_error, 0.005,
                            "A feather on the inside of a bend is cut short. Ease the bend."});
}

}  // namespace

Tail::Tail(const Geometry* feather, const Layout& layout)
    : tables_(std::make_shared<Tables>(feather, layout)) {}

PosedTail Tail::pose(const Animation& animation, double seconds, const Surroundings& surroundings,
                     Report& report, const std::stop_token& stop) const {
  const Tables& tables = *tables_;
  Moment now(tables, animation, seconds);
  Moment soon(tables, animation, seconds + kVelocitySeconds);
  const int count = tables.layout.count;
  const Eigen::Index points_each = tables.feather.places.cols();
  const Eigen::Index joints_each = tables.layout.joints;

  PosedTail posed;
  std::vector<float> velocities;
  run_together(
      [&] {
        now.lay_out(surroundings);
        posed.robe = robe_over(now);
        velocities.resize(3L * count * points_each);
      },
      [&] {
        soon.lay_out(surroundings);
        posed.feathers = tables.faces;
        posed.joints = tables.curves;
      });

  posed.feathers.origin = posed.joints.origin = now.spokes.origin;
  posed.feathers.points.resize(3, count * points_each);
  posed.joints.points.resize(3, count * joints_each);
  JointAxes axes(9, count * joints_each);
  std::vector<float> presences(count);
  std::vector<float> shortfalls(count);
  parallel_blocks(count, SheetPlaces::kWidth, [&](int begin, int end) {
    throw_if_stopped(stop);
    const std::vector<Shaft> shafts = now.shafts(begin, end);
    const std::vector<Shaft> next_shafts = soon.shafts(begin, end);
    SheetPoints points;
    SheetPoints next;
    SheetPoints pairs;
    for (int id = begin; id < end; ++id) {
      const Shaft& shaft = shafts[id - begin];
      now.place(shaft, tables.vane, points);
      soon.place(next_shafts[id - begin], tables.vane, next);
      place_vane(now, points, soon, next, points_each,
                 posed.feathers.points.col(id * points_each).data(),
                 &velocities[3L * id * points_each]);
      now.place(shaft, tables.joint_pairs, pairs);
      place_joints(pairs, static_cast<float>(now.length),
                   posed.joints.points.middleCols(id * joints_each, joints_each),
                   axes.middleCols(id * joints_each, joints_each));
      presences[id] = static_cast<float>(now.presence(id));
      shortfalls[id] = shaft.shortfall();
    }
  });
  posed.feathers.set_attribute({"velocity", Domain::kPoint, 3, std::move(velocities)});
  posed.joints.set_attribute(point_attribute("axes", axes));
  posed.joints.set_attribute({"presence", Domain::kElement, 1, std::move(presences)});
  report_conditions(now, std::ranges::max(shortfalls), report);
  return posed;
}

std::size_t Tail::byte_size() const {
  return tables_->faces.byte_size() + tables_->curves.byte_size() +
         2 * tables_->feather.mesh.byte_size();
}

}  // namespace sinew::tail
