#include "client/cli/output/reports.h"

#include <google/protobuf/util/json_util.h>

#include <fstream>

#include "client/formats/files.h"
#include "client/job/job.h"
#include "sinew/v1/report.pb.h"

namespace sinew::cli {
namespace {

std::string withdrawn_report;

/// No input of Sinew's is JSON with a member of this name and no others than a report's.
bool is_report(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error) || std::ifstream(path).get() != '{')
    return false;
  const std::string text = formats::read_file(path);
  v1::Report report;
  return text.find("\"passed\"") != std::string::npos &&
         google::protobuf::util::JsonStringToMessage(text, &report).ok();
}

void write_failed_report(const std::string& error) {
  v1::Report report;
  report.add_results()->set_error(error);
  try {
    formats::write_files({{withdrawn_report, job::to_json(report, /*with_defaults=*/true)}});
  } catch (const formats::WriteError&) {
    std::error_code ignored;
    std::filesystem::resize_file(withdrawn_report, 0, ignored);  // This needs no room.
  }
}

}  // namespace

void withdraw_report(const std::string& path) {
  if (path == withdrawn_report || !is_report(path)) return;
  withdrawn_report = path;
  write_failed_report("The run has not finished.");
}

void report_failure(const std::string& error) {
  if (!withdrawn_report.empty()) write_failed_report(error);
}

}  // namespace sinew::cli
