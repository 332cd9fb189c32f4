#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "client/examples/bust.h"
#include "core/creature/muscles.h"
#include "core/creature/skin.h"
#include "core/curvenet/profile_mover.h"
#include "core/geometry/point_values.h"
#include "core/implicit/circuits/circuits.h"
#include "core/implicit/circuits/ray_distance.h"
#include "core/implicit/volume/regions.h"
#include "core/implicit/volume/solid_mesh.h"
#include "core/mesh/hole_filling.h"
#include "core/spatial/nearest_points.h"
#include "core/tail/obstacle.h"
#include "core/tail/tail.h"
#include "core/wig/fit/curvenet_fit.h"
#include "core/wig/fit/proposal.h"
#include "core/wig/seat/attachment.h"
#include "core/wig/seat/seating.h"
#include "core/wig/shell/shell_binding.h"
#include "core/wig/shell/shell_builder.h"
#include "core/wig/shell/shell_refit.h"
#include "core/wrap/mesh_wrap.h"
#include "core/wrap/surface_binding.h"
#include "tests/support/checks.h"
#include "tests/support/spoilers.h"
#include "tests/support/tails.h"

// Every mesh input of every system, crossed with every way to spoil a mesh.
namespace sinew::test::messy {
namespace {

/// How far a result is from the clean one. The first two arguments are the meshes that were given.
using Gap = double (*)(const Geometry& tidy, const Geometry& spoiled, const Geometry& expected,
                       const Geometry& result);

double gap_in_order(const Geometry&, const Geometry&, const Geometry& expected,
                    const Geometry& result) {
  return largest_gap(expected, result);
}

/// For a result that is the given mesh, moved: each point goes where its clean twin does.
double gap_of_twins(const Geometry& tidy, const Geometry& spoiled, const Geometry& expected,
                    const Geometry& result) {
  EXPECT_EQ(result.corners, spoiled.corners);
  if (result.point_count() != spoiled.point_count()) return HUGE_VAL;
  const NearestPoints<3> before(tidy.positions().cast<float>());
  double gap = 0;
  int twins = 0;
  for (const int point : std::set(spoiled.corners.begin(), spoiled.corners.end())) {
    const auto [twin, distance] = before.nearest(spoiled.position(point).cast<float>());
    if (distance > 1e-6) continue;
    gap = std::max(gap, (result.position(point) - expected.position(twin)).norm());
    ++twins;
  }
  EXPECT_GT(twins, 0.9 * tidy.point_count());
  return gap;
}

double gap_of_bounds(const Geometry&, const Geometry&, const Geometry& expected,
                     const Geometry& result) {
  const Eigen::AlignedBox3d a = bounds(expected.positions()(Eigen::all, expected.corners));
  const Eigen::AlignedBox3d b = bounds(result.positions()(Eigen::all, result.corners));
  return std::max((a.min() - b.min()).lpNorm<Eigen::Infinity>(),
                  (a.max() - b.max()).lpNorm<Eigen::Infinity>());
}

/// For a result with faces of its own: it covers the clean one, and reaches no further.
double gap_of_surfaces(const Geometry& tidy, const Geometry& spoiled, const Geometry& expected,
                       const Geometry& result) {
  const ClosestPointQuery surface(clean(result).mesh);
  double gap = gap_of_bounds(tidy, spoiled, expected, result);
  for (int point = 0; point < expected.point_count(); ++point)
    gap = std::max(gap, std::abs(surface.closest(expected.position(point)).distance));
  return gap;
}

/// `run` takes the mesh, and the place to which it and the rest of the scene have been moved.
void expect_clean_results(const Geometry& tidy, Gap gap,
                          const std::function<Geometry(const Geometry&, const Vec3&)>& run,
                          const std::vector<Spoiler>& ways = spoilers()) {
  const Geometry expected = run(tidy, Vec3::Zero());
  const double size = bounds(expected.positions()).sizes().maxCoeff();
  for (const auto& [name, spoil, place] : ways) {
    const Geometry spoiled = spoil(tidy);
    try {
      const Geometry result = moved(run(moved(spoiled, place), place), -place);
      EXPECT_TRUE(result.points.allFinite()) << name;
      EXPECT_LT(gap(tidy, spoiled, expected, result) / size, 0.02) << name;
    } catch (const std::exception& error) {
      ADD_FAILURE() << name << ": " << error.what();
    }
  }
}

Geometry egg(int rings, double scale = 1) {
  return mapped(sphere(rings, 0.05), [&](const Vec3& p) -> Vec3 {
    return scale * Vec3(0.8 * p.x() * (1 + 0.2 * p.y()), p.y(), 0.6 * p.z());
  });
}

/// Curled about Z, more so with height.
Geometry curled(const Geometry& geometry, const Vec3& place) {
  return mapped(geometry, [&](const Vec3& p) -> Vec3 {
    return place + Eigen::AngleAxisd(0.4 * std::tanh((p - place).y()), Vec3::UnitZ()) * (p - place);
  });
}

Geometry refitted(const Geometry& source_mesh, const Geometry& hair, const Geometry& target_mesh) {
  const Head source(source_mesh);
  const Head target(target_mesh);
  const Roots roots = find_roots(hair, source);
  const Proposal net = propose_curvenet(source, roots.positions);
  const Scalp scalp(net.scalp);
  const Geometry fit = fit_curvenet(source, net.scalp, net.curvenet, target).curvenet;
  const ScalpPose pose =
      scalp.pose(scalp.conform(ProfileMover::bind(net.scalp, net.curvenet).evaluate(fit), target));
  const Geometry shell = build_shell(hair, scalp.size(), {.vertices = 300});
  const Geometry rough =
      ShellBinding(hair, shell)
          .evaluate(ShellRefit({{shell, roots}}, source, scalp).evaluate(pose)[0]);
  const HairPaths paths(hair, roots, source, scalp);
  return seat_groom({{paths, rough, hair, false}}, scalp, pose, target)[0];
}

Geometry plain_bust() { return examples::bust({.rings = 44, .sides = 36}); }
Geometry wide_bust() { return examples::bust({{1.3, 1, 1.1}, 1, 1, 40, 32}); }

TEST(Messy, WigSource) {
  const Geometry hair = examples::bob(80, 8);
  expect_clean_results(
      plain_bust(), gap_in_order,
      [&](const Geometry& mesh, const Vec3& place) {
        return refitted(mesh, moved(hair, place), moved(wide_bust(), place));
      },
      combined_spoilers());
}

TEST(Messy, WigTarget) {
  const Geometry hair = examples::bob(80, 8);
  expect_clean_results(
      wide_bust(), gap_in_order,
      [&](const Geometry& mesh, const Vec3&) { return refitted(plain_bust(), hair, mesh); },
      combined_spoilers());
}

TEST(Messy, WigCards) {
  const Geometry strands = examples::bob(60, 8);
  Geometry cards{.source = "cards", .kind = Kind::kMesh};
  for (int strand = 0; strand < strands.element_count(); ++strand) {
    const auto line = strands.element(strand);
    const Vec3 across = strands.position(line.back()).cross(Vec3::UnitY()).normalized();
    cards = merged(cards, grid(1, 7, [&](double u, double v) -> Vec3 {
                     return strands.position(line[std::lround(7 * v)]) + 0.01 * (u - 0.5) * across;
                   }));
  }
  expect_clean_results(
      cards, gap_of_twins,
      [&](const Geometry& mesh, const Vec3& place) {
        return refitted(moved(plain_bust(), place), mesh, moved(wide_bust(), place));
      },
      combined_spoilers());
}

Geometry strands_in_egg() {
  return polylines({{{0, -0.8, 0}, {0.3, 0, 0.1}, {0.1, 0.8, 0}}, {{-0.6, 0, 0}, {0, 0.2, 0.5}}});
}

TEST(Messy, WigShell) {
  expect_clean_results(egg(14), gap_in_order, [](const Geometry& mesh, const Vec3& place) {
    return ShellBinding(moved(strands_in_egg(), place), mesh).evaluate(curled(mesh, place));
  });
}

TEST(Messy, FollowedSurface) {
  const Geometry coat = egg(9, 1.05);
  expect_clean_results(egg(20), gap_in_order, [&](const Geometry& mesh, const Vec3& place) {
    return SurfaceBinding(moved(coat, place), mesh).evaluate(curled(mesh, place));
  });
}

TEST(Messy, ProfileMover) {
  const Vec3 x = Vec3::UnitX();
  const Vec3 y = Vec3::UnitY();
  const Vec3 z = Vec3::UnitZ();
  const Geometry rings =
      mapped(polylines({{x, y, -x, -y, x}, {y, z, -y, -z, y}, {z, x, -z, -x, z}}),
             Similarity{random_similarity(3).rotation, 1.05});
  expect_clean_results(sphere(14, 0.05), gap_of_twins,
                       [&](const Geometry& mesh, const Vec3& place) {
                         const Geometry net = moved(rings, place);
                         return ProfileMover::bind(mesh, net).evaluate(curled(net, place));
                       });
}

void expect_clean_wraps(WrapMode mode) {
  const Geometry source = examples::bust({.rings = 26, .sides = 20});
  const Geometry target = examples::bust({{1.3, 1, 1.1}, 1, 1, 30, 24});
  Report report;
  expect_clean_results(
      source, gap_of_twins,
      [&](const Geometry& mesh, const Vec3& place) {
        return wrap_mesh(mesh, moved(target, place), {mode}, report);
      },
      combined_spoilers());
  SCOPED_TRACE("the target");
  expect_clean_results(
      target, gap_in_order,
      [&](const Geometry& mesh, const Vec3&) { return wrap_mesh(source, mesh, {mode}, report); },
      combined_spoilers());
}

TEST(Messy, RelaxedWrap) { expect_clean_wraps(WrapMode::kRelax); }
TEST(Messy, AffineWrap) { expect_clean_wraps(WrapMode::kAffine); }

/// Painted to be held at the bottom and to slide at the top, while what is beneath swells.
Geometry bulged(const Geometry& skin, const Geometry& beneath, const Vec3& place) {
  Geometry maps = skin;
  const Eigen::RowVectorXd heights = skin.positions().row(1).array() - place.y();
  maps.set_attribute(point_attribute("bound", (heights.array() < -0.7).matrix()));
  maps.set_attribute(point_attribute("slide", (heights.array().tanh() * 0.4 + 0.5).matrix()));
  const Geometry swollen = mapped(beneath, [&](const Vec3& p) -> Vec3 {
    return p + 0.25 * std::tanh((p - place).x()) * Vec3::UnitX();
  });
  Report report;
  return Skin(skin, maps, {{&beneath}}, nullptr, {})
      .solve({.driven = curled(skin, place).positions(),
              .beneath = {curled(swollen, place).positions()}},
             report);
}

TEST(Messy, PaintedSkin) {
  expect_clean_results(egg(14), gap_of_twins, [](const Geometry& mesh, const Vec3& place) {
    return bulged(mesh, moved(egg(12, 0.9), place), place);
  });
}

TEST(Messy, BeneathTheSkin) {
  expect_clean_results(egg(12, 0.9), gap_in_order, [](const Geometry& mesh, const Vec3& place) {
    return bulged(moved(egg(14), place), mesh, place);
  });
}

TEST(Messy, AnatomyAndColliderOfMuscles) {
  expect_clean_results(egg(14), gap_in_order, [](const Geometry& mesh, const Vec3& place) {
    std::vector<Muscle> muscles;
    for (int k = 0; k < 12; ++k) {
      const Vec3 out(0.8 * std::cos(k), 0, 0.6 * std::sin(k));
      muscles.push_back({std::to_string(k),
                         {{place + 0.7 * out - 0.7 * Vec3::UnitY()},
                          {place + 1.1 * out},
                          {place + 0.9 * out + 0.6 * Vec3::UnitY()}}});
    }
    const Geometry posed = curled(mesh, place);
    Report report;
    return muscle_mesh(Muscles(muscles).pose(
        mesh_motion(muscles, mesh, [&](double) -> const Geometry& { return posed; }),
        {.colliders = {&posed}}, report));
  });
}

tail::PosedTail posed_tail(const Geometry& feather, const Vec3& place, double lift,
                           const tail::Surroundings& surroundings) {
  const tail::Controls controls{.position = place + Vec3(0, 0.3, 0), .fan = 60, .lift = lift};
  Report report;
  return tail::Tail(&feather, {.count = 12})
      .pose([&](double) -> const tail::Controls& { return controls; }, 0, surroundings, report);
}

TEST(Messy, Feather) {
  expect_clean_results(odd_feather(2), gap_of_surfaces,
                       [](const Geometry& mesh, const Vec3& place) {
                         return posed_tail(mesh, place, 30, {}).feathers;
                       });
}

TEST(Messy, GroundAndRobeOfATail) {
  for (const double side : {1, -1}) {
    SCOPED_TRACE(side > 0 ? "the ground" : "the robe");
    const Geometry hills = grid(14, 14, [&](double u, double v) {
      return Vec3(2 * u - 1, 0.3 - side * (0.2 + 0.03 * std::sin(7 * u + 5 * v)), 0.5 - 2 * v);
    });
    expect_clean_results(hills, gap_in_order, [&](const Geometry& mesh, const Vec3& place) {
      const tail::Obstacle obstacle(mesh, side * Vec3::UnitY());
      tail::Surroundings surroundings;
      (side > 0 ? surroundings.ground : surroundings.robe) = &obstacle;
      return posed_tail(odd_feather(1), place, -35 * side, surroundings).feathers;
    });
  }
}

TEST(Messy, RayDistance) {
  // Each point is raised by its thickness, so that the values are compared as places.
  expect_clean_results(egg(40), gap_of_twins, [](const Geometry& mesh, const Vec3&) {
    Geometry result = implicit::RayDistance(mesh).evaluate(mesh);
    result.points.row(1) += point_values(result, "ray_multiplier", 1);
    return result;
  });
}

TEST(Messy, TransferredAttribute) {
  expect_clean_results(egg(28), gap_in_order, [](Geometry mesh, const Vec3& place) {
    mesh.set_attribute(point_attribute("place", mesh.positions().colwise() - place));
    Geometry result = implicit::transfer_attributes(mesh, moved(egg(9), place), {"place"}, {});
    result.points = (result.points + point_values(result, "place", 3)) / 2;
    return result;
  });
}

TEST(Messy, IsolateRegion) {
  expect_clean_results(egg(14), gap_of_surfaces, [](const Geometry& mesh, const Vec3& place) {
    const Geometry bite = moved(egg(8, 0.7), place + Vec3(0.6, 0, 0));
    return implicit::isolate_region({{&mesh}, {&bite, implicit::Operation::kSubtract}},
                                    2 * implicit::voxel_size_of(mesh));
  });
}

Geometry circuits_in(const Geometry& body, const Geometry& surface, int count,
                     implicit::CircuitOptions options = {}) {
  options.carve = 1;
  const implicit::Nest nest(surface, {.count = count});
  Report report;
  return implicit::carve_circuits(body, {{&nest, &surface}}, 0, options, report).curves;
}

TEST(Messy, BodyOfCircuits) {
  expect_clean_results(egg(20), gap_in_order, [](const Geometry& mesh, const Vec3& place) {
    return circuits_in(mesh, moved(egg(10), place), 30);
  });
}

// Paths run along the given edges, so other faces give other paths. At one depth, they lie on the
// same surface.
TEST(Messy, NestOfCircuits) {
  expect_clean_results(egg(20), gap_of_bounds, [](const Geometry& mesh, const Vec3& place) {
    return circuits_in(moved(egg(20), place), mesh, 200, {.min_depth = 0.1, .max_depth = 0.1});
  });
}

TEST(Messy, ASolidIsMendedUnlessItsInsideIsInDoubt) {
  const Geometry holed =
      each_face(59, [](const Loop&, Geometry&) { return std::vector<Loop>{}; })(sphere(20));
  const auto shrunk = [](const Vec3& p) -> Vec3 { return 0.1 * p + Vec3(2, 0, 0); };
  Geometry droplet = sphere(20);
  droplet.offsets.pop_back();
  droplet.corners.resize(droplet.offsets.back());
  const TriangleMesh solid =
      repaired_solid(clean(merged(holed, mapped(droplet, shrunk))), "ball").mesh;
  EXPECT_THAT(twin_edges(solid), testing::Each(testing::Ge(0)));
  EXPECT_NEAR(winding_number(solid, {0.3, 0.2, 0.1}), 1, 1e-9);
  EXPECT_NEAR(winding_number(solid, {2, 0, 0}), 1, 1e-9);
  EXPECT_NEAR(winding_number(solid, {1.5, 0, 0}), 0, 1e-9);
  EXPECT_THAT([] { return repaired_solid(clean(sheet(4)), "lid"); },
              is_refused("lid", "open at face"));
}

TEST(Messy, NormalsStayOutsideWhateverTheWinding) {
  for (const auto& [name, spoil, place] : spoilers()) {
    if (!std::set<std::string>{"inside out", "mixed winding"}.contains(name)) continue;
    Geometry ball = spoil(sphere(16));
    ball.set_attribute(point_attribute("normal", ball.points));
    const Geometry turned = mapped(ball, Similarity{random_similarity(1).rotation});
    const Eigen::RowVectorXf agreement =
        point_values(turned, "normal", 3).cwiseProduct(turned.points).colwise().sum();
    // A point of a pole may have no face with any area, and then keeps its normal.
    EXPECT_GT(agreement(Eigen::seq(34, Eigen::last - 34)).minCoeff(), 0.95) << name;
  }
}

TEST(Messy, EachBindingRefusesItsMeshRenumbered) {
  const Geometry mesh = egg(10);
  const Geometry other = shuffled(mesh, 1);
  EXPECT_THAT([&] { return ShellBinding(strands_in_egg(), mesh).evaluate(other); },
              is_refused("renumbered"));
  EXPECT_THAT([&] { return SurfaceBinding(strands_in_egg(), mesh).evaluate(other); },
              is_refused("renumbered"));
  const std::vector<Muscle> muscles = {{"one", {{-Vec3::UnitY()}, {Vec3::UnitY()}}}};
  Report report;
  EXPECT_THAT(
      [&] {
        return Muscles(muscles).pose(
            mesh_motion(muscles, mesh, [&](double) -> const Geometry& { return other; }), {},
            report);
      },
      is_refused("renumbered"));
}

TEST(Messy, RootsOnOverlappingUvsAreReported) {
  const Geometry hair = examples::bob(80, 8);
  const auto warnings = [&](const auto& uv_of) {
    Geometry bust = plain_bust();
    Eigen::Matrix2Xd uvs(2, bust.point_count());
    for (int point = 0; point < uvs.cols(); ++point) uvs.col(point) = uv_of(bust.position(point));
    bust.set_attribute(point_attribute("uv", uvs));
    const Head head(bust);
    Report report;
    EXPECT_EQ(attach(hair, find_roots(hair, head), head, UvOverlaps(head), report).points,
              hair.points);
    return report.warnings;
  };
  // Seen from the side, the two halves lie on one another.
  EXPECT_THAT(warnings([](const Vec3& p) -> Eigen::Vector2d { return p.tail<2>(); }),
              testing::ElementsAre(testing::HasSubstr("80 of the 80 roots")));
  const Head head(plain_bust());
  Report report;
  EXPECT_NE(attach(hair, find_roots(hair, head), head, UvOverlaps(head), report)
                .find_attribute("root_uv"),
            nullptr);
  EXPECT_THAT(report.warnings, testing::IsEmpty());
}

}  // namespace
}  // namespace sinew::test::messy
