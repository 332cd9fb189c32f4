// What a client can send a server: any bytes as a request, and sound rigs with a few odd edits.

#include <list>

#include "client/job/job.h"
#include "client/job/setup.h"
#include "core/geometry/errors.h"
#include "server/evaluator.h"
#include "server/nodes/animation.h"
#include "tests/fuzz/message_edits.h"
#include "tests/fuzz/mutation.h"
#include "tests/fuzz/spoiled_geometry.h"
#include "tests/fuzz/watchdog.h"
#include "wire/messages.h"

namespace sinew::fuzz {
namespace {

constexpr std::array kSeedJobs = {"profile", "wig", "skin", "shapes", "glsl", "tail", "wrap"};

client::Rig seed_rig(const std::string& name) {
  const v1::Job job = job::read_job(seed_path(name + "/job.json"));
  client::Rig rig{job.rig()};
  formats::Warnings ignored;
  job::upload_files(rig, {}, ignored, job.units());
  return rig;
}

v1::BakeRequest::Start start_of(const v1::Rig& rig) {
  v1::BakeRequest::Start start;
  *start.mutable_rig() = rig;
  return start;
}

server::Cache& shared_bindings() {
  static server::Cache cache(std::size_t{256} << 20);
  return cache;
}

/// A sound rig, solved at frame 1, so that an edit solves only what it changes.
struct Scene {
  explicit Scene(const std::string& name) : rig(seed_rig(name)) {
    solved.evaluate(1, [](int) {});
  }

  /// `known` is a rig of the same nodes.
  v1::Frame solve(client::Rig& known, double time, const std::stop_token& stop) const {
    const server::Plan own(start_of(known.message));
    server::Evaluator evaluator(own, known.blobs, shared_bindings(), stop);
    evaluator.inherit(solved);
    evaluator.evaluate(time, [](int) {});
    return evaluator.frame(time, known.blobs);
  }

  client::Rig rig;
  server::Plan plan{start_of(rig.message)};
  server::Evaluator solved{plan, rig.blobs, shared_bindings(), {}};
};

/// Each node that does any work, with its scene.
const std::vector<std::pair<const Scene*, std::string>>& seed_nodes() {
  static std::list<Scene> scenes;
  static const auto nodes = [] {
    std::vector<std::pair<const Scene*, std::string>> all;
    for (const char* job : kSeedJobs) {
      const Scene& scene = scenes.emplace_back(job);
      for (const v1::Node& node : scene.rig.message.nodes())
        if (!node.has_upload()) all.emplace_back(&scene, node.name());
    }
    return all;
  }();
  return nodes;
}

class RigEditor {
 public:
  RigEditor(const Scene& scene, std::string node, Choices& choices)
      : scene_(scene), node_(std::move(node)), choices_(choices) {
    stock_.words.insert(stock_.words.end(), {"", "attach", "bound", "normal", "velocity", "uv"});
    for (const v1::Node& other : rig.message.nodes()) stock_.nodes.push_back(other.name());
  }

  void edit() {
    const int way = choices_.below(16);
    if (way < 7) {
      edit_a_field(parameters(rig.node(node_)), stock_, choices_);
    } else if (way < 13) {
      spoil_input();
    } else if (way == 13) {
      add_keys();
    } else if (way == 14) {
      time = choices_.below(2) == 0 ? choices_.among({2.0, 1.5, 4.0}) : odd_number(choices_);
      if (choices_.below(4) == 3) rig.message.set_frames_per_second(odd_number(choices_));
    } else {
      rescale_scene();
    }
  }

  /// Leaves out what comes after the node, unless it has no result of its own.
  void want_node_alone() {
    const v1::Node& node = rig.node(node_);
    if (node.has_shape_rig() || node.has_glsl_field()) return;
    rig.message.clear_outputs();
    rig.add_output("first", client::input(node_));
  }

 private:
  const Scene& scene_;

 public:
  client::Rig rig = scene_.rig;
  double time = 1;

 private:
  static google::protobuf::Message& parameters(v1::Node& node) {
    return const_cast<google::protobuf::Message&>(wire::parameters_of(node));
  }

