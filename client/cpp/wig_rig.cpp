#include "client/cpp/wig_rig.h"

#include "client/cpp/standard_rigs.h"

namespace sinew::client {

void add_wig_refit(Rig& rig, const std::vector<std::string>& layers, WigMethod method) {
  add_standard_rig(rig, "wig_refit",
                   {{"layers", layers}, {"landmark_method", method == WigMethod::kLandmarks}});
}

void add_wig_shaping(Rig& rig, const std::string& layer) {
  add_standard_rig(rig, "wig_shaping", {{"layer", layer}});
}

void add_render_hair(Rig& rig, const std::string& layer) {
  add_standard_rig(rig, "wig_render_hair", {{"layer", layer}});
}

void add_wig_preview(Rig& rig, const std::vector<std::string>& layers,
                     const std::string& source_caption, const std::string& target_caption) {
  add_standard_rig(
      rig, "wig_preview",
      {{"layers", layers}, {"source_caption", source_caption}, {"target_caption", target_caption}});
}

}  // namespace sinew::client
