#include "server/nodes/wig/layer_parts.h"

#include <algorithm>

#include "core/geometry/errors.h"
#include "core/wig/skin/skin_hair.h"
#include "core/wig/skin/skin_quality.h"
#include "server/nodes/wig/bindings.h"

namespace sinew::server {

const HairSplit& bind_split(Context& context, const v1::Input& hair, const v1::Input& head) {
  return context.bind(
      [&] {
        return HairSplit(context.geometry(hair), bind_roots(context, hair, head),
                         bind_head(context, head));
      },
      hair, head);
}

const SkinHair& bind_skin_hair(Context& context, const v1::Input& hair, const v1::Input& head) {
  return context.bind([&] { return SkinHair(context.geometry(hair), bind_head(context, head)); },
                      hair, head);
}

bool is_absent(const Context& context, const v1::Input& part) {
  return context.geometry(part).point_count() == 0;
}

NodeResult no_geometry(int count) { return result_of_each(std::vector<Geometry>(count)); }

NodeResult with_skin_hair_measured(const v1::MeasureRefit& node, Context& context,
                                   NodeResult of_scalp) {
  if (node.has_rest_skin_hair() != node.has_posed_skin_hair())
    throw InputError("Give both rest_skin_hair and posed_skin_hair, or neither.");
  if (!node.has_rest_skin_hair() || is_absent(context, node.rest_skin_hair())) return of_scalp;
  const Geometry& rest = context.geometry(node.rest_skin_hair());
  const Geometry& posed = context.pose_of(rest, node.posed_skin_hair());
  const Head& source = bind_head(context, node.source());
  const SkinHair& bound = bind_skin_hair(context, node.rest_skin_hair(), node.source());
  const Quality quality =
      measure_skin_hair(rest, bound.roots(), posed, source, bind_head(context, node.target()),
                        bind_collider(context, node.target()));

  const Positions of_others = std::get<Geometry>(*of_scalp.outputs.front()).positions();
  Positions places(3, of_others.cols() + std::ssize(quality.buried_points));
  places.leftCols(of_others.cols()) = of_others;
  Eigen::Index next = of_others.cols();
  for (const int point : quality.buried_points) places.col(next++) = posed.position(point);
  NodeResult result =
      result_of(Geometry{.source = "the buried points of " + posed.source,
                         .axes = posed.axes,
                         .origin = posed.origin,
                         .points = (places.colwise() - posed.origin).cast<float>()});
  result.report = std::move(of_scalp.report);
  std::vector<Figure>& figures = result.report.figures;
  for (const Figure& own : quality.report.figures) {
    const auto other = std::ranges::find(figures, own.name, &Figure::name);
    if (other == figures.end()) {
      figures.push_back(own);
    } else if (own.value / own.limit.value_or(HUGE_VAL) >
               other->value / other->limit.value_or(HUGE_VAL)) {
      *other = own;
    }
  }
  return result;
}

}  // namespace sinew::server
