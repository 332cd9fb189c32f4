#include "client/formats/alembic/shots.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "client/formats/alembic/archive/archive_writer.h"
#include "client/formats/alembic/reading/attributes.h"
#include "client/formats/alembic/reading/scene.h"
#include "client/formats/formats.h"
#include "core/geometry/errors.h"

namespace sinew::formats {
namespace alembic {
namespace {

/// Puts the kept samples of an old archive into the trees of a new one.
class Extension {
 public:
  Extension(const std::filesystem::path& path, const std::filesystem::path& added,
            std::span<const double> added_frames, std::span<const double> kept)
      : old_(path),
        new_(read_archive(added)),
        rate_(stated_rate(new_).value_or(old_.rate())),
        added_count_(added_frames.size()),
        added_times_(TimeSampling::of_frames(added_frames, rate_)),
        file_(path, /*streams=*/true) {
    for (const double frame : kept) is_added_[frame] = false;
    for (const double frame : added_frames) is_added_[frame] = true;
    std::vector<double> frames;
    frames.reserve(is_added_.size());
    for (const auto& [frame, is_added] : is_added_) frames.push_back(frame);
    sampling_ = std::make_shared<const TimeSampling>(TimeSampling::of_frames(frames, rate_));
  }

  OutputFile finish() {
    Archive& old = old_.archive();
    if (old_.rate() != rate_) refuse("another frame rate");
    for (const char* key : {kUnitKey, kAxesKey}) {
      if (value_in(old.metadata, key) != value_in(new_.metadata, key))
        refuse("other units or axes");
    }
    if (!std::ranges::equal(old.top.children, new_.top.children, {}, &Object::name, &Object::name))
      refuse("other objects");
    join(&old.top, new_.top, true);
    new_.samplings = {sampling_};
    return file_.finish(new_);
  }

 private:
  [[noreturn]] void refuse(std::string_view difference) const {
    throw InputError(fmt::format(
        "{}: it has {} than the frames to be added to it. Choose another name, or delete it.",
        old_.archive().file->name(), difference));
  }

  /// Either may be null. In the frames of that one, an array is empty and a scalar holds.
  SampleList joined(const Property* old, const Property* added) {
    SampleList samples;
    for (const auto& [frame, is_added] : is_added_) {
      const Property* own = is_added ? added : old;
      const Property* other = is_added ? old : added;
      if (own == nullptr && other->form == Property::Form::kArray) {
        samples.push_back(file_.store(*other, ""));
        continue;
      }
      const Property& from = own != nullptr ? *own : *other;
      samples.push_back(file_.store(from, from.samples[from.bracket({frame, rate_}).before]));
    }
    return samples;
  }

  // `own` is the new archive's if `is_new`, and else a copy of `old`.
  void join(const Property* old, Property& own, bool is_new, bool is_in_shape) {
    if (old != nullptr &&
        (old->form != own.form || old->pod != own.pod || old->extent != own.extent ||
         value_in(old->metadata, "geoScope") != value_in(own.metadata, "geoScope")))
      refuse(fmt::format("another type of \"{}\"", printable(own.name)));
    if (own.form == Property::Form::kCompound) {
      is_in_shape = own.name != ".userProperties" &&
                    (is_in_shape || own.name == ".geom" || own.name == ".faceset");
      return join_children(old, own, [&](const Property* from, Property& to, bool is_in_new) {
        join(from, to, is_new && is_in_new, is_in_shape);
      });
    }
    if (old != nullptr && old->samples.count == 0) old = nullptr;
    // What a write-back copied from its source, such as a camera, keeps its own times.
    const bool follows_shot =
        is_new ? (own.samples.count == added_count_ && own.times() == added_times_) ||
                     (!own.samples.changes() && old != nullptr && old->samples.changes())
               : is_in_shape;
    if (!follows_shot || own.samples.count == 0) return;
    own.samples = joined(old, is_new ? &own : nullptr);
    own.sampling = sampling_;
  }

  void join(const Object* old, Object& own, bool is_new) {
    if (old != nullptr && value_in(old->metadata, "schema") != value_in(own.metadata, "schema"))
      refuse("other objects");
    join(old != nullptr ? &old->properties : nullptr, own.properties, is_new, false);
    join_children(old, own, [&](const Object* from, Object& to, bool is_in_new) {
      join(from, to, is_new && is_in_new);
    });
  }

  /// Pairs them by name, and gives `own` a copy of those that only `old` has.
  template <class Node, class Join>
  static void join_children(const Node* old, Node& own, const Join& join_pair) {
    std::map<std::string, const Node*> unpaired;
    if (old != nullptr) {
      for (const Node& child : old->children) unpaired.emplace(child.name, &child);
    }
    for (Node& child : own.children) {
      const auto pair = unpaired.extract(child.name);
      join_pair(pair ? pair.mapped() : nullptr, child, true);
    }
    for (const auto& [name, child] : unpaired)
      join_pair(child, own.children.emplace_back(*child), false);
  }

  Scene old_;
  Archive new_;
  double rate_;
  std::size_t added_count_;
  TimeSampling added_times_;
  ArchiveWriter file_;
  std::map<double, bool> is_added_;  // For each frame of the result.
  std::shared_ptr<const TimeSampling> sampling_;
};

}  // namespace
}  // namespace alembic

bool is_alembic(const std::filesystem::path& path) { return extension_of(path) == ".abc"; }

std::vector<double> alembic_frames(const std::filesystem::path& path) {
  const alembic::Scene scene(path);
  std::set<double> frames;
  for (const Kind kind : {Kind::kMesh, Kind::kCurves, Kind::kPoints})
    std::ranges::copy(scene.frames_of(kind), std::inserter(frames, frames.end()));
  return {frames.begin(), frames.end()};
}

OutputFile extend_alembic(OutputFile added, std::span<const double> added_frames,
                          std::span<const double> kept) {
  if (added.streamed)
    return alembic::Extension(added.path, added.streamed->draft_path(), added_frames, kept)
        .finish();
  const ScratchFolder folder;
  write_files({{folder / "added.abc", std::move(added.bytes)}});
  return alembic::Extension(added.path, folder / "added.abc", added_frames, kept).finish();
}

}  // namespace sinew::formats
