#pragma once

#include <fmt/format.h>
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>
#include <spdlog/stopwatch.h>

#include <filesystem>

#include "client/formats/files.h"
#include "client/formats/formats.h"
#include "core/base/scalar.h"

// What the timers of every workload share.
namespace sinew {

namespace fs = std::filesystem;

inline Geometry read(const fs::path& path, Kind preferred = Kind::kMesh) {
  formats::Warnings ignored;
  return formats::read_geometry(path, preferred, ignored);
}

inline std::vector<Geometry> read_poses(const fs::path& folder, const std::string& name) {
  std::vector<Geometry> poses;
  const auto next = [&] { return folder / fmt::format("{}_{:02}.obj", name, poses.size() + 1); };
  while (fs::exists(next())) poses.push_back(read(next()));
  return poses;
}

inline google::protobuf::Struct read_settings(const fs::path& folder) {
  google::protobuf::Struct all;
  if (!google::protobuf::util::JsonStringToMessage(formats::read_file(folder / "workload.json"),
                                                   &all)
           .ok())
    throw std::runtime_error("workload.json is damaged.");
  return all.fields().at("settings").struct_value();
}

inline void require(bool condition, const std::string& what) {
  if (!condition) throw std::runtime_error("The result is wrong: " + what);
}

class Timings {
 public:
  template <class Work>
  auto bind(const Work& work) {
    const spdlog::stopwatch watch;
    auto result = work();
    bind_ms_ = 1000 * watch.elapsed().count();
    return result;
  }

  template <class Work>
  auto pose(const Work& work) {
    const spdlog::stopwatch watch;
    auto result = work();
    pose_ms_.push_back(1000 * watch.elapsed().count());
    return result;
  }

  /// A pose that left the points where they were would be fast for nothing.
  void require_motion(const Positions& positions, double least_share) {
    require(positions.allFinite(), "it is not finite");
    if (last_.size() > 0) {
      const auto moved = ((positions - last_).colwise().norm().array() > 1e-6).cast<double>();
      require(moved.mean() >= least_share, "too few points moved");
    }
    last_ = positions;
    vertices = static_cast<int>(positions.cols());
  }

  void print() const {
    fmt::print(R"({{"bind_ms": {:.3f}, "pose_ms": {:.3f}, "vertices": {}, "floor_mb": {:.3f}, )"
               R"("floor_ms": {:.4f}}})"
               "\n",
               bind_ms_, percentile(pose_ms_, 0.5), vertices,
               1e-6 * static_cast<double>(least_bytes), floor_ms());
  }

  int vertices = 0;
  std::size_t least_bytes = 0;  ///< What a pose must read or write at least once.

 private:
  /// The time to read that many bytes once, from whichever cache they fit in.
  [[nodiscard]] double floor_ms() const {
    const std::string bytes(least_bytes, 'a');
    std::vector<double> times(9);
    for (double& time : times) {
      const spdlog::stopwatch watch;
      const volatile std::size_t found = bytes.find('b');
      time = 1000 * watch.elapsed().count();
      require(found == std::string::npos, "the search stopped early");
    }
    return percentile(times, 0.5);
  }

  double bind_ms_ = 0;
  std::vector<double> pose_ms_;
  Positions last_;
};

void time_blobs(const fs::path& folder, Timings& timings);
void time_skin(const fs::path& folder, Timings& timings);
void time_feathers(const fs::path& folder, Timings& timings);
/// Thirty muscles, or else a static frame, of a character with its automatic set-up.
void time_body(const fs::path& file, bool is_muscles, Timings& timings);
/// Prints a table of the CPU time to write and to read hair, in each format and at two sizes.
void time_files();

}  // namespace sinew
