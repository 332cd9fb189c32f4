#include <map>
#include <numbers>
#include <numeric>

#include "client/cpp/wig_rig.h"
#include "client/examples/bust.h"
#include "client/formats/formats.h"
#include "core/base/scalar.h"
#include "core/geometry/point_values.h"
#include "core/geometry/space.h"
#include "core/spatial/closest_point.h"
#include "core/spatial/nearest_points.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"
#include "wire/parameters.h"

namespace sinew::test {
namespace {

using testing::IsEmpty;
using Names = std::vector<std::string>;
using Layers = std::map<std::string, Geometry>;

Geometry wide_bust() { return examples::bust({{1.35, 0.9, 1.05}, 1, 1, 70, 60}); }

client::Rig files_of(const Geometry& source, const Layers& layers, const Geometry& target) {
  client::Rig rig;
  rig.upload("source", source);
  rig.upload("target", target);
  for (const auto& [name, hair] : layers) rig.upload(name, hair);
  return rig;
}

client::Frame refit(client::Rig rig, const Layers& layers,
                    client::WigMethod method = client::WigMethod::kCurvenet) {
  std::vector<std::string> names;
  for (const auto& [name, hair] : layers) names.push_back(name);
  client::add_wig_refit(rig, names, method);
  return Service().client.solve(rig);
}

client::Frame refit(const Geometry& source, const Layers& layers, const Geometry& target) {
  return refit(files_of(source, layers, target), layers);
}

Geometry landmarks(const std::vector<std::pair<std::string, Vec3>>& named) {
  Geometry points{.source = "landmarks", .points = Points(3, named.size())};
  Attribute names{"name", Domain::kPoint, 1, std::vector<std::int32_t>()};
  for (int k = 0; k < std::ssize(named); ++k) {
    points.points.col(k) = named[k].second.cast<float>();
    std::get<1>(names.values).push_back(k);
    names.labels.push_back(named[k].first);
  }
  points.set_attribute(names);
  return points;
}

template <class Number>
const std::vector<Number>& values(const Geometry& geometry, const std::string& name) {
  const Attribute* attribute = geometry.find_attribute(name);
  if (attribute == nullptr) throw std::runtime_error("There is no attribute " + name);
  return std::get<std::vector<Number>>(attribute->values);
}

TEST(Steering, LandmarksInAnyOrderFindAHeadThatIsHeldAnyWay) {
  const Similarity held = random_similarity(7);
  const std::vector<std::pair<std::string, Vec3>> named = {{"nose", {0, -0.052, 0.114}},
                                                           {"Left", {0.09, -0.028, -0.01}},
                                                           {"right", {-0.09, -0.028, -0.01}},
                                                           {"top", {0, 0.1, -0.004}}};
  auto moved = named;
  for (auto& [name, position] : moved) position = held(position);
  std::ranges::reverse(moved);
  moved[2].first = "left";
  const Layers layers = {{"hair", examples::bob(100)}};
  client::Rig rig = files_of(examples::bust(), layers, mapped(examples::bust(), held));
  rig.upload("source_landmarks", landmarks(named));
  rig.upload("target_landmarks", landmarks(moved));
  const client::Frame frame = refit(rig, layers);
  EXPECT_THAT(failed_figures(frame), IsEmpty());
  EXPECT_LT(largest_gap(mapped(frame.geometry("hair"), held.inverse()), layers.at("hair")), 2e-3);
}

TEST(Steering, AScalpRegionPutsTheRootsInIt) {
  const Geometry ball = sphere(40);
  Geometry cap{.source = "cap", .kind = Kind::kMesh, .points = ball.points};
  for (int face = 0; face < ball.element_count(); ++face) {
    if (ball.position(ball.element(face)[0]).y() > 0.3) cap.add_element(ball.element(face));
  }
  const Layers layers = {{"hair", examples::bob(200)}};
  client::Rig rig = files_of(examples::bust(), layers, ball);
  rig.upload("target_scalp", cap);
  const Geometry hair = refit(rig, layers).geometry("hair");
  std::vector<double> heights(hair.element_count());
  for (int s = 0; s < hair.element_count(); ++s)
    heights[s] = hair.position(hair.element(s).front()).y();
  EXPECT_NEAR(percentile(heights, 0.03), 0.35, 0.2);
}

TEST(Layers, KeepTheirStackingOrderAndAPartingStaysOpen) {
  const Geometry under = examples::bob(300);
  const Geometry over = mapped(under, [](const Vec3& p) { return Vec3(1.02 * p); });
  const client::Frame frame =
      refit(examples::bust(), {{"under", under}, {"over", over}}, wide_bust());
  const ClosestPointQuery skin(clean(wide_bust()).mesh);
  int swapped = 0;
  int crossed = 0;
  for (int point = 0; point < under.point_count(); ++point) {
    const auto height = [&](const char* layer) {
      return skin.closest(frame.geometry(layer).position(point)).distance;
    };
    if (under.position(point).y() > 0 && height("over") <= height("under")) ++swapped;
    const double side = under.position(point).x();
    if (std::abs(side) > 0.002 && side * frame.geometry("under").position(point).x() < 0) ++crossed;
  }
  EXPECT_EQ(swapped, 0);
  EXPECT_EQ(crossed, 0);
}

using RealLayers = WithData;

TEST_F(RealLayers, FiveLandmarksSeatSintelsHairOnCartoonHeads) {
  const auto example = [](const std::string& name) {
    formats::Warnings ignored;
    return formats::read_geometry(std::string(SINEW_EXAMPLES) + "/landmarks/" + name + ".csv",
                                  Kind::kPoints, ignored);
  };
  const Layers layers = {{"hair", load("grooms/sintel/guides.obj")}};
  for (const std::string head : {"suzanne", "goat", "spot_triangles"}) {
    client::Rig rig =
        files_of(load("grooms/sintel/head.obj"), layers, load("heads/" + head + ".obj"));
    rig.upload("source_landmarks", example("sintel"));
    rig.upload("target_landmarks", example(head));
    const client::Frame frame = refit(rig, layers);
    // The cow's ears and horns stand in the middle of the hair, and part it.
    EXPECT_THAT(failed_figures(frame),
                testing::IsSubsetOf(head == "spot_triangles" ? Names{"neighbour_distance_change"}
                                                             : Names{}))
        << head;
    // A face on the monkey's ear is folded in UV space.
    EXPECT_EQ(frame.warnings.size(), head == "suzanne" ? 1 : 0) << head;
    EXPECT_THAT(frame.warnings, testing::Each(testing::HasSubstr("UVs overlap")));
  }
}

TEST_F(RealLayers, APonytailTravelsWithItsBands) {
  Layers layers = {{"bands", load("grooms/ponytail/bands.obj")}};
  for (const std::string name : {"front_top", "side", "back", "tail"})
    layers[name] = load("grooms/ponytail/" + name + ".hair");
  for (const std::string head : {"makehuman_wide", "lee_perry_smith"}) {
    const client::Frame frame =
        refit(load("grooms/ponytail/head.obj"), layers, load("heads/" + head + ".obj"));
    EXPECT_THAT(failed_figures(frame), IsEmpty()) << head;
    const Positions band = layers["bands"].positions();
    const Similarity to_rest = fit_similarity(frame.geometry("bands").positions(), band);
    EXPECT_LT(largest_gap(to_rest.apply(frame.geometry("bands").positions()), band), 1e-3);

    // Whatever was at a band is still there, to 2% of the head's width of 61.
    const NearestPoints<3> nearest(band.cast<float>());
    for (const auto& [name, hair] : layers) {
      std::vector<double> slips;
      for (int point = 0; point < hair.point_count(); ++point) {
        if (nearest.nearest(hair.position(point).cast<float>()).distance > 2) continue;
        slips.push_back(
            (to_rest(frame.geometry(name).position(point)) - hair.position(point)).norm());
      }
      EXPECT_LT(percentile(slips, 0.95), 1.2) << head << ' ' << name;
    }
  }
}

TEST_F(RealLayers, CardsRefitAsCurvesDo) {
  const Geometry body = load("heads/makehuman_neutral.obj");
  for (const std::string name : {"bob02", "afro01", "long01"}) {
    const Geometry cards = load("grooms/makehuman_cards/" + name + ".obj");
    const client::Frame frame = refit(body, {{"hair", cards}}, load("heads/makehuman_wide.obj"));
    EXPECT_THAT(failed_figures(frame), IsEmpty()) << name;
    EXPECT_EQ(frame.geometry("hair").corners, cards.corners);
  }
}

TEST_F(RealLayers, ACrestFollowsItsCreatureToOtherProportions) {
  const Geometry body = load("grooms/ratboy/body.obj");
  const Geometry crest = load("grooms/ratboy/mohawk.tfx");
  const auto stout = [](const Vec3& p) { return Vec3(2.4 * p.x(), 1.85 * p.y(), 2.2 * p.z()); };
  const client::Frame frame = refit(body, {{"hair", crest}}, mapped(body, stout));
  EXPECT_THAT(failed_figures(frame), IsEmpty());
  std::vector<double> errors(crest.element_count());
  for (int s = 0; s < crest.element_count(); ++s) {
    errors[s] = (frame.geometry("hair").position(32 * s) - stout(crest.position(32 * s))).norm();
  }
  EXPECT_LT(percentile(errors, 0.95), 0.03);  // It is 1.7 tall.
  EXPECT_EQ(values<float>(frame.geometry("hair"), "source_root_uv"),
            values<float>(crest, "root_uv"));
}

TEST(Attributes, PassThroughAndRootsGetTheTargetsUvs) {
  Geometry hair = examples::bob(50);
  std::vector<std::int32_t> ids(50);
  std::iota(ids.begin(), ids.end(), 900);
  hair.set_attribute({"id", Domain::kElement, 1, ids});
  hair.set_attribute({"width", Domain::kPoint, 1, std::vector<float>(1000, 0.25F)});
  const Geometry target = wide_bust();
  const Geometry result = refit(examples::bust(), {{"hair", hair}}, target).geometry("hair");
  EXPECT_EQ(values<std::int32_t>(result, "id"), ids);
  EXPECT_EQ(values<float>(result, "width"), values<float>(hair, "width"));
  for (int s = 5; s < 50; ++s) {
    const Vec3 root = result.position(20 * s);
    const int face = values<std::int32_t>(result, "root_face")[s];
    EXPECT_LT((target.position(target.element(face)[0]) - root).norm(), 0.015);
    // The bust's V is the share of its rings that lie below, and its dome takes three tenths.
    if (root.y() > 0) {
      const double v = 1 - 0.3 * std::acos(root.y() / 0.09) / (std::numbers::pi / 2);
      EXPECT_NEAR(values<float>(result, "root_uv")[2 * s + 1], v, 0.01);
    }
    EXPECT_NEAR(values<float>(result, "rest_position")[60 * s + 1], root.y(), 1e-6);
  }
}

/// A bob in metres, with a width, a velocity, and a normal across its strand at each point.
Geometry dressed_bob() {
  Geometry hair = examples::bob(50);
  Positions normals(3, hair.point_count());
  for (int point = 0; point < hair.point_count(); ++point) {
    const Vec3 tangent = hair.position(point % 20 < 19 ? point + 1 : point) -
                         hair.position(point % 20 > 0 ? point - 1 : point);
    normals.col(point) = tangent.unitOrthogonal();
  }
  hair.set_attribute(point_attribute("normal", normals));
  hair.set_attribute(point_attribute("velocity", Vec3::UnitY().replicate(1, hair.point_count())));
  hair.set_attribute(constant_attribute("width", 0.25));
  hair.set_attribute(constant_attribute("meters_per_unit", 1));
  return hair;
}

double attribute_gap(const Geometry& a, const Geometry& b, const std::string& name) {
  return largest_gap(point_values(a, name, 3).cast<double>(),
                     point_values(b, name, 3).cast<double>());
}

TEST(Attributes, TakeTheTargetsUnitsAxesAndRootUvs) {
  const Axes z_up = usual_axes(Vec3::UnitZ());
  Geometry hair = dressed_bob();
  hair.set_attribute({"groom_root_uv", Domain::kElement, 2, std::vector<float>(100, 7)});
  hair.set_attribute({"surface_uv_coordinate", Domain::kElement, 2, std::vector<float>(100, 7)});
  Geometry truth = hair;
  change_space(truth, {z_up.rotation(), 100});
  Geometry target = examples::bust();
  change_space(target, {z_up.rotation(), 100});
  target.axes = z_up;
  const Service service;
  const auto solve = [&](const char* scales_widths) {
    client::Rig rig = wig_rig(examples::bust(), hair, target);
    wire::set_from_text(rig.node("hair_result"), "scale_widths", scales_widths);
    return service.client.solve(rig, {.outputs = {"hair"}}).geometry("hair");
  };
  // The target states no units yet.
  EXPECT_NEAR(constant_value(solve("false"), "width"), 25, 0.05);
  EXPECT_EQ(solve("false").find_attribute("meters_per_unit"), nullptr);
  EXPECT_NEAR(constant_value(solve("true"), "width"), 25, 0.05);
  const client::Frame on_wider = service.client.solve(wig_rig(examples::bust(), hair, wide_bust()));
  EXPECT_EQ(constant_value(on_wider.geometry("hair"), "width"), 0.25);

  target.set_attribute(constant_attribute("meters_per_unit", 0.01));
  const Geometry result = solve("false");
  EXPECT_EQ(constant_value(result, "width"), 25);
  EXPECT_EQ(constant_value(result, "meters_per_unit"), 0.01F);
  EXPECT_LT(attribute_gap(result, truth, "normal"), 0.01);
  EXPECT_LT(attribute_gap(result, truth, "velocity"), 0.5);  // Of 100.
  EXPECT_EQ(values<float>(result, "groom_root_uv"), values<float>(result, "root_uv"));
  EXPECT_EQ(values<float>(result, "surface_uv_coordinate"), values<float>(result, "root_uv"));
  EXPECT_EQ(values<float>(result, "source_root_uv"), std::vector<float>(100, 7));
}

TEST(Attributes, NormalsStayAcrossStrandsThatBendAndTurnWithAMovingHead) {
  const Geometry hair = dressed_bob();
  const Geometry still = refit(examples::bust(), {{"hair", hair}}, wide_bust()).geometry("hair");
  const auto normals = point_values(still, "normal", 3);
  for (int point = 0; point < hair.point_count(); ++point) {
    if (point % 20 == 0 || point % 20 == 19) continue;
    const Vec3 tangent = (still.position(point + 1) - still.position(point - 1)).normalized();
    ASSERT_NEAR(normals.col(point).cast<double>().dot(tangent), 0, 1e-4) << point;
  }

  const Mat3 turn(Eigen::AngleAxisd(0.5, Vec3::UnitX()));
  client::Rig rig = files_of(examples::bust(), {{"hair", hair}}, wide_bust());
  rig.upload("animated_target", mapped(wide_bust(), Similarity{turn}));
  Geometry truth = still;
  change_space(truth, {turn});
  const Geometry moving = refit(rig, {{"hair", hair}}).geometry("hair");
  EXPECT_LT(attribute_gap(moving, truth, "velocity"), 0.01);
  EXPECT_LT((point_values(moving, "normal", 3) - point_values(truth, "normal", 3))
                .colwise()
                .norm()
                .mean(),
            0.02);  // Of 0.4, if they did not turn.
}

TEST(Curls, KeepTheirRadiusAndPitchOnAHeadOfOtherProportions) {
  constexpr double kRadius = 0.005;
  constexpr double kPitch = 0.012;
  const Geometry roots = examples::bob(80, 2);
  std::vector<std::vector<Vec3>> coils(80);
  for (int s = 0; s < 80; ++s) {
    const Vec3 axis = roots.position(2 * s).normalized();
    for (int k = 0; k <= 60; ++k) {
      const Vec3 arm = Eigen::AngleAxisd(k * std::numbers::pi / 6, axis) * axis.unitOrthogonal();
      coils[s].emplace_back(roots.position(2 * s) + kPitch * k / 12 * axis +
                            kRadius * (arm - axis.unitOrthogonal()));
    }
  }
  const client::Frame frame =
      refit(examples::bust(), {{"hair", polylines(coils)}}, examples::bust({{1.5, 0.8, 1}}));
  const Positions result = frame.geometry("hair").positions() / figure(frame, "scale");
  for (int s = 0; s < 80; ++s) {
    for (int k = 12; k < 48; ++k) {
      const auto at = [&](int step) -> Vec3 { return result.col(61 * s + k + step); };
      ASSERT_NEAR((at(12) - at(0)).norm(), kPitch, 0.1 * kPitch) << s;
      ASSERT_NEAR((at(6) - (at(0) + at(12)) / 2).norm(), 2 * kRadius, 0.2 * kRadius) << s;
    }
  }
}

TEST(Shaping, OneAdjustmentMeansTheSameOnEveryTarget) {
  const Geometry hair = examples::bob(200);
  const Service service;
  const auto change_on = [&](const Geometry& target) -> Positions {
    client::Rig rig = files_of(examples::bust(), {{"hair", hair}}, target);
    client::add_wig_shaping(rig, "hair");
    client::add_wig_refit(rig, {"hair"});
    const client::Frame plain = service.client.solve(rig);
    v1::ShapeShell::Edit& edit = *rig.node("hair_shape").mutable_shape_shell()->add_edits();
    edit.set_knot(9);
    edit.mutable_translate()->set_z(0.3);
    const Positions change =
        service.client.solve(rig).geometry("hair").positions() - plain.geometry("hair").positions();
    return target.axes.rotation().transpose() * change / figure(plain, "scale");
  };
  const Positions on_source = change_on(examples::bust());
  Eigen::Index most = 0;
  const double largest = on_source.colwise().norm().maxCoeff(&most);
  EXPECT_GT(largest, 0.02);  // The knot moves about 0.05.
  EXPECT_GT(
      on_source.col(most).normalized().dot(hair.position(static_cast<int>(most)).normalized()),
      0.3);
  EXPECT_LT(on_source(Eigen::all, Eigen::seq(0, Eigen::last, 20)).colwise().norm().maxCoeff(),
            0.05 * largest);

  const Axes lying{Vec3::UnitZ(), -Vec3::UnitY()};
  Geometry other = mapped(wide_bust(), Similarity{lying.rotation(), 50});
  other.axes = lying;
  EXPECT_LT(largest_gap(change_on(other), on_source), 0.3 * largest);
}

TEST(Shaping, ItsAmountScalesEveryEdit) {
  client::Rig rig = files_of(examples::bust(), {{"hair", examples::bob(100)}}, wide_bust());
  client::add_wig_shaping(rig, "hair");
  client::add_wig_refit(rig, {"hair"});
  const Service service;
  const auto shaped = [&](double translate, double rotate, double scale, double amount) {
    v1::ShapeShell& node = *rig.node("hair_shape").mutable_shape_shell();
    node.clear_edits();
    v1::ShapeShell::Edit& edit = *node.add_edits();
    edit.set_knot(9);
    edit.mutable_translate()->set_z(translate);
    edit.mutable_rotate()->set_x(rotate);
    edit.set_scale(scale);
    node.set_amount(amount);
    return service.client.solve(rig, {.outputs = {"hair"}}).geometry("hair").points;
  };
  const Points plain = shaped(0, 0, 1, 1);
  const Points halved = shaped(0.125, 10, 2, 1);
  EXPECT_FALSE(halved == plain);
  EXPECT_TRUE(shaped(0.25, 20, 4, 0) == plain);
  EXPECT_TRUE(shaped(0.25, 20, 4, 0.5) == halved);
  EXPECT_THAT([&] { return shaped(0.25, 20, 4, -1); },
              testing::ThrowsMessage<std::exception>(testing::HasSubstr("amount is from 0 to 2")));
}

class Growth : public testing::Test {
 protected:
  Geometry grow(const std::function<void(v1::GrowHair&)>& edit,
                const Geometry& target = wide_bust()) {
    client::Rig rig = rig_for(target);
    v1::GrowHair& node = *rig.node("hair_grow").mutable_grow_hair();
    node.clear_operators();
    node.set_count(2000);
    edit(node);
    return service_.client.solve(rig, {.outputs = {"hair_render"}}).geometry("hair_render");
  }
  client::Rig rig_for(const Geometry& target) const {
    client::Rig rig = files_of(examples::bust(), {{"hair", examples::bob(200)}}, target);
    rig.upload("hair_density", density_);
    client::add_wig_refit(rig, {"hair"});
    client::add_render_hair(rig, "hair");
    return rig;
  }
  /// Blacks out the half of the head where x is negative.
  void shave_one_side() {
    for (std::size_t k = 0; k < density_.pixels.size(); ++k) {
      if (k % 256 < 128) density_.pixels[k] = 0;
    }
  }
  static void nothing(v1::GrowHair& /*node*/) {}
  static double mean_length(const Geometry& hair) {
    double sum = 0;
    for (int s = 0; s < hair.element_count(); ++s) {
      for (int k = hair.offsets[s] + 1; k < hair.offsets[s + 1]; ++k)
        sum += (hair.points.col(k) - hair.points.col(k - 1)).norm();
    }
    return sum / hair.element_count();
  }

