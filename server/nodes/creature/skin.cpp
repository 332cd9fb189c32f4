#include <fmt/format.h>

#include <cmath>

#include "core/base/ranges.h"
#include "core/parameters/creature.h"
#include "server/nodes/context.h"
#include "server/nodes/creature/checkpoint.h"
#include "server/nodes/creature/skin_inputs.h"

namespace sinew::server {
namespace {

struct Timeline {
  Timeline(const v1::Skin::Dynamics& dynamics, const Context& context)
      : start(dynamics.has_start_frame() ? dynamics.start_frame()
                                         : context.animation_start().frame),
        first(start - wire::run_up_frames(dynamics)),
        substeps(dynamics.has_substeps()
                     ? dynamics.substeps()
                     : static_cast<int>(
                           std::min(std::ceil(kUsualSubsteps * 24 / context.frames_per_second()),
                                    parameters::Skin::Dynamics::kSubsteps.max))) {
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

/// The dynamic solver, with its forces as they are keyed. They are read once a frame, since new
/// forces need a new factorisation: each substep has those of the frame that it leads to.
class KeyedSkin {
 public:
  KeyedSkin(const Timeline& time, const Context& context, const Context& rest)
      : time_(time), context_(context), rest_(rest) {}

  /// What this returns, and `bound`, last until the next call.
  const DynamicSkin& at(std::int64_t step) {
    const std::int64_t frames = (step + time_.substeps - 1) / time_.substeps;
    if (holder_ && (frames == frames_ || context_.tracks().empty())) return *skin_;
    frames_ = frames;
    const v1::Node node = context_.at(time_.first + static_cast<double>(frames)).node();
    // A context keeps all that it has bound, so each frame has its own.
    auto holder = std::make_unique<Context>(rest_);
    bound_ = &bind_skin(node.skin(), *holder);
    const double seconds = 1 / (context_.frames_per_second() * time_.substeps);
    skin_ = &holder->bind([&] { return DynamicSkin(bound_->skin, seconds, context_.stop()); },
                          bound_->key, seconds);
    holder_ = std::move(holder);
    return *skin_;
  }
  [[nodiscard]] const BoundSkin& bound() const { return *bound_; }

 private:
  const Timeline& time_;
  const Context& context_;
  const Context& rest_;
  std::int64_t frames_ = 0;
  std::unique_ptr<Context> holder_;
  const BoundSkin* bound_ = nullptr;
  const DynamicSkin* skin_ = nullptr;
};

/// The state at `step`, run on from the latest that the cache or the checkpoint has.
SkinState simulate(KeyedSkin& skin, const SkinAnimation& animation, std::int64_t step, int substeps,
                   const v1::Skin::Dynamics& dynamics,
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
  SkinState now = state ? std::move(*state) : skin.at(0).start(animation, context.stop());
  while (now.step < step) {
    throw_if_stopped(context.stop());
    skin.at(now.step + 1).advance(now, animation, context.stop());
    if (now.step % substeps != 0) continue;
    context.cache().find_or_make(key(now.step), [&] {
      return Cache::Item{std::make_shared<const SkinState>(now),
                         now.numbers.size() * sizeof(double)};
    });
  }
  return now;
}

Geometry in_scene(Geometry solved, const BoundSkin& bound) {
  solved.axes = bound.axes;
  return solved;
}

NodeResult run_dynamic_skin(const v1::Skin& node, Context& context, const Context& rest) {
  for (const v1::Track& track : context.tracks()) {
    if (track.parameter().starts_with("dynamics.") || track.parameter() == "rest_frame")
      throw InputError(fmt::format("{} cannot have keys, since that would restart the solver.",
                                   track.parameter()));
  }
  const Timeline time(node.dynamics(), context);
  KeyedSkin skin(time, context, rest);
  const SkinAnimation animation = [&](double step) {
    return skin_pose(skin.bound(), context.at(time.first + step / time.substeps));
  };
  const double step = std::max(context.frame() - time.first, 0.0) * time.substeps;
  const double whole = std::floor(step + 1e-6);
  const auto fingerprint = [&](std::int64_t at) {
    return context.fingerprint(time.first + static_cast<double>(at) / time.substeps);
  };
  const SkinState state = simulate(skin, animation, static_cast<std::int64_t>(whole), time.substeps,
                                   node.dynamics(), fingerprint, context);
  const DynamicSkin& last = skin.at(state.step);
  const BoundSkin& bound = skin.bound();
  Report report = bound.report;
  NodeResult result =
      result_of(in_scene(last.result(state, animation, std::max(step, whole), report), bound),
                save_checkpoint(state, fingerprint(state.step)));
  return {{result.outputs[0], bound.fat, result.outputs[1]}, report};
}

}  // namespace

NodeResult run(const v1::Skin& node, Context& context) {
  Context rest = context.at(node.has_rest_frame() ? node.rest_frame()
                                                  : parameters::Skin::kRestFrame.default_value);
  if (node.solver() == v1::Skin::SOLVER_DYNAMIC) return run_dynamic_skin(node, context, rest);
  if (node.dynamics().has_checkpoint())
    throw InputError("The static solver takes no checkpoint. Set the solver to dynamic.");
  const BoundSkin& bound = bind_skin(node, rest);
  Report report = bound.report;
  NodeResult result = result_of(
      in_scene(bound.skin.solve(skin_pose(bound, context), report, context.stop()), bound),
      Document{"the static solver's checkpoint", Document::Format::kCheckpoint});
  return {{result.outputs[0], bound.fat, result.outputs[1]}, report};
}

}  // namespace sinew::server
