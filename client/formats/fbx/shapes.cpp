#include "client/formats/fbx/shapes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "client/formats/files.h"

namespace sinew::formats::fbx {
namespace {

/// `masks`, if it has one for each point, are in percent.
Morph morph_of_shape(Document& document, const Object& shape, const Instance& mesh,
                     const std::vector<double>& masks) {
  const std::vector<int> points = document.integers(shape["Indexes"]);
  const std::vector<double> offsets = document.numbers(shape["Vertices"]);
  const auto is_point = [&](int point) { return point >= 0 && point < mesh.points.cols(); };
  if (offsets.size() != 3 * points.size() || !std::ranges::all_of(points, is_point)) {
    document.refuse(fmt::format("the blend shape \"{}\" does not fit the points of \"{}\"",
                                printable(shape.name), printable(mesh.model->name)));
  }
  std::map<int, Vec3> moves;
  for (std::size_t k = 0; k < points.size(); ++k) {
    const double mask = masks.size() == points.size() ? masks[k] / 100 : 1;
    const Vec3 move = mask * (mesh.to_scene.linear() * Vec3(&offsets[3 * k]));
    if (!move.isZero(0)) moves[mesh.first_point + points[k]] = move;
  }
  Morph morph{.offsets = Points(3, std::ssize(moves))};
  morph.points.reserve(moves.size());
  for (const auto& [point, move] : moves) {
    morph.offsets.col(std::ssize(morph.points)) = move.cast<float>();
    morph.points.push_back(point);
  }
  return morph;
}

/// Evenly spaced, unless the file lists one for each shape, and they differ from 0 and each other.
std::vector<double> full_percents_of(std::vector<double> listed, std::size_t count) {
  const auto is_usable = [](double percent) { return std::isnormal(percent); };
  if (listed.size() == count && std::ranges::all_of(listed, is_usable) &&
      std::set(listed.begin(), listed.end()).size() == count)
    return listed;
  listed.resize(count);
  for (std::size_t k = 0; k < count; ++k)
    listed[k] = 100 * static_cast<double>(k + 1) / static_cast<double>(count);
  return listed;
}

}  // namespace

// The weight falls to 0 at the shapes on either side, of which the base mesh is one, at 0.
double Slider::weight_at(int shape, double at_percent) const {
  const double own = full_percents[shape];
  double below = own > 0 ? 0 : -HUGE_VAL;
  double above = own < 0 ? 0 : HUGE_VAL;
  for (const double other : full_percents) {
    if (other < own) below = std::max(below, other);
    if (other > own) above = std::min(above, other);
  }
  // Past the last shape at either end, the last two carry on as they were going.
  const bool is_rising = std::isinf(above) || (at_percent < own && !std::isinf(below));
  const double side = is_rising ? below : above;
  const double weight = (at_percent - side) / (own - side);
  const auto [least, most] = std::ranges::minmax(full_percents);
  const bool is_end = side == std::min(least, 0.0) || side == std::max(most, 0.0);
  return is_end ? weight : std::max(weight, 0.0);
}

void read_shapes(Document& document, const Instance& mesh, std::vector<Slider>& sliders,
                 std::vector<Morph>& morphs) {
  const std::vector<const Object*> deformers = mesh.geometry->sources_of("Deformer", "BlendShape");
  // Blender has no in-betweens, and stores a mask where others store their percents.
  const bool has_masks = !deformers.empty() && document.is_made_by("Blender");
  for (const Object* deformer : deformers) {
    for (const Object* channel : deformer->sources_of("Deformer", "BlendShapeChannel")) {
      const std::vector<const Object*> shapes = channel->sources_of("Geometry", "Shape");
      const auto count = static_cast<double>(shapes.size());
      document.claim(sizeof(Morph) * (1 + count * count));
      if (shapes.empty()) continue;
      std::vector<double> percents = document.numbers((*channel)["FullWeights"]);
      const std::vector<double> masks =
          has_masks ? std::exchange(percents, {}) : std::vector<double>();
      const Slider& slider = sliders.emplace_back(
          Slider{channel, channel->number("DeformPercent", (*channel)["DeformPercent"].number()),
                 static_cast<int>(morphs.size()), full_percents_of(percents, shapes.size())});
      // Maya puts the deformer's name first.
      const bool has_prefix = channel->name.starts_with(deformer->name + '.') && !has_masks;
      std::string name = channel->name.substr(has_prefix ? deformer->name.size() + 1 : 0);
      if (name.empty()) name = fmt::format("morph_{}", morphs.size());
      const double last = std::ranges::max(slider.full_percents);
      for (int k = 0; k < std::ssize(shapes); ++k) {
        Morph& morph = morphs.emplace_back(morph_of_shape(document, *shapes[k], mesh, masks));
        const double percent = slider.full_percents[k];
        morph.name = printable(percent == last ? name : fmt::format("{}_{:g}", name, percent));
        morph.weight = slider.weight_at(k, slider.percent);
      }
    }
  }
}

}  // namespace sinew::formats::fbx
