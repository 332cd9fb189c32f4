#include "server/evaluator.h"

#include <fmt/format.h>

#include "core/geometry/errors.h"
#include "server/animation.h"
#include "wire/messages.h"

namespace sinew::server {
namespace {

void require_finite(const NodeResult& result) {
  for (const auto& output : result.outputs) {
    const auto* geometry = std::get_if<Geometry>(output.get());
    if (geometry == nullptr || (geometry->points.allFinite() && geometry->origin.allFinite()))
      continue;
    throw SolveError(
        fmt::format("{}: the solve gave positions that are not finite.", geometry->source));
  }
}

}  // namespace

Evaluator::Evaluator(const Plan& plan, const wire::Blobs& blobs, Cache& bindings,
                     std::stop_token stop)
    : plan_(plan),
      blobs_(blobs),
      bindings_(bindings),
      stop_(std::move(stop)),
      slots_(plan.steps().size()) {}

void Evaluator::evaluate(double time, const std::function<void(int)>& before_step) {
  for (int index = 0; index < std::ssize(slots_); ++index) {
    const v1::Node node = node_at(*plan_.steps()[index].node, time);
    const std::string hash = hash_of(node);
    if (hash == slots_[index].hash) continue;
    throw_if_stopped(stop_);
    before_step(index);
    const auto at_node = [&](const std::exception& error) {
      return fmt::format("{} (node \"{}\")", error.what(), node.name());
    };
    try {
      Context context([this](const v1::Input& input) { return resolve(input); }, hash, blobs_,
                      bindings_, stop_);
      slots_[index] = {hash, plan_.steps()[index].kind->run(parameters_of(node), context)};
      require_finite(slots_[index].result);
    } catch (const InputError& error) {
      throw InputError(at_node(error));
    } catch (const SolveError& error) {
      throw SolveError(at_node(error));
    }
  }
}

Context::Resolved Evaluator::resolve(const v1::Input& input) const {
  const auto [step, output] = plan_.port(input);
  return {slots_[step].result.outputs[output], slots_[step].hash + static_cast<char>(output)};
}

std::string Evaluator::hash_of(v1::Node node) const {
  // Names are left out, so that rigs which name their nodes differently share their bindings.

  node.clear_name();
  for (const v1::Input* input : wire::find_all<v1::Input>(node)) {
    auto& own = const_cast<v1::Input&>(*input);
    own.set_node(fmt::format("{:02x}", fmt::join(resolve(own).hash, "")));
    own.clear_output();
  }
  return wire::sha256(node.SerializeAsString());
}

}  // namespace sinew::server
