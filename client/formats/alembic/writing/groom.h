#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/formats/alembic/reading/attributes.h"
#include "client/formats/alembic/writing/shot.h"

namespace sinew::formats::alembic {

/// Curves that are attached to a scalp, or that have any of Unreal's attributes.
[[nodiscard]] bool is_hair(const Geometry& geometry);

/// Those of Unreal's that the hair lacks and that follow from its own: root UVs, colours, widths.
[[nodiscard]] std::vector<Attribute> unreal_attributes(const Geometry& hair);

constexpr const char* kGroupAttribute = "groom_group_id";

/// The attributes for Unreal that depend on all the hair in a file: groups, guides and ids. An
/// output `NAME_render` is the render hair of the guides `NAME`.
class Groom {
 public:
  /// A shape that holds some of an output's curves.
  struct Holder {
    Object* shape = nullptr;
    Object* root = nullptr;  ///< The top's child that it is in.
    int first = 0;
    int count = 0;
  };

  /// It writes kGroupAttribute itself, and the others only where the hair lacks them.
  void add(const std::string& output, const Geometry& hair, std::vector<Holder> holders);
  /// Once all of a frame's outputs have been added.
  void put_frame(Shot& shot);

 private:
  struct Layer {
    std::string name;
    std::vector<Holder> holders;
    Points roots;
    // These three are empty until they are chosen, unless the hair has its own.
    Indices groups;
    std::string group_name;
    Indices ids;
    bool has_group_name = false;
    bool has_groom_ids = false;
    bool has_guide_marks = false;
    bool is_all_guides = false;
    bool is_attached_without_uvs = false;
  };

  [[nodiscard]] const Layer* find(const std::string& name) const;
  [[nodiscard]] const Layer* guides_of(const Layer& layer) const;
  void choose_groups(Shot& shot);
  void take_groups_of_guides(Layer& layer, const Layer& guides);
  void choose_ids();

  std::vector<Layer> layers_;
  std::map<std::string, Indices> nearest_guides_;  // By layer, so that no strand changes its group.
};

}  // namespace sinew::formats::alembic
