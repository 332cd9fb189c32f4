#pragma once

#include <map>
#include <string>

#include "client/cpp/rig.h"
#include "client/formats/usd.h"
#include "client/job/timing.h"
#include "wire/playback.h"

namespace sinew::job {

/// One file may be read in several ways, so it is read as what a node takes from it.
enum class Use { kPlain, kGlsl, kCheckpoint, kCharacter, kSurfaces };

/// By node name. A node that is not listed has a plain use.
[[nodiscard]] std::map<std::string, Use> uses_of_nodes(const v1::Rig& rig);

[[nodiscard]] Kind preferred_kind(const v1::File& file);

/// The range that the stage declares, widened to its samples, if what was read of it moves.
[[nodiscard]] std::optional<wire::FrameSpan> frames_of_stage(const formats::UsdSamples& read);

/// Throws InputError if the node has a field that means nothing for this use of its file.
void require_fields_used(const v1::File& file, Use use);

/// Those of an OBJ or USD file, if it has any.
[[nodiscard]] std::optional<Nurbs> find_nurbs(const std::string& path, const std::string& prim,
                                              formats::Warnings& warnings);

/// Reads `path`, which is the file's own or one of its frames, in the space that it is stored in.
/// A moving character from USD fills in `timing`.
[[nodiscard]] Value read_value(const v1::File& file, const std::string& path, Use use,
                               formats::Warnings& warnings, Timing* timing = nullptr);

}  // namespace sinew::job
