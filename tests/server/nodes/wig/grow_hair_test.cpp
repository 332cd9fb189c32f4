#include <gmock/gmock.h>

#include <map>

#include "client/cpp/wig_rig.h"
#include "client/examples/bust.h"
#include "core/geometry/point_values.h"
#include "core/spatial/closest_point.h"
#include "core/spatial/nearest_points.h"
#include "tests/server/nodes/wig/refits.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"

namespace sinew::test::wig_tests {
namespace {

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

}  // namespace
}  // namespace sinew::test::wig_tests
