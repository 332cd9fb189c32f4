#include <fmt/format.h>

#include <algorithm>

#include "client/farm/quoting.h"
#include "client/farm/submission.h"

namespace sinew::farm {
namespace {

constexpr const char* kOpenJdTemplate = R"({{
  "specificationVersion": "jobtemplate-2023-09",
  "name": {name},
  "steps": [{steps}]
}}
)";

constexpr const char* kOpenJdStep = R"({{
    "name": "{name}",{dependency}
    "hostRequirements": {{
      "amounts": [{{ "name": "amount.worker.vcpu", "min": {cores} }}{memory}],
      "attributes": [{{ "name": "attr.worker.os.family", "anyOf": ["linux"] }}]
    }},
    "parameterSpace": {{
      "taskParameterDefinitions": [{{ "name": "Index", "type": "INT", "range": "0-{last}" }}]
    }},
    "script": {{
      "actions": {{
        "onRun": {{
          "command": "/bin/sh",
          "args": ["{{{{Task.File.Script}}}}", "{{{{Task.Param.Index}}}}"],
          "cancelation": {{ "mode": "NOTIFY_THEN_TERMINATE", "notifyPeriodInSeconds": 10 }}
        }}
      }},
      "embeddedFiles": [{{ "name": "Script", "type": "TEXT", "data": {script} }}]
    }}
  }})";

/// A job's name is a template too, and has no way to escape a brace.
std::string openjd_name(const std::string& name) {
  std::string plain = name.empty() ? "sinew" : name.substr(0, 128);
  std::ranges::replace_if(
      plain, [](unsigned char c) { return c < ' ' || c > '~' || c == '{' || c == '}'; }, '_');
  return json_string(plain);
}

}  // namespace

std::vector<formats::OutputFile> openjd_files(const Submission& submission) {
  Words steps;
  steps.reserve(submission.stages.size());
  std::string dependency;
  for (const Stage& stage : submission.stages) {
    const std::string script =
        fmt::format("{}\nexec \"$@\"\n", fmt::join(choose_task(submission, stage, "1"), "\n"));
    steps.push_back(fmt::format(
        fmt::runtime(kOpenJdStep), fmt::arg("name", stage.name), fmt::arg("dependency", dependency),
        fmt::arg("cores", std::max(submission.cores, 1)),
        fmt::arg("memory", submission.memory_mb > 0
                               ? fmt::format(R"(, {{ "name": "amount.worker.memory", "min": {} }})",
                                             submission.memory_mb)
                               : ""),
        fmt::arg("last", stage.tasks.size() - 1), fmt::arg("script", json_string(script))));
    dependency = fmt::format("\n    \"dependencies\": [{{ \"dependsOn\": \"{}\" }}],", stage.name);
  }
  return {
      {"template.json",
       fmt::format(fmt::runtime(kOpenJdTemplate), fmt::arg("name", openjd_name(submission.name)),
                   fmt::arg("steps", fmt::to_string(fmt::join(steps, ", "))))}};
}

}  // namespace sinew::farm
