#include <fmt/format.h>

#include <algorithm>

#include "client/cli/output/console.h"
#include "client/cli/output/outputs.h"
#include "client/cli/output/wearers.h"
#include "client/formats/colors.h"
#include "client/job/arrays.h"
#include "client/job/frames.h"
#include "client/job/origins.h"
#include "client/job/spaces.h"
#include "client/job/uploading.h"
#include "core/geometry/errors.h"

namespace sinew::cli {
namespace {

const Geometry* mesh_within(const Value& value) {
  const auto* character = std::get_if<Character>(&value);
  return character != nullptr ? &character->mesh : std::get_if<Geometry>(&value);
}

/// Or its first sample that was read.
Value uploaded_value(const client::Rig& rig, const std::string& name) {
  const auto node = std::ranges::find(rig.message.nodes(), name, &v1::Node::name);
  if (node == rig.message.nodes().end())
    throw UsageError(fmt::format("The job has no node {:?}.", name));
  const auto& samples = node->upload().samples();
  const auto read = std::ranges::find_if(samples, &v1::Upload::Sample::has_value);
  return wire::decode(read != samples.end() ? read->value() : node->upload().value(), rig.blobs);
}

/// Whether it has the original's elements, parts and attributes, whatever their numbers.
bool is_deformation(const Geometry& original, const Geometry& result) {
  const auto is_kept = [&](const Attribute& attribute) {
    const Attribute* own = result.find_attribute(attribute.name);
    if (own == nullptr) return attribute.name == formats::kUnitAttribute;
    return attribute.labels.empty() ||
           (own->labels == attribute.labels && own->values == attribute.values);
  };
  return result.kind == original.kind && result.basis == original.basis &&
         result.point_count() == original.point_count() && result.offsets == original.offsets &&
         result.corners == original.corners && std::ranges::all_of(original.attributes, is_kept);
}

bool has_colors_of(const Geometry& original, const Geometry& result) {
  return std::ranges::all_of(result.attributes, [&](const Attribute& own) {
    const Attribute* read = original.find_attribute(own.name);
    return !formats::is_color_set(own) || (read != nullptr && read->values == own.values);
  });
}

/// The caller may have edited the value in any way, and the file may have changed since it was
/// read.
std::optional<formats::Origin> checked_origin(const v1::Job& job, client::Rig& rig, double frame,
                                              const Geometry& result, const std::string& output) {
  formats::Warnings told_when_read;
  const job::Inputs inputs =
      job::upload_needed(rig, {{"asset"}, {frame}, job.units()}, told_when_read);
  const auto found = job::origin_of(rig.message, "asset", inputs, told_when_read);
  const Value value = uploaded_value(rig, "file");
  const Geometry* original = mesh_within(value);
  if (!found || original == nullptr) return std::nullopt;
  formats::Origin origin = *found;
  origin.is_written_back = is_deformation(*original, result);
  const Mat3 turn = result.axes.rotation() * original->axes.rotation().transpose();
  origin.placing.turn = turn * origin.placing.turn;
  origin.placing.offset = turn * origin.placing.offset;
  // Colours that the caller has set are not the file's, so they are written as they are given.
  if (formats::needs_recoding(result, origin.source.path, output) &&
      !has_colors_of(*original, result))
    origin.source = {};
  return origin;
}

/// Of hair that the job's output "wearer" wears, whose anatomy is the upload "anatomy".
formats::Origin origin_on_wearer(const v1::Job& job, client::Rig rig,
                                 const std::optional<formats::Origin>& hair) {
  const Geometry anatomy = std::get<Geometry>(uploaded_value(rig, "anatomy"));
  formats::Warnings told_when_read;
  const job::Inputs inputs = job::upload_needed(rig, {{"wearer"}, {}, job.units()}, told_when_read);
  const SharedOrigin wearer = job::origin_of(rig.message, "wearer", inputs, told_when_read);
  if (!wearer || !wearer->asset.rig)
    throw InputError(anatomy.source + ": it has no rig for hair to follow. Leave `worn_by` out.");
  return *worn_by(
      *wearer, [anatomy] { return Geometry(anatomy); },
      hair ? std::make_shared<const formats::Origin>(*hair) : nullptr);
}

}  // namespace

ExitCode unpack(const std::string& job_file, const std::string& output, const std::string& draft) {
  const v1::Job job = job::read_job(job_file);
  client::Rig rig = job::with_arrays(job.rig(), job_file);
  Value value = uploaded_value(rig, "value");
  const double frame = job.frames().empty() ? 1 : job::parse_frames(job.frames()).front();
  formats::Warnings warnings;
  std::optional<formats::Origin> origin;
  try {
    if (const Geometry* result = mesh_within(value); result != nullptr && rig.has_node("file"))
      origin = checked_origin(job, rig, frame, *result, output);
  } catch (const InputError& error) {
    warnings.push_back(fmt::format("{}: it holds only geometry, since its asset is lost. {}",
                                   formats::printable(output), error.what()));
  }
  if (rig.has_node("wearer"))
    origin = origin_on_wearer(job, job::with_arrays(job.rig(), job_file), origin);
  Labels labels{.meters_per_unit = job::parse_units(job.units())};
  if (rig.message.has_frames_per_second())
    labels.frames_per_second = rig.message.frames_per_second();
  const formats::OutputFile file =
      encode(std::move(value), output, warnings, labels, origin ? &*origin : nullptr, frame);
  std::vector<formats::OutputFile> stored = {{draft, {}, file.companions}};
  file.for_each_piece([&](std::string_view piece) { stored[0].bytes += piece; });
  formats::write_files(stored);
  print_warnings(warnings);
  return ExitCode::kDone;
}

}  // namespace sinew::cli
