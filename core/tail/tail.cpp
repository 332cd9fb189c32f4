#include "core/tail/tail.h"

#include "core/geometry/errors.h"
#include "core/geometry/parallel.h"
#include "core/geometry/point_values.h"
#include "core/tail/clones.h"
#include "core/tail/placement.h"
#include "core/tail/shaft.h"

namespace sinew::tail {

struct Tail::Tables {
  Tables(const Geometry* given, const Layout& own)
      : layout(own),
        roster(make_roster(own)),
        feather(given != nullptr ? Feather(*given) : Feather(peacock_feather())),
        faces(cloned_faces(feather, roster, own.count)),
        curves(cloned_curves(roster, own)),
        seats(own.count) {
    for (int layer = 0; layer < std::ssize(roster); ++layer) {
      for (int k = 0; k < std::ssize(roster[layer]); ++k) seats[roster[layer][k].id] = {layer, k};
    }
    joint_places.resize(3, 2L * own.joints);
    for (Eigen::Index k = 0; k < own.joints; ++k) {
      const float along = static_cast<float>(k) / static_cast<float>(own.joints - 1);
      const float bow = feather.shaft_bow[std::lround(along * Feather::kSamples)];
      joint_places.middleCols<2>(2 * k) << along, along, 0, -0.2F * feather.half_width, bow, bow;
    }
    // The outer vanes of a wide fan must not meet behind its hub.
    for (const auto& place : feather.places.colwise())
      hub_radius = std::max(hub_radius, 2.0 * std::abs(place.y()) - 0.4 * place.x());
  }

  Layout layout;
  Roster roster;
  Feather feather;
  Geometry faces;
  Geometry curves;
  std::vector<std::pair<int, int>> seats;  // By id: the layer, and the place in it.
  Eigen::Matrix3Xf joint_places;
  double hub_radius = 0.1;
};

namespace {

constexpr double kVelocitySeconds = 1.0 / 480;

/// The whole rig at one time, up to where each feather can be put in place alone.
class Moment {
 public:
  Moment(const Tail::Tables& tables, const Animation& animation, double seconds,
         const Surroundings& surroundings)
      : tables_(tables),
        controls(animation(seconds)),
        length(controls.length.value_or(tables.feather.length)) {
    const Spokes spokes = pose_spokes(animation, controls, seconds, {length, tables.hub_radius});
    origin = spokes.origin;
    const Columns free = loft(spokes, tables.hub_radius, overhang_of(controls),
                              std::max(2.2 * tables.feather.half_width, 0.1));
    std::vector<Eigen::Matrix<double, kRows, Eigen::Dynamic>> places(tables.roster.size());
    for (int layer = 0; layer < std::ssize(places); ++layer)
      places[layer] = place_layer(tables.roster[layer], layer, controls, seconds);
    const auto build = [&](const Columns& columns) {
      sheet = std::make_unique<Sheet>(columns);
      stack = std::make_unique<Stack>(tables.feather, tables.roster, controls, *sheet, places);
    };
    const March settings{surroundings, origin, length};
    const Columns marched = march(free, settings);
    build(marched);
    const Clearances clearances = clearances_for(marched, settings, stack->thickness());
    if (clearances != Clearances{}) build(march(free, settings, clearances));
  }

  [[nodiscard]] double presence(int id) const {
    const auto [layer, k] = tables_.seats[id];
    return presence_of(tables_.roster[layer][k], controls);
  }

  [[nodiscard]] Shaft shaft(int id) const {
    const auto [layer, k] = tables_.seats[id];
    return {*sheet, stack->lane(layer, k), tables_.feather, tables_.roster[layer][k],
            static_cast<float>(std::max(presence(id), 1e-3))};
  }

 private:
  const Tail::Tables& tables_;

