#pragma once

#include <vector>

#include "client/formats/fbx/document.h"

namespace sinew::formats::fbx {

/// One animated number: an AnimationCurve, with its stepped, linear and Bézier spans.
class Curve {
 public:
  Curve() = default;
  /// Throws InputError if its arrays disagree.
  Curve(Document& document, const Object& curve);

  [[nodiscard]] bool has_keys() const { return !keys_.empty(); }
  [[nodiscard]] bool moves() const { return keys_.size() > 1; }
  /// It must have keys. It holds still before the first and after the last.
  [[nodiscard]] double at(double seconds) const;
  /// Adds the time of each key, and one just beside each step.
  void add_times(std::vector<double>& times) const;
  /// Whether it repeats or runs on past its keys, somewhere between these times.
  [[nodiscard]] bool extrapolates_within(double start, double stop) const;

 private:
  struct Handle {
    double slope = 0;        // Per second.
    double reach = 1.0 / 3;  // As a share of the span.
  };
  struct Key {
    double time = 0;
    double value = 0;
    std::uint32_t flags = 0;  // Of the span after it.
    Handle in;
    Handle out;
  };

  void read_attributes(Document& document, const Object& curve);
  void set_automatic_slope(std::size_t index);
  void set_tcb_slopes(std::size_t index, double tension, double continuity, double bias);
  /// Of the straight line from that key to the next.
  [[nodiscard]] double chord_slope(std::size_t index) const;

  std::vector<Key> keys_;
  bool extrapolates_before_ = false;
  bool extrapolates_after_ = false;
};

}  // namespace sinew::formats::fbx
