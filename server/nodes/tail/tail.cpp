#include "core/tail/tail.h"

#include "core/base/ranges.h"
#include "core/geometry/point_values.h"
#include "core/parameters/tail.h"
#include "server/nodes/context.h"
#include "server/nodes/numbers.h"
#include "server/nodes/tail/bindings.h"

namespace sinew::server {
namespace {

using tail::Controls;

constexpr auto kTailNumbers = std::to_array<NamedNumber<Controls>>({
    {"fan", &Controls::fan},
    {"lift", &Controls::lift},
    {"swing", &Controls::swing},
    {"roll", &Controls::roll},
    {"cup", &Controls::cup},
    {"bend", &Controls::bend},
    {"curl", &Controls::curl},
    {"twist", &Controls::twist},
    {"bias", &Controls::bias},
    {"bunch", &Controls::bunch},
    {"bunch_at", &Controls::bunch_at},
    {"spread", &Controls::spread},
    {"dynamics", &Controls::dynamics},
    {"dynamics_frequency", &Controls::dynamics_frequency},
    {"dynamics_damping", &Controls::dynamics_damping},
    {"sway", &Controls::sway},
    {"sway_frequency", &Controls::sway_frequency},
    {"sway_overshoot", &Controls::sway_overshoot},
    {"bow", &Controls::bow},
    {"layer_gap", &Controls::layer_gap},
    {"robe_length", &Controls::robe_length},
    {"robe_opening", &Controls::robe_opening},
    {"robe_hold", &Controls::robe_hold},
});

/// A field that takes the place of others would leave them with no effect.
void require_no_rivals(const v1::Tail& node) {
  if (node.has_layer_count() && !node.layer_layouts().empty() &&
      node.layer_count() != node.layer_layouts_size()) {
    throw InputError(
        fmt::format("The tail has a layer_count of {}, but {} layer_layouts. Make them agree.",
                    node.layer_count(), node.layer_layouts_size()));
  }
  if (!node.has_guides()) return;
  std::vector<const google::protobuf::FieldDescriptor*> given;
  v1::Tail::GetReflection()->ListFields(node, &given);
  for (const auto* field : given) {
    const int number = field->number();
    if (number < v1::Tail::kTranslateFieldNumber || number > v1::Tail::kSpokesFieldNumber ||
        number == v1::Tail::kLengthFieldNumber)
      continue;
    throw InputError(fmt::format(
        "The tail's guides pose it, so it cannot have {} too. Leave that out, and move the guides.",
        field->name()));
  }
}

Controls tail_controls(const Context& context) {
  const v1::Node whole = context.node();
  const v1::Tail& node = whole.tail();
  Controls controls{wire::decode(node.translate()), wire::decode(node.rotate())};
  read_numbers(node, kTailNumbers, controls);
  if (node.has_length()) controls.length = node.length();
  if (node.has_count()) controls.count = node.count();
  if (node.has_guides()) {
    const Geometry& guides = context.geometry(node.guides());
    controls.guides = guides;
    if (const double scale = constant_value(guides, "setup_scale"); scale > 0 && controls.length)
      *controls.length *= scale;
  }
  if (!node.spokes().empty()) controls.spokes.clear();
  for (const v1::Tail::Spoke& own : node.spokes()) {
    controls.spokes.push_back(
        {own.fan(), own.lift(), own.roll(), own.bend(), own.curl(), own.twist()});
    for (const v1::Vector& joint : own.joints())
      controls.spokes.back().joints.push_back(wire::decode(joint));
  }
  for (const auto& own : node.gathers()) {
    tail::Gather& gather = controls.gathers.emplace_back();
    gather.amount = own.amount();
    if (own.has_at()) gather.at = own.at();
    if (own.has_radius()) gather.radius = own.radius();
  }
  for (const auto& own : node.splits()) {
    tail::Split& split = controls.splits.emplace_back();
    split.gap = own.gap();
    if (own.has_at()) split.at = own.at();
  }
  controls.bow_profile.assign(node.bow_profile().begin(), node.bow_profile().end());
  return controls;
}

const tail::Tail& bind_tail(const v1::Tail& node, Context& context) {
  tail::Layout layout{.seed = node.seed()};
  double most = node.has_count() ? node.count() : layout.count;
  for (const v1::Track& track : context.tracks()) {
    for (const v1::Track::Key& key : track.keys())
      most = track.parameter() == "count" ? std::max(most, key.value()) : most;
  }
  // Keys count here even if they are outside the frames asked for.
  require_in_range("The feather count", most, 1, parameters::Tail::kCount.max);
  layout.count = static_cast<int>(std::ceil(most));
  if (node.has_layer_count()) layout.layers = tail::usual_layers(node.layer_count());
  if (!node.layer_layouts().empty()) layout.layers.clear();
  for (const auto& own : node.layer_layouts()) {
    auto& layer = layout.layers.emplace_back();
    if (own.has_share()) layer.share = own.share();
    if (own.has_length()) layer.length = own.length();
  }
  if (node.has_joint_count()) layout.joints = node.joint_count();
  if (node.has_variation()) layout.variation = node.variation();
  std::string layers;
  for (const auto& [share, length] : layout.layers) layers += fmt::format("{} {},", share, length);
  return context.bind([&] { return tail::Tail(context.optional_geometry(node.feather()), layout); },
                      node.feather(), layout.count, layers, layout.joints, layout.seed,
                      layout.variation);
}

}  // namespace

NodeResult run(const v1::Tail& node, Context& context) {
  require_no_rivals(node);
  tail::Surroundings surroundings;
  if (node.has_ground()) surroundings.ground = &bind_ground(node.ground(), context);
  if (node.has_robe()) {
    const Vec3 down =
        node.ground().has_normal() ? Vec3(-wire::decode(node.ground().normal())) : Vec3(0, -1, 0);
    surroundings.robe =
        &context.bind([&] { return tail::Obstacle(context.geometry(node.robe()), down); },
                      node.robe(), down.x(), down.y(), down.z());
  }
  const auto animation = [&](double seconds) {
    return tail_controls(
        context.at(context.frame() + (seconds - context.seconds()) * context.frames_per_second()));
  };
  Report report;
  auto [feathers, joints, robe] =
      bind_tail(node, context)
          .pose(animation, context.seconds(), surroundings, report, context.stop());
  v1::Input own;
  own.set_node(context.node_name());
  measure_tail(feathers, bind_crossings(feathers, own, context),
               context.optional_geometry(node.robe()), surroundings.ground, report, context.stop());
  return {result_of(std::move(feathers), std::move(joints), std::move(robe)).outputs, report};
}

}  // namespace sinew::server
