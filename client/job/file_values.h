#pragma once

#include <map>
#include <string>

#include "client/cpp/rig.h"
#include "client/formats/format.h"
#include "client/job/timing.h"
#include "wire/playback.h"

namespace sinew::job {

/// One file may be read in several ways, so it is read as what a node takes from it.
enum class Use { kPlain, kGlsl, kCheckpoint, kCharacter, kSurfaces };

/// By node name. A node that is not listed has a plain use.
[[nodiscard]] std::map<std::string, Use> uses_of_nodes(const v1::Rig& rig);

/// Moves what follows the colon in `FILE:PARTS` or `FILE.usd:/Prim` to its own field, and the
/// same for an animation's `FILE:CLIP`.
void split_selection(v1::File& file);

/// `path` is the file's own, or one of its frames.
[[nodiscard]] formats::Source source_of(const v1::File& file, const std::string& path);

/// Whether one file of its format holds a sample for each frame, as USD does, and those are played.
[[nodiscard]] bool holds_samples(const v1::File& file);
/// Whether its format has clips or it has an animation, so that it plays only as a character.
[[nodiscard]] bool holds_clips(const v1::File& file);

[[nodiscard]] Kind preferred_kind(const v1::File& file);

/// The range that the stage declares, widened to its samples, if what was read of it moves.
[[nodiscard]] std::optional<wire::FrameSpan> frames_of_stage(const formats::Samples& read);

/// Throws InputError if the node has a field that means nothing for this use of its file.
void require_fields_used(const v1::File& file, Use use);

/// Those of an OBJ or USD file, if it has any.
[[nodiscard]] std::optional<Nurbs> find_nurbs(const std::string& path, const std::string& prim,
                                              formats::Warnings& warnings);

/// Reads `path`, which is the file's own or one of its frames, in the space that it is stored in.
/// A moving character from USD fills in `timing`.
[[nodiscard]] Value read_value(const v1::File& file, const std::string& path, Use use,
                               formats::Warnings& warnings, Timing* timing = nullptr);

/// What `path` holds beside its geometry. An animation takes the place of its clips.
[[nodiscard]] formats::Asset read_asset(const v1::File& file, const std::string& path,
                                        formats::Warnings& warnings);

}  // namespace sinew::job
