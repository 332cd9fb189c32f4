// Alembic's reader, and the copy and the write-back, which walk all that a file holds.

#include <fstream>

#include "client/formats/alembic/writing/shape_writer.h"
#include "client/formats/format.h"
#include "core/geometry/errors.h"
#include "core/geometry/subdivision.h"
#include "tests/fuzz/subjects.h"

namespace sinew::fuzz {
namespace {

namespace abc = formats::alembic;

std::string bytes_in(const formats::OutputFile& file) {
  std::string bytes;
  file.for_each_piece([&](std::string_view piece) { bytes += piece; });
  return bytes;
}

std::string stored_archive(const std::string& name, std::string_view bytes) {
  static const formats::ScratchFolder folder;
  std::ofstream(folder / name, std::ios::binary) << bytes;
  return folder / name;
}

/// Two frames of a shape that has attributes, under a stack of operations, and an instance of it.
std::string seed_archive(Kind kind, Basis basis) {
  Geometry shape{.kind = kind, .basis = basis, .points = Points::Identity(3, 4)};
  if (kind != Kind::kPoints) shape.add_element(abc::counting(0, 4));
  shape.set_attribute({"width", Domain::kPoint, 1, abc::Floats(4, 0.5F)});
  shape.set_attribute({"normal", Domain::kPoint, 3, abc::Floats(12, 0.5F)});
  shape.set_attribute(abc::one_label(shape, "group", "lips chin", abc::domain_of_parts(shape)));
  if (kind == Kind::kCurves) shape.set_attribute({"root_uv", Domain::kElement, 2, abc::Floats(2)});
  if (kind == Kind::kMesh) {
    shape.set_attribute({"uv", Domain::kCorner, 2, abc::Floats(8, 0.5F)});
    shape.set_attribute(abc::one_label(shape, kSchemeAttribute, "loop", Domain::kElement));
    set_creases(shape, {{0, 1}, {2}, {3}, {2}, {4}});
  }
  abc::Shot shot("seed.abc", /*streams=*/false);
  abc::Groom groom;
  abc::Object& moved = shot.child(shot.archive().top, "b", "b", "Xform");
  abc::Object& copy = moved.children.emplace_back(abc::Object{"c", "isInstance=1"});
  set_constant(shot.file(), copy.properties,
               abc::scalar_model(".instanceSource", abc::Pod::kString), std::string("/a") + '\0');
  for (const double frame : {1, 2}) {
    shot.start_frame(frame);
    shape.points *= 2;
    put_geometry(shot, groom, "a", shape);
    groom.put_frame(shot);
    abc::Property& xform = moved.properties.compound(".xform");
    shot.put(xform, abc::scalar_model(".ops", abc::Pod::kUint8, 2), "\x20\x40");
    shot.put(xform, abc::scalar_model(".vals", abc::Pod::kDouble, 5),
             abc::bytes_of(std::vector<double>{1, frame, 0, 30, frame}));
    shot.put(moved.properties, abc::scalar_model("visible", abc::Pod::kInt8), "\xff");
  }
  formats::Warnings ignored;
  return shot.finish(24, ignored).bytes;
}

void exercise_alembic(std::string_view bytes) {
  const formats::Format format = formats::alembic_format();
  const formats::Source source{stored_archive("in.abc", bytes)};
  const std::string output = stored_archive("out.abc", "");
  formats::Warnings ignored;
  const auto read = [&](const std::string& path, Kind kind, std::vector<double> frames) {
    return format.read_samples(path, {{}, kind, std::move(frames)}, ignored).samples.front();
  };
  const Geometry still = read(source.path, format.kinds[bytes.size() % 3], {});
  const Geometry between = read(source.path, still.kind, {1.5});
  without_fail("give valid geometry", [&] { validate(between); });
  const formats::Origin origin{source, format.read_asset(source, ignored)};

  const auto scene = format.open_scene(output, {});
  if (!scene->write_back(1, "a", {origin, still})) scene->add(1, "a", still, {});
  const std::string written = bytes_in(scene->finish(ignored));
  const Geometry back = read(stored_archive("back.abc", written), still.kind, {});
  require(back.element_count() == still.element_count(), "what is written keeps its elements");
  for (const double scale : {1, 2})
    std::ignore = format.copy({source, {.scale = scale}}, {output, ignored});
}

}  // namespace

Subject alembic_subject() {
  const auto seeds = [] {
    return std::vector{
        seed_archive(Kind::kMesh, Basis::kLinear), seed_archive(Kind::kPoints, Basis::kLinear),
        seed_archive(Kind::kCurves, Basis::kBezier), seed_archive(Kind::kCurves, Basis::kBSpline)};
  };
  return {seeds, exercise_alembic};
}

}  // namespace sinew::fuzz
