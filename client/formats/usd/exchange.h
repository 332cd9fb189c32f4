#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <stdexcept>
#include <type_traits>

#include "client/formats/files.h"
#include "client/formats/usd/shots.h"

// What passes between sinew and sinew-usd, which are built together and run on one machine:
//   sinew-usd COMMAND REQUEST REPLY
// A request starts with the user's path, and a reply ends with the warnings. Between them:
//   read          UsdQuery                                 ->  UsdSamples
//   character     a prim                                   ->  UsdCharacter
//   asset         a prim                                   ->  Asset
//   nurbs         a prim                                   ->  the members of UsdNurbs
//   dependencies  the stages' paths                        ->  paths
//   shot          nothing                                  ->  the members of UsdShot
//   write         the file to make, UsdStage, and records  ->  its companions
//   write-back    the same, with a UsdOrigin for records,  ->  why it cannot be made, or an empty
//                 and then true, a time and a Geometry         string; and its companions
//                 for each frame, and false
//   copy          the file to make, UsdOrigin, the up and  ->  the same
//                 forward axes, and the unit
//   stitch        the file to make, and the frames' paths  ->  nothing
//   extend        two UsdParts, and the file to make       ->  nothing
namespace sinew::formats::exchange {

/// Raise it with any change here, or to the types that are passed.
constexpr std::uint64_t kVersion = 0x53494e4557000006;
/// sinew-usd exits with this when the input is at fault, and prints why.
constexpr int kRefused = 3;

/// Each is followed by a time, a name and its value. An output's look comes before its frames. The
/// value of kFrames is the path of a request to write back, whose frames are meant. That of
/// kWorn is hair with its wearer's rig, as a TimedCharacter.
enum class Record : std::uint8_t { kEnd, kGeometry, kNurbs, kCharacter, kLook, kFrames, kWorn };

/// A file of values. One function both reads and writes each type, so the two cannot disagree.
template <bool kReads>
class File {
 public:
  explicit File(const std::filesystem::path& path)
      : stream_(path, std::ios::binary | (kReads ? std::ios::in : std::ios::out)) {
    std::uint64_t version = kVersion;
    pass(version);
    if (version != kVersion)
      throw std::runtime_error("sinew and sinew-usd are from different builds. Build both again.");
  }

  template <class... Values>
  void operator()(Values&&... values) {
    (pass(const_cast<std::remove_cvref_t<Values>&>(values)), ...);
  }

  template <class Value>
  [[nodiscard]] Value next() {
    Value value{};
    pass(value);
    return value;
  }

  void flush() {
    stream_.flush();
    require_success();
  }

 private:
  void require_success() const {
    if (!stream_)
      throw WriteError("A temporary file for USD failed. Make room in TMPDIR, or set it.");
  }

  template <class Number>
  void pass_numbers(Number* numbers, std::size_t count) {
    const auto size = static_cast<std::streamsize>(count) * std::streamsize{sizeof(Number)};
    if constexpr (kReads) {
      stream_.read(reinterpret_cast<char*>(numbers), size);
    } else {
      stream_.write(reinterpret_cast<const char*>(numbers), size);
    }
    require_success();
  }

  template <class Value>
  void pass(Value& value) {
    if constexpr (std::is_arithmetic_v<Value> || std::is_enum_v<Value>) {
      pass_numbers(&value, 1);
    } else if constexpr (requires { value.rows(); }) {
      Eigen::Index rows = value.rows();
      Eigen::Index columns = value.cols();
      (*this)(rows, columns);
      if constexpr (kReads) value.resize(rows, columns);
      pass_numbers(value.data(), value.size());
    } else {
      std::size_t size = value.size();
      pass(size);
      if constexpr (kReads) value.resize(size);
      if constexpr (std::is_arithmetic_v<typename Value::value_type>) {
        pass_numbers(value.data(), size);
      } else {
        for (auto& item : value) pass(item);
      }
    }
  }