 public:
  Controls controls;
  double length;
  Vec3 origin;
  std::unique_ptr<Sheet> sheet;
  std::unique_ptr<Stack> stack;
};

/// `pairs` has each joint, and then a point beside it.
void place_joints(const Eigen::Array4Xf& pairs, Eigen::Ref<Points> points,
                  Eigen::Ref<Eigen::MatrixXf> axes) {
  const int last = static_cast<int>(points.cols()) - 1;
  for (Eigen::Index k = 0; k <= last; ++k) {
    points.col(k) = pairs.col(2 * k).head<3>();
    axes.col(k).head<3>() = (pairs.col(2 * k + 1) - pairs.col(2 * k)).head<3>();
  }
  for (int k = 0; k <= last; ++k) {
    const Eigen::Vector3f along =
        (points.col(std::min(k + 1, last)) - points.col(std::min(k, last - 1))).normalized();
    const Eigen::Vector3f face = axes.col(k).head<3>().cross(along).normalized();
    axes.col(k) << along.cross(face), along, face;
  }
}

Geometry robe_over(const Moment& now) {
  constexpr int kSide = 33;
  Geometry robe{.source = "the robe",
                .kind = Kind::kMesh,
                .origin = now.origin,
                .points = Points(3, kSide * kSide)};
  std::array<Eigen::Array4f, kRows> tops;
  for (int row = 0; row < kRows; ++row) tops[row].setConstant(now.stack->top()[row]);
  for (int p = 0; p < kSide * kSide; ++p) {
    const int row = p / kSide;
    const double along = row / (kSide - 1.0);
    const double across = p % kSide / (kSide - 1.0) - 0.5;
    const double arch = 1 - 4 * across * across;
    const Span span(
        static_cast<float>(along * now.controls.robe_length * kSegments * (0.85 + 0.15 * arch)),
        kRows);
    const double height =
        0.006 + 0.02 * arch * (1 - 0.6 * along) + 0.004 * along * (1 + std::cos(40 * across));
    robe.points.col(p) = static_cast<float>(now.length) *
                         now.sheet
                             ->point(span, static_cast<float>(across),
                                     span.blend(tops.data())[0] + static_cast<float>(height))
                             .head<3>();
    if (row > 0 && p % kSide > 0) robe.add_element(std::array{p - kSide - 1, p - 1, p, p - kSide});
  }
  robe.set_attribute({"color", Domain::kConstant, 3, std::vector{0.62F, 0.08F, 0.1F}});
  return robe;
}

void report_conditions(const Moment& now, double length_error, Report& report) {
  double skew = 0;
  for (int row = 0; row < kRows; ++row) skew = std::max(skew, now.sheet->bending(row).skew);
  warn_of_extremes(now.controls, report);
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
  std::array<std::unique_ptr<Moment>, 2> moments;
  for (int k = 0; k < 2; ++k)
    moments[k] =
        std::make_unique<Moment>(tables, animation, seconds + k * kVelocitySeconds, surroundings);
  const Moment& now = *moments[0];
  const Moment& soon = *moments[1];
  const int count = tables.layout.count;
  const Eigen::Index points_each = tables.feather.places.cols();
  const Eigen::Index joints_each = tables.layout.joints;

  PosedTail posed{tables.faces, tables.curves, robe_over(now)};
  posed.feathers.origin = posed.joints.origin = now.origin;
  posed.feathers.points.resize(3, count * points_each);
  posed.joints.points.resize(3, count * joints_each);
  std::vector<float> velocities(posed.feathers.points.size());
  Eigen::MatrixXf axes(9, count * joints_each);
  std::vector<float> presences(count);
  std::vector<float> shortfalls(count);
  const Eigen::Array3f moved = (soon.origin - now.origin).cast<float>();
  const auto length = static_cast<float>(now.length);
  const auto next_length = static_cast<float>(soon.length);
  parallel_blocks(count, 8, [&](int begin, int end) {
    throw_if_stopped(stop);
    Eigen::Array4Xf points;
    Eigen::Array4Xf next;
    Eigen::Array4Xf pairs;
    for (int id = begin; id < end; ++id) {
      const Shaft shaft = now.shaft(id);
      shaft.place(tables.feather.places, points);
      soon.shaft(id).place(tables.feather.places, next);
      for (Eigen::Index p = 0, out = id * points_each; p < points_each; ++p, ++out) {
        const Eigen::Array4f point = length * points.col(p);
        const Eigen::Array4f change = next_length * next.col(p) - point;
        posed.feathers.points.col(out) = point.head<3>();
        Eigen::Array3f::Map(&velocities[3 * out]) =
            (change.head<3>() + moved) * static_cast<float>(1 / kVelocitySeconds);
      }
      shaft.place(tables.joint_places, pairs);
      pairs *= length;
      place_joints(pairs, posed.joints.points.middleCols(id * joints_each, joints_each),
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
