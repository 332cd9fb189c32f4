#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "client/cli/output/guard.h"
#include "client/formats/writing.h"
#include "client/job/setup.h"

namespace sinew::cli {

/// What some formats store beside a value.
struct Labels {
  std::string name = "geometry";
  std::optional<double> meters_per_unit;
  double frames_per_second = 24;
  bool as_text = false;
};

/// A character goes with the materials and clips of its origin. Throws UsageError if the value is
/// no geometry.
void add_value(formats::FileWriter& writer, double time, const std::string& name, Value value,
               const Labels& labels, const formats::Origin* origin);

/// In the format of the path's extension. Throws UsageError if that is not for this sort of value.
[[nodiscard]] formats::OutputFile encode(Value value, const std::filesystem::path& path,
                                         formats::Warnings& warnings, const Labels& labels = {},
                                         const formats::Origin* origin = nullptr, double time = 1);

void print_written(const std::filesystem::path& path);

[[nodiscard]] Guard::Paths paths_of(const std::vector<formats::OutputFile>& files);

/// Writes job.json and the files that it reads, unless that would lose an edit.
void write_setup(Guard& guard, const job::Setup& setup, const std::filesystem::path& folder);

}  // namespace sinew::cli
