#pragma once

#include "client/formats/usd/shots.h"
#include "client/usd/bundle.h"
#include "client/usd/stage_writer.h"

namespace sinew::usd {

/// Writes one output anew, with a prim for each of its objects, and its subsets and materials.
class OutputWriter {
 public:
  OutputWriter(StageWriter& stage, Bundle& bundle, const std::string& name, formats::UsdLook look);

  [[nodiscard]] StageWriter& stage() const { return stage_; }
  [[nodiscard]] const SdfPath& path() const { return path_; }
  [[nodiscard]] const formats::UsdLook& look() const { return look_; }

  /// One frame. Its first decides whether it is one prim, or an Xform over its objects.
  void write(Geometry geometry, UsdTimeCode time);
  /// One of its objects, as a child of its prim.
  UsdPrim write_object(const std::string& name, Geometry geometry, UsdTimeCode time);
  /// All of it as one prim, with its objects as labels.
  UsdPrim write_prim(const SdfPath& path, Geometry geometry, UsdTimeCode time);

 private:
  UsdPrim write_subset(const UsdPrim& mesh, const std::string& name, const TfToken& family,
                       const VtIntArray& faces, UsdTimeCode time);
  void bind_materials(const UsdPrim& prim, const Attribute& labels, bool has_colors,
                      UsdTimeCode time);

  StageWriter& stage_;
  Bundle& bundle_;
  std::string name_;
  SdfPath path_;
  formats::UsdLook look_;
  std::map<SdfPath, std::string> whole_materials_;  // Of the prims that are bound as a whole.
};

}  // namespace sinew::usd
