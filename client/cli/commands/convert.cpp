#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "client/cli/commands/contents.h"
#include "client/cli/inputs.h"
#include "client/cli/output/console.h"
#include "client/cli/output/frame_store.h"
#include "client/cli/output/names.h"
#include "client/cli/output/results.h"
#include "client/cli/session.h"
#include "client/formats/motion.h"
#include "client/formats/reading.h"
#include "client/job/animation.h"
#include "client/job/file_values.h"
#include "client/job/frames.h"
#include "core/geometry/errors.h"

namespace sinew::cli {
namespace {

class Conversion {
 public:
  explicit Conversion(const ConvertArguments& arguments)
      : arguments_(arguments),
        file_(file_message(arguments.input, v1::Geometry::KIND_UNSPECIFIED, arguments.from)),
        name_(formats::printable(arguments.input)),
        format_(formats::format_of(arguments.output)),
        is_sequence_(!arguments.frames.empty() && job::has_frame_mark(file_.path())) {
    require_extension("OUT", arguments.output, formats::writable_extensions());
    choose_clip(file_, arguments.clip);
    require_clip_used();
    if (!arguments.frames.empty()) frames_ = parse_frames_option(arguments.frames);
    contents_ = read_contents(file_, path_at(frames_.front()), warnings_);
    choose_spaces();
    if (to_.meters_per_unit && !from_.meters_per_unit)
      throw UsageError(name_ + " does not declare its units. Give them with --from-units.");
    require_no_pose_undone();
  }

  ExitCode run() {
    const bool is_whole = arguments_.frames.empty() && arguments_.kind.empty() &&
                          arguments_.stitch.empty() && !job::has_frame_mark(arguments_.output);
    if (is_whole && copy()) return ExitCode::kDone;
    choose_parts();
    const std::optional<formats::TimedCharacter>& rig = contents_.asset.rig;
    const bool keeps_rig = is_whole && rig && format_.holds_rigs && contents_.kinds.size() == 1 &&
                           contents_.kinds[0].kind == rig->character.mesh.kind;
    if (!keeps_rig) choose_frames();
    // Its frames are written, or `choose_frames` has said that they are not.
    if (is_timed_ || (!keeps_rig && !contents_.frames.empty()))
      formats::erase_extras(contents_.asset.extras, formats::kMotion);
    if (keeps_rig || is_timed_) require_playable();
    require_frames_covered();
    warn_of_lost_space();
    FrameWriter writer(writer_options());
    Guard guard;
    guard.protect(Guard::Paths{job::animation_path(file_)});
    for (const double time : frames_) guard.protect(Guard::Paths{path_at(time)});
    FrameStore store(guard, writer, store_options());
    Results results;
    const auto take = [&](double time, std::vector<Value> parts) {
      std::map<std::string, Value> named;
      for (std::size_t k = 0; k < parts.size(); ++k) {
        job::bring_into(parts[k], file_, from_, to_);
        named[part_names()[k]] = std::move(parts[k]);
      }
      client::Frame frame{.time = time};
      std::ranges::for_each(store.add(frame, writer.add(time, std::move(named), warnings_)),
                            print_written);
      results.add(fmt::format("frame {}", time), frame, {});
    };
    if (rig && keeps_rig) {
      take(1, {rig->character});
    } else {
      read_frames(writer.frames(), take);
    }
    std::ranges::for_each(store.finish(writer.finish(warnings_), warnings_), print_written);
    drop_repeats_between_frames(writer);
    print_warnings(warnings_);
    return results.exit_code();
  }

 private:
  using Take = std::function<void(double, std::vector<Value>)>;

  void require_clip_used() const {
    const ClipArguments& clip = arguments_.clip;
    if (!clip.animation.empty() && is_sequence_)
      throw UsageError("--animation is for one file, with a skeleton. Leave it out.");
    if (clip.animation.empty() && (!clip.name.empty() || clip.loops) && !job::holds_clips(file_))
      throw UsageError("--clip and --loop are for a glTF or FBX file. Leave them out.");
    if (clip.loops && arguments_.frames.empty())
      throw UsageError("--loop needs --frames, to say how long it goes on.");
  }

