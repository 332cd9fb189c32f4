#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "client/cli/commands/wig_inputs.h"
#include "client/cli/output/console.h"
#include "client/cli/output/outputs.h"
#include "client/cli/output/remedies.h"
#include "client/cli/output/results.h"
#include "client/cli/output/wearers.h"
#include "client/cli/session.h"
#include "client/cli/shot.h"
#include "client/job/job.h"
#include "client/job/origins.h"
#include "core/geometry/errors.h"

namespace sinew::cli {
namespace {

constexpr int kSheetTileSize = 200;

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
  Batch(Guard& guard, const WigArguments& wig, const SolveArguments& solve)
      : guard_(guard),
        wig_(wig),
        solve_(solve),
        layers_(layer_names(wig.hair)),
        session_(solve),
        rig_(source_files(wig)),
        pictures_(wig.targets.size()) {
    const job::Inputs inputs = job::upload_files(rig_, {}, source_warnings_);
    note_inputs(inputs);
    for (const std::string& layer : layers_)
      origins_[layer] = job::origin_of_upload(rig_.message, layer, inputs, source_warnings_);
  }

  ExitCode run() {
    // A fault of the source would otherwise be reported once for every target.
    if (wig_.targets.size() > 1) require_sound_source(session_.client(), rig_, layers_);
    for (std::size_t k = 0; k < wig_.targets.size(); ++k) {
      try {
        refit(k);
      } catch (const InputError& error) {
        fail(k, error);
      } catch (const SolveError& error) {
        fail(k, error);
      }
    }
    // With no result, nothing is written, unless an earlier report must be put right.
    if (std::error_code error;
        results_.has_written() || std::filesystem::exists(solve_.report, error))
      guard_.write(summaries());
    return results_.exit_code();
  }

 private:
  void refit(std::size_t index) {
    const std::string& target = wig_.targets[index];
    formats::Warnings warnings = std::exchange(source_warnings_, {});
    client::Rig rig = rig_;
    add_target_files(rig, wig_, target);
    const job::Inputs inputs = job::upload_files(rig, {}, warnings);
    note_inputs(inputs);
    if (index < wig_.submitted.size())
      require_as_submitted(wig_.submitted[index], hash_of_refit(rig), "The refit to " + target);
    client::add_wig_refit(rig, layers_, method_of(wig_));
    set_tucking(rig, wig_);
    if (!solve_.preview.empty()) add_preview(rig, target);

    const auto on_progress = [&](double fraction, const std::string& node) {
      progress_.show(
          (static_cast<double>(index) + fraction) / static_cast<double>(wig_.targets.size()),
          stem_of(target) + ": " + node);
    };
    client::Frame frame =
        session_.client().solve(rig, {.on_progress = on_progress, .on_waiting = print_waiting});
    progress_.clear();
    Origins origins = origins_;
    add_wearers(origins, wig_.output, session_.client(), rig, inputs);
    std::vector<formats::OutputFile> files =
        encode_layers(frame, origins, target, inputs.meters_per_unit, warnings);
    if (!solve_.preview.empty())
      pictures_[index] = std::get<Image>(std::move(frame.outputs.at("preview")));
    frame.warnings.insert(frame.warnings.begin(), warnings.begin(), warnings.end());
    const Guard::Paths paths = paths_of(files);
    guard_.write(std::move(files));
    results_.add(target, frame, paths);
  }

  std::vector<formats::OutputFile> encode_layers(client::Frame& frame, const Origins& origins,
                                                 const std::string& target,
                                                 std::optional<double> unit,
                                                 formats::Warnings& warnings) const {
    std::vector<formats::OutputFile> files;
    files.reserve(layers_.size());
    std::optional<formats::FileWriter> all;
    if (gathers_layers(wig_))
      all.emplace(refit_path(wig_.output, {}, target), formats::Stage{.meters_per_unit = unit});
    for (std::size_t k = 0; k < layers_.size(); ++k) {
      const Labels labels{.name = layers_[k], .meters_per_unit = unit};
      Value& hair = frame.outputs.at(layers_[k]);
      const formats::Origin* origin = origins.at(layers_[k]).get();
      if (all) {
        add_value(*all, 1, layers_[k], std::move(hair), labels, origin);
      } else {
        files.push_back(encode(std::move(hair), refit_path(wig_.output, wig_.hair[k], target),
                               warnings, labels, origin));
      }
    }
    if (all) files.push_back(all->finish(warnings));
    return files;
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
    picture.mutable_panels()->RemoveLast();
    picture.set_tile_size(kSheetTileSize);
  }

  void fail(std::size_t index, const std::exception& error) {
    progress_.clear();
    results_.add_failure(wig_.targets[index], error);
  }

  [[nodiscard]] std::vector<formats::OutputFile> summaries() const {
    std::vector<formats::OutputFile> files;
    if (!solve_.preview.empty() && results_.has_written()) {
      std::vector<const Image*> tiles;
      for (const int k : results_.worst_first()) {
        if (!pictures_[k].pixels.empty()) tiles.push_back(&pictures_[k]);
      }
      files.push_back({solve_.preview, formats::encode_png(contact_sheet(tiles))});
    }
    if (!solve_.report.empty()) files.push_back({solve_.report, results_.report_json()});
    return files;
  }

  Guard& guard_;
  const WigArguments& wig_;
  const SolveArguments& solve_;
  std::vector<std::string> layers_;

  Session session_;
  Progress progress_;
  client::Rig rig_;
  formats::Warnings source_warnings_;
  Origins origins_;  // Of the layers.
  Results results_;
  std::vector<Image> pictures_;
};

}  // namespace

ExitCode wig_refit(const WigArguments& wig, const SolveArguments& solve) {
  Guard guard(solve);
  claim_refits(guard, wig, solve);
  guard.claim_summaries(solve);
  return Batch(guard, wig, solve).run();
}

}  // namespace sinew::cli
