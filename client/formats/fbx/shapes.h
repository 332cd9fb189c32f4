#pragma once

#include <vector>

#include "client/formats/fbx/instances.h"

namespace sinew::formats::fbx {

/// A BlendShapeChannel: one slider, which passes through its in-between shapes to its last.
struct Slider {
  const Object* channel = nullptr;
  double percent = 0;                 ///< Where no take says otherwise.
  int first_morph = 0;                ///< Each shape is a morph of its own.
  std::vector<double> full_percents;  ///< At which each shape shows alone.

  /// Of one of its shapes.
  [[nodiscard]] double weight_at(int shape, double at_percent) const;
};

/// Adds the blend shapes of a mesh that has its place in the scene.
void read_shapes(Document& document, const Instance& mesh, std::vector<Slider>& sliders,
                 std::vector<Morph>& morphs);

}  // namespace sinew::formats::fbx
