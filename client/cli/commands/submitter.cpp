#include "client/cli/commands/submitter.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <regex>

#include "client/cli/output/console.h"
#include "client/cli/output/names.h"
#include "client/cli/output/outputs.h"
#include "client/formats/drafts.h"
#include "client/formats/programs.h"

namespace sinew::cli {
namespace {

constexpr std::size_t kUsualMostTasks = 1000;
constexpr std::size_t kUsualSlurmArraySize = 1001;
/// Each task is a line of its Job, and Kubernetes stores 1.5 MiB of an object.
constexpr std::size_t kMostKubernetesTasks = 5000;

std::pair<std::string, std::string> split_pair(const std::string& option, const std::string& text,
                                               const std::string& form) {
  const std::size_t at = text.find("=/");
  if (at == 0 || at == std::string::npos) {
    throw UsageError(fmt::format("{} {}: write it as {}, with a path that starts with /.", option,
                                 formats::printable(text), form));
  }
  return {text.substr(0, at), text.substr(at + 1)};
}

void require_engine_options(const SubmitArguments& submit) {
  const bool is_kubernetes = submit.engine == "kubernetes";
  if (is_kubernetes && (submit.image.empty() || submit.volumes.empty()))
    throw UsageError("Kubernetes needs --image, and a --volume that holds the files.");
  if (!is_kubernetes &&
      (!submit.image.empty() || !submit.volumes.empty() || !submit.run_as.empty()))
    throw UsageError("--image, --volume and --run-as are only for Kubernetes.");
  if (submit.engine == "openjd" &&
      (submit.parallel > 0 || submit.retries || !submit.scheduler_options.empty())) {
    throw UsageError(
        "An OpenJD template cannot hold --parallel, --retries or --scheduler-option. Give them to "
        "its scheduler.");
  }
}

void set_identity(const std::string& text, farm::Submission& plan) {
  static const std::regex form(R"((\d{1,10})(?::(\d{1,10}))?)");
  const auto is_id = [](const std::string& digits, int least) {
    return std::stoll(digits) >= least && std::stoll(digits) <= std::numeric_limits<int>::max();
  };
  std::smatch match;
  if (!std::regex_match(text, match, form) || !is_id(match[1], 1) ||
      (match[2].matched && !is_id(match[2], 0))) {
    throw UsageError(
        fmt::format("--run-as {}: write it as UID or UID:GID, in numbers. The user cannot be 0.",
                    formats::printable(text)));
  }
  plan.user = std::stoi(match[1]);
  if (match[2].matched) plan.group = std::stoi(match[2]);
}

void run_submit_script(const std::filesystem::path& script) {
  if (formats::run_program({"/bin/sh", std::filesystem::absolute(script)}) != 0) {
    throw std::runtime_error(fmt::format("{} failed, for the reason above. Mend that, and run it.",
                                         formats::printable(script.string())));
  }
}

/// The cluster's own MaxArraySize, or else Slurm's default.
std::size_t slurm_array_size() {
  const formats::ScratchFolder folder;
  // The shell says so if there is no scontrol here, and then the default holds.
  std::ignore = formats::run_program({"/bin/sh", "-c", "scontrol show config"}, folder / "log");
  std::ifstream log(folder / "log");
  const std::regex form(R"(MaxArraySize *= *([1-9]\d{0,8}))");
  std::smatch match;
  for (std::string line; std::getline(log, line);) {
    if (line.starts_with("MaxArraySize") && std::regex_match(line, match, form))
      return std::stoul(match[1]);
  }
  return kUsualSlurmArraySize;
}

void require_writable(const std::filesystem::path& output) {
  std::error_code error;
  std::filesystem::path folder = absolute(formats::link_target(output)).parent_path();
  while (!exists(folder, error) && folder.has_relative_path()) folder = folder.parent_path();
  if (!is_directory(output, error) && is_directory(folder, error) &&
      access(folder.c_str(), W_OK | X_OK) == 0)
    return;
  throw UsageError(fmt::format(
      "{} cannot be written: {}. Choose another name.", formats::printable(output.string()),
      is_directory(output, error)
          ? "it is a folder"
          : formats::printable(folder.string()) + " is no folder that you may write in"));
}

}  // namespace

Submitter::Submitter(const SubmitArguments& submit, const SolveArguments& solve)
    : submit_(submit), solve_(solve) {
  require_engine_options(submit);
  for (const std::string& pair : submit.path_maps) {
    const auto [here, there] = split_pair("--map-path", pair, "HERE=THERE");
    maps_[(std::filesystem::absolute(here) / "").lexically_normal()] =
        std::filesystem::path(there) / "";
  }
  for (const std::string& pair : submit.volumes) {
    const auto [claim, path] = split_pair("--volume", pair, "CLAIM=PATH");
    const std::string mount = (std::filesystem::path(path) / "").lexically_normal().parent_path();
    if (plan_.claims.try_emplace(mount, claim).first->second == claim) continue;
    throw UsageError(fmt::format("--volume: two claims are mounted at {}. Give each its own path.",
                                 formats::printable(mount)));
  }
  if (!submit.run_as.empty()) set_identity(submit.run_as, plan_);
}

std::size_t Submitter::chunk_size(std::size_t count, std::size_t usual) const {
  const auto size_for = [&](std::size_t tasks) { return (count - 1) / tasks + 1; };
  const std::size_t size =
      submit_.chunk > 0 ? submit_.chunk : std::max(usual, size_for(kUsualMostTasks));
  std::size_t most = submit_.engine == "kubernetes" ? kMostKubernetesTasks : count;
  // A dry run leaves the cluster alone, unless only its own limit could allow so many.
  if (submit_.engine == "slurm" && (!submit_.is_dry_run || size < size_for(kUsualSlurmArraySize)))
    most = slurm_array_size();
  if (size >= size_for(most) || submit_.chunk == 0) return std::max(size, size_for(most));
  throw UsageError(fmt::format(
      "--chunk {} makes {} tasks, and {} allows {}. Use --chunk {} or more.", size, size_for(size),
      submit_.engine == "slurm" ? "Slurm's MaxArraySize" : "the size of a Kubernetes Job", most,
      size_for(most)));
}

std::string Submitter::on_workers(const std::string& path) {
  if (path.starts_with('/')) return mapped(path);
  plan_.working_folder = mapped(std::filesystem::current_path());
  return path.starts_with('-') ? "./" + path : path;
}

const std::string* Submitter::mount_of(const std::filesystem::path& path) const {
  const std::string there = std::filesystem::path(mapped(absolute(path))).lexically_normal();
  for (const auto& [mount, claim] : plan_.claims) {
    if (there.starts_with((std::filesystem::path(mount) / "").string())) return &mount;
  }
  return nullptr;
}

void Submitter::expect_inputs(const Guard::Paths& inputs) {
  for (const auto& input : inputs) on_workers(input);
  if (plan_.claims.empty()) return;
  const auto stray =
      std::ranges::find_if(inputs, [&](const auto& path) { return mount_of(path) == nullptr; });
  if (stray == inputs.end()) return;
  print_warning(formats::printable(stray->string()) +
                " is in no --volume. Unless the image holds it, every task will fail.");
}

void Submitter::require_storage(const Guard::Paths& outputs) const {
  for (const auto& output : outputs) {
    if (output.empty()) continue;
    const std::string* mount = mount_of(output);
    if (!plan_.claims.empty() && mount == nullptr) {
      throw UsageError(fmt::format(
          "{} is in no --volume, so it would be lost with its pod. Write it in one, or say with "
          "--map-path where the pods see it.",
          formats::printable(mapped(absolute(output)))));
    }
    // A volume need not be mounted on this machine.
    if (std::error_code error; mount == nullptr || std::filesystem::exists(*mount, error))
      require_writable(output);
  }
}

std::filesystem::path Submitter::name_shot(const std::string& hash) {
  return shot_folder_ = std::filesystem::path(submit_.folder) / "shots" / hash.substr(0, 16);
}

farm::Stage& Submitter::add_stage(const std::string& name, farm::Words verb,
                                  std::set<std::string> left_out) {
  left_out.insert({"--report", "--preview", "--progress", "--threads"});
  farm::Words& words = plan_.stages.emplace_back(farm::Stage{name, std::move(verb)}).command;
  words.insert(words.begin(), program());
  for (const GivenOption& option : submit_.given) {
    if (left_out.contains(option.name)) continue;
    words.push_back(option.name);
    if (option.value) words.push_back(option.is_path ? on_workers(*option.value) : *option.value);
  }
  const char* usual_style = submit_.engine == "openjd" ? "openjd" : "lines";
  words.insert(words.end(),
               {"--progress", solve_.progress == "auto" ? usual_style : solve_.progress});
  return plan_.stages.back();
}

std::vector<SolveArguments> Submitter::add_summaries(farm::Stage& stage) {
  std::vector<SolveArguments> tasks(stage.tasks.size());
  for (const auto& [option, member] : {std::pair{"--report", &SolveArguments::report},
                                       std::pair{"--preview", &SolveArguments::preview}}) {
    const std::string& pattern = solve_.*member;
    if (pattern.empty()) continue;
    if (tasks.size() > 1 && pattern.find("{task}") == std::string::npos) {
      throw UsageError(fmt::format("{} must hold {{task}}, or {} tasks would write one file.",
                                   option, tasks.size()));
    }
    for (std::size_t k = 0; k < tasks.size(); ++k) {
      tasks[k].*member = fill_in(pattern, {{"{task}", fmt::to_string(k)}});
      stage.tasks[k].insert(stage.tasks[k].end(), {option, on_workers(tasks[k].*member)});
    }
  }
  return tasks;
}

void Submitter::submit(Guard& guard) {
  plan_.name = submit_.name;
  plan_.log_folder = mapped(std::filesystem::absolute(submit_.folder));
  plan_.cores = solve_.threads;
  plan_.memory_mb = submit_.memory_mb;
  plan_.parallel = submit_.parallel;
  plan_.retries = submit_.retries.value_or(3);
  plan_.scheduler_options = submit_.scheduler_options;
  plan_.image = submit_.image;
  std::vector<formats::OutputFile> files = submit_.engine == "slurm" ? farm::slurm_files(plan_)
                                           : submit_.engine == "openjd"
                                               ? farm::openjd_files(plan_)
                                               : farm::kubernetes_files(plan_);
  // The shot's own copies stay true when a later shot shares the folder.
  std::vector<formats::OutputFile> copies = files;
  for (formats::OutputFile& file : copies) file.path = shot_folder_ / file.path;
  for (formats::OutputFile& file : files) file.path = submit_.folder / file.path;
  guard.claim(paths_of(files));
  guard.write(std::move(copies));
  guard.store(std::move(files));
  if (!submit_.is_dry_run && submit_.engine != "openjd")
    run_submit_script(shot_folder_ / farm::kSubmitScript);
}

// By the longest folder that holds it.
std::string Submitter::mapped(const std::string& path) const {
  const std::string whole = path + '/';
  for (auto map = maps_.rbegin(); map != maps_.rend(); ++map) {
    if (whole.starts_with(map->first))
      return map->second + path.substr(std::min(map->first.size(), path.size()));
  }
  return path;
}

std::string Submitter::program() const {
  if (!submit_.program.empty()) return submit_.program;
  if (submit_.engine != "slurm") return "sinew";
  return mapped(std::filesystem::read_symlink("/proc/self/exe"));
}

}  // namespace sinew::cli
