// Every number of every node has a definition, and its range is enforced before anything is solved.

#include "wire/ranges.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>

#include "client/job/setup.h"
#include "server/plan.h"
#include "tests/schema/probe.h"
#include "tests/schema/scenes.h"
#include "tests/schema/stock.h"
#include "tests/support/checks.h"
#include "tests/support/wigs.h"
#include "wire/parameters.h"

namespace sinew::test {
namespace {

using google::protobuf::FieldDescriptor;

/// Such as "beneath.0.weight", for each number of the kind.
std::vector<std::string> number_paths(const google::protobuf::Descriptor& type) {
  std::vector<std::string> paths;
  for (int k = 0; k < type.field_count(); ++k) {
    const FieldDescriptor& field = *type.field(k);
    const std::string path = field.name() + (field.is_repeated() ? ".0" : "");
    if (field.message_type() != nullptr) {
      for (const std::string& inner : number_paths(*field.message_type()))
        paths.push_back(fmt::format("{}.{}", path, inner));
    } else if (field.type() != FieldDescriptor::TYPE_BOOL &&
               field.type() != FieldDescriptor::TYPE_ENUM &&
               field.cpp_type() != FieldDescriptor::CPPTYPE_STRING) {
      paths.push_back(path);
    }
  }
  return paths;
}

struct Limit {
  double inside;
  double outside;
};

std::vector<Limit> limits_of(const v1::Parameter& definition, bool is_whole) {
  const auto next = [&](double from, double way) {
    return is_whole ? from + way : std::nextafter(from, way * HUGE_VAL);
  };
  std::vector<Limit> limits;
  if (definition.has_min()) limits.push_back({definition.min(), next(definition.min(), -1)});
  if (definition.has_above()) limits.push_back({next(definition.above(), 1), definition.above()});
  if (definition.has_max()) limits.push_back({definition.max(), next(definition.max(), 1)});
  return limits;
}

v1::Node bare_node(const std::string& kind) {
  v1::Node node;
  merge_text(fmt::format("name: 'subject' {} {{}}", kind), node);
  return node;
}

void check_in_frames(const v1::Node& node, const std::vector<double>& frames) {
  wire::require_numbers_in_range(node, frames);
}

class Ranges : public testing::TestWithParam<std::string> {};

TEST_P(Ranges, EachNumberIsDefined) {
  const v1::Node node = bare_node(GetParam());
  for (const std::string& path : number_paths(kind_type(GetParam()))) {
    SCOPED_TRACE(path);
    const v1::Parameter& definition = wire::find_definition(node, path).parameter;
    EXPECT_NE(definition.unit(), v1::UNIT_UNSPECIFIED) << "Give it a (parameter), with a unit.";
    for (const auto& [is_given, value] :
         {std::pair(definition.has_default_(), definition.default_()),
          std::pair(definition.has_soft_min(), definition.soft_min()),
          std::pair(definition.has_soft_max(), definition.soft_max())}) {
      if (!is_given) continue;
      v1::Node own = node;
      wire::set_number(own, path, value);
      EXPECT_NO_THROW(check_in_frames(own, {1}));
    }
  }
  for (const auto& [name, field] : leaf_fields(kind_type(GetParam()))) {
    const v1::Parameter* own = wire::definition_of(*field);
    if (own == nullptr || field->has_optional_keyword()) continue;
    EXPECT_TRUE(!own->has_default_() &&
                (field->is_repeated() || (own->min() <= 0 && !own->has_above() && own->max() >= 0)))
        << name << " is 0 when unset. For another default, or a range without 0, make it optional.";
  }
}

TEST_P(Ranges, EachLimitIsTakenAndTheNextNumberRefusedByName) {
  const v1::Node bare = bare_node(GetParam());
  for (const std::string& path : number_paths(kind_type(GetParam()))) {
    SCOPED_TRACE(path);
    const auto [definition, is_whole] = wire::find_definition(bare, path);
    for (const auto [inside, outside] : limits_of(definition, is_whole)) {
      v1::Node node = bare;
      wire::set_number(node, path, inside);
      EXPECT_NO_THROW(check_in_frames(node, {1}));
      v1::Node keyed = node;
      job::add_track(keyed, path, {{1, inside}, {5, outside}});
      EXPECT_THAT([&] { check_in_frames(keyed, {1, 5}); }, is_refused("subject", "frame 5", path));
      wire::set_number(node, path, outside);
      EXPECT_THAT([&] { check_in_frames(node, {1}); }, is_refused("subject", path));
    }
    if (is_whole) continue;
    v1::Node node = bare;
    wire::set_number(node, path, NAN);
    EXPECT_THAT([&] { check_in_frames(node, {1}); }, is_refused("subject", path, "nan"));
  }
}

INSTANTIATE_TEST_SUITE_P(Nodes, Ranges, testing::ValuesIn(solving_kinds()),
                         [](const auto& kind) { return kind.param; });

/// A tail whose `bias`, from 0.01 to 0.99, passes its limit between frames 10 and 11.
v1::BakeRequest::Start drifting_tail(const std::vector<double>& frames) {
  v1::BakeRequest::Start start;
  merge_text(R"(
    nodes {name: "fan" tail {bias: 7}
           tracks {parameter: "bias" keys {time: 1 value: 0.05} keys {time: 20 value: 1.95}}}
    nodes {name: "unused" tail {fan: -1}}
    outputs {name: "feathers" from {node: "fan"}})",
             *start.mutable_rig());
  start.mutable_frames()->Add(frames.begin(), frames.end());
  return start;
}

TEST(PlannedRanges, JudgeOnlyWhatTheFramesAndOutputsUse) {
  EXPECT_NO_THROW(server::Plan(drifting_tail({-5, 1, 10})));
  EXPECT_THAT(
      [] {
        const server::Plan plan(drifting_tail({3, 11, 2}));
      },
      is_refused("Node \"fan\": at frame 11, bias must be from 0.01 to 0.99"));
  EXPECT_THAT([] { const server::Plan plan(drifting_tail({1, 300})); }, is_refused("frame 300"));
}

TEST(PlannedRanges, NameAListsMemberAsATrackWould) {
  v1::Node node = bare_node("muscles");
  merge_text("muscles {muscles {} muscles {name: 'biceps' contraction: 0.8}}", node);
  EXPECT_THAT([&] { check_in_frames(node, {1}); },
              is_refused("muscles.biceps.contraction must be from 0 to 0.7, not 0.8."));
}

// It belongs to no node, so no scene covers it.
TEST(FrameRate, KeepsItsDefaultAndRange) {
  client::Rig unset = stored_rig("skin");
  unset.add_output("mesh", client::input("skinned"));
  unset.message.clear_frames_per_second();
  const Service service;
  const auto points = [&](const client::Rig& rig) {
    return service.client.solve(rig, {{4}}).geometry("mesh").points;
  };
  const double rate =
      wire::number_in(unset.message, *v1::Rig::descriptor()->FindFieldByName("frames_per_second"));
  client::Rig stated = unset;
  stated.message.set_frames_per_second(rate);
  EXPECT_TRUE(points(stated) == points(unset));
  stated.message.set_frames_per_second(2 * rate);
  EXPECT_FALSE(points(stated) == points(unset));
  stated.message.set_frames_per_second(0);
  EXPECT_THAT([&] { points(stated); }, is_refused("frames_per_second"));
}

}  // namespace
}  // namespace sinew::test
