#include "client/cli/output/wearers.h"

#include <algorithm>

#include "client/formats/format.h"
#include "client/job/origins.h"
#include "core/wearing/wearer.h"

namespace sinew::cli {
namespace {

/// Binds any number of layers to one character.
class HairBinder {
 public:
  HairBinder(const formats::Origin& wearer, std::function<Geometry()> anatomy)
      : asset_{.rig = wearer.asset.rig,
               .clips = wearer.asset.clips,
               .still_seconds = wearer.asset.still_seconds},
        anatomy_(std::move(anatomy)) {
    change_space(asset_, wearer.placing);
  }

  std::optional<formats::Asset> bind(const Geometry& hair) {
    if (!asset_.rig) return std::nullopt;
    const formats::TimedCharacter& rig = *asset_.rig;
    if (!wearer_) wearer_.emplace(rig.character, anatomy_(), asset_.still_seconds);
    Character worn = wearer_->bind(hair);
    const auto moves_hair = [](const Morph& morph) { return !morph.points.empty(); };
    if (!rig.character.is_skinned() && worn.channels.empty() && asset_.clips.empty() &&
        std::ranges::none_of(worn.morphs, moves_hair))
      return std::nullopt;
    return formats::Asset{.rig = formats::TimedCharacter{std::move(worn), rig.start_frame,
                                                         rig.frames_per_second, rig.end_frame},
                          .clips = asset_.clips};
  }

 private:
  formats::Asset asset_;
  std::function<Geometry()> anatomy_;
  std::optional<Wearer> wearer_;
};

SharedOrigin bound_by(const std::shared_ptr<HairBinder>& binder, const SharedOrigin& hair) {
  auto origin =
      std::make_shared<formats::Origin>(hair ? *hair : formats::Origin{.is_written_back = false});
  origin->bind_to_wearer = [binder](const Geometry& own) { return binder->bind(own); };
  return origin;
}

/// The server still has it from the refit.
Geometry solved_anatomy(const client::Client& client, client::Rig rig, const std::string& node) {
  rig.message.clear_outputs();
  rig.add_output("anatomy", client::input(node));
  return std::get<Geometry>(std::move(client.solve(rig).outputs.at("anatomy")));
}

}  // namespace

SharedOrigin worn_by(const formats::Origin& wearer, std::function<Geometry()> anatomy,
                     const SharedOrigin& hair) {
  return bound_by(std::make_shared<HairBinder>(wearer, std::move(anatomy)), hair);
}

void add_wearers(Origins& origins, const std::string& path, const client::Client& client,
                 const client::Rig& rig, const job::Inputs& inputs) {
  if (!formats::format_of(path).holds_rigs) return;
  std::map<const v1::Node*, std::shared_ptr<HairBinder>> binders;
  for (auto& [output, origin] : origins) {
    const v1::Node* anatomy = job::anatomy_under(rig.message, output);
    if (anatomy == nullptr) continue;
    const auto [binder, is_new] = binders.try_emplace(anatomy);
    if (is_new) {
      formats::Warnings told_when_read;
      const SharedOrigin wearer = job::origin_of_upload(
          rig.message, anatomy->find_anatomy().mesh().node(), inputs, told_when_read);
      const auto solve = [&client, &rig, anatomy] {
        return solved_anatomy(client, rig, anatomy->name());
      };
      if (wearer && wearer->asset.rig)
        binder->second = std::make_shared<HairBinder>(*wearer, solve);
    }
    if (binder->second) origin = bound_by(binder->second, origin);
  }
}

}  // namespace sinew::cli