  void choose_spaces() {
    const auto faces_up = [](const job::Space& space) {
      return space.forward &&
             std::abs(space.forward->dot(space.up.value_or(Vec3::UnitY()))) >= 1e-6;
    };
    const auto require_upright = [&](const job::Space& space, std::string_view side) {
      if (!faces_up(space)) return;
      throw InputError(
          fmt::format("{0}: it cannot stand along {1} and face {2}. Give --{3}-up too, or another "
                      "--{3}-forward.",
                      name_, axis_name(space.up.value_or(Vec3::UnitY())),
                      axis_name(space.forward.value_or(Vec3::UnitZ())), side));
    };
    from_ = job::stated_space(file_).or_else(contents_.space);
    require_upright(from_, "from");
    const job::Space wanted = job::stated_space(file_message({}, {}, arguments_.to));
    to_ = wanted.or_else(from_);
    if (faces_up(to_) && format_.space == formats::Format::Space::kMetresYUp)
      to_.up = Vec3::UnitY();
    require_upright(to_, "to");
    if (wanted.forward) from_.forward = from_.axes().forward;  // Or it would only be relabelled.
  }

  /// What is said of one frame's file is not said again of the next.
  void drop_repeats_between_frames(const FrameWriter& writer) {
    std::map<std::string, int> sequences;  // By each file's name.
    for (const double time : frames_) {
      int sequence = 0;
      sequences[formats::printable(path_at(time))] = sequence;
      for (const std::filesystem::path& path : writer.paths_of(time))
        sequences[formats::printable(path.string())] = ++sequence;
    }
    std::set<std::pair<int, std::string>> told;
    const auto is_repeat = [&](const std::string& warning) {
      for (std::size_t end = warning.find(": "); end != std::string::npos;
           end = warning.find(": ", end + 1)) {
        if (const auto file = sequences.find(warning.substr(0, end)); file != sequences.end())
          return !told.emplace(file->second, warning.substr(end)).second;
      }
      return false;
    };
    std::erase_if(warnings_, is_repeat);
  }

  /// A reader gives the rig of any file, but refuses a character that would play wrongly.
  void require_playable() {
    if (!job::holds_clips(file_) || !contents_.asset.rig) return;
    formats::Warnings ignored;
    if (file_.animation().empty())
      std::ignore = job::read_value(file_, path_at(frames_.front()), job::Use::kCharacter, ignored);
    if (arguments_.clip.loops) job::warn_of_open_loop(contents_.asset.rig->character, warnings_);
  }

  /// False unless the output has the input's format, and can keep all of it.
  bool copy() {
    formats::Warnings warnings;
    std::optional<formats::Clip> clip;
    if (!file_.animation().empty()) clip = contents_.asset.clips.front();
    std::optional<formats::OutputFile> file = formats::copy_within_format(
        {job::source_of(file_, file_.path()), job::change_between(file_, from_, to_), to_.axes(),
         to_.meters_per_unit, clip},
        {arguments_.output, warnings, arguments_.as_text});
    if (!file) return false;
    Guard guard;
    guard.protect(Guard::Paths{file_.path(), job::animation_path(file_)});
    guard.write({std::move(*file)});
    // What the reader had to leave out is in the copy, so its warnings do not apply.
    // What it says of an animation still does.
    const std::string animation = formats::printable(job::animation_path(file_)) + ": ";
    std::erase_if(warnings_, [&](const std::string& own) { return !own.starts_with(animation); });
    std::ranges::move(warnings, std::back_inserter(warnings_));
    warn_of_lost_space();
    print_warnings(warnings_);
    return true;
  }

  [[nodiscard]] FrameWriter::Options writer_options() const {
    FrameWriter::Options options{
        arguments_.output,
        part_names(),
        frames_,
        arguments_.stitch,
        {{}, to_.meters_per_unit, contents_.frames_per_second, arguments_.as_text},
        /*is_still=*/!is_timed_};
    const formats::Asset& asset = contents_.asset;
    const auto origin = std::make_shared<const formats::Origin>(
        formats::Origin{.source = job::source_of(file_, path_at(frames_.front())),
                        .asset = asset,
                        .is_written_back = false,
                        .is_posed = is_timed_,
                        .placing = job::change_between(file_, from_, to_),
                        .start_frame = asset.rig ? asset.rig->start_frame : 1});
    for (const std::string& output : options.outputs) options.origins[output] = origin;
    return options;
  }

