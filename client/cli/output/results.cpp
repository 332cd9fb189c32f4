#include "client/cli/output/results.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "client/cli/output/console.h"
#include "client/cli/output/remedies.h"
#include "client/job/job.h"

namespace sinew::cli {
namespace {

/// The largest share of its limit that any figure reaches.
double badness(const v1::Report::Result& result) {
  double worst = result.has_error() ? HUGE_VAL : result.passed() ? 0 : 1;
  for (const v1::Figure& figure : result.figures()) {
    if (figure.limit() > 0) worst = std::max(worst, figure.value() / figure.limit());
  }
  return worst;
}

}  // namespace

void Results::add(const std::string& name, const client::Frame& solved,
                  const std::vector<std::filesystem::path>& files) {
  const client::Frame frame = worded_summary(solved);
  v1::Report::Result& result = results_.emplace_back();
  result.set_name(formats::printable(name));
  result.set_passed(true);
  for (const auto& file : files) result.add_files(formats::printable(file.string()));
  result.mutable_warnings()->Assign(frame.warnings.begin(), frame.warnings.end());
  result.mutable_figures()->Assign(frame.figures.begin(), frame.figures.end());
  for (const std::string& warning : frame.warnings) {
    if (!told_.insert(warning).second) continue;
    print_warning(results_.size() == 1 ? warning
                                       : fmt::format("{} (First in {}.)", warning, result.name()));
  }
  // Two nodes may measure one fault.
  std::set<std::pair<std::string, double>> faults;
  for (const v1::Figure& figure : frame.figures) {
    if (!figure.has_advice()) continue;
    result.set_passed(false);
    if (!faults.emplace(figure.name() + figure.advice(), figure.value()).second) continue;
    print_note(fmt::format("poor result: {}: {} is {:.{}g} at {}, over its limit of {:g}. {}",
                           result.name(), figure.name(), figure.value(),
                           figure.value() < 1000 ? 3 : 9, formats::printable(figure.node()),
                           figure.limit(), figure.advice()));
  }
}

void Results::add_failure(const std::string& name, const std::exception& error) {
  v1::Report::Result& result = results_.emplace_back();
  result.set_name(formats::printable(name));
  result.set_error(worded(error));
  failure_ = std::max(failure_, print_error(error));
}

std::vector<int> Results::worst_first() const {
  std::vector<int> order(results_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](int k) { return badness(results_[k]); });
  return order;
}

bool Results::has_written() const {
  return !std::ranges::all_of(results_, &v1::Report::Result::has_error);
}

std::string Results::report_json() const {
  v1::Report report;
  report.set_passed(exit_code() == ExitCode::kDone);
  for (const int k : worst_first()) *report.add_results() = results_[k];
  return job::to_json(report, /*with_defaults=*/true);
}

ExitCode Results::exit_code() const {
  if (failure_ != ExitCode::kDone) return failure_;
  return std::ranges::all_of(results_, &v1::Report::Result::passed) ? ExitCode::kDone
                                                                    : ExitCode::kOutsideLimits;
}

}  // namespace sinew::cli
