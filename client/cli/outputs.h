#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "client/formats/files.h"
#include "client/formats/usd.h"
#include "client/job/setup.h"

namespace sinew::cli {

/// Throws UsageError unless `path` ends in one of `extensions`, in either case.
void require_extension(const std::string& option, const std::string& path,
                       const std::vector<std::string>& extensions);

/// Throws UsageError if two outputs are one file, or an output is one of the inputs.
void require_distinct(const std::vector<std::filesystem::path>& outputs,
                      const std::vector<std::filesystem::path>& inputs);

/// The times of a --frames option. Throws UsageError if it is no range.
[[nodiscard]] std::vector<double> parse_frames_option(const std::string& range);

/// `pattern` with each {mark} replaced by its text, which is never searched for marks in turn.
[[nodiscard]] std::string fill_in(std::string_view pattern,
                                  const std::map<std::string, std::string>& texts);

/// What some formats store beside a value.
struct Labels {
  std::string name = "geometry";
  std::optional<double> meters_per_unit;
  double frames_per_second = 24;
  bool as_text = false;
};

/// Throws UsageError if USD cannot hold this sort of value.
void add_to_usd(formats::UsdWriter& writer, double time, const std::string& name,
                const Value& value);

/// In the format of the path's extension. Throws UsageError if that is not for this sort of value.
[[nodiscard]] formats::OutputFile encode(Value value, const std::filesystem::path& path,
                                         formats::Warnings& warnings, const Labels& labels = {});

void print_written(const std::filesystem::path& path);

/// Writes the files, and tells the user.
void write(const std::vector<formats::OutputFile>& files);

/// Throws UsageError if one of the files exists with other contents.
void require_no_edit_lost(const std::vector<formats::OutputFile>& files);

/// Writes job.json and the files that it reads, unless that would lose an edit.
void write_setup(const job::Setup& setup, const std::filesystem::path& folder);

}  // namespace sinew::cli
