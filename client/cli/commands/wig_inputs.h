#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "client/cli/inputs.h"
#include "client/cli/output/guard.h"
#include "client/cpp/client.h"
#include "client/cpp/wig_rig.h"

// What `wig refit` and `wig init` share.
namespace sinew::cli {

/// The node name of each hair file: "hair" if there is one, and else "hair-" and its stem.
[[nodiscard]] std::vector<std::string> layer_names(const std::vector<std::string>& files);

/// A rig of the source's files. Throws UsageError if the axes of either head are impossible.
[[nodiscard]] client::Rig source_files(const WigArguments& wig);

void add_target_files(client::Rig& rig, const WigArguments& wig, const std::string& target);

[[nodiscard]] client::WigMethod method_of(const WigArguments& wig);

/// Of the heads, the hair, and what steers the fit.
[[nodiscard]] std::vector<std::filesystem::path> input_paths(const WigArguments& wig);

/// Throws UsageError if there are several targets and the output does not hold {target}.
void require_target_mark(const WigArguments& wig);

/// Whether several layers go into one file, since its name does not tell them apart.
[[nodiscard]] bool gathers_layers(const WigArguments& wig);

/// Throws UsageError if they would, and its format holds only one.
void require_layers_apart(const WigArguments& wig);

[[nodiscard]] std::string refit_path(std::string_view pattern, const std::string& hair,
                                     const std::string& target);

/// Protects the inputs, and returns the results' paths. Throws UsageError unless each has a name of
/// its own, in a known format.
Guard::Paths claim_refits(Guard& guard, const WigArguments& wig, const SolveArguments& solve);

/// Of a rig's uploads, whatever their files are called.
[[nodiscard]] std::string hash_of_refit(const client::Rig& rig);

/// Throws InputError for a fault of the source or its hair, which every target would meet. `source`
/// has its uploads.
void require_sound_source(const client::Client& client, client::Rig source,
                          const std::vector<std::string>& layers);

/// For a rig that has its whole refit.
void set_tucking(client::Rig& rig, const WigArguments& wig);

}  // namespace sinew::cli
