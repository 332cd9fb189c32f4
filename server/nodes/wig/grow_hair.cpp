#include "core/geometry/errors.h"
#include "core/wig/groom/growth.h"
#include "core/wig/seat/face_coordinates.h"
#include "server/nodes/context.h"
#include "server/nodes/numbers.h"
#include "server/nodes/wig/bindings.h"
#include "server/nodes/wig/layer_parts.h"

namespace sinew::server {
namespace {

template <class Style>
Style read_style(const google::protobuf::Message& message, const NamedNumber<Style>& first,
                 const NamedNumber<Style>& second) {
  Style style;
  read_numbers(message, std::array{first, second}, style);
  return style;
}

decltype(HairOperator::style) style_of(const v1::HairOperator& step) {
  if (step.has_clump())
    return read_style<Clump>(step.clump(), {"strength", &Clump::strength},
                             {"spacing", &Clump::spacing});
  if (step.has_curl())
    return read_style<Curl>(step.curl(), {"radius", &Curl::radius}, {"turns", &Curl::turns});
  if (step.has_frizz())
    return read_style<Frizz>(step.frizz(), {"amount", &Frizz::amount}, {"waves", &Frizz::waves});
  if (step.has_length())
    return read_style<Length>(step.length(), {"scale", &Length::scale},
                              {"variation", &Length::variation});
  if (step.has_width())
    return read_style<Width>(step.width(), {"root", &Width::root}, {"tip", &Width::tip});
  throw InputError("An operator has no style. Make it a clump, curl, frizz, length or width.");
}

}  // namespace

NodeResult run(const v1::GrowHair& node, Context& context) {
  if (node.has_rest_patch() != node.has_posed_patch())
    throw InputError("Give both rest_patch and posed_patch, or neither.");
  const bool has_patch = node.has_rest_patch() && !is_absent(context, node.rest_patch());
  const auto whole = [&](const v1::Input& own, const v1::Input& patch) {
    return has_patch ? with_patch(context.geometry(own), context.geometry(patch))
                     : context.geometry(own);
  };
  const Scalp& scalp =
      has_patch ? context.bind([&] { return Scalp(whole(node.rest_scalp(), node.rest_patch())); },
                               node.rest_scalp(), node.rest_patch())
                : bind_scalp(context, node.rest_scalp());
  ScatterOptions scatter{.seed = node.seed()};
  if (node.has_count()) scatter.count = node.count();
  const HairGrowth& growth = context.bind(
      [&] {
        return HairGrowth(context.geometry(node.rest_guides()),
                          bind_roots(context, node.rest_guides(), node.source()),
                          bind_head(context, node.source()), scalp,
                          node.has_density() ? &context.image(node.density()) : nullptr, scatter);
      },
      node.rest_guides(), node.source(), node.rest_scalp(), node.rest_patch(), node.density(),
      scatter.count, scatter.seed);
  GrowOptions options;
  if (node.has_point_count()) options.points = node.point_count();
  for (const v1::HairOperator& step : node.operators()) {
    options.operators.push_back(
        {style_of(step), step.has_mask() ? &context.image(step.mask()) : nullptr});
  }
  const Geometry& guides =
      context.pose_of(context.geometry(node.rest_guides()), node.posed_guides());
  Geometry hair = growth.evaluate(guides, scalp.pose(whole(node.posed_scalp(), node.posed_patch())),
                                  bind_head(context, node.target()),
                                  bind_collider(context, node.target()), options, context.stop());
  const Roots roots{.points = std::vector(hair.offsets.begin(), hair.offsets.end() - 1)};
  set_face_coordinates(hair, roots, context.geometry(node.target()));
  return result_of(std::move(hair));
}

}  // namespace sinew::server
