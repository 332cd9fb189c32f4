#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "client/cli/console.h"
#include "client/cli/results.h"
#include "client/cli/session.h"
#include "client/cli/wig_inputs.h"
#include "client/cpp/wig_rig.h"
#include "client/formats/formats.h"
#include "core/geometry/errors.h"

namespace sinew::cli {
namespace {

constexpr int kSheetTileSize = 200;

std::string output_path(std::string_view pattern, const std::string& hair,
                        const std::string& target) {
  std::string path;
  while (!pattern.empty()) {
    const bool is_layer = pattern.starts_with("{layer}");
    const bool is_name = is_layer || pattern.starts_with("{target}");
    path += is_name ? stem_of(is_layer ? hair : target) : std::string(1, pattern.front());
    pattern.remove_prefix(is_name ? pattern.find('}') + 1 : 1);
  }
  return path;
}

void check_outputs(const WigArguments& wig, const SolveArguments& solve) {
  require_extension("-o", wig.output, formats::writable_extensions());
  if (!solve.preview.empty()) require_extension("--preview", solve.preview, {".png"});
  for (const auto& [count, mark] :
       {std::pair{wig.hair.size(), "{layer}"}, {wig.targets.size(), "{target}"}}) {
    if (count > 1 && wig.output.find(mark) == std::string::npos) {
      throw UsageError(
          fmt::format("-o must hold {}, or {} results would have one name.", mark, count));
    }
  }
  std::vector<std::filesystem::path> inputs = {wig.source};
  std::vector<std::filesystem::path> outputs = {solve.preview, solve.report};
  inputs.insert(inputs.end(), wig.hair.begin(), wig.hair.end());
  for (const std::string& target : wig.targets) {
    inputs.emplace_back(target);
    for (const std::string& hair : wig.hair)
      outputs.emplace_back(output_path(wig.output, hair, target));
  }
  require_distinct(outputs, inputs);
}

Geometry read(const std::string& path, Kind preferred, const Axes& axes,
              formats::Warnings& warnings) {
  Geometry geometry = formats::read_geometry(path, preferred, warnings);
  geometry.axes = axes;
  return geometry;
}

/// Lays pictures of one size out in rows, in the order given.
Image contact_sheet(const std::vector<const Image*>& tiles) {
  const Image& first = *tiles.front();
  const auto count = std::ssize(tiles);
  const auto columns = std::min<std::ptrdiff_t>(
      count, std::lround(std::sqrt(1.6 * static_cast<double>(count) * first.height / first.width)));
  Image sheet{"the contact sheet", static_cast<int>(columns * first.width),
              static_cast<int>((count + columns - 1) / columns * first.height), first.channels};
  sheet.pixels.assign(1L * sheet.width * sheet.height * sheet.channels, 255);
  const std::ptrdiff_t row_bytes = 1L * first.width * first.channels;
  for (std::ptrdiff_t k = 0; k < count; ++k) {
    for (int y = 0; y < first.height; ++y) {
      std::copy_n(tiles[k]->pixels.begin() + y * row_bytes, row_bytes,
                  sheet.pixels.begin() +
                      ((k / columns * first.height + y) * columns + k % columns) * row_bytes);
    }
  }
  return sheet;
}

/// The source is uploaded and bound once, whatever the number of targets.
class Batch {
 public:
  Batch(const WigArguments& wig, const SolveArguments& solve)
      : wig_(wig),
        solve_(solve),
        layers_(layer_names(wig.hair)),
        target_axes_(parse_axes(wig.target_axes)),
        session_(solve),
        progress_(solve.progress),
        pictures_(wig.targets.size()) {
    const Axes axes = parse_axes(wig.source_axes);
    rig_.upload("source", read(wig.source, Kind::kMesh, axes, source_warnings_));
    for (std::size_t k = 0; k < layers_.size(); ++k) {
      rig_.upload(layers_[k], read(wig.hair[k], Kind::kCurves, axes, source_warnings_));
    }
    client::add_wig_refit(rig_, layers_);
  }

