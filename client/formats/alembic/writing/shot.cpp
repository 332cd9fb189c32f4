#include "client/formats/alembic/writing/shot.h"

#include <fmt/format.h>

#include <cctype>

#include "client/formats/alembic/reading/attributes.h"

namespace sinew::formats::alembic {
namespace {

std::string legal_object_name(std::string_view name) {
  std::string legal(name.empty() ? "_" : name);
  for (char& c : legal) {
    const auto byte = static_cast<unsigned char>(c);
    if (std::isalnum(byte) == 0 && byte < 0x80 && c != ':' && c != '.' && c != '-') c = '_';
  }
  return legal;
}

}  // namespace

Property scalar_model(std::string name, Pod pod, int extent, Metadata metadata) {
  return {std::move(name), std::move(metadata), Property::Form::kScalar, pod, extent};
}

Property array_model(std::string name, Pod pod, int extent, Metadata metadata) {
  return {std::move(name), std::move(metadata), Property::Form::kArray, pod, extent};
}

Object new_object(std::string name, std::string_view schema) {
  const std::string title = fmt::format("AbcGeom_{}_v{}", schema,
                                        schema == "Xform"   ? 3
                                        : schema == "Curve" ? 2
                                                            : 1);
  const char* compound = schema == "Xform" ? ".xform" : schema == "FaceSet" ? ".faceset" : ".geom";
  Object object{std::move(name), "schema=" + title};
  if (schema != "Xform") set_value(object.metadata, "schemaBaseType", "AbcGeom_GeomBase_v1");
  object.properties.compound(compound, object.metadata);
  set_value(object.metadata, "schemaObjTitle", title + ':' + compound);
  return object;
}

void set_constant(ArchiveWriter& file, Property& parent, Property model, std::string_view bytes) {
  parent.erase(model.name);
  model.samples.push_back(file.store(model, bytes));
  parent.children.push_back(std::move(model));
}

std::string percent_encoded(std::string_view name) {
  std::string encoded;
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain = byte >= ' ' && std::string_view("%/;=").find(c) == std::string_view::npos;
    encoded += is_plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

void declare_space(Metadata& metadata, const Axes& axes, std::optional<double> meters_per_unit) {
  const Axes own = axes.of_scene();
  const Vec3 up = own.up + Vec3::Zero();  // Without its negative zeros.
  const Vec3 forward = own.forward + Vec3::Zero();
  const bool is_usual = up == Axes{}.up && forward == Axes{}.forward;
  set_value(metadata, kAxesKey,
            is_usual ? ""
                     : fmt::format("{} {} {} {} {} {}", up.x(), up.y(), up.z(), forward.x(),
                                   forward.y(), forward.z()));
  set_value(metadata, kUnitKey, meters_per_unit ? fmt::to_string(*meters_per_unit) : "");
}

// Unreal takes the rate from the first sampling after the identity.
Shot::Shot(const std::filesystem::path& path, bool streams)
    : name_(printable(path.string())), file_(path, streams) {
  archive_.samplings = {sampling_};
}

void Shot::fill_up_to(Property& property, std::uint32_t count, const Sample& first) {
  SampleList& samples = property.samples;
  if (samples.count >= count) return;
  const Sample filler = property.form == Property::Form::kArray ? file_.store(property, "")
                        : samples.count > 0                     ? samples.listed.back()
                                                                : first;
  while (samples.count < count) samples.push_back(filler);
}

void Shot::put(Property& parent, Property model, std::string_view bytes) {
  const auto now = static_cast<std::uint32_t>(frames_.size() - 1);
  Property* property = parent.find(model.name);
  model.sampling = sampling_;
  if (property == nullptr) {
    property = &parent.children.emplace_back(std::move(model));
  } else if (property->sampling != sampling_) {
    *property = std::move(model);
  } else if (property->pod != model.pod || property->extent != model.extent ||
             property->metadata != model.metadata || property->samples.count > now) {
    const std::string& name = model.name.starts_with('.') ? parent.name : model.name;
    return warn(fmt::format("the attribute \"{}\" has more than one type, and keeps the first.",
                            printable(name)));
  }
  const Sample sample = file_.store(*property, bytes);
  if (is_earlier_) {
    while (property->samples.count < now) property->samples.push_back(sample);
    return;
  }
  fill_up_to(*property, now, sample);
  property->samples.push_back(sample);
}

void Shot::put_in_earlier_frames(const std::function<void()>& put_all) {
  if (frames_.size() < 2) return;
  is_earlier_ = true;
  put_all();
  is_earlier_ = false;
}

Object& Shot::child(Object& parent, const std::string& key, std::string_view name,
                    std::string_view schema) {
  Object*& known = children_[{&parent, fmt::format("{} {}", schema, key)}];
  if (known == nullptr) {
    known = &parent.children.emplace_back(
        new_object(child_names_[&parent].take(legal_object_name(name)), schema));
  }
  return *known;
}

void Shot::graft(Archive& other) {
  sources_.push_back(other.file);
  for (Object& object : other.top.children)
    object.name = child_names_[&archive_.top].take(object.name);
  archive_.top.children.splice(archive_.top.children.end(), other.top.children);
}

void Shot::warn(const std::string& cause) { causes_.insert(cause); }

void Shot::fill_up(Object& object) {
  for_each_leaf(object.properties, [&](Property& leaf) {
    if (leaf.sampling == sampling_)
      fill_up_to(leaf, static_cast<std::uint32_t>(frames_.size()), {});
  });
  for (Object& own : object.children) fill_up(own);
}

OutputFile Shot::finish(double rate, Warnings& warnings) {
  fill_up(archive_.top);
  *sampling_ = TimeSampling::of_frames(frames_, rate);
  set_value(archive_.metadata, "_ai_AlembicVersion", "Alembic 1.8");
  set_value(archive_.metadata, "_ai_Application", "Sinew");
  set_value(archive_.metadata, kRateKey, fmt::to_string(rate));
  for (const std::string& cause : causes_) warnings.push_back(fmt::format("{}: {}", name_, cause));
  return file_.finish(archive_);
}

}  // namespace sinew::formats::alembic