  void pass(Attribute& a) {
    bool is_integer = a.values.index() == 1;
    (*this)(a.name, a.domain, a.width, a.labels, is_integer);
    if (kReads && is_integer) a.values.emplace<1>();
    std::visit([this](auto& values) { this->pass(values); }, a.values);
  }
  void pass(Geometry& g) {
    (*this)(g.source, g.kind, g.basis, g.axes.up, g.axes.forward, g.origin, g.points, g.offsets,
            g.corners, g.attributes);
  }
  void pass(NurbsSurface& s) {
    (*this)(s.name, s.u_order, s.v_order, s.u_knots, s.v_knots, s.points);
  }
  void pass(Nurbs& n) { (*this)(n.source, n.axes.up, n.axes.forward, n.surfaces); }
  void pass(Joint& j) {
    (*this)(j.name, j.parent, j.translation, j.rotation.coeffs(), j.scale, j.bind.matrix());
  }
  void pass(Morph& m) { (*this)(m.name, m.weight, m.points, m.offsets); }
  void pass(Channel& c) { (*this)(c.target, c.index, c.interpolation, c.times, c.values); }
  void pass(Character& c) {
    (*this)(c.source, c.joints, c.morphs, c.channels, c.mesh, c.influences, c.weights);
  }
  void pass(UsdQuery& q) { (*this)(q.prim, q.preferred, q.times); }
  void pass(UsdSamples& s) { (*this)(s.samples, s.authored_times, s.frames_per_second, s.range); }
  void pass(UsdCharacter& c) {
    (*this)(c.character, c.start_frame, c.frames_per_second, c.end_frame);
  }
  /// A number, and then the bytes if that number is new.
  void pass(SharedBytes& bytes) {
    if constexpr (kReads) {
      const auto number = next<std::size_t>();
      if (number == shared_.size()) shared_.emplace_back(next<std::string>());
      bytes = shared_.at(number);
    } else {
      const auto [known, is_new] = shared_.try_emplace(bytes, shared_.size());
      pass(known->second);
      if (is_new) (*this)(*bytes);
    }
  }
  void pass(Texture& t) {
    (*this)(t.name, t.bytes, t.uv_set, t.channel, t.repeats, t.uv_scale, t.uv_radians, t.uv_offset);
  }
  void pass(Material& m) {
    (*this)(m.name, m.color, m.opacity, m.metallic, m.roughness, m.emission, m.alpha,
            m.alpha_cutoff, m.is_double_sided, m.color_map, m.opacity_map, m.metallic_map,
            m.roughness_map, m.emission_map, m.normal_map, m.occlusion_map);
  }
  void pass(Clip& c) { (*this)(c.name, c.channels); }
  void pass(Extra& e) { (*this)(e.sort, e.names); }
  void pass(Asset& a) { (*this)(a.materials, a.rig, a.clips, a.still_seconds, a.extras); }
  void pass(UsdOrigin& o) {
    (*this)(o.path, o.prim, o.parts, o.placing.turn, o.placing.scale, o.placing.offset, o.is_posed,
            o.frame_offset, o.posed_at);
  }
  void pass(UsdLook& l) { (*this)(l.materials, l.clip, l.is_rigged); }
  void pass(OutputFile& f) {
    std::string path = f.path;
    (*this)(path, f.bytes);
    if constexpr (kReads) f.path = path;
  }
  void pass(UsdPart& p) { (*this)(p.path, p.still_time); }
  void pass(UsdStage& s) { (*this)(s.frames_per_second, s.meters_per_unit, s.is_animated); }
  template <class Value>
  void pass(std::optional<Value>& value) {
    bool is_set = value.has_value();
    pass(is_set);
    if (is_set) pass(value ? *value : value.emplace());
  }

  std::fstream stream_;
  std::conditional_t<kReads, std::vector<SharedBytes>, std::map<SharedBytes, std::size_t>> shared_;
};

using Reader = File<true>;
using Writer = File<false>;

}  // namespace sinew::formats::exchange