  ExitCode run() {
    if (wig_.targets.size() > 1) require_sound_source();
    for (std::size_t k = 0; k < wig_.targets.size(); ++k) {
      try {
        refit(k);
      } catch (const InputError& error) {
        fail(k, error);
      } catch (const SolveError& error) {
        fail(k, error);
      }
    }
    if (results_.has_written()) write(summaries());
    return results_.exit_code();
  }

 private:
  /// A fault of the source would otherwise be reported once for every target.
  void require_sound_source() const {
    client::Rig rig = rig_;
    rig.upload("target", Geometry{});
    rig.add_output("curvenet", client::input("proposal"));
    session_.client().bake(rig, {.outputs = {"curvenet"}}, [](const client::Frame&) {});
  }

  void refit(std::size_t index) {
    const std::string& target = wig_.targets[index];
    formats::Warnings warnings = std::exchange(source_warnings_, {});
    client::Rig rig = rig_;
    rig.upload("target", read(target, Kind::kMesh, target_axes_, warnings));
    if (!solve_.preview.empty()) add_preview(rig, target);

    const auto on_progress = [&](double fraction, const std::string& node) {
      progress_.show(
          (static_cast<double>(index) + fraction) / static_cast<double>(wig_.targets.size()),
          stem_of(target) + ": " + node);
    };
    client::Frame frame = session_.client().solve(rig, {.on_progress = on_progress});
    progress_.clear();
    std::vector<formats::OutputFile> files;
    for (std::size_t k = 0; k < layers_.size(); ++k) {
      const std::string path = output_path(wig_.output, wig_.hair[k], target);
      files.push_back({path, formats::encode_geometry(frame.geometry(layers_[k]), path, warnings)});
    }
    if (!solve_.preview.empty())
      pictures_[index] = std::get<Image>(std::move(frame.outputs.at("preview")));
    frame.warnings.insert(frame.warnings.begin(), warnings.begin(), warnings.end());
    write(files);
    results_.add(target, frame, files);
  }

  void add_preview(client::Rig& rig, const std::string& target) const {
    const auto caption = [](const std::string& file) { return formats::printable(stem_of(file)); };
    if (wig_.targets.size() == 1) {
      return client::add_wig_preview(rig, layers_, "source: " + caption(wig_.source),
                                     "result: " + caption(target));
    }
    client::add_wig_preview(rig, layers_, {}, caption(target));
    v1::Picture& picture = *rig.node("preview").mutable_picture();
    picture.mutable_panels()->DeleteSubrange(0, 1);
    picture.set_tile_size(kSheetTileSize);
  }

  void fail(std::size_t index, const std::exception& error) {
    progress_.clear();
    results_.add_failure(wig_.targets[index], error);
  }

  [[nodiscard]] std::vector<formats::OutputFile> summaries() const {
    std::vector<formats::OutputFile> files;
    if (!solve_.preview.empty()) {
      std::vector<const Image*> tiles;
      for (const int k : results_.worst_first()) {
        if (!pictures_[k].pixels.empty()) tiles.push_back(&pictures_[k]);
      }
      files.push_back({solve_.preview, formats::encode_png(contact_sheet(tiles))});
    }
    if (!solve_.report.empty()) files.push_back({solve_.report, results_.report_json()});
    return files;
  }

  static void write(const std::vector<formats::OutputFile>& files) {
    formats::write_files(files);
    for (const auto& file : files) fmt::print("wrote {}\n", formats::printable(file.path.string()));
    std::fflush(stdout);
  }

  const WigArguments& wig_;
  const SolveArguments& solve_;
  std::vector<std::string> layers_;
  Axes target_axes_;
  Session session_;
  Progress progress_;
  client::Rig rig_;
  formats::Warnings source_warnings_;
  Results results_;
  std::vector<Image> pictures_;
};

}  // namespace

ExitCode wig_refit(const WigArguments& wig, const SolveArguments& solve) {
  check_outputs(wig, solve);
  return Batch(wig, solve).run();
}

}  // namespace sinew::cli
