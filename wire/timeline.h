#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "wire/playback.h"

namespace sinew::wire {

/// Each gives the field's value, or else its default.
[[nodiscard]] double frame_rate(const v1::Rig& rig);
[[nodiscard]] int run_up_frames(const v1::Skin::Dynamics& dynamics);

/// When anything that feeds a node first moves.
struct AnimationStart {
  double frame = 1;
  bool is_still_before = true;  ///< False if something loops, or moves at all times.
};

/// Which samples of a rig's uploads its results depend on, frame by frame. A node may read its
/// inputs at rest, a little ahead, or all the way from a simulation's start. Clients send only
/// those samples, and both sides know a frame by them. It copes with any rig, sound or not, but
/// only one thread may use it at a time.
class Timeline {
 public:
  /// Of the nodes named and all that feeds them. Keeps a reference to `rig`, whose samples may
  /// gain or lose their values meanwhile. `blobs` needs the keys of its characters.
  Timeline(const v1::Rig& rig, const std::vector<std::string>& nodes, const Blobs& blobs);

  /// By the name of each upload that has samples: whether these frames read each of them.
  [[nodiscard]] std::map<std::string, std::vector<bool>> samples_read(
      std::span<const double> frames) const;

  /// Of the samples that decide this frame, whatever their files are called. They must have their
  /// values by the first call.
  [[nodiscard]] std::string samples_hash(double frame) const;

  /// `node` is one of those named, or feeds one. With no animation, it is frame 1.
  [[nodiscard]] AnimationStart animation_start(const std::string& node) const;

  /// Frame 1 may fall anywhere in the cycle of looping samples, so each unset `rest_frame` that
  /// they feed becomes the time of their first. Call it on a rig before anything else reads it.
  static void settle_rest_frames(v1::Rig& rig);

 private:
  /// How a node reads one input.
  struct Edge {
    int from = 0;
    double behind = 0;  // In frames, like the next.
    double ahead = 0;
    std::optional<double> since;  // All the way back to here.
    std::vector<FrameSpan> fixed;
    bool is_checkpoint = false;  // It shortens a solve, and decides nothing.
  };
  struct Step {
    const v1::Node* node = nullptr;
    std::vector<Edge> edges;
    std::optional<AnimationStart> start;
    bool is_wanted = false;
  };
  /// Indices of samples, with both ends.
  using Run = std::pair<int, int>;

  void add_edges(Step& step, const Blobs& blobs, double frames_per_second) const;
  [[nodiscard]] std::vector<std::vector<Run>> runs_read(std::span<const double> frames,
                                                        bool with_checkpoints) const;
  [[nodiscard]] std::string run_hash(int step, const Run& run) const;

  std::vector<Step> steps_;  // Each after its inputs.
  std::map<std::string, int> step_of_node_;
  // By a step and a first sample: the hash of each run from there. A simulation's run grows by a
  // sample each frame, and would otherwise cost its whole length each time.
  mutable std::map<std::pair<int, int>, std::vector<std::string>> chains_;
};

}  // namespace sinew::wire