  Image density_ = examples::bob_density();
  Service service_;
};

TEST_F(Growth, IdsAreStableAcrossTargetsAndCounts) {
  const Geometry few = grow(nothing);
  EXPECT_NEAR(few.element_count(), 2000, 60);
  EXPECT_EQ(values<std::int32_t>(grow(nothing, examples::bust()), "id"),
            values<std::int32_t>(few, "id"));
  const Geometry many = grow([](v1::GrowHair& node) { node.set_count(5000); });
  std::map<int, int> strand_of_id;
  for (int s = 0; s < many.element_count(); ++s)
    strand_of_id[values<std::int32_t>(many, "id")[s]] = s;
  ASSERT_EQ(strand_of_id.size(), many.element_count());
  for (int s = 0; s < few.element_count(); ++s) {
    ASSERT_EQ(many.position(16 * strand_of_id.at(values<std::int32_t>(few, "id")[s]) + 15),
              few.position(16 * s + 15));
  }
}

TEST_F(Growth, FollowsItsMapAndStaysOutOfTheHead) {
  shave_one_side();
  const Geometry hair =
      grow([](v1::GrowHair& node) { node.add_operators()->mutable_curl()->set_radius(0.08); });
  const ClosestPointQuery skin(clean(wide_bust()).mesh);
  EXPECT_EQ(hair.element(0).size(), 33);
  for (int point = 0; point < hair.point_count(); ++point) {
    const double height = skin.closest(hair.position(point)).distance;
    ASSERT_GT(height, -1e-4);
    if (point % 33 != 0) continue;
    ASSERT_LT(height, 1e-6);
    ASSERT_GT(hair.position(point).x(), -0.004);
  }
}

TEST_F(Growth, OperatorsDoWhatTheySayAndNothingAtZero) {
  const Geometry plain = grow(nothing);
  EXPECT_EQ(grow([](v1::GrowHair& node) {
              node.add_operators()->mutable_clump()->set_strength(0);
              node.add_operators()->mutable_curl()->set_radius(0);
              node.add_operators()->mutable_frizz()->set_amount(0);
              node.add_operators()->mutable_length();
            }).points,
            plain.points);
  const Geometry cut =
      grow([](v1::GrowHair& node) { node.add_operators()->mutable_length()->set_scale(0.5); });
  EXPECT_NEAR(mean_length(cut) / mean_length(plain), 0.5, 0.01);

  const auto tip_spacing = [](const Geometry& hair) {
    const Points tips = hair.points(Eigen::all, Eigen::seq(15, Eigen::last, 16));
    const NearestPoints<3> tree(tips);
    std::array<NearestPoints<3>::Match, 2> matches{};
    double sum = 0;
    for (const auto& tip : tips.colwise())
      sum += tree.nearest(tip, matches) == 2 ? matches[1].distance : 0;
    return sum;
  };
  const Geometry styled = grow([](v1::GrowHair& node) {
    node.add_operators()->mutable_frizz();
    node.add_operators()->mutable_clump()->set_strength(0.9);
    node.add_operators()->mutable_width()->set_tip(0);
  });
  EXPECT_LT(tip_spacing(styled), 0.5 * tip_spacing(plain));
  for (int s = 0; s < plain.element_count(); ++s)
    ASSERT_EQ(styled.position(16 * s), plain.position(16 * s));
  EXPECT_GT(values<float>(styled, "width")[0], 0);
  EXPECT_EQ(values<float>(styled, "width")[15], 0);
}

TEST_F(Growth, AMaskScalesAnOperator) {
  client::Rig rig = rig_for(wide_bust());
  v1::GrowHair& node = *rig.node("hair_grow").mutable_grow_hair();
  node.clear_operators();
  node.set_count(500);
  const auto solve = [&] {
    return service_.client.solve(rig, {.outputs = {"hair_render"}}).geometry("hair_render");
  };
  const Geometry plain = solve();
  v1::HairOperator& cut = *node.add_operators();
  cut.mutable_length()->set_scale(0.5);
  const Geometry all_cut = solve();
  *cut.mutable_mask() =
      rig.upload("mask", Image{"mask", 8, 1, 1, {0, 0, 0, 0, 255, 255, 255, 255}});
  const Geometry masked = solve();
  std::array<int, 2> checked{};
  for (int s = 0; s < plain.element_count(); ++s) {
    const double u = values<float>(plain, "source_root_uv")[2L * s];
    if (std::abs(std::abs(u - 0.5) - 0.25) > 0.18) continue;  // Where the two halves blend.
    const Geometry& truth = u < 0.5 ? plain : all_cut;
    ASSERT_LT((masked.position(16 * s + 15) - truth.position(16 * s + 15)).norm(), 1e-5) << u;
    ++checked[u < 0.5 ? 0 : 1];
  }
  EXPECT_THAT(checked, testing::Each(testing::Gt(50)));
}

TEST_F(Growth, RecordsWhereEachStrandStands) {
  const Geometry target = wide_bust();
  client::Rig rig = rig_for(target);
  rig.node("hair_grow").mutable_grow_hair()->set_count(500);
  v1::AttachHair& attach = *rig.node("bound").mutable_attach_hair();
  *attach.mutable_rest_hair() = *attach.mutable_posed_hair() = client::input("hair_grow");
  *attach.mutable_source() = *attach.mutable_target() = client::input("target");
  rig.add_output("bound", client::input("bound"));
  const client::Frame frame = service_.client.solve(rig, {.outputs = {"hair_render", "bound"}});
  const Geometry& hair = frame.geometry("hair_render");
  for (int s = 0; s < hair.element_count(); ++s) {
    const auto face = target.element(values<std::int32_t>(hair, "root_face")[s]);
    const double u = values<float>(hair, "root_face_uv")[2L * s];
    const double v = values<float>(hair, "root_face_uv")[2L * s + 1];
    const Vec3 first = target.position(face[0]);
    const Vec3 along_u = target.position(face[1]) - first;
    const Vec3 along_v = target.position(face.back()) - first;
    Vec3 place = first + u * along_u + v * along_v;
    if (face.size() == 4) place += u * v * (target.position(face[2]) - first - along_u - along_v);
    // Faces are 0.01 across, and not quite flat.
    ASSERT_LT((place - hair.position(hair.element(s)[0])).norm(), 1e-4) << s;
  }
  const Geometry& bound = frame.geometry("bound");
  EXPECT_LT(largest_gap(point_values(bound, "rest_position", 3).cast<double>(), hair.positions()),
            1e-6);
  for (const char* name : {"source_root_uv", "width"})
    EXPECT_EQ(values<float>(bound, name), values<float>(hair, name));
}

TEST_F(Growth, AMapCarriesOverToMirroredUvs) {
  shave_one_side();
  Geometry target = wide_bust();
  std::vector<float>& uvs = std::get<0>(target.attributes.at(0).values);
  for (std::size_t k = 0; k < uvs.size(); k += 2) uvs[k] = 1 - uvs[k];
  const Image map =
      std::get<Image>(service_.client.solve(rig_for(target), {.outputs = {"hair_density"}})
                          .outputs.at("hair_density"));
  int agreeing = 0;
  for (int k = 0; k < 256 * 128; ++k)
    agreeing += std::abs(map.pixels[k] - density_.pixels[k + 255 - 2 * (k % 256)]) < 64 ? 1 : 0;
  EXPECT_GT(agreeing, 0.95 * 256 * 128);
}

TEST(LandmarkMethod, MovesEachStrandRigidlyOntoTheSkin) {
  const Layers layers = {{"hair", examples::bob(150)}};
  const client::Frame frame =
      refit(files_of(examples::bust(), layers, wide_bust()), layers, client::WigMethod::kLandmarks);
  EXPECT_LT(figure(frame, "bend_change_degrees"), 0.01);
  EXPECT_LT(figure(frame, "width_error"), 0.25);
  EXPECT_GT(figure(frame, "neighbour_distance_change"),
            figure(refit(examples::bust(), layers, wide_bust()), "neighbour_distance_change"));

  const Similarity doubled{Mat3::Identity(), 2};
  const client::Frame same =
      refit(files_of(examples::bust(), layers, mapped(examples::bust(), doubled)), layers,
            client::WigMethod::kLandmarks);
  EXPECT_LT(largest_gap(same.geometry("hair"), mapped(layers.at("hair"), doubled)), 0.01);
}

}  // namespace
}  // namespace sinew::test
