#include "server/evaluator.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/stop_scope.h"
#include "core/geometry/errors.h"
#include "core/geometry/stray_points.h"
#include "server/nodes/animation.h"
#include "server/nodes/dispatch.h"
#include "server/utf8.h"
#include "wire/messages.h"
#include "wire/remedies.h"

namespace sinew::server {
namespace {

/// Unlike Eigen's own test, this is vectorised.
bool is_finite(const Attribute& attribute) {
  const auto* values = std::get_if<std::vector<float>>(&attribute.values);
  return values == nullptr ||
         (0 * Eigen::ArrayXf::Map(values->data(), std::ssize(*values))).sum() == 0;
}

/// A client refuses what `validate` does.
void require_finite(const NodeResult& result) {
  const auto fail = [](const std::string& what) {
    throw SolveError(fmt::format(
        "{}: the solve gave numbers that are not finite, or are vast. Look for a vast or a tiny "
        "setting.",
        what));
  };
  for (const auto& output : result.outputs) {
    if (const auto* geometry = std::get_if<Geometry>(output.get())) {
      if (first_stray_point(*geometry) || !geometry->axes.rotation().allFinite() ||
          !std::ranges::all_of(geometry->attributes, is_finite))
        fail(geometry->source);
    } else if (const auto* nurbs = std::get_if<Nurbs>(output.get())) {
      for (const NurbsSurface& surface : nurbs->surfaces)
        if (!(surface.points.array().abs() < kLargestCoordinate).all()) fail(nurbs->source);
    }
  }
  for (const Figure& figure : result.report.figures)
    if (!std::isfinite(figure.value)) fail(figure.name);
}

/// Names are left out, so that rigs which name their nodes differently share their bindings.
std::string hash_of(v1::Node node, const std::function<std::string(const v1::Input&)>& hash_input) {
  node.clear_name();
  for (const v1::Input* input : wire::find_all<v1::Input>(node)) {
    auto& own = const_cast<v1::Input&>(*input);
    own.set_node(fmt::format("{:02x}", fmt::join(hash_input(own), "")));
    own.clear_output();
  }
  return wire::sha256(node.SerializeAsString());
}

/// Without what may differ between two runs of one simulation.
v1::Node anonymous(v1::Node node) {
  if (node.has_skin()) node.mutable_skin()->mutable_dynamics()->clear_checkpoint();
  if (node.has_upload()) node.mutable_upload()->clear_samples();
  wire::clear_upload_names(node);
  return node;
}

/// The node of the mesh that an anatomy was found in. Any other node is its own.
std::string mesh_behind(const std::string& name, const v1::Rig& rig) {
  const auto node = std::ranges::find(rig.nodes(), name, &v1::Node::name);
  return node != rig.nodes().end() && node->has_find_anatomy() ? node->find_anatomy().mesh().node()
                                                               : name;
}

/// The remedy of a fault that `node` found, with the node that takes its settings. None if it
/// would place an input that is computed, and so has no file.
std::optional<Remedy> addressed(Remedy remedy, const v1::Node& node, const v1::Rig& rig) {
  if (remedy.input.empty()) {
    remedy.node = node.name();
    return remedy;
  }
  wire::for_each_message(wire::parameters_of(node),
                         [&](const auto& message, const std::string& path) {
                           const auto* input = dynamic_cast<const v1::Input*>(&message);
                           if (input != nullptr && path == remedy.input && remedy.node.empty())
                             remedy.node = input->node();
                         });
  const auto owner = std::ranges::find(rig.nodes(), remedy.node, &v1::Node::name);
  if (owner == rig.nodes().end()) return std::nullopt;
  // Where the head is, is for its anatomy to be told.
  if (remedy.settings.front().field == "head") {
    remedy.input.clear();
    return owner->has_find_anatomy() ? std::optional(remedy) : std::nullopt;
  }
  remedy.node = mesh_behind(remedy.node, rig);
  for (Remedy::Setting& setting : remedy.settings) {
    if (setting.field == "space_of")
      setting.value = mesh_behind(std::get<std::string>(setting.value), rig);
  }
  const auto placed = std::ranges::find(rig.nodes(), remedy.node, &v1::Node::name);
  return placed->has_upload() ? std::optional(remedy) : std::nullopt;
}

void add_report(const v1::Node& node, const v1::Rig& rig, const Report& report, v1::Frame& frame) {
  for (const Figure& figure : report.figures) {
    v1::Figure& message = *frame.add_figures();
    message.set_node(node.name());
    message.set_name(figure.name);
    message.set_value(figure.value);
    if (figure.limit) message.set_limit(*figure.limit);
    if (!figure.is_within_limit()) message.set_advice(figure.advice);
  }
  for (const std::string& warning : report.warnings) {
    if (std::ranges::count(frame.warnings(), warning) == 0) frame.add_warnings(warning);
  }
  for (const auto& [text, own] : report.remedies) {
    if (const auto remedy = addressed(own, node, rig))
      frame.mutable_remedies()->insert({as_utf8(text), wire::encode(*remedy)});
  }
}

/// An error that already names its node, on its way out through the nodes that waited for it.
template <class Error>
struct Placed : Error {
  using Error::Error;
};

std::string naming_node(const std::exception& error, const v1::Node& node) {
  return fmt::format("{} (node \"{}\")", error.what(), node.name());
}

}  // namespace

class Evaluator::PlanFrame final : public FrameEvaluation,
                                   public std::enable_shared_from_this<PlanFrame> {
 public:
  PlanFrame(const Evaluator& owner, double frame)
      : owner_(owner), frame_(frame), slots_(owner.latest_.size()) {}

  [[nodiscard]] double frame() const override { return frame_; }

  std::string hash(const v1::Input& input) override {
    const auto [step, output] = owner_.plan_.port(input);
    return hash(step) + static_cast<char>(output);
  }

  const Value& value(const v1::Input& input) override {
    const auto [step, output] = owner_.plan_.port(input);
    return *slot(step).result.outputs[output];
  }

  [[nodiscard]] std::string fingerprint(const v1::Node& node, double frame) const override {
    v1::Input own;
    own.set_node(node.name());
    return wire::sha256(fmt::format("{}{}{}", setup_hash(owner_.plan_.port(own).step),
                                    timeline(node).samples_hash(frame),
                                    owner_.plan_.frames_per_second()));
  }

  [[nodiscard]] wire::AnimationStart animation_start(const v1::Node& node) const override {
    return timeline(node).animation_start(node.name());
  }

  std::shared_ptr<FrameEvaluation> at(double frame) override {
    return std::make_shared<PlanFrame>(owner_, frame);
  }

  const std::string& hash(int step) {
    std::string& known = slots_[step].hash;
    if (known.empty()) known = owner_.still_hashes_[step];
    if (!known.empty()) return known;
    const auto [node, kind] = owner_.plan_.steps()[step];
    return known = kind->reads_time()
                       ? wire::sha256(fmt::format("{}{}", owner_.animation_hashes_[step], frame_))
                       : hash_of(node_at(*node, frame_),
                                 [this](const v1::Input& input) { return hash(input); });
  }

  const Slot& slot(int step) {
    Slot& own = slots_[step];
    if (!own.result.outputs.empty()) return own;
    if (hash(step) == owner_.latest_[step].hash) return own = owner_.latest_[step];
    throw_if_stopped(owner_.environment_.stop);
    const v1::Node* node = owner_.plan_.steps()[step].node;
    try {
      Context context(*node, shared_from_this(), owner_.environment_);
      own.result = run_node(context.node(), context);
      require_finite(own.result);
    } catch (const Placed<InputError>&) {
      throw;
    } catch (const Placed<SolveError>&) {
      throw;
    } catch (const InputError& error) {
      const auto remedy = error.remedy() == nullptr
                              ? std::nullopt
                              : addressed(*error.remedy(), *node, owner_.plan_.rig());
      if (remedy) throw Placed<InputError>(naming_node(error, *node), *remedy);
      throw Placed<InputError>(naming_node(error, *node));
    } catch (const SolveError& error) {
      throw Placed<SolveError>(naming_node(error, *node));
    }
    return own;
  }

 private:
  /// Of a step and all that feeds it, but for the samples of uploads.
  [[nodiscard]] const std::string& setup_hash(int step) const {
    std::string& known = owner_.setup_hashes_[step];
    if (!known.empty()) return known;
    return known =
               hash_of(anonymous(*owner_.plan_.steps()[step].node), [this](const v1::Input& input) {
                 const auto [from, output] = owner_.plan_.port(input);
                 return setup_hash(from) + static_cast<char>(output);
               });
  }

  [[nodiscard]] const wire::Timeline& timeline(const v1::Node& node) const {
    return owner_.timelines_
        .try_emplace(&node, owner_.plan_.rig(), std::vector{node.name()}, owner_.environment_.blobs)
        .first->second;
  }

  const Evaluator& owner_;
  double frame_;
  std::vector<Slot> slots_;
};

Evaluator::Evaluator(const Plan& plan, const wire::Blobs& blobs, Cache& bindings,
                     std::stop_token stop)
    : plan_(plan),
      environment_{blobs, bindings, std::move(stop), plan.frames_per_second()},
      setup_hashes_(plan.steps().size()),
      latest_(plan.steps().size()) {
  animation_hashes_.reserve(latest_.size());
  still_hashes_.reserve(latest_.size());
  for (const Plan::Step& step : plan.steps()) {
    const std::string& name = step.node->name();
    if (const auto covered =
            wire::covered_frames(step.node->upload(), blobs, plan.frames_per_second())) {
      wire::require_covered(fmt::format("Node \"{}\"", name), *covered, plan.frames(),
                            wire::hold_or_loop(name));
    }
    bool is_still = !step.kind->reads_time() && step.node->tracks().empty() &&
                    step.node->upload().samples().empty();
    const std::string hash = hash_of(*step.node, [&](const v1::Input& input) {
      const auto [from, output] = plan.port(input);
      is_still = is_still && !still_hashes_[from].empty();
      return animation_hashes_[from] + static_cast<char>(output);
    });
    animation_hashes_.push_back(is_still ? hash
                                         : fmt::format("{}{} at ", hash, plan.frames_per_second()));
    still_hashes_.push_back(is_still ? hash : "");
  }
}

void Evaluator::inherit(const Evaluator& earlier) {
  std::map<std::string, const Slot*> by_name;
  for (std::size_t step = 0; step < earlier.latest_.size(); ++step)
    by_name[earlier.plan_.steps()[step].node->name()] = &earlier.latest_[step];
  for (std::size_t step = 0; step < latest_.size(); ++step) {
    if (const Slot* known = by_name[plan_.steps()[step].node->name()]) latest_[step] = *known;
  }
}

v1::Frame Evaluator::frame(double time, wire::Blobs& blobs) const {
  v1::Frame frame;
  frame.set_time(time);
  frame.set_version(SINEW_VERSION);
  for (const auto& [name, port] : plan_.outputs()) {
    (*frame.mutable_outputs())[name] =
        wire::encode(*latest_[port.step].result.outputs[port.output], blobs);
  }
  for (std::size_t step = 0; step < latest_.size(); ++step)
    add_report(*plan_.steps()[step].node, plan_.rig(), latest_[step].result.report, frame);
  return frame;
}

void Evaluator::evaluate(double time, const std::function<void(int)>& before_step) {
  const StopScope scope(&environment_.stop);
  const auto evaluation = std::make_shared<PlanFrame>(*this, time);
  for (int step = 0; step < std::ssize(latest_); ++step) {
    if (evaluation->hash(step) == latest_[step].hash) continue;
    before_step(step);
    latest_[step] = evaluation->slot(step);
  }
}

}  // namespace sinew::server
