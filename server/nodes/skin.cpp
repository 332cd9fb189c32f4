#include <fmt/format.h>

#include <cmath>

#include "core/geometry/ranges.h"
#include "server/nodes/checkpoint.h"
#include "server/nodes/kinds.h"
#include "server/nodes/skin_inputs.h"

namespace sinew::server {
namespace {

struct Timeline {
  Timeline(const v1::Skin::Dynamics& dynamics, const Context& context)
      : start(dynamics.has_start_frame() ? dynamics.start_frame()
                                         : context.animation_start().frame),
        first(start -
              (dynamics.has_run_up_frames() ? dynamics.run_up_frames() : wire::kUsualRunUpFrames)),
        substeps(dynamics.has_substeps()
                     ? dynamics.substeps()
                     : static_cast<int>(std::min(
                           std::ceil(kUsualSubsteps * 24 / context.frames_per_second()), 1000.0))) {
    require_in_range("run_up_frames", start - first, 0, 10'000);
    require_in_range("substeps", substeps, 1, 1000);
    // Until anything moves, the skin is as it is when the run-up starts.
    const bool holds_before =
        !dynamics.has_start_frame() && context.animation_start().is_still_before;
    if ((context.frame() < first && !holds_before) || context.frame() > first + kMostFrames) {
      throw InputError(
          fmt::format("The dynamic solver starts at frame {} and may run for {} frames, so it "
                      "cannot give frame {}. "
                      "Set dynamics.start_frame, or use the static solver.",
                      first, kMostFrames, context.frame()));
    }
  }

  double start;
  double first;  ///< Of the run-up.
  int substeps;
};

/// The state at `step`, run on from the latest that the cache or the checkpoint has.
SkinState simulate(const DynamicSkin& skin, const SkinAnimation& animation, std::int64_t step,
                   int substeps, const v1::Skin::Dynamics& dynamics,
                   const std::function<std::string(std::int64_t)>& fingerprint,
                   const Context& context) {
  std::optional<SkinState> state;
  if (dynamics.has_checkpoint())
    state = load_checkpoint(context.document(dynamics.checkpoint()), step, fingerprint);
  // What follows from a client's checkpoint is kept for that checkpoint alone.
  const std::string origin = context.key_of(dynamics);
  const auto key = [&](std::int64_t at) {
    return fmt::format("skin state {}{} {}", fingerprint(at), origin, at);
  };
  for (std::int64_t at = step - step % substeps; at > (state ? state->step : 0); at -= substeps) {
    if (const auto known = context.cache().find(key(at)))
      state = *static_cast<const SkinState*>(known.get());
  }
  SkinState now = state ? std::move(*state) : skin.start(animation, context.stop());
  while (now.step < step) {
    throw_if_stopped(context.stop());
    skin.advance(now, animation, context.stop());
    if (now.step % substeps != 0) continue;
    context.cache().find_or_make(key(now.step), [&] {
      return Cache::Item{std::make_shared<const SkinState>(now),
                         now.numbers.size() * sizeof(double)};
    });
  }
  return now;
}

NodeResult run_dynamic_skin(const v1::Skin& node, Context& context, Context& rest) {
  for (const v1::Track& track : context.tracks()) {
    if (track.parameter().starts_with("dynamics.") || track.parameter() == "rest_frame")
      throw InputError(fmt::format("{} cannot have keys, since that would restart the solver.",
                                   track.parameter()));
  }
  const Timeline time(node.dynamics(), context);
  const BoundSkin& bound = bind_skin(context.at(time.start).node().skin(), rest);
  const double seconds_per_step = 1 / (context.frames_per_second() * time.substeps);
  const DynamicSkin& skin =
      context.bind([&] { return DynamicSkin(bound.skin, seconds_per_step, context.stop()); },
                   bound.key, seconds_per_step);
  const SkinAnimation animation = [&](double step) {
    return skin_pose(bound, context.at(time.first + step / time.substeps));
  };
  const double step = std::max(context.frame() - time.first, 0.0) * time.substeps;
  const double whole = std::floor(step + 1e-6);
  const auto fingerprint = [&](std::int64_t at) {
    return context.fingerprint(time.first + static_cast<double>(at) / time.substeps);
  };
  const SkinState state = simulate(skin, animation, static_cast<std::int64_t>(whole), time.substeps,
                                   node.dynamics(), fingerprint, context);
  Report report = bound.report;
  NodeResult result = result_of(skin.result(state, animation, std::max(step, whole), report),
                                save_checkpoint(state, fingerprint(state.step)));
  return {{result.outputs[0], bound.fat, result.outputs[1]}, report};
}

}  // namespace

NodeResult run(const v1::Skin& node, Context& context) {
  Context rest = context.at(node.has_rest_frame() ? node.rest_frame() : 1);
  if (node.solver() == v1::Skin::SOLVER_DYNAMIC) return run_dynamic_skin(node, context, rest);
  const BoundSkin& bound = bind_skin(node, rest);
  Report report = bound.report;
  NodeResult result =
      result_of(bound.skin.solve(skin_pose(bound, context), report, context.stop()),
                Document{"the static solver's checkpoint", Document::Format::kCheckpoint});
  return {{result.outputs[0], bound.fat, result.outputs[1]}, report};
}

}  // namespace sinew::server
