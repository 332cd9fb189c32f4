#include <algorithm>
#include <cmath>

#include "server/nodes/context.h"
#include "server/nodes/wig/head_fit.h"

namespace sinew::server {
namespace {

/// A saved net lies on the source's skin, until that head is moved and leaves its set-up behind.
void check_on_source(const Geometry& curvenet, const Head& source, Report& report) {
  constexpr double kLimit = 0.004;
  double gap = 0;
  for (int curve = 0; curve < curvenet.element_count(); ++curve) {
    const auto points = curvenet.element(curve);
    for (std::size_t k = 0; k < points.size(); k += curvenet.basis == Basis::kBezier ? 3 : 1)
      gap = std::max(gap, std::abs(source.skin().closest(curvenet.position(points[k])).distance));
  }
  const double size = bounds(curvenet.positions()).diagonal().norm();
  if (size == 0 || gap <= kLimit * size) return;
  report.figures.push_back(
      {"curvenet_gap", gap / size, kLimit,
       "The curvenet lies off the source head, by this share of its size. If that head has been "
       "moved, turned, scaled or remodelled since the wig was set up, put it back or set up "
       "again."});
}

}  // namespace

NodeResult run(const v1::FitCurvenet& node, Context& context) {
  return context.remember([&] {
    const HeadFit& fit = bind_head_fit(context, node);
    const Geometry& net = context.geometry(node.curvenet());
    const Head& source = bind_head(context, node.source());
    NodeResult result = result_of(fit.curvenet(net, source, bind_head(context, node.target())));
    result.report = fit.report();
    check_on_source(net, source, result.report);
    return result;
  });
}

}  // namespace sinew::server
