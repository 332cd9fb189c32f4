#pragma once

#include <string>
#include <vector>

namespace sinew::job {

/// The times of a fileseq range, in order and without repeats: "1-48", "-5-5", "10-1", "3,1,2",
/// "1-10x0.5" (a step), "1-10y3" (what that step skips) or "1-10:3" (steps of 3, 2, then 1).
/// Throws InputError for anything else, or for over 100,000 frames.
[[nodiscard]] std::vector<double> parse_frames(const std::string& range);

/// A range that gives these times, in this order.
[[nodiscard]] std::string format_frames(const std::vector<double>& times);

/// With both ends, and at most 100,000.
[[nodiscard]] int frames_in_clip(double seconds, double frames_per_second = 24);

/// `pattern` with the time in place of the last "####", "@@", "%04d" or "$F4" of its file name.
/// Each # or @ is one digit, and the sign counts as one. "####.##" also takes a subframe's digits;
/// else the time is rounded, half to even. A lone "#", "@", "%d" or "$F" before a letter or a digit
/// is part of the name, as in "take#3". A name with no mark is returned as it is.
[[nodiscard]] std::string frame_path(const std::string& pattern, double time);

[[nodiscard]] inline bool has_frame_mark(const std::string& pattern) {
  return frame_path(pattern, 1) != pattern;
}

}  // namespace sinew::job
