#include "client/job/frames.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <regex>
#include <set>
#include <sstream>

#include "core/base/ranges.h"
#include "core/geometry/errors.h"

namespace sinew::job {
namespace {

class FrameList {
 public:
  explicit FrameList(const std::string& range) : range_(range) {}

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(
        fmt::format("The frame range {:?} {}. Write one such as 1-48, -5-5, 1-10x0.5 or 3,1,2.",
                    range_.substr(0, 80), cause));
  }

  /// Adds every `step`th frame from `first` to `last`, but for every `skipped`th of those.
  void add(double first, double last, double step, int skipped = 0) {
    if (step == 0) fail("has a step of zero");
    const double steps = std::floor(std::abs((last - first) / step) + 1e-9);
    if (steps >= kMostFrames) fail("has over 100000 frames");
    // The widest stagger passes each frame under eight times.
    steps_taken_ += steps + 1;
    if (steps_taken_ > 10.0 * kMostFrames) fail("repeats its frames too often");
    for (int k = 0; k <= steps; ++k) {
      // Rounded, so that 1-2x0.1 gives the very times that 1.1 and 1.2 do.
      const double time =
          std::round((first + k * std::copysign(step, last - first)) * 1e6) / 1e6 + 0.0;
      if ((skipped == 0 || k % skipped != 0) && seen_.insert(time).second) times_.push_back(time);
    }
    if (std::ssize(times_) > kMostFrames) fail("has over 100000 frames");
  }

  [[nodiscard]] const std::vector<double>& times() const { return times_; }

 private:
  const std::string& range_;
  double steps_taken_ = 0;
  std::set<double> seen_;
  std::vector<double> times_;
};

}  // namespace

std::vector<double> parse_frames(const std::string& range) {
  const std::string number = R"((-?\d{1,9}(?:\.\d{1,9})?))";
  const std::regex form(" *" + number + "(?: *- *" + number + "(?:([xy:])" + number + ")?)? *",
                        std::regex::icase);
  FrameList list(range);
  std::istringstream parts(range);
  for (std::string part; std::getline(parts, part, ',');) {
    std::smatch match;
    if (part.size() > 100 || !std::regex_match(part, match, form)) list.fail("cannot be read");
    const double first = std::stod(match[1]);
    const double last = match[2].matched ? std::stod(match[2]) : first;
    const double step = match[4].matched ? std::abs(std::stod(match[4])) : 1;
    if (!match[3].matched || match[3] == "x" || match[3] == "X") {
      list.add(first, last, step);
    } else if (step < 1 || step != std::floor(step) || step > 1000) {
      list.fail("needs a whole step from 1 to 1000 after y or a colon");
    } else if (match[3] == ":") {
      for (int stagger = static_cast<int>(step); stagger > 0; --stagger)
        list.add(first, last, stagger);
    } else {
      list.add(first, last, 1.0, static_cast<int>(step));
    }
  }
  if (list.times().empty()) list.fail("holds no frame");
  return list.times();
}

std::string format_frames(const std::vector<double>& times) {
  const auto number = [](double time) {
    std::string text = fmt::format("{:.6f}", time);
    text.erase(text.find_last_not_of('0') + 1);
    if (text.back() == '.') text.pop_back();
    return text;
  };
  std::string range;
  for (std::size_t first = 0, last = 0; first < times.size(); first = ++last) {
    while (last + 1 < times.size() && times[last + 1] == times[last] + 1) ++last;
    range += (first == 0 ? "" : ",") + number(times[first]);
    if (last > first) range += '-' + number(times[last]);
  }
  return range;
}

int frames_in_clip(double seconds, double frames_per_second) {
  // A last key is stored as a float, so it may lie just past its frame.
  return 1 + static_cast<int>(
                 std::ceil(std::clamp(frames_per_second * seconds - 1e-3, 0.0, kMostFrames - 1.0)));
}

std::string frame_path(const std::string& pattern, double time) {
  static const std::regex mark(R"(([#@]{1,20})(?:\.([#@]{1,9}))?|%0?(\d?)d|\$F(\d?))");
  const auto name = pattern.begin() + static_cast<std::ptrdiff_t>(pattern.rfind('/') + 1);
  std::smatch last;
  for (std::sregex_iterator match(name, pattern.end(), mark), end; match != end; ++match) {
    const std::string text = match->str();
    const bool is_bare = text.size() == 1 || text == "%d" || text == "$F";
    // The string ends in a zero, so there is always a next character.
    const auto next = static_cast<unsigned char>(pattern[(*match)[0].second - pattern.begin()]);
    if (!is_bare || std::isalnum(next) == 0) last = *match;
  }
  if (last.empty()) return pattern;
  const auto decimals = last.length(2);
  const auto digits = last[1].matched ? last.length(1) : std::stol("0" + last.str(3) + last.str(4));
  const double shown = decimals == 0 ? std::nearbyint(time) + 0.0 : time;
  return fmt::format("{}{:0{}.{}f}{}", std::string(pattern.begin(), last[0].first), shown,
                     digits + (decimals == 0 ? 0 : decimals + 1), decimals, last.suffix().str());
}

}  // namespace sinew::job
