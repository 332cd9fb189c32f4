#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/geometry/character.h"

// The named parts of a geometry. They are label attributes: "object" names the mesh that an element
// came from, "material" its material, and any other a subset. A face that is in several subsets of
// one attribute has their names joined by spaces.
namespace sinew {

struct Part {
  enum class Role { kObject, kSubset, kMaterial };

  Role role = Role::kObject;
  std::string attribute;
  std::string name;
  int count = 0;  ///< Of its faces or curves, or of its points if the geometry has neither.
};

/// Objects, then subsets, then materials, each in the order of its labels. None is empty.
[[nodiscard]] std::vector<Part> parts_of(const Geometry& geometry);

/// Some of a geometry's elements, and the points that they use. Both lists rise.
struct Subset {
  std::vector<int> elements;
  std::vector<int> points;
};

/// Names, separated by commas, with the wildcards `*`, `?` and `[]`. A name that starts with `!` or
/// `^` is left out. A name stands for the objects that it matches, or else the subsets, or else the
/// materials; `material=Skin` looks in that attribute alone. Case is ignored if nothing else
/// matches. An object whose name is a path also goes by each name in that path, and by each path
/// above it.
class PartSelection {
 public:
  PartSelection() = default;  ///< Selects everything.
  explicit PartSelection(std::string text) : text_(std::move(text)) {}

  [[nodiscard]] bool selects_all() const { return text_.empty(); }
  [[nodiscard]] const std::string& text() const { return text_; }

  /// Whether each of its names matches a part of `geometry`.
  [[nodiscard]] bool is_matched_by(const Geometry& geometry) const;
  /// `geometries` are all that one file holds. Throws InputError, listing their parts, if a name
  /// matches none, or nothing is left.
  void require_matched_by(std::span<const Geometry> geometries) const;

  /// If all elements are selected, so are all points, even unused ones.
  [[nodiscard]] Subset select(const Geometry& geometry) const;

 private:
  std::string text_;
};

/// With its attributes, whose unused labels are dropped.
[[nodiscard]] Geometry restricted(const Geometry& geometry, const Subset& subset);
/// All joints and morphs stay, so that clips need no change.
[[nodiscard]] Character restricted(const Character& character, const Subset& subset);

struct NamedSubset {
  std::string name;
  Subset subset;
};

/// Its objects, if each is one run of elements over a run of points of its own, so that to write
/// them in turn keeps the order of both. Otherwise nothing.
[[nodiscard]] std::vector<NamedSubset> separate_objects(const Geometry& geometry);

}  // namespace sinew
