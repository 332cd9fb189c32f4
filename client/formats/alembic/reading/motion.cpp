#include "client/formats/alembic/reading/motion.h"

#include "client/formats/alembic/archive/values.h"
#include "client/formats/motion.h"

namespace sinew::formats::alembic {
namespace {

using Motions = std::set<std::string_view>;

/// `sort` is that of the compound which it is in.
void add_motions(const Property& property, std::string_view sort, Motions& motions) {
  const std::string& name = property.name;
  if (name == ".userProperties" || name.ends_with("Bnds")) return;
  if (name == ".xform") sort = kAnimatedTransforms;
  if (name == ".geom") sort = kAnimatedPoints;
  if (name == ".arbGeomParams" || name == "uv" || name == "width") sort = kAnimatedAttributes;
  if (name == "visible") sort = kAnimatedVisibility;
  for (const Property& child : property.children) add_motions(child, sort, motions);
  if (!motions.contains(sort) && has_differing_samples(&property)) motions.insert(sort);
}

}  // namespace

void note_motion(const Scene& scene, ExtraNames& sorts) {
  const std::vector<Scene::Node>& nodes = scene.nodes();
  std::vector<Motions> inherited(nodes.size());
  for (int k = 1; k < std::ssize(nodes); ++k) {
    const Scene::Node& node = nodes[k];
    Motions& motions = inherited[k] = inherited[node.parent];
    add_motions(node.object->properties, kAnimatedAttributes, motions);
    if (!node.kind) continue;
    for (const Object& child : node.object->children) {
      if (child.is("FaceSet")) add_motions(child.properties, kAnimatedAttributes, motions);
    }
    for (const std::string_view sort : motions) {
      if (node.is_shown) sorts[std::string(sort)].insert(scene.path_of(k));
    }
    motions.erase(kAnimatedPoints);
  }
}

}  // namespace sinew::formats::alembic
