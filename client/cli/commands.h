#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/parameters/tail.h"
#include "core/parameters/wrap.h"

namespace sinew::cli {

enum class ExitCode {
  kDone = 0,
  kUsage = 2,
  kBadInput = 3,
  kFailed = 4,
  kOutsideLimits = 5,
  kRetry = 75,
};

/// The arguments parse, but do not make sense together.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// How to reach a server. With no address, the command's own process serves.
struct ServerArguments {
  std::string address;
  std::string tls_authority;  ///< This and the next two are paths.
  std::string tls_certificate;
  std::string tls_key;
  double retry_seconds = 10;
  std::optional<double> timeout_seconds;
};

/// What every command that solves takes.
struct SolveArguments {
  ServerArguments server;
  int threads = 0;
  std::string report;
  std::string preview;
  std::string preview_attribute;
  std::string progress = "auto";
};

/// How to take one input, as in the message File. Empty means the default.
struct SpaceArguments {
  std::string up;
  std::string forward;
  std::string units;
  std::optional<double> scale;
  std::string mirror;
  std::vector<double> offset;
};

/// Which clip a character plays, and how.
struct ClipArguments {
  std::string animation;  ///< Another file, perhaps as FILE:CLIP.
  std::string name;
  bool loops = false;
};

/// What a user says of a character, in place of what would be found.
struct AnatomyArguments {
  std::vector<std::string> roles;  ///< Each is ROLE=PARTS.
  std::vector<double> head;
};

struct AnatomyCommand {
  std::string character;
  SpaceArguments space;
  AnatomyArguments stated;
  std::string landmarks;
  std::string output;
};

struct WigArguments {
  std::string source;
  std::vector<std::string> hair;
  std::vector<std::string> targets;
  SpaceArguments source_space;
  SpaceArguments hair_space;
  SpaceArguments target_space;
  std::string source_landmarks;
  std::string target_landmarks;  ///< This and the next may hold {target}.
  std::string target_scalp;
  AnatomyArguments source_anatomy;
  AnatomyArguments target_anatomy;
  double length = 1;
  bool tucks = false;
  std::string method = "curvenet";
  std::vector<std::string> submitted;  ///< For a farm's task: the hash of each target's inputs.
  std::string output;
};

/// The target's motion, and what only a saved job can use.
struct SetupArguments {
  std::string density;  ///< May hold {layer}.
  ClipArguments clip;   ///< Its animation may also be the target's own mesh, in motion.
  std::string frames;
};

struct WrapArguments {
  std::string source;
  std::string target;
  SpaceArguments source_space;
  SpaceArguments target_space;
  AnatomyArguments source_anatomy;
  AnatomyArguments target_anatomy;
  std::string source_landmarks;
  std::string target_landmarks;
  std::string source_curves;
  std::string target_curves;
  std::string source_mask;
  std::string target_mask;
  std::vector<std::string> masked;
  bool is_affine = false;
  bool snaps = false;
  double stiffness = parameters::Wrap::kStiffness.default_value;
  std::string output;
};

struct BlobArguments {
  std::string file;
  double bounds = 0;
  std::optional<double> voxel;
  std::string part;
  std::vector<std::string> uniforms;
  std::string frames;
  std::string output;
};

struct SkinArguments {
  std::string character;
  ClipArguments clip;
  SpaceArguments space;
  bool keeps_timing = false;
  std::optional<double> start_frame;
  std::optional<double> frames_per_second;
  std::string output;
};

struct TailArguments {
  std::string feather;
  SpaceArguments feather_space;
  int count = static_cast<int>(parameters::Tail::kCount.default_value);
  int layers = parameters::Tail::kLayerCount.default_value;
  std::string output;
};

struct RunArguments {
  std::string job;
  std::string frames;
  std::vector<std::string> outputs;
  std::vector<std::string> settings;
  std::string pattern;
  std::string checkpoint;
  std::string stitch;
  std::string submitted;  ///< The hash that a farm's task must find its inputs to have.
  std::string colon = "stagger";
  bool resumes = false;
  bool saves_checkpoints = false;
};

/// One use of an option, as a task can be given it again.
struct GivenOption {
  std::string name;
  std::optional<std::string> value;
  bool is_path = false;
};

struct SubmitArguments {
  std::string engine;
  std::string folder;
  bool is_dry_run = false;
  std::size_t chunk = 0;
  std::string name = "sinew";
  std::string program;
  std::vector<std::string> path_maps;
  int memory_mb = 0;
  int parallel = 0;
  std::optional<int> retries;
  std::vector<std::string> scheduler_options;
  std::string image;
  std::vector<std::string> volumes;
  std::string run_as;
  std::vector<GivenOption> given;  ///< To the command that is submitted.
};

struct ConvertArguments {
  std::string input;
  std::string output;
  std::string kind;
  std::string frames;
  ClipArguments clip;
  SpaceArguments from;
  SpaceArguments to;
  bool as_text = false;
  std::string stitch;
};

ExitCode wig_refit(const WigArguments& wig, const SolveArguments& solve);
ExitCode wig_refit_in_motion(const WigArguments& wig, const SetupArguments& setup,
                             const SolveArguments& solve);
ExitCode wig_init(const WigArguments& wig, const SetupArguments& setup,
                  const SolveArguments& solve);
ExitCode anatomy(const AnatomyCommand& command, const SolveArguments& solve);
ExitCode wrap(const WrapArguments& arguments, const SolveArguments& solve);
ExitCode blob_mesh(const BlobArguments& blob, const SolveArguments& solve);
ExitCode skin_init(const SkinArguments& skin, const SolveArguments& solve);
ExitCode tail_init(const TailArguments& tail, const SolveArguments& solve);
ExitCode run_job(const RunArguments& run, const SolveArguments& solve);
ExitCode submit_job(const SubmitArguments& submit, const RunArguments& run,
                    const SolveArguments& solve);
ExitCode submit_wigs(const SubmitArguments& submit, const WigArguments& wig,
                     const SolveArguments& solve);
ExitCode convert(const ConvertArguments& arguments);
ExitCode check(const std::string& file, bool as_json);
ExitCode ping(const ServerArguments& server);
/// A client keeps track of the assets itself.
ExitCode pack(const std::string& job_file, const std::string& folder, bool is_for_client);
/// For the Python package, which guards its own files. Makes the upload "value" of a job into the
/// file `output`, but stores that as `draft`. The job's output "asset", if any, is its origin,
/// and "wearer" the character to whose rig it is bound.
ExitCode unpack(const std::string& job_file, const std::string& output, const std::string& draft);
ExitCode example(const std::string& name, const std::string& folder);
[[nodiscard]] std::vector<std::string> example_names();

}  // namespace sinew::cli