  [[nodiscard]] std::string path_at(double time) const {
    return is_sequence_ ? job::frame_path(file_.path(), time) : file_.path();
  }

  [[nodiscard]] std::vector<std::string> part_names() const {
    if (contents_.nurbs) return {"surfaces"};
    std::vector<std::string> names(contents_.kinds.size());
    std::ranges::transform(contents_.kinds, names.begin(), kind_name, &Geometry::kind);
    return names;
  }

  void choose_parts() {
    std::vector<Geometry>& parts = contents_.kinds;
    const std::vector<std::string> names = part_names();
    std::string kind = arguments_.kind;
    if (!kind.empty() && std::ranges::count(names, kind) == 0) {
      throw InputError(fmt::format("{}: it holds no {}, only {}. Leave --kind out.", name_, kind,
                                   fmt::join(names, " and ")));
    }
    if (kind.empty()) {
      if (names.size() == 1 || format_.open_scene != nullptr) return;
      const std::string extension = formats::extension_of(arguments_.output);
      const bool is_hair = extension == ".hair" || extension == ".tfx";
      kind = is_hair && std::ranges::count(names, "curves") > 0 ? "curves" : names.front();
      warnings_.push_back(
          fmt::format("{}: it holds {}, and only its {} is written. Choose with --kind.", name_,
                      fmt::join(names, " and "), kind));
    }
    std::erase_if(parts, [&](const Geometry& part) { return kind_name(part.kind) != kind; });
  }

  void choose_frames() {
    is_timed_ = !arguments_.frames.empty();
    if (is_timed_ || contents_.frames.empty()) return;
    is_timed_ = format_.open_scene != nullptr || job::has_frame_mark(arguments_.output);
    if (is_timed_) {
      frames_ = contents_.frames;
    } else {
      warnings_.push_back(
          name_ +
          ": it moves, and one pose is written. For every frame, put #### in the output's name.");
    }
  }

  /// Oblique axes are those of a tilted head. A turn from them would take its pose out.
  void require_no_pose_undone() const {
    const auto is_oblique = [](const Vec3& axis) { return axis.cwiseAbs().maxCoeff() < 1 - 1e-12; };
    const Axes axes = from_.axes();
    const bool is_turned = !job::turn_between(from_, to_).isIdentity(0);
    if ((is_turned && (is_oblique(axes.up) || is_oblique(axes.forward))) ||
        (formats::is_gltf(arguments_.output) && is_oblique(axes.up))) {
      throw InputError(name_ +
                       ": its axes are those of a tilted head, so they do not say how its scene "
                       "stands. Give that with --from-up and --from-forward.");
    }
  }

  void require_frames_covered() const {
    if (is_sequence_ || arguments_.frames.empty() || !contents_.span || arguments_.clip.loops)
      return;
    wire::require_covered(name_, *contents_.span, frames_,
                          job::holds_clips(file_) ? "Ask for frames that it has, or add --loop."
                                                  : "Ask for frames that it has.");
  }

  /// The input is known by its name alone, so no frame counts as made already.
  [[nodiscard]] FrameStore::Options store_options() const {
    v1::File source = file_;
    source.clear_path();
    const std::string setup =
        hash_of_texts({std::filesystem::weakly_canonical(std::filesystem::absolute(file_.path())),
                       source.SerializeAsString(),
                       file_message({}, {}, arguments_.to).SerializeAsString(), arguments_.kind});
    const auto recipe = [](double /*time*/, const std::string& /*version*/) {
      return kUnknownRecipe;
    };
    return {.setup = setup, .recipe = recipe, .is_part = !arguments_.frames.empty()};
  }

