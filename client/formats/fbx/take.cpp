#include "client/formats/fbx/take.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace sinew::formats::fbx {
namespace {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;

/// In the order in which they turn. The seventh order, "spheric", turns as the first does.
std::array<int, 3> euler_axes(int order) {
  constexpr std::array<std::array<int, 3>, 6> kOrders = {
      {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}}};
  return kOrders[order > 0 && order < 6 ? order : 0];
}

Vec3 euler_degrees(const Eigen::Quaterniond& rotation, int order) {
  const auto [first, second, third] = euler_axes(order);
  const Vec3 radians = rotation.toRotationMatrix().eulerAngles(third, second, first);
  Vec3 degrees;
  degrees[third] = radians[0];
  degrees[second] = radians[1];
  degrees[first] = radians[2];
  return degrees / kRadiansPerDegree;
}

Vec3 signed_power(const Vec3& scale, double exponent) {
  if (exponent == 0) return Vec3::Ones();
  return scale.unaryExpr(
      [&](double s) { return std::copysign(std::pow(std::abs(s), exponent), s); });
}

}  // namespace

Eigen::Quaterniond euler_rotation(const Vec3& degrees, int order) {
  Eigen::Quaterniond rotation = Eigen::Quaterniond::Identity();
  for (const int axis : euler_axes(order)) {
    if (degrees[axis] != 0)
      rotation = Eigen::AngleAxisd(kRadiansPerDegree * degrees[axis], Vec3::Unit(axis)) * rotation;
  }
  return rotation;
}

Vec3 Property::blended(const Vec3& below, const Vec3& own, const Layer& layer,
                       double weight) const {
  if (layer.blend == Blend::kByNumber) return (layer.adds ? 1 : 1 - weight) * below + weight * own;
  if (layer.blend == Blend::kAsScale)
    return signed_power(below, layer.adds ? 1 : 1 - weight).cwiseProduct(signed_power(own, weight));
  const Eigen::Quaterniond from = euler_rotation(below, rotation_order_);
  const Eigen::Quaterniond to = euler_rotation(own, rotation_order_);
  return euler_degrees(from.slerp(weight, layer.adds ? from * to : to), rotation_order_);
}

Vec3 Property::at(double seconds) const {
  Vec3 value = still_;
  for (const Layer& layer : layers_) {
    Vec3 own = layer.unkeyed;
    for (int k = 0; k < 3; ++k) {
      if (layer.curves[k].has_keys()) own[k] = layer.curves[k].at(seconds);
    }
    const double percent =
        layer.keyed_percent.has_keys() ? layer.keyed_percent.at(seconds) : layer.percent;
    value = layer.is_base ? own : blended(value, own, layer, std::clamp(percent / 100, 0.0, 1.0));
  }
  return value;
}

bool Property::moves() const {
  return std::ranges::any_of(layers_, [](const Layer& layer) {
    return layer.keyed_percent.moves() || std::ranges::any_of(layer.curves, &Curve::moves);
  });
}

void Property::add_times(std::vector<double>& times) const {
  for (const Layer& layer : layers_) {
    for (const Curve& curve : layer.curves) curve.add_times(times);
    layer.keyed_percent.add_times(times);
  }
}

Take::Take(Document& document, const Object* stack) : document_(&document) {
  if (stack == nullptr) return;
  name_ = stack->name;
  const std::vector<const Object*> layers = stack->sources_of("AnimationLayer");
  const auto is_solo = [](const Object* layer) { return layer->number("Solo") != 0; };
  const bool has_solo = std::ranges::any_of(layers, is_solo);
  if (!layers.empty()) base_layer_ = layers.front();
  for (const Object* layer : layers) {
    if (layer->number("Mute") == 0 && (!has_solo || is_solo(layer) || layer == base_layer_))
      add_layer(*layer);
  }
  start_ = document.seconds(stack->number("LocalStart"));
  stop_ = document.seconds(stack->number("LocalStop"));
  if (!(start_ < stop_)) span_keys();
}

std::vector<Take> Take::all_in(Document& document) {
  std::vector<Take> takes;
  for (const Object& object : document.objects()) {
    if (object.type != "AnimationStack") continue;
    if (Take take(document, &object); !take.inputs_.empty()) takes.push_back(std::move(take));
  }
  return takes;
}

void Take::add_layer(const Object& layer) {
  constexpr double kNumbersPerLink = 32;
  for (const Object* node : layer.sources_of("AnimationCurveNode")) {
    document_->claim(kNumbersPerLink *
                     static_cast<double>(1 + node->destinations.size() + node->sources.size()));
    if (&layer == base_layer_ && node->sources.empty()) continue;
    for (const auto& [object, key] : node->destinations) {
      if (!key.empty()) inputs_[{object, key}].push_back({&layer, node});
    }
  }
}

void Take::span_keys() {
  start_ = HUGE_VAL;
  stop_ = -HUGE_VAL;
  for (const auto& [target, inputs] : inputs_) {
    for (const Input& input : inputs) {
      for (const Object* curve : input.curve_node->sources_of("AnimationCurve")) {
        for (const double ticks : document_->numbers((*curve)["KeyTime"])) {
          start_ = std::min(start_, document_->seconds(ticks));
          stop_ = std::max(stop_, document_->seconds(ticks));
        }
      }
    }
  }
  if (start_ > stop_) start_ = stop_ = 0;
}

std::array<Curve, 3> Take::curves_of(const Object& curve_node) {
  std::array<Curve, 3> curves;
  for (const auto& [curve, key] : curve_node.sources) {
    if (curve->type != "AnimationCurve") continue;
    Curve& own = curves[key == "d|Y" ? 1 : key == "d|Z" ? 2 : 0] = Curve(*document_, *curve);
    extrapolates_ = extrapolates_ || own.extrapolates_within(start_, stop_);
  }
  return curves;
}

Property Take::property(const Object& object, std::string_view key, const Vec3& still,
                        int rotation_order) {
  Property property(still);
  property.rotation_order_ = rotation_order;
  const auto found = inputs_.find({&object, key});
  if (found == inputs_.end()) return property;
  for (const auto& [layer, node] : found->second) {
    Property::Layer& own = property.layers_.emplace_back();
    own.curves = curves_of(*node);
    own.is_base = layer == base_layer_;
    own.adds = layer->number("BlendMode") == 0;
    own.unkeyed = {node->number("d|X", node->number("d|" + std::string(key), still.x())),
                   node->number("d|Y", still.y()), node->number("d|Z", still.z())};
    if (key == "Lcl Rotation" && layer->number("RotationAccumulationMode") == 0)
      own.blend = Property::Blend::kAsRotation;
    if (key == "Lcl Scaling" && layer->number("ScaleAccumulationMode") == 0)
      own.blend = Property::Blend::kAsScale;
    own.percent = layer->number("Weight", 100);
    if (const auto weight = inputs_.find({layer, "Weight"}); weight != inputs_.end())
      own.keyed_percent = curves_of(*weight->second.front().curve_node)[0];
  }
  return property;
}

}  // namespace sinew::formats::fbx
