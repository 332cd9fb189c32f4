#include "client/usd/requests.h"

#include "client/usd/copying.h"
#include "client/usd/messages.h"
#include "client/usd/nurbs.h"
#include "client/usd/skeleton_writer.h"
#include "client/usd/write_back.h"
#include "core/geometry/errors.h"

namespace sinew::usd {
namespace {

using formats::exchange::Reader;
using formats::exchange::Record;
using formats::exchange::Writer;

void write_frame(OutputWriter& output, const std::string& name, double frame, Geometry geometry) {
  StageWriter& stage = output.stage();
  const UsdTimeCode time = stage.time_code(frame);
  if (has_joint_axes(geometry))
    write_joints(stage, stage.child(SdfPath(kRootPrim), name + "_rig"), geometry, time);
  output.write(std::move(geometry), time);
}

/// Those of a request to write back, which has been given up.
void write_frames_of(const std::string& file, OutputWriter& output, const std::string& name) {
  Reader frames(file);
  frames(std::string(), std::string(), formats::UsdStage(), formats::UsdOrigin());
  while (frames.next<bool>()) {
    const auto frame = frames.next<double>();
    write_frame(output, name, frame, frames.next<Geometry>());
  }
}

/// Replies with the reason why it cannot be made, or else with none, and its companions.
void reply_if_fit(const std::function<SdfLayerRefPtr()>& make, Bundle& bundle, Writer& reply) {
  const TfErrorMark mark;
  std::string obstacle;
  SdfLayerRefPtr layer;
  try {
    layer = make();
    if (!mark.IsClean()) obstacle = TfStringTrim(mark.GetBegin()->GetCommentary());
  } catch (const Unfit& error) {
    obstacle = error.what();
  }
  mark.Clear();
  if (!obstacle.empty()) forget_warnings();
  reply(obstacle, obstacle.empty() ? bundle.save(layer) : std::vector<formats::OutputFile>{});
}

}  // namespace

void answer_write(const std::string& path, Reader& request, Writer& reply) {
  Bundle bundle(path, request.next<std::string>());
  StageWriter stage(request.next<formats::UsdStage>());
  std::map<std::string, OutputWriter> outputs;
  for (auto record = request.next<Record>(); record != Record::kEnd;
       record = request.next<Record>()) {
    const auto frame = request.next<double>();
    const UsdTimeCode time = stage.time_code(frame);
    const auto name = request.next<std::string>();
    auto look = record == Record::kLook ? request.next<formats::UsdLook>() : formats::UsdLook{};
    OutputWriter& output =
        outputs.try_emplace(name, stage, bundle, name, std::move(look)).first->second;
    if (record == Record::kNurbs) {
      write_nurbs(stage, output.path(), request.next<Nurbs>(), time);
    } else if (record == Record::kCharacter) {
      write_character(output, request.next<Character>(), frame);
    } else if (record == Record::kWorn) {
      write_worn(output, request.next<formats::TimedCharacter>());
    } else if (record == Record::kGeometry) {
      write_frame(output, name, frame, request.next<Geometry>());
    } else if (record == Record::kFrames) {
      write_frames_of(request.next<std::string>(), output, name);
    }
  }
  reply(bundle.save(stage.finish()));
}

void answer_write_back(const std::string& path, Reader& request, Writer& reply) {
  Bundle bundle(path, request.next<std::string>());
  const auto options = request.next<formats::UsdStage>();
  const auto origin = request.next<formats::UsdOrigin>();
  const auto make = [&] {
    std::optional<WriteBack> writer;
    try {
      while (request.next<bool>()) {
        const auto frame = request.next<double>();
        const auto result = request.next<Geometry>();
        (writer ? *writer : writer.emplace(origin, options, result.kind, bundle))
            .add(frame, result);
      }
    } catch (const InputError& error) {
      // The solve is not lost for a fault of the asset, which may have changed since it was read.
      throw Unfit(origin.path + ": " + TfStringTrimRight(error.what(), "."));
    }
    if (!writer) throw Unfit("it has no frames");
    return writer->finish();
  };
  reply_if_fit(make, bundle, reply);
}

void answer_write_back_worn(const std::string& path, Reader& request, Writer& reply) {
  Bundle bundle(path, request.next<std::string>());
  const auto options = request.next<formats::UsdStage>();
  const auto origin = request.next<formats::UsdOrigin>();
  const auto clip = request.next<std::string>();
  const auto worn = request.next<std::optional<formats::TimedCharacter>>();
  const auto make = [&] {
    if (!worn) throw Unfit("it has no rig");
    try {
      WriteBack writer(origin, options, worn->character.mesh.kind, bundle);
      writer.add_worn(*worn, clip);
      return writer.finish();
    } catch (const InputError& error) {
      throw Unfit(origin.path + ": " + TfStringTrimRight(error.what(), "."));
    }
  };
  reply_if_fit(make, bundle, reply);
}

void answer_copy(const std::string& path, Reader& request, Writer& reply) {
  Bundle bundle(path, request.next<std::string>());
  const auto source = request.next<formats::UsdOrigin>();
  Axes axes;
  request(axes.up, axes.forward);
  const auto unit = request.next<std::optional<double>>();
  reply_if_fit([&] { return copy_stage(source, axes, unit, bundle); }, bundle, reply);
}

}  // namespace sinew::usd
