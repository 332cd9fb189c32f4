// What is given is used or refused, and what is left out takes its declared default: every field of
// every node, with every solver.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <regex>
#include <set>

#include "tests/schema/probe.h"
#include "tests/schema/scenes.h"
#include "tests/support/checks.h"
#include "tests/support/wigs.h"
#include "wire/parameters.h"

namespace sinew::test {
namespace {

class Schema : public testing::TestWithParam<std::string> {
 protected:
  /// Whether one of the scene's lists has it. The scene's mode counts unless `in_any_mode`.
  bool is_idle(const SchemaScene& scene, const std::string& field, bool in_any_mode = false) {
    for (const IdleFields& idle : scene.idle) {
      if (!std::regex_match(field, std::regex(idle.pattern)) ||
          !(in_any_mode || scene.name.ends_with(idle.mode)))
        continue;
      needed_patterns_.insert(idle.pattern);
      return true;
    }
    return false;
  }

  std::set<std::string> needed_patterns_;
};

TEST_P(Schema, UsesOrRefusesEachFieldAndKeepsItsDefault) {
  const std::vector<SchemaScene> scenes = SchemaScenes::of_kind(GetParam());
  std::set<std::string> acting;
  std::set<std::string> true_defaults;
  for (const SchemaScene& scene : scenes) {
    SCOPED_TRACE(scene.name);
    Findings findings = probe_fields(scene.rig, scene.node, scene.frame);
    true_defaults.merge(findings.true_defaults);
    for (const auto& [field, effect] : findings.effects) {
      if (effect == Effect::kActs) acting.insert(field);
      EXPECT_TRUE(effect != Effect::kIgnored || is_idle(scene, field)) << fmt::format(
          "{}: {} is ignored. Use it, refuse it, or list why not.", scene.name, field);
    }
  }
  for (const auto& leaf : leaf_fields(kind_type(GetParam()))) {
    const std::string& field = leaf.first;
    const auto lists_it = [&](const SchemaScene& scene) { return is_idle(scene, field, true); };
    EXPECT_TRUE(acting.contains(field) || std::ranges::any_of(scenes, lists_it))
        << field << " acts in no scene. Give it something to do in one.";
    // One scene is enough: a number that is set scales a painted force, where unset leaves it.
    const v1::Parameter* definition = wire::definition_of(*leaf.second);
    EXPECT_TRUE(definition == nullptr || !definition->has_default_() ||
                true_defaults.contains(field))
        << field << ", when unset, does not give what its declared default does.";
  }
  for (const SchemaScene& scene : scenes) {
    for (const IdleFields& idle : scene.idle) {
      EXPECT_TRUE(needed_patterns_.contains(idle.pattern))
          << idle.pattern << " is listed as idle, and is not.";
    }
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
