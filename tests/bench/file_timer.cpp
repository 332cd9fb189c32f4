#include <unistd.h>

#include <array>
#include <cmath>
#include <ctime>
#include <numeric>

#include "tests/bench/timings.h"

namespace sinew {
namespace {

/// Wavy strands of 20 points, whose coordinates need all their digits.
Geometry groom_to_store(int points) {
  constexpr int kPerStrand = 20;
  Geometry hair{.kind = Kind::kCurves, .points = Points(3, points / kPerStrand * kPerStrand)};
  hair.corners.resize(hair.point_count());
  std::iota(hair.corners.begin(), hair.corners.end(), 0);
  for (int point = 0; point < hair.point_count(); ++point) {
    const auto [strand, step] = std::div(point, kPerStrand);
    hair.points.col(point) =
        Vec3(std::sin(strand + 0.1 * step), std::cos(0.37 * strand) - 0.05 * step,
             std::cos(strand + 0.1 * step))
            .cast<float>();
    if (step + 1 == kPerStrand) hair.offsets.push_back(point + 1);
  }
  return hair;
}

double cpu_nanoseconds() { return 1e9 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

}  // namespace

void time_files() {
  fmt::print("\n| Format | Points | MB | Write, ns a point | Read, ns a point |\n");
  fmt::print("|---|--:|--:|--:|--:|\n");
  const std::array grooms = {groom_to_store(1'000'000), groom_to_store(10'000'000)};
  for (const char* format : {"hair", "tfx", "ply", "abc", "glb", "obj"}) {
    const fs::path path = fs::temp_directory_path() / fmt::format("sinew_{}.{}", getpid(), format);
    for (const Geometry& hair : grooms) {
      formats::Warnings warnings;
      std::vector<formats::OutputFile> files;
      const double start = cpu_nanoseconds();
      files.push_back({path, formats::encode_geometry(hair, path, warnings)});
      formats::write_files(files);
      const double written = cpu_nanoseconds();
      const Geometry back = read(path, Kind::kCurves);
      const double end = cpu_nanoseconds();
      fs::remove(path);
      require(back.offsets == hair.offsets && back.points == hair.points, "it came back changed");
      fmt::print("| `.{}` | {} million | {:.0f} | {:.0f} | {:.0f} |\n", format,
                 hair.point_count() / 1'000'000, 1e-6 * static_cast<double>(files[0].bytes.size()),
                 (written - start) / hair.point_count(), (end - written) / hair.point_count());
    }
  }
}

}  // namespace sinew
