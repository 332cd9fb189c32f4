#include "client/formats/format.h"

#include "client/formats/usd/shots.h"

namespace sinew::formats {

namespace {

class UsdScene : public SceneWriter {
 public:
  UsdScene(const std::filesystem::path& path, const Stage& stage)
      : path_(path), writer_(path, stage) {}

  void add(double time, const std::string& name, const Geometry& geometry,
           const Asset& /*asset*/) override {
    writer_.add(time, name, geometry);
  }
  void add(const std::string& name, const Character& character, const Asset& /*asset*/,
           double start_frame) override {
    writer_.add(name, character, start_frame);
  }
  void add(double time, const std::string& name, const Nurbs& nurbs) override {
    writer_.add(time, name, nurbs);
  }
  bool write_back(double /*time*/, const std::string& /*name*/,
                  const WriteBack& /*result*/) override {
    return false;
  }
  OutputFile finish(Warnings& warnings) override { return {path_, writer_.finish(warnings)}; }

 private:
  std::filesystem::path path_;
  UsdWriter writer_;
};

}  // namespace

Format usd_format() {
  return {
      .name = "USD",
      .extensions = {".usd", ".usda", ".usdc", ".usdz"},
      .kinds = {Kind::kMesh, Kind::kCurves, Kind::kPoints},
      .space = Format::Space::kDeclared,
      .holds_rigs = true,
      .holds_bezier_handles = true,
      .read_samples = read_usd,
      .read_character =
          [](const Source& source, Warnings& warnings) {
            return read_usd_character(source.path, source.prim, warnings);
          },
      .read_asset = read_usd_asset,
      .open_scene = [](const std::filesystem::path& path, const Stage& stage)
          -> std::unique_ptr<SceneWriter> { return std::make_unique<UsdScene>(path, stage); },
  };
}

}  // namespace sinew::formats
