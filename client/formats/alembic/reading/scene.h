#pragma once

#include <Eigen/Geometry>

#include <optional>
#include <string>
#include <vector>

#include "client/formats/alembic/archive/archive.h"
#include "core/geometry/geometry.h"

namespace sinew::formats::alembic {

/// Nothing unless it is a mesh, curves or points.
[[nodiscard]] std::optional<Kind> kind_of(const Object& object);

/// An archive as a list of objects, with its instances expanded.
class Scene {
 public:
  struct Node {
    Object* object = nullptr;
    int parent = -1;
    std::optional<Kind> kind;
    /// It is visible at some time, or else no shape ever is.
    bool is_shown = true;
  };
  struct Placement {
    Eigen::Affine3d world = Eigen::Affine3d::Identity();
    bool is_visible = true;
  };

  /// Throws InputError, naming the file, if it is missing or damaged.
  explicit Scene(const std::filesystem::path& path);
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;

  /// To remove or add an object leaves `nodes` out of date.
  [[nodiscard]] Archive& archive() { return archive_; }
  [[nodiscard]] const Archive& archive() const { return archive_; }
  /// The top comes first, and each object before its children.
  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] std::string path_of(int node) const;
  [[nodiscard]] bool has(Kind kind) const;

  [[nodiscard]] double rate() const { return rate_; }
  /// The first frame at which a shape that changes has a sample.
  [[nodiscard]] double start() const { return start_; }
  /// Those at which the shapes of a kind have samples, if anything about them changes.
  [[nodiscard]] std::vector<double> frames_of(Kind kind) const;
  /// Of each node.
  [[nodiscard]] std::vector<Placement> placements(double frame) const;

 private:
  void list(Object& object, int parent);
  void find_shown();
  /// The scalars and arrays that change, of the shapes of a kind or of any, and of their ancestors.
  [[nodiscard]] std::vector<const Property*> changing(std::optional<Kind> kind) const;

  Archive archive_;
  std::vector<Node> nodes_;
  bool ignores_visibility_ = false;
  double rate_ = 24;
  double start_ = 0;
};

/// The rate that an archive states, if it does.
[[nodiscard]] std::optional<double> stated_rate(const Archive& archive);

/// Gives a geometry the axes and the unit that an archive states, if it does.
void take_space(const Archive& archive, Geometry& geometry);

}  // namespace sinew::formats::alembic
