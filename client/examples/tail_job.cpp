#include "client/cpp/standard_rigs.h"
#include "client/examples/jobs.h"

namespace sinew::examples {
namespace {

/// Dragging, the fan, the parachute, the staff, a sweep, a spring, and a shield that splits.
void add_performance(v1::Node& node) {
  const auto key = [&](const std::string& parameter, const job::Keys& keys) {
    job::add_track(node, parameter, keys);
  };
  key("fan", {{10, 35},
              {26, 205},
              {34, 205},
              {43, 270},
              {46, 270},
              {58, 0},
              {63, 0},
              {68, 40},
              {78, 40},
              {84, 25},
              {96, 25},
              {108, 165}});
  key("lift", {{8, -34},
               {24, 85},
               {33, 85},
               {43, 4},
               {46, 4},
               {57, 25},
               {63, 25},
               {69, -16},
               {78, -16},
               {86, -66},
               {92, -66},
               {107, 88}});
  key("swing", {{1, -6}, {10, 0}, {62, 0}, {69, -80}, {78, 80}, {86, 0}});
  key("cup", {{12, 0}, {26, 8}, {34, 8}, {43, -6}, {48, -6}, {56, 0}, {98, 0}, {108, 15}});
  key("curl", {{34, 0}, {43, -35}, {47, -35}, {56, 0}});
  key("bunch", {{50, 0}, {58, 1}, {63, 1}, {68, 0}});
  key("dynamics", {{1, 0.6}, {54, 0.6}, {59, 0}, {63, 0}, {67, 0.6}});
  key("robe_hold", {{9, 1}, {15, 0}});
  key("robe_length", {{10, 0.3}, {22, 0.08}, {56, 0.08}, {66, 0.2}, {96, 0.2}, {106, 0.08}});
  node.mutable_tail()->add_splits()->set_at(0.64);
  key("splits.0.gap", {{109, 0}, {116, 0.2}});
}

}  // namespace

job::Keys tail_heights(double length) {
  job::Keys keys = {{8, 0.34},  {22, 0.42}, {33, 0.42}, {44, 0.95}, {58, 0.42},
                    {80, 0.42}, {84, 0.55}, {88, 0.38}, {95, 1.1},  {106, 0.42}};
  for (auto& [frame, height] : keys) height *= length;
  return keys;
}

job::Setup tail_job(const TailChoices& choices) {
  job::Setup setup{.frames = "1-120", .checks = {"crossings"}};
  client::Rig& rig = setup.rig;
  client::add_standard_rig(rig, "tail");
  v1::Node& node = rig.node("tail");
  v1::Tail& tail = *node.mutable_tail();
  tail.set_count(choices.count);
  tail.set_layer_count(choices.layers);
  for (int spoke = 0; spoke < 5; ++spoke) tail.add_spokes();
  tail.set_sway(0.012);
  tail.mutable_ground();
  add_performance(node);
  job::add_track(node, "translate.y", tail_heights(choices.length));
  rig.node("quality").mutable_measure_tail()->mutable_ground();
  return setup;
}

}  // namespace sinew::examples
