#include "client/usd/messages.h"

#include <mutex>
#include <set>

#include "core/geometry/errors.h"

namespace sinew::usd {
namespace {

constexpr std::size_t kMostWarnings = 20;

// OpenUSD warns from its own threads. Sorted, the list does not depend on their order.
std::mutex warnings_mutex;
std::set<std::string> warnings;

struct LibraryListener : TfDiagnosticMgr::Delegate {
  void IssueError(const TfError& error) override { warn(error.GetCommentary()); }
  void IssueFatalError(const TfCallContext&, const std::string&) override { std::abort(); }
  void IssueStatus(const TfStatus&) override {}
  void IssueWarning(const TfWarning& warning) override {
    // Scene judges each fault of composition itself. The words on the stage hold an address in
    // memory, which would differ from run to run.
    const std::string& text = warning.GetCommentary();
    if (TfStringContains(text, "(instantiating stage on stage") ||
        TfStringContains(text, "(recomposing stage on stage"))
      return;
    // Older files bind materials so, and it is understood.
    if (TfStringContains(text, "MaterialBindingAPI is not applied")) return;
    // OpenUSD says this of all tiles that are in a package. Bundle finds them for itself.
    if (TfStringContains(text, "Resolution of first udim tile")) return;
    const std::size_t stage = text.rfind(" on stage @");
    warn(text.substr(0, stage == std::string::npos ? stage : text.rfind(" (", stage)));
  }
};

}  // namespace

void warn(const std::string& message) {
  const std::scoped_lock lock(warnings_mutex);
  warnings.insert(TfStringTrim(message));
}

std::vector<std::string> all_warnings() {
  const std::scoped_lock lock(warnings_mutex);
  std::vector<std::string> list(warnings.begin(), warnings.end());
  if (list.size() > kMostWarnings) {
    list.resize(kMostWarnings);
    list.push_back(fmt::format("there are {} more warnings.", warnings.size() - kMostWarnings));
  }
  return list;
}

void forget_warnings() {
  const std::scoped_lock lock(warnings_mutex);
  warnings.clear();
}

void gather_library_warnings() {
  static LibraryListener listener;
  TfDiagnosticMgr::GetInstance().AddDelegate(&listener);
}

void refuse(const UsdPrim& prim, const std::string& cause) {
  throw InputError(
      fmt::format("{} {}. Repair it, and export again.", prim.GetPath().GetString(), cause));
}

void require_undamaged(const TfErrorMark& mark) {
  if (mark.IsClean()) return;
  const std::string cause = TfStringTrim(mark.GetBegin()->GetCommentary().substr(0, 400));
  mark.Clear();
  throw InputError(fmt::format("it is damaged, cut off or not USD ({}). Export it again.",
                               TfStringReplace(cause, "\n", " ")));
}

}  // namespace sinew::usd
