#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "client/farm/quoting.h"
#include "client/farm/submission.h"

namespace sinew::farm {
namespace {

// The script is one argument a line, since Linux limits the length of each.
constexpr const char* kIndexedJob = R"({{
  "apiVersion": "batch/v1",
  "kind": "Job",
  "metadata": {{
    "generateName": "{name}-",
    "labels": {{ "app.kubernetes.io/name": "sinew-task" }}
  }},
  "spec": {{
    "completionMode": "Indexed",
    "completions": {tasks},
    "parallelism": {parallel},
    "backoffLimitPerIndex": {retries},
    "podFailurePolicy": {{
      "rules": [
        {{ "action": "Ignore", "onPodConditions": [{{ "type": "DisruptionTarget", "status": "True" }}] }},
        {{ "action": "FailIndex", "onExitCodes": {{ "operator": "In", "values": [2, 3, 4, 5] }} }}
      ]
    }},
    "template": {{
      "metadata": {{ "labels": {{ "app.kubernetes.io/name": "sinew-task" }} }},
      "spec": {{
        "restartPolicy": "Never",
        "automountServiceAccountToken": false,
        "securityContext": {{ "runAsNonRoot": true, {user}"seccompProfile": {{ "type": "RuntimeDefault" }} }},
        "volumes": [{volumes}],
        "containers": [{{
          "name": "sinew",
          "image": {image},
          "securityContext": {{ "allowPrivilegeEscalation": false, "capabilities": {{ "drop": ["ALL"] }} }},
          "resources": {{ "requests": {{ "cpu": "{cores}"{memory} }} }},
          "volumeMounts": [{mounts}],
          "command": ["/bin/sh", "-c", "eval \"$$*\"", "sinew"],
          "args": [
            {script}
          ]
        }}]
      }}
    }}
  }}
}}
)";

// Kubernetes has no order among Jobs. The wait outlasts five minutes without an answer.
constexpr const char* kWaitForJob = R"(echo "waiting for $job"
misses=0
while :; do
  if state=$({kubectl} get "$job" -o 'jsonpath={{.status.conditions[?(@.status=="True")].type}}'); then
    misses=0
  elif [ $((misses += 1)) -ge 60 ]; then
    echo "$job cannot be seen. Once it is complete, create the next Job from its .json." >&2
    exit 1
  fi
  case $state in
    *Complete*) break ;;
    *Failed*) echo "$job failed. Read its log." >&2; exit 1 ;;
  esac
  sleep 5
done
)";

/// Short enough to leave room for the stage, a random ending and a pod's index.
std::string dns_label(const std::string& name) {
  std::string label;
  for (const unsigned char c : name.substr(0, 32)) {
    if (std::isalnum(c) != 0) {
      label += static_cast<char>(std::tolower(c));
    } else if (!label.empty() && label.back() != '-') {
      label += '-';
    }
  }
  return label.empty() || label.back() == '-' ? label : label + '-';
}

/// Kubernetes expands $(NAME) in an argument, and reads $$ as $.
std::string container_argument(const std::string& text) {
  std::string doubled;
  for (const char c : text) doubled.append(c == '$' ? 2 : 1, c);
  return json_string(doubled);
}

std::string indexed_job(const Submission& submission, const Stage& stage) {
  Words script = choose_task(submission, stage, "JOB_COMPLETION_INDEX");
  script.emplace_back(R"(exec "$@")");
  std::ranges::transform(script, script.begin(), container_argument);
  // A pod that has one claim as two volumes never starts.
  std::map<std::string, std::size_t> volume_of_claim;
  Words volumes;
  Words mounts;
  for (const auto& [path, claim] : submission.claims) {
    const auto [volume, is_new] = volume_of_claim.try_emplace(claim, volumes.size());
    if (is_new) {
      volumes.push_back(fmt::format(
          R"({{ "name": "volume-{}", "persistentVolumeClaim": {{ "claimName": {} }} }})",
          volume->second, json_string(claim)));
    }
    mounts.push_back(fmt::format(R"({{ "name": "volume-{}", "mountPath": {} }})", volume->second,
                                 json_string(path)));
  }
  std::string identity;
  if (submission.user) identity += fmt::format(R"("runAsUser": {}, )", *submission.user);
  if (submission.group) identity += fmt::format(R"("runAsGroup": {}, )", *submission.group);
  const int tasks = static_cast<int>(stage.tasks.size());
  return fmt::format(
      fmt::runtime(kIndexedJob), fmt::arg("name", dns_label(submission.name) + stage.name),
      fmt::arg("tasks", tasks),
      fmt::arg("parallel", submission.parallel > 0 ? std::min(submission.parallel, tasks) : tasks),
      fmt::arg("retries", submission.retries), fmt::arg("image", json_string(submission.image)),
      fmt::arg("user", identity), fmt::arg("cores", std::max(submission.cores, 1)),
      fmt::arg("memory", submission.memory_mb > 0
                             ? fmt::format(R"(, "memory": "{}Mi")", submission.memory_mb)
                             : ""),
      fmt::arg("volumes", fmt::to_string(fmt::join(volumes, ", "))),
      fmt::arg("mounts", fmt::to_string(fmt::join(mounts, ", "))),
      fmt::arg("script", fmt::to_string(fmt::join(script, ",\n            "))));
}

}  // namespace

std::vector<formats::OutputFile> kubernetes_files(const Submission& submission) {
  Words words = submission.scheduler_options;
  words.insert(words.begin(), "kubectl");
  const std::string kubectl = shell_words(words);
  std::vector<formats::OutputFile> files;
  files.reserve(submission.stages.size() + 1);
  std::string submit = fmt::format("#!/bin/sh\nset -e\n{}\n", kShellPreamble);
  for (const Stage& stage : submission.stages) {
    if (!files.empty())
      submit += fmt::format(fmt::runtime(kWaitForJob), fmt::arg("kubectl", kubectl));
    submit += fmt::format(
        "job=$({} create -o name -f - <\"$(dirname -- \"$0\")/{}.json\")\n"
        "echo \"submitted {} as $job\"\n",
        kubectl, stage.name, stage.name);
    files.push_back({stage.name + ".json", indexed_job(submission, stage)});
  }
  files.push_back({kSubmitScript, submit});
  return files;
}

}  // namespace sinew::farm
