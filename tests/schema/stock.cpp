#include "tests/schema/stock.h"

#include <google/protobuf/text_format.h>

#include <stdexcept>

#include "client/job/job.h"
#include "core/mesh/triangle_mesh.h"
#include "tests/fuzz/subjects.h"
#include "tests/support/shapes.h"

namespace sinew::test {

client::Rig stored_rig(const std::string& name) {
  const v1::Job job = job::read_job(fuzz::seed_path(name + "/job.json"));
  client::Rig rig{job.rig()};
  formats::Warnings ignored;
  job::upload_files(rig, {}, ignored, job.units());
  rig.message.clear_outputs();
  rig.upload("stripes", Image{"stripes", 4, 2, 1, {255, 90, 200, 30, 60, 255, 120, 220}});
  rig.upload("pebble", ball_at({0.9, 0.5, -0.4}, 0.3));
  return rig;
}

void merge_text(const std::string& text, google::protobuf::Message& message) {
  if (!google::protobuf::TextFormat::MergeFromString(text, &message))
    throw std::logic_error("A scene does not parse: " + text);
}

Geometry ball_at(const Vec3& centre, double radius) {
  return mapped(sphere(6), [&](const Vec3& p) { return Vec3(centre + radius * p); });
}

void add_motion(client::Rig& rig, const std::string& name, const Geometry& from,
                const Geometry& to) {
  for (const auto& [time, geometry] : {std::pair(1, &from), std::pair(9, &to)}) {
    v1::Upload::Sample& sample = *rig.node(name).mutable_upload()->add_samples();
    sample.set_time(time);
    *sample.mutable_value() = wire::encode(*geometry, rig.blobs);
  }
}

Geometry uploaded(client::Rig& rig, const std::string& name) {
  return wire::decode(rig.node(name).upload().value().geometry(), rig.blobs);
}

Geometry cap_of(const Geometry& mesh, double share) {
  const Eigen::AlignedBox3d box = bounds(mesh.positions());
  Geometry cap{.source = "cap", .kind = Kind::kMesh, .origin = mesh.origin, .points = mesh.points};
  for (int face = 0; face < mesh.element_count(); ++face) {
    if (mesh.position(mesh.element(face)[0]).y() > box.max().y() - share * box.sizes().y())
      cap.add_element(mesh.element(face));
  }
  return to_geometry(clean(cap).mesh, "cap", mesh.axes);
}

}  // namespace sinew::test
