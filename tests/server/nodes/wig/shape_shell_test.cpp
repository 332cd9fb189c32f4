#include <gmock/gmock.h>

#include "client/cpp/wig_rig.h"
#include "client/examples/bust.h"
#include "tests/server/nodes/wig/refits.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"

namespace sinew::test::wig_tests {
namespace {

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
  EXPECT_THAT(
      [&] { return shaped(0.25, 20, 4, -1); },
      testing::ThrowsMessage<std::exception>(testing::HasSubstr("amount must be from 0 to 2")));
}

}  // namespace
}  // namespace sinew::test::wig_tests
