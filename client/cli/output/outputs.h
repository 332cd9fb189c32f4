#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "client/cli/output/guard.h"
#include "client/formats/usd.h"
#include "client/job/setup.h"

namespace sinew::cli {

/// What some formats store beside a value.
struct Labels {
  std::string name = "geometry";
  std::optional<double> meters_per_unit;
  double frames_per_second = 24;
  bool as_text = false;
  double start_frame = 1;  ///< Of a clip's time 0.
};

/// Throws UsageError if USD cannot hold this sort of value.
void add_to_usd(formats::UsdWriter& writer, double time, const std::string& name,
                const Value& value, const Labels& labels);

/// In the format of the path's extension. Throws UsageError if that is not for this sort of value.
[[nodiscard]] formats::OutputFile encode(Value value, const std::filesystem::path& path,
                                         formats::Warnings& warnings, const Labels& labels = {});

void print_written(const std::filesystem::path& path);

[[nodiscard]] Guard::Paths paths_of(const std::vector<formats::OutputFile>& files);

/// Writes job.json and the files that it reads, unless that would lose an edit.
void write_setup(Guard& guard, const job::Setup& setup, const std::filesystem::path& folder);

}  // namespace sinew::cli
