#include <algorithm>
#include <cmath>

#include "core/wig/fit/curvenet_fit.h"
#include "server/nodes/context.h"
#include "server/nodes/wig/bindings.h"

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
  FitHints hints;
  if (node.has_source_landmarks())
    hints.source_landmarks = &context.geometry(node.source_landmarks());
  if (node.has_target_landmarks())
    hints.target_landmarks = &context.geometry(node.target_landmarks());
  if (node.has_target_scalp()) hints.target_scalp = &context.geometry(node.target_scalp());
  return context.remember([&] {
    CurvenetFit fit =
        fit_curvenet(bind_head(context, node.source()), context.geometry(node.scalp()),
                     context.geometry(node.curvenet()), bind_head(context, node.target()), hints,
                     context.stop());
    check_on_source(context.geometry(node.curvenet()), bind_head(context, node.source()),
                    fit.report);
    NodeResult result = result_of(std::move(fit.curvenet), std::move(fit.scalp));
    result.report = std::move(fit.report);
    return result;
  });
}

}  // namespace sinew::server
