// Times Sinew, checks each result, and prints one JSON line as the peers do.
//
//   sinew_bench FOLDER THREADS                  one workload from workloads.py
//   sinew_bench CHARACTER muscles|skin THREADS  a character with its automatic set-up
//   sinew_bench files                           writing and reading each format, as a table

#include <tbb/global_control.h>

#include "core/curvenet/profile_mover.h"
#include "core/solve/arap_solver.h"
#include "core/spatial/nearest_points.h"
#include "core/wig/shell/shell_binding.h"
#include "tests/bench/timings.h"

namespace sinew {
namespace {

std::vector<int> handle_vertices(const Geometry& surface, const Geometry& handles) {
  const NearestPoints<3> tree(surface.positions().cast<float>());
  std::vector<int> vertices(handles.point_count());
  for (int k = 0; k < handles.point_count(); ++k) {
    vertices[k] = tree.nearest(handles.position(k).cast<float>()).index;
  }
  return vertices;
}

void require_handles_met(const Positions& result, const std::vector<int>& vertices,
                         const Geometry& pose) {
  require((result(Eigen::all, vertices) - pose.positions()).cwiseAbs().maxCoeff() < 1e-4,
          "a handle is missed");
}

void time_hair(const fs::path& folder, Timings& timings) {
  const Geometry hair = read(folder / "hair.obj");
  const Geometry shell = read(folder / "shell.obj");
  const ShellBinding binding = timings.bind([&] { return ShellBinding(hair, shell); });
  require(binding.evaluate(shell).positions().isApprox(hair.positions(), 1e-5),
          "the rest pose moved");
  const Mat3 shear = (Mat3() << 1.2, 0.3, 0, 0, 0.9, -0.2, 0.1, 0, 1).finished();
  require(binding.evaluate(deformed(shell, shear * shell.positions()))
              .positions()
              .isApprox(shear * hair.positions(), 1e-5),
          "it does not follow a sheared shell");
  for (const Geometry& pose : read_poses(folder, "shell")) {
    timings.require_motion(timings.pose([&] { return binding.evaluate(pose); }).positions(), 1);
  }
  timings.least_bytes = binding.byte_size() + hair.byte_size();
}

/// One round per pose, from the pose before, as libigl is timed.
void time_shell(const fs::path& folder, Timings& timings) {
  const Geometry surface = read(folder / "surface.obj");
  const std::vector<int> handles = handle_vertices(surface, read(folder / "handles.obj"));
  std::vector<bool> held(surface.point_count());
  for (const int vertex : handles) held[vertex] = true;
  const ArapSolver solver = timings.bind([&] { return ArapSolver(clean(surface).mesh, held); });
  ArapSolver::State state = ArapSolver::start(surface.positions());
  for (const Geometry& pose : read_poses(folder, "handles")) {
    timings.pose([&] {
      for (int k = 0; k < pose.point_count(); ++k)
        state.positions.col(handles[k]).head<3>() = pose.position(k);
      solver.improve(state);
      return true;
    });
    require_handles_met(state.positions.topRows<3>(), handles, pose);
    timings.require_motion(state.positions.topRows<3>(), 0.9);
  }
  timings.least_bytes = solver.byte_size() + sizeof(double) * state.positions.size();
  const Positions last = state.positions.topRows<3>();  // The race compares its energy.
  formats::write_files(
      {{folder / "sinew.f64",
        {reinterpret_cast<const char*>(last.data()), sizeof(double) * last.size()}}});
}

void time_profile(const fs::path& folder, Timings& timings) {
  const Geometry surface = read(folder / "surface.obj");
  const Geometry net = read(folder / "handles.obj");
  const ProfileMover mover = timings.bind([&] { return ProfileMover::bind(surface, net); });
  const std::vector<int> handles = handle_vertices(surface, net);
  for (const Geometry& pose : read_poses(folder, "handles")) {
    const Positions result = timings.pose([&] { return mover.evaluate(pose); }).positions();
    require_handles_met(result, handles, pose);
    timings.require_motion(result, 0.95);
  }
  timings.least_bytes = mover.byte_size() + surface.byte_size();
}

void run(const std::vector<std::string>& arguments) {
  const fs::path input = arguments.at(0);
  if (input == "files") return time_files();
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism,
                                    std::stoi(arguments.back()));
  Timings timings;
  if (arguments.size() == 3) {
    time_body(input, arguments[1] == "muscles", timings);
  } else {
    const std::map<std::string, void (*)(const fs::path&, Timings&)> timers = {
        {"hair", time_hair},   {"shell", time_shell}, {"profile", time_profile},
        {"blobs", time_blobs}, {"skin", time_skin},   {"feathers", time_feathers}};
    const std::string name = input.filename();
    timers.at(name.substr(0, name.find('_')))(input, timings);
  }
  timings.print();
}

}  // namespace
}  // namespace sinew

int main(int argc, char** argv) {
  try {
    sinew::run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
