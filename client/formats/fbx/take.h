#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "client/formats/fbx/curve.h"

namespace sinew::formats::fbx {

/// Angles about x, y and z, in degrees. `order` is a node's RotationOrder, in which 0 turns about x
/// first and z last.
[[nodiscard]] Eigen::Quaterniond euler_rotation(const Vec3& degrees, int order = 0);

/// One to three numbers of an object, through the layers of a take.
class Property {
 public:
  Property() = default;
  explicit Property(Vec3 still) : still_(std::move(still)) {}

  [[nodiscard]] Vec3 at(double seconds) const;
  [[nodiscard]] bool moves() const;
  void add_times(std::vector<double>& times) const;

 private:
  friend class Take;

  enum class Blend { kByNumber, kAsRotation, kAsScale };
  struct Layer {
    std::array<Curve, 3> curves;
    Vec3 unkeyed = Vec3::Zero();
    bool is_base = false;
    bool adds = false;  // If not, it overrides those below.
    Blend blend = Blend::kByNumber;
    double percent = 100;
    Curve keyed_percent;
  };

  [[nodiscard]] Vec3 blended(const Vec3& below, const Vec3& own, const Layer& layer,
                             double weight) const;

  Vec3 still_ = Vec3::Zero();
  int rotation_order_ = 0;
  std::vector<Layer> layers_;
};

/// An AnimationStack, which is one clip. With no stack, it leaves everything as it was saved.
class Take {
 public:
  explicit Take(Document& document, const Object* stack = nullptr);

  /// Those that have any curves, in the file's order.
  [[nodiscard]] static std::vector<Take> all_in(Document& document);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] double start() const { return start_; }  ///< This and the next are in seconds.
  [[nodiscard]] double stop() const { return stop_; }
  /// Whether any property that has been read so far runs on past its keys, which is not played.
  [[nodiscard]] bool extrapolates() const { return extrapolates_; }

  [[nodiscard]] Property property(const Object& object, std::string_view key, const Vec3& still,
                                  int rotation_order = 0);

 private:
  struct Input {
    const Object* layer = nullptr;
    const Object* curve_node = nullptr;
  };

  void add_layer(const Object& layer);
  void span_keys();
  [[nodiscard]] std::array<Curve, 3> curves_of(const Object& curve_node);

  Document* document_;
  std::string name_;
  double start_ = 0;
  double stop_ = 0;
  bool extrapolates_ = false;
  const Object* base_layer_ = nullptr;
  std::map<std::pair<const Object*, std::string_view>, std::vector<Input>> inputs_;
};

}  // namespace sinew::formats::fbx
