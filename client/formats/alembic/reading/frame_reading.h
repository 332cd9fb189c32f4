#pragma once

#include <set>
#include <string>
#include <vector>

#include "client/formats/alembic/archive/values.h"
#include "client/formats/alembic/reading/scene.h"
#include "client/formats/formats.h"

namespace sinew::formats::alembic {

/// What the readers of a scene's shapes share: its warnings, and a limit on each frame's size.
/// Objects may share their samples, so the file's own size is no limit.
class FrameReading {
 public:
  FrameReading(const Scene& scene, Warnings& warnings) : scene_(scene), warnings_(warnings) {}

  [[nodiscard]] const Scene& scene() const { return scene_; }
  void start_frame() { spent_ = 0; }
  /// The object that messages name. With none, they name the file alone.
  void turn_to(std::string path) { path_ = std::move(path); }
  [[nodiscard]] std::string subject() const;

  /// Once for each cause, however many objects and frames have it.
  void warn(const std::string& cause);
  [[noreturn]] void refuse(std::string_view cause) const;
  /// Call before allocating. Throws InputError if the frame would be too large.
  void spend(std::uint64_t bytes);

  /// Spends what a sample's values will take, and returns the count of its numbers.
  std::size_t spend_on(const Property& property, const Sample& sample);

  /// Those of its last sample up to that moment. None if it is null, or has no samples.
  template <class Number>
  [[nodiscard]] std::vector<Number> numbers(const Property* property, Moment moment) {
    if (property == nullptr || property->samples.count == 0) return {};
    const Sample sample = property->samples[property->bracket(moment).before];
    std::vector<Number> read(spend_on(*property, sample));
    read_numbers(*property, sample, std::span(read));
    return read;
  }

 private:
  const Scene& scene_;
  Warnings& warnings_;
  std::string path_;
  std::set<std::string> told_;
  std::uint64_t spent_ = 0;
};

}  // namespace sinew::formats::alembic