  void warn_of_lost_space() {
    if (format_.space != formats::Format::Space::kUnstated) return;
    const Vec3 up = to_.axes().up;
    if (up != Vec3::UnitY() && arguments_.to.up.empty()) {
      warnings_.push_back(fmt::format(
          "{}: the output cannot say that {} is up. --to-up y turns it.", name_, axis_name(up)));
    }
    if (to_.meters_per_unit.value_or(1) != 1 && arguments_.to.units.empty()) {
      warnings_.push_back(
          fmt::format("{}: the output cannot say that its unit is {:g} m. --to-units m scales it.",
                      name_, to_.meters_per_unit.value_or(1)));
    }
  }

  void read_frames(const std::vector<double>& times, const Take& take) {
    if (is_timed_ && !is_sequence_ && job::holds_samples(file_)) return read_samples(times, take);
    if (is_timed_ && !is_sequence_ && contents_.asset.rig)
      return pose(*contents_.asset.rig, times, take);
    for (const double time : times) {
      if (contents_.nurbs) {
        take(time, {read_contents(file_, path_at(time), warnings_).nurbs.value_or(Nurbs{})});
        continue;
      }
      std::vector<Value> parts(contents_.kinds.begin(), contents_.kinds.end());
      for (std::size_t k = 0; k < parts.size() && is_sequence_; ++k) {
        v1::File frame = file_;
        frame.set_kind(
            static_cast<v1::Geometry::Kind>(static_cast<int>(contents_.kinds[k].kind) + 1));
        parts[k] = job::read_value(frame, path_at(time), job::Use::kPlain, warnings_);
      }
      take(time, std::move(parts));
    }
  }

  /// A few at a time, so that a long shot is never in memory whole.
  void read_samples(const std::vector<double>& times, const Take& take) {
    constexpr std::ptrdiff_t kBytesAtOnce = 256 << 20;
    std::ptrdiff_t bytes = 1;
    for (const Geometry& part : contents_.kinds)
      bytes += static_cast<std::ptrdiff_t>(part.byte_size());
    const std::ptrdiff_t at_once = std::clamp<std::ptrdiff_t>(kBytesAtOnce / bytes, 1, 24);
    for (std::ptrdiff_t first = 0; first < std::ssize(times); first += at_once) {
      const std::vector some(times.begin() + first,
                             times.begin() + std::min(first + at_once, std::ssize(times)));
      std::vector<std::vector<Value>> frames(some.size());
      for (const Geometry& part : contents_.kinds) {
        auto read =
            formats::read_samples(job::source_of(file_, file_.path()), part.kind, some, warnings_);
        for (std::size_t k = 0; k < some.size(); ++k)
          frames[k].emplace_back(std::move(read.samples[k]));
      }
      for (std::size_t k = 0; k < some.size(); ++k) take(some[k], std::move(frames[k]));
    }
  }

  void pose(const formats::TimedCharacter& played, const std::vector<double>& times,
            const Take& take) const {
    client::Rig rig;
    const v1::Input input = rig.upload("character", played.character);
    rig.message.set_frames_per_second(contents_.frames_per_second);
    rig.node("character").mutable_upload()->set_outside(file_.outside());
    *rig.node("skinning").mutable_skinning()->mutable_character() = input;
    rig.add_output("mesh", client::input("skinning"));
    std::vector<double> from_one = times;  // In a rig, a clip starts in frame 1.
    for (double& time : from_one) time += 1 - played.start_frame;
    std::size_t next = 0;
    Session({}).client().bake(rig, {from_one}, [&](client::Frame frame) {
      take(times.at(next++), {std::move(frame.outputs.at("mesh"))});
    });
  }

  const ConvertArguments& arguments_;
  v1::File file_;
  std::string name_;
  const formats::Format& format_;  // Of the output.
  bool is_sequence_;
  bool is_timed_ = false;
  std::vector<double> frames_ = {1};
  formats::Warnings warnings_;
  Contents contents_;
  job::Space from_;
  job::Space to_;
};

}  // namespace

ExitCode convert(const ConvertArguments& arguments) { return Conversion(arguments).run(); }

}  // namespace sinew::cli
