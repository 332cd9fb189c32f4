// What is given is used, or refused: every field of every node, with every solver.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <regex>
#include <set>

#include "tests/schema/probe.h"
#include "tests/schema/scenes.h"
#include "tests/support/checks.h"
#include "tests/support/wigs.h"
#include "wire/parameters.h"

namespace sinew::test {
namespace {

/// Fields that rightly do nothing. The patterns are of a scene's name, and of a field's.
struct IdleFields {
  const char* kind;
  const char* scenes;
  const char* fields;
  const char* reason;
};

constexpr auto kIdleFields = std::to_array<IdleFields>({
    {"skin", ".* SOLVER_STATIC", R"(damping|dynamics\.(start_frame|run_up_frames|substeps))",
     "They are about motion, and stay in a job so that its solver can be switched with --set."},
    {"skin", ".*", R"(dynamics\.checkpoint)", "It shortens a solve, and must not change it."},
    {"muscles", "on_anatomy", R"(muscles\.path\.second_share)",
     "It is the share of a second joint, and there a joint is refused."},
    {"refit_shells", ".*", R"(layers\.name)", "It only names an output."},
    {"seat_hair", ".*", R"(layers\.name)", "It only names an output."},
    {"attach_hair", ".*", "source", "It only tells which end of a strand is its root."},
    {"carry_curvenet", ".*", "target", "It only serves to refuse a net that is off it."},
    {"propose_shaping", ".*", "source",
     "It only tells which end of a strand is its root, and which way the head stands."},
    {"tail", "guided", R"(ground\.normal\.[xz])", "On a mesh, it only tells which side is up."},
    {"measure_tail", "on_mesh", R"(ground\.normal\.[xyz])",
     "On a mesh, it only tells which side is up."},
});

std::vector<std::string> solving_kinds() {
  const auto& kinds = *v1::Node::descriptor()->FindOneofByName("kind");
  std::vector<std::string> names;
  for (int k = 0; k < kinds.field_count(); ++k) {
    const std::string& name = kinds.field(k)->name();
    if (name != "file" && name != "upload") names.push_back(name);
  }
  return names;
}

class Schema : public testing::TestWithParam<std::string> {
 protected:
  /// With no scene, whether it is listed for any.
  bool is_listed(const std::string& scene, const std::string& field) {
    for (const IdleFields& idle : kIdleFields) {
      if (idle.kind != GetParam() || !std::regex_match(field, std::regex(idle.fields)) ||
          !(scene.empty() || std::regex_match(scene, std::regex(idle.scenes))))
        continue;
      needed_.insert(&idle);
      return true;
    }
    return false;
  }

  std::set<const IdleFields*> needed_;
};

TEST_P(Schema, UsesOrRefusesEachFieldAndItsKeys) {
  std::set<std::string> acting;
  for (const SchemaScene& scene : schema_scenes(GetParam())) {
    SCOPED_TRACE(scene.name);
    for (const auto& [field, effect] : probe_fields(scene.rig, scene.node, scene.frame)) {
      if (effect == Effect::kActs) acting.insert(field);
      EXPECT_TRUE(effect != Effect::kIgnored || is_listed(scene.name, field)) << fmt::format(
          "{}: {} is ignored. Use it, refuse it, or list why not.", scene.name, field);
    }
  }
  const auto& type = *v1::Node::descriptor()->FindFieldByName(GetParam())->message_type();
  for (const std::string& field : field_names(type)) {
    EXPECT_TRUE(acting.contains(field) || is_listed({}, field))
        << field << " acts in no scene. Give it something to do in one.";
  }
  for (const IdleFields& idle : kIdleFields) {
    EXPECT_TRUE(idle.kind != GetParam() || needed_.contains(&idle))
        << idle.fields << " is listed as idle, and is not.";
  }
}

INSTANTIATE_TEST_SUITE_P(Nodes, Schema, testing::ValuesIn(solving_kinds()),
                         [](const auto& kind) { return kind.param; });

// In a scene, another shape's use of the same field would hide this.
TEST(ShapeWithNoForm, RefusesWhatOnlyASolidCanUse) {
  const Service service;
  for (const auto& [field, value] :
       {std::pair("operation", "subtract"), {"blend", "0.1"}, {"presence", "0.5"}}) {
    client::Rig rig;
    v1::Node& node = rig.node("body");
    node.mutable_shape_rig()->add_shapes()->set_name("carrier");
    wire::set_from_text(node, fmt::format("shapes.0.{}", field), value);
    rig.add_output("proxies", client::input("body", "proxies"));
    EXPECT_THAT([&] { std::ignore = service.client.solve(rig); }, is_refused("carrier", "no form"));
  }
}

}  // namespace
}  // namespace sinew::test