  /// Puts an odd upload in place of one input, wherever the node takes it.
  void spoil_input() {
    const auto inputs = wire::find_all<v1::Input>(rig.node(node_));
    if (inputs.empty()) return;
    const v1::Input chosen = *choices_.among(inputs);
    client::Rig probe = rig;
    probe.message.clear_outputs();
    probe.add_output("value", chosen);
    v1::Value value = scene_.solve(probe, 1, Watchdog().token()).outputs().at("value");
    rig.blobs = probe.blobs;
    if (value.has_geometry() && choices_.below(8) < 7) {
      Geometry geometry = wire::decode(value.geometry(), rig.blobs);
      spoil(geometry, choices_);
      value = wire::encode(geometry, rig.blobs);
    } else {
      std::vector<const google::protobuf::FieldDescriptor*> kind;
      v1::Value::GetReflection()->ListFields(value, &kind);
      edit_a_field(*v1::Value::GetReflection()->MutableMessage(&value, kind.at(0)), stock_,
                   choices_);
    }
    const std::string name = fmt::format("odd_{}", rig.message.nodes_size());
    *rig.node(name).mutable_upload()->mutable_value() = value;
    for (const v1::Input* input : inputs) {
      if (input->node() == chosen.node() && input->output() == chosen.output())
        const_cast<v1::Input&>(*input) = client::input(name);
    }
  }

  void add_keys() {
    v1::Node copy = rig.node(node_);
    const std::string path = edit_a_field(parameters(copy), stock_, choices_);
    const double first = odd_number(choices_);
    const double last = odd_number(choices_);
    job::add_track(rig.node(node_), path, {{0, first}, {choices_.among({3.0, 1.0, 1e-300}), last}});
  }

  /// As in a scene of other units, or far from its origin.
  void rescale_scene() {
    const double number = odd_number(choices_);
    const bool moves = choices_.below(3) == 2;
    for (const v1::Geometry* message : wire::find_all<v1::Geometry>(rig.message)) {
      Geometry geometry = wire::decode(*message, rig.blobs);
      geometry.points *= moves ? 1 : static_cast<float>(number);
      geometry.origin = moves ? Vec3(geometry.origin.array() + number) : number * geometry.origin;
      const_cast<v1::Geometry&>(*message) = wire::encode(geometry, rig.blobs).geometry();
    }
  }

  std::string node_;
  Choices& choices_;
  EditStock stock_{words_in(rig.message), {}, rig.blobs};
};

void exercise_rig(std::string_view bytes) {
  Choices choices(bytes);
  const auto [scene, node] = choices.among(seed_nodes());
  const bool is_alone = choices.below(8) < 7;
  RigEditor editor(*scene, node, choices);
  for (int edits = choices.among({0, 1, 1, 1, 2, 2, 3, 5}); edits > 0; --edits) editor.edit();
  if (is_alone) editor.want_node_alone();
  if (!std::isfinite(editor.time)) return;
  const Watchdog watchdog;
  const v1::Frame frame = scene->solve(editor.rig, editor.time, watchdog.token());
  for (const auto& output : frame.outputs()) {
    // Decoding refuses a number that is not finite, and an index out of range.
    without_fail("give a valid " + output.first,
                 [&] { return wire::decode(output.second, editor.rig.blobs); });
  }
  for (const v1::Figure& figure : frame.figures())
    require(std::isfinite(figure.value()), fmt::format("the figure {} is finite", figure.name()));
}

void exercise_request(std::string_view bytes) {
  static const wire::Blobs blobs = [] {
    wire::Blobs all;
    for (const char* job : kSeedJobs) all.merge(seed_rig(job).blobs);
    return all;
  }();
  const google::protobuf::LogSilencer quiet;
  v1::BakeRequest::Start start;
  if (!start.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())))
    throw InputError("gRPC refuses what is no message.");
  const server::Plan plan(start);
  for (const server::Plan::Step& step : plan.steps()) {
    const v1::Node node = server::node_at(*step.node, plan.frames().back());
    if (node.upload().has_value()) std::ignore = wire::decode(node.upload().value(), blobs);
  }
}

}  // namespace

Subject request_subject() {
  const auto seeds = [] {
    std::vector<std::string> requests;
    requests.reserve(kSeedJobs.size());
    for (const char* job : kSeedJobs)
      requests.push_back(start_of(seed_rig(job).message).SerializeAsString());
    return requests;
  };
  return {seeds, exercise_request};
}

Subject rig_subject() {
  const auto seeds = [] {
    std::vector<std::string> unedited(seed_nodes().size(), std::string(64, 0));
    for (std::size_t k = 0; k < unedited.size(); ++k) unedited[k][0] = static_cast<char>(k);
    return unedited;
  };
  return {seeds, exercise_rig, true};
}

}  // namespace sinew::fuzz
