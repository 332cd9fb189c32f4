#include "client/cli/output/remedies.h"

#include <fmt/format.h>

#include <map>

#include "client/cpp/client.h"
#include "client/formats/files.h"
#include "client/job/job.h"
#include "core/geometry/errors.h"

namespace sinew::cli {
namespace {

std::set<std::string> command_options;
std::map<std::string, job::Placement> noted_placements;

std::string value_text(const Remedy::Setting& setting) {
  if (const auto* word = std::get_if<std::string>(&setting.value)) return *word;
  if (const auto* number = std::get_if<double>(&setting.value)) return fmt::to_string(*number);
  return fmt::to_string(fmt::join(std::get<std::array<double, 3>>(setting.value), ","));
}

std::string option_for(const Remedy& remedy, const std::string& field) {
  if (remedy.node.ends_with("_anatomy"))
    return fmt::format("--{}-{}", remedy.node.substr(0, remedy.node.rfind('_')), field);
  if (field == "tucks") return "--tuck";
  if (remedy.input.empty()) return field == "voxel_size" ? "--voxel" : "--" + field;
  return fmt::format("--{}-{}", remedy.input, field);
}

/// Empty unless the command has an option for every setting.
std::string as_options(const Remedy& remedy) {
  std::string given;
  std::string dropped;
  for (const Remedy::Setting& setting : remedy.settings) {
    const std::string option = option_for(remedy, setting.field);
    if (!command_options.contains(option)) return {};
    if (const std::string value = value_text(setting); value.empty()) {
      dropped += ' ' + option;
    } else if (value == "true") {
      given += ' ' + option;
    } else {
      given += fmt::format(" {}={}", option, value);
    }
  }
  return fmt::format(" Remedy: run it{}{}{}", given.empty() ? "" : " with" + given,
                     given.empty() || dropped.empty() ? "" : " and",
                     dropped.empty() ? "" : " without" + dropped);
}

std::string as_job_settings(const Remedy& remedy) {
  std::string options;
  for (const Remedy::Setting& setting : remedy.settings) {
    const std::string start = fmt::format(" --set {}.{}", remedy.node, setting.field);
    if (const auto* vector = std::get_if<std::array<double, 3>>(&setting.value)) {
      for (int k = 0; k < 3; ++k) options += fmt::format("{}.{}={}", start, "xyz"[k], (*vector)[k]);
    } else {
      options += fmt::format("{}={}", start, value_text(setting));
    }
  }
  return fmt::format(" Remedy: set these in the job, or run it with{}", options);
}

std::string with_remedy(const std::string& text, Remedy remedy) {
  const auto placement = noted_placements.find(remedy.node);
  if (!remedy.input.empty()) {
    if (placement == noted_placements.end()) return text;  // A packed job has no files to place.
    remedy = job::restated(remedy, placement->second);
  }
  if (remedy.settings.empty()) return text;
  return text + formats::printable(command_options.contains("--set") ? as_job_settings(remedy)
                                                                     : as_options(remedy));
}

}  // namespace

void note_options(std::set<std::string> names) { command_options = std::move(names); }

void note_inputs(const job::Inputs& inputs) {
  for (const auto& [node, placement] : inputs.placements) noted_placements[node] = placement;
}

std::string worded(const std::exception& error) {
  const auto* fault = dynamic_cast<const InputError*>(&error);
  if (fault == nullptr || fault->remedy() == nullptr) return error.what();
  return with_remedy(error.what(), *fault->remedy());
}

client::Frame worded_summary(const client::Frame& frame) {
  const auto word = [&](std::string& text) {
    const auto found = frame.remedies.find(text);
    if (found != frame.remedies.end()) text = with_remedy(text, found->second);
  };
  client::Frame summary{frame.time, {}, frame.figures, frame.warnings, frame.version};
  for (std::string& warning : summary.warnings) word(warning);
  for (v1::Figure& figure : summary.figures) {
    if (figure.has_advice()) word(*figure.mutable_advice());
  }
  return summary;
}

}  // namespace sinew::cli
