#pragma once

#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "client/formats/formats.h"
#include "client/formats/samples.h"
#include "core/geometry/character.h"
#include "core/geometry/nurbs.h"

// USD, through the program sinew-usd. Without it, each of these throws InputError, saying how to
// add it. Geometry that is read has its stage's axes, and the constant "meters_per_unit".
namespace sinew::formats {

/// sinew-usd was killed outright, as it is for lack of memory. The file may well be sound.
class UsdKilled : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// By its extension: .usd, .usda, .usdc or .usdz.
[[nodiscard]] bool is_usd(const std::filesystem::path& path);

using UsdQuery = SampleQuery;
using UsdSamples = Samples;
using UsdCharacter = TimedCharacter;
using UsdStage = Stage;

/// All the visible prims of the preferred kind as one, or else those of another kind. Throws
/// InputError, naming the file, if it is damaged or holds none.
[[nodiscard]] UsdSamples read_usd(const std::filesystem::path& path, const UsdQuery& query,
                                  Warnings& warnings);

/// Its skeletons, blend shapes and the meshes under its SkelRoots.
[[nodiscard]] UsdCharacter read_usd_character(const std::filesystem::path& path,
                                              const std::string& prim, Warnings& warnings);

struct UsdNurbs {
  Nurbs nurbs;
  double meters_per_unit = 1;
  bool moves = false;
};

/// Its NurbsPatch prims at the stage's start, which may be none.
[[nodiscard]] UsdNurbs read_usd_nurbs(const std::filesystem::path& path, const std::string& prim,
                                      Warnings& warnings);

/// Gathers frames, by rising time, into one file. They wait on disk, and not in memory.
class UsdWriter {
 public:
  /// `path` gives the format and the name in messages. Nothing is written there.
  UsdWriter(const std::filesystem::path& path, const UsdStage& stage);
  ~UsdWriter();

  /// Each name is a prim. Curves with "axes" of nine numbers per point become a skeleton too.
  void add(double time, const std::string& name, const Geometry& geometry);
  void add(double time, const std::string& name, const Nurbs& nurbs);
  /// With its whole clip, whose time 0 falls on `start_frame`.
  void add(const std::string& name, const Character& character, double start_frame = 1);

  /// The file's bytes, which are the same for the same frames.
  [[nodiscard]] std::string finish(Warnings& warnings);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The bytes of a layer at `path` that plays these files, which UsdWriter made, as value clips.
[[nodiscard]] std::string stitch_usd(const std::filesystem::path& path,
                                     const std::vector<std::filesystem::path>& frames);

}  // namespace sinew::formats
