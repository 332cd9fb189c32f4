#include "client/formats/alembic/reading/scene.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "client/formats/alembic/archive/values.h"
#include "client/formats/alembic/reading/attributes.h"
#include "client/formats/alembic/reading/instances.h"
#include "client/formats/alembic/reading/transforms.h"
#include "client/formats/formats.h"
#include "core/geometry/errors.h"

namespace sinew::formats::alembic {
namespace {

constexpr std::int32_t kVisibilityOfParent = -1;
constexpr std::size_t kMostFrames = 10'000'000;

/// Separated by spaces, up to the first that is no number.
std::vector<double> numbers_in(std::string_view text) {
  std::vector<double> numbers;
  for (const char *at = text.data(), *end = at + text.size(); at < end; ++at) {
    double number = 0;
    const auto [next, error] = std::from_chars(at, end, number);
    if (error != std::errc() || !std::isfinite(number)) break;
    numbers.push_back(number);
    if (next == end) break;
    at = next;
  }
  return numbers;
}

}  // namespace

std::optional<Kind> kind_of(const Object& object) {
  if (object.is("PolyMesh") || object.is("SubD")) return Kind::kMesh;
  if (object.is("Curve")) return Kind::kCurves;
  if (object.is("Points")) return Kind::kPoints;
  return std::nullopt;
}

// Blender has a key of its own. Six decimals leave a rate such as 30000/1001 a little out.
std::optional<double> stated_rate(const Archive& archive) {
  for (const char* key : {kRateKey, "FramesPerTimeUnit"}) {
    const std::vector<double> numbers = numbers_in(value_in(archive.metadata, key));
    if (numbers.size() != 1 || numbers[0] < 1e-3 || numbers[0] > 1e6) continue;
    for (const auto& sampling : archive.samplings) {
      const double miss = std::abs(sampling->period * numbers[0] - 1);
      if (miss > 1e-12 && miss < 1e-6 && numbers[0] != std::round(numbers[0]))
        return 1 / sampling->period;
    }
    return numbers[0];
  }
  return std::nullopt;
}

void take_space(const Archive& archive, Geometry& geometry) {
  const std::vector<double> axes = numbers_in(value_in(archive.metadata, kAxesKey));
  if (axes.size() == 6) geometry.axes = {Vec3(axes.data()), Vec3(&axes[3])};
  const std::vector<double> unit = numbers_in(value_in(archive.metadata, kUnitKey));
  if (unit.size() == 1 && unit[0] > 0) set_meters_per_unit(geometry, unit[0]);
}

Scene::Scene(const std::filesystem::path& path) : archive_(read_archive(path)) {
  expand_instances(archive_);
  list(archive_.top, -1);
  find_shown();
  const std::vector<const Property*> moving = changing(std::nullopt);
  if (const std::optional<double> stated = stated_rate(archive_)) {
    rate_ = *stated;
  } else if (!moving.empty()) {
    const auto sample_count = [](const Property* own) { return own->samples.count; };
    rate_ = std::ranges::max(moving, {}, sample_count)->times().likely_rate();
  }
  if (moving.empty()) return;
  const auto first_frame = [&](const Property* own) { return own->times().frame(0, rate_); };
  start_ = first_frame(std::ranges::min(moving, {}, first_frame));
}

void Scene::list(Object& object, int parent) {
  const auto index = static_cast<int>(nodes_.size());
  nodes_.push_back({&object, parent, parent < 0 ? std::nullopt : kind_of(object)});
  for (Object& child : object.children) list(child, index);
}

void Scene::find_shown() {
  for (Node& node : nodes_) {
    const Property* visible = node.object->properties.find("visible");
    const std::int32_t state = read_flag(visible, {}, kVisibilityOfParent);
    node.is_shown = has_differing_samples(visible) || state > 0 ||
                    (state < 0 && (node.parent < 0 || nodes_[node.parent].is_shown));
  }
  ignores_visibility_ =
      std::ranges::none_of(nodes_, [](const Node& node) { return node.kind && node.is_shown; });
  for (Node& node : nodes_) node.is_shown |= ignores_visibility_;
}

std::string Scene::path_of(int node) const {
  const Node& own = nodes_[node];
  return own.parent < 0 ? std::string() : path_of(own.parent) + '/' + own.object->name;
}

bool Scene::has(Kind kind) const {
  return std::ranges::any_of(nodes_,
                             [&](const Node& node) { return node.kind == kind && node.is_shown; });
}

std::vector<const Property*> Scene::changing(std::optional<Kind> kind) const {
  std::vector<const Property*> found;
  const auto take = [&](const Property& leaf) {
    if (leaf.samples.changes()) found.push_back(&leaf);
  };
  std::vector<bool> is_needed(nodes_.size());
  for (std::size_t k = nodes_.size() - 1; k > 0; --k) {
    const Node& node = nodes_[k];
    const bool is_read = node.kind && node.is_shown && (!kind || node.kind == kind);
    if (!is_read && !is_needed[k]) continue;
    is_needed[node.parent] = true;
    const Property& properties = node.object->properties;
    if (const Property* visible = properties.find("visible")) take(*visible);
    const Property* schema = properties.find(is_read ? ".geom" : ".xform");
    if (schema == nullptr) continue;
    for (const Property& own : schema->children) {
      const bool decides = is_read ? own.name != ".userProperties" && !own.name.ends_with("Bnds")
                                   : own.name == ".vals" || own.name == ".inherits";
      if (decides) for_each_leaf(own, take);
    }
    for (const Object& child : node.object->children) {
      if (is_read && child.is("FaceSet")) for_each_leaf(child.properties, take);
    }
  }
  return found;
}

std::vector<double> Scene::frames_of(Kind kind) const {
  std::map<const TimeSampling*, std::uint32_t> counts;
  for (const Property* property : changing(kind)) {
    std::uint32_t& count = counts[&property->times()];
    count = std::max(count, property->samples.count);
  }
  std::size_t total = 0;
  for (const auto& [sampling, count] : counts) total += count;
  if (total > kMostFrames) {
    throw InputError(fmt::format("{}: it has over {} sample times. Export a shorter shot.",
                                 archive_.file->name(), kMostFrames));
  }
  std::vector<double> frames;
  frames.reserve(total);
  for (const auto& [sampling, count] : counts) {
    for (std::uint32_t k = 0; k < count; ++k) frames.push_back(sampling->frame(k, rate_));
  }
  std::ranges::sort(frames);
  frames.erase(std::unique(frames.begin(), frames.end()), frames.end());
  return frames;
}

std::vector<Scene::Placement> Scene::placements(double frame) const {
  const Moment moment{frame, rate_};
  std::vector<Placement> placed(nodes_.size());
  for (std::size_t k = 1; k < nodes_.size(); ++k) {
    const Object& object = *nodes_[k].object;
    Placement& own = placed[k] = placed[nodes_[k].parent];
    const std::int32_t state =
        read_flag(object.properties.find("visible"), moment, kVisibilityOfParent);
    if (state >= 0 && !ignores_visibility_) own.is_visible = state > 0;
    const Property* xform = object.properties.find(".xform");
    if (xform == nullptr) continue;
    const Eigen::Affine3d local = local_transform(*xform, moment);
    own.world = inherits(*xform, moment) ? own.world * local : local;
  }
  return placed;
}

}  // namespace sinew::formats::alembic
