#include "client/formats/alembic/writing/shape_writer.h"

#include <algorithm>
#include <numeric>

#include "client/formats/alembic/reading/parameters.h"
#include "client/formats/alembic/reading/transforms.h"
#include "client/formats/alembic/writing/parameter_writer.h"
#include "client/formats/codecs.h"
#include "core/geometry/parts.h"
#include "core/geometry/splitting.h"
#include "core/geometry/subdivision.h"

namespace sinew::formats::alembic {
namespace {

using Names = std::set<std::string>;

/// Nothing unless that attribute has one label on all its values.
std::optional<std::string> only_label(const Geometry& geometry, const char* name) {
  const Attribute* own = geometry.find_attribute(name);
  if (own == nullptr || own->labels.empty()) return std::nullopt;
  const auto& values = std::get<Indices>(own->values);
  if (values.empty() || std::ranges::count(values, values.front()) < std::ssize(values))
    return std::nullopt;
  return own->labels[values.front()];
}

Indices sizes_of_elements(const Geometry& geometry) {
  Indices sizes(geometry.element_count());
  for (int k = 0; k < geometry.element_count(); ++k)
    sizes[k] = geometry.offsets[k + 1] - geometry.offsets[k];
  return sizes;
}

/// Whether all the curves end at the point that they start at.
bool are_loops(const Geometry& curves) {
  for (int curve = 0; curve < curves.element_count(); ++curve) {
    const auto points = curves.element(curve);
    if (points.size() < 3 || points.front() != points.back()) return false;
  }
  return curves.element_count() > 0;
}

/// Alembic's curves take their points in turn, so a shared point is repeated. Nothing if they do.
std::optional<Geometry> with_points_in_turn(const Geometry& curves, bool is_periodic) {
  int next = 0;
  const auto is_next = [&](int point) { return point == next++; };
  if (std::ranges::all_of(curves.corners, is_next) && next == curves.point_count())
    return std::nullopt;
  Indices corners;
  Indices points;
  Geometry own{curves.source, curves.kind, curves.basis, curves.axes, curves.origin};
  for (int curve = 0; curve < curves.element_count(); ++curve) {
    for (int k = curves.offsets[curve]; k < curves.offsets[curve + 1] - (is_periodic ? 1 : 0);
         ++k) {
      corners.push_back(k);
      points.push_back(curves.corners[k]);
    }
    own.offsets.push_back(static_cast<int>(points.size()));
  }
  own.points = curves.points(Eigen::all, points);
  own.corners = counting(0, own.point_count());
  own.attributes.reserve(curves.attributes.size());
  for (const Attribute& attribute : curves.attributes) {
    const Domain domain = attribute.domain;
    own.attributes.push_back(
        domain == Domain::kPoint || domain == Domain::kCorner
            ? gathered(attribute, domain == Domain::kPoint ? points : corners, Domain::kPoint)
            : attribute);
  }
  return own;
}

Floats even_knots(const Indices& sizes, bool are_pinned) {
  Floats knots;
  knots.reserve(std::accumulate(sizes.begin(), sizes.end(), 4 * sizes.size()));
  for (const int size : sizes) {
    for (int k = -3; k <= size; ++k)
      knots.push_back(static_cast<float>(are_pinned ? std::clamp(k, 0, std::max(size - 3, 1)) : k));
  }
  return knots;
}

class ShapeWriter {
 public:
  ShapeWriter(Shot& shot, const std::string& output, const Geometry& geometry)
      : shot_(shot),
        output_(output),
        root_(shot.child(shot.archive().top, output, output, "Xform")),
        is_far_(is_far_from_origin(geometry)) {
    if (root_.name != output) set_value(root_.metadata, kNameKey, percent_encoded(output));
    put_translation(is_far_ ? geometry.origin : Vec3::Zero());
  }

  void put_mesh(Geometry mesh, const std::string& object) {
    const std::string scheme = only_label(mesh, kSchemeAttribute).value_or("none");
    const bool is_subdivided = scheme == "catmullClark" || scheme == "loop" || scheme == "bilinear";
    Object& shape = shape_for(object, is_subdivided ? "SubD" : "PolyMesh");
    Names done = put_shape(shape, mesh);
    Property& schema = shape.properties.compound(".geom");
    if (is_subdivided) put_subdivision(schema, mesh, scheme, done);
    reverse_winding(mesh);
    put_integers(schema, ".faceIndices", mesh.corners);
    put_integers(schema, ".faceCounts", sizes_of_elements(mesh));
    put_face_sets(shape, mesh, done);
    put_attributes(shape, mesh, done);
  }

  void put_curves(const Geometry& given, Groom& groom) {
    const bool is_periodic = are_loops(given);
    const std::optional<Geometry> in_turn = with_points_in_turn(given, is_periodic);
    const Geometry& curves = in_turn ? *in_turn : given;
    Object& shape = shape_for({}, "Curve");
    Names done = put_shape(shape, curves);
    put_curve_form(shape.properties.compound(".geom"), curves, is_periodic, done);
    if (is_hair(curves)) {
      for (const Attribute& own : unreal_attributes(curves))
        put_attribute(shot_, shape, curves, own);
      groom.add(output_, curves, {{&shape, &root_, 0, curves.element_count()}});
      done.insert(kGroupAttribute);
    }
    put_attributes(shape, curves, done);
  }

  void put_loose_points(const Geometry& points) {
    Object& shape = shape_for({}, "Points");
    Names done = put_shape(shape, points);
    const Attribute* given = points.find_attribute("id");
    const Indices* own = given != nullptr && given->domain == Domain::kPoint && given->width == 1 &&
                                 given->labels.empty()
                             ? std::get_if<Indices>(&given->values)
                             : nullptr;
    const bool has_ids =
        own != nullptr && std::ranges::all_of(*own, [](int id) { return id >= 0; });
    std::vector<std::uint64_t> ids(points.point_count());
    std::iota(ids.begin(), ids.end(), 0);
    Property model = array_model(".pointIds", Pod::kUint64, 1, "geoScope=var");
    if (has_ids) {
      std::ranges::copy(*own, ids.begin());
      done.insert("id");
    } else {
      set_value(model.metadata, kFillerKey, "1");
    }
    Property& schema = shape.properties.compound(".geom");
    // An empty frame has no ids, though the others may.
    if (Property* earlier = schema.find(model.name)) {
      if (has_ids) earlier->metadata = model.metadata;
      model.metadata = earlier->metadata;
    }
    shot_.put(schema, std::move(model), bytes_of(ids));
    put_attributes(shape, points, done);
  }

 private:
  void put_translation(const Vec3& offset) {
    Property& xform = root_.properties.compound(".xform");
    constexpr std::array<std::uint8_t, 1> kTrue = {1};
    constexpr std::array<std::uint8_t, 1> kOperations = {static_cast<int>(Operation::kTranslate)
                                                         << kOperationShift};
    shot_.put(xform, scalar_model(".inherits", Pod::kBool), bytes_of(kTrue));
    shot_.put(xform, scalar_model(".ops", Pod::kUint8), bytes_of(kOperations));
    shot_.put(xform, scalar_model(".vals", Pod::kDouble, 3), bytes_of(offset));
    if (!is_far_) return;
    set_constant(shot_.file(), xform, scalar_model("isNotConstantIdentity", Pod::kBool),
                 bytes_of(kTrue));
    set_constant(shot_.file(), xform, array_model(".animChans", Pod::kUint32),
                 bytes_of(counting(0, 3)));
  }

  /// An object whose name is a path keeps its hierarchy. A shape is in a transform of its own.
  Object& shape_for(const std::string& object, std::string_view schema) {
    std::vector<std::string> path =
        object.starts_with('/') ? split_at(object, '/') : std::vector<std::string>();
    if (path.size() > kMostDepth / 2 || (path.empty() && !object.empty())) path = {object};
    std::string name = (path.empty() ? output_ : path.back()) + "Shape";
    if (path.size() > 1 && path.back().find("Shape") != std::string::npos) {
      name = path.back();
      path.pop_back();
    }
    Object* parent = &root_;
    for (const std::string& step : path) parent = &shot_.child(*parent, step, step, "Xform");
    return shot_.child(*parent, object, name, schema);
  }

  /// Its name and its points. Returns the attributes that need no parameter.
  Names put_shape(Object& shape, const Geometry& geometry) {
    const std::optional<std::string> object = only_label(geometry, "object");
    if (value_in(shape.metadata, kNameKey).empty())
      set_value(shape.metadata, kNameKey, percent_encoded(object.value_or(output_)));
    if (is_far_ || geometry.origin.isZero(0)) {
      put_points(shot_, shape, geometry.points);
    } else {
      put_points(shot_, shape, absolute_points(geometry));
    }
    Names done = {kUnitAttribute};
    if (object == noted_name(shape.metadata, {})) done.insert("object");
    return done;
  }

  void put_attributes(Object& shape, const Geometry& geometry, const Names& done) {
    for (const Attribute& own : geometry.attributes) {
      if (!done.contains(own.name) && value_count(own) > 0)
        put_attribute(shot_, shape, geometry, own);
    }
  }

  void put_integers(Property& parent, const char* name, const Indices& integers) {
    shot_.put(parent, array_model(name, Pod::kInt32), bytes_of(integers));
  }

  void put_subdivision(Property& schema, const Geometry& mesh, const std::string& scheme,
                       Names& done) {
    const std::string name = scheme == "catmullClark" ? "catmull-clark" : scheme;
    shot_.put(schema, scalar_model(".scheme", Pod::kString), name + '\0');
    shot_.put(schema, scalar_model(".interpolateBoundary", Pod::kInt32), bytes_of(Indices{1}));
    const Creases creases = creases_of(mesh);
    if (!creases.lengths.empty()) {
      put_integers(schema, ".creaseIndices", creases.indices);
      put_integers(schema, ".creaseLengths", creases.lengths);
      shot_.put(schema, array_model(".creaseSharpnesses", Pod::kFloat),
                bytes_of(creases.sharpnesses));
      done.insert(kCreaseAttribute);
    }
    if (!creases.corner_indices.empty()) {
      put_integers(schema, ".cornerIndices", creases.corner_indices);
      shot_.put(schema, array_model(".cornerSharpnesses", Pod::kFloat),
                bytes_of(creases.corner_sharpnesses));
      done.insert(kCornerAttribute);
    }
    done.insert(kSchemeAttribute);
    const Attribute* hole = mesh.find_attribute(kHole);
    const auto* is_hole = hole != nullptr ? std::get_if<Indices>(&hole->values) : nullptr;
    if (is_hole == nullptr || hole->domain != Domain::kElement || hole->width != 1) return;
    Indices holes = counting(0, mesh.element_count());
    std::erase_if(holes, [&](int face) { return (*is_hole)[face] == 0; });
    put_integers(schema, ".holes", holes);
    done.insert(kHole);
  }

  void put_face_sets_of(Object& shape, const Attribute& labels) {
    std::map<std::string, Indices> sets;
    std::vector<std::vector<Indices*>> sets_of_label(labels.labels.size());
    for (std::size_t k = 0; k < labels.labels.size(); ++k) {
      const std::string& label = labels.labels[k];
      if (label.empty() || label == kNoLabel) continue;
      for (const auto& name : labels.name == "material" ? std::vector{label} : split_at(label, ' '))
        sets_of_label[k].push_back(&sets[name]);
    }
    int face = 0;
    for (const int label : std::get<Indices>(labels.values)) {
      for (Indices* faces : sets_of_label[label]) faces->push_back(face);
      ++face;
    }
    for (const auto& [name, faces] : sets) {
      if (faces.empty()) continue;
      Object& set = shot_.child(shape, labels.name + '/' + name, name, "FaceSet");
      set_value(set.metadata, kAttributeKey, percent_encoded(labels.name));
      if (set.name != name) set_value(set.metadata, kNameKey, percent_encoded(name));
      Property& schema = set.properties.compound(".faceset");
      put_bounds(shot_, schema, ".selfBnds", Eigen::AlignedBox3d());
      put_integers(schema, ".faces", faces);
    }
  }

  // Importers make a material of each face set, and the last wins, so materials come last.
  void put_face_sets(Object& shape, const Geometry& mesh, Names& done) {
    for (const bool is_material : {false, true}) {
      for (const Attribute& own : mesh.attributes) {
        if (own.labels.empty() || own.domain != Domain::kElement || own.width != 1 ||
            own.name == "object" || own.name == kSchemeAttribute ||
            is_material != (own.name == "material"))
          continue;
        put_face_sets_of(shape, own);
        done.insert(own.name);
      }
    }
  }

  void put_curve_form(Property& schema, const Geometry& curves, bool is_periodic, Names& done) {
    const Indices sizes = sizes_of_elements(curves);
    put_integers(schema, "nVertices", sizes);
    std::uint8_t basis = curve_codes::kNoBasis;
    if (curves.basis == Basis::kBezier) basis = curve_codes::kBezier;
    if (curves.basis == Basis::kBSpline) basis = curve_codes::kBSpline;
    if (curves.basis == Basis::kLinear && has_label(curves, kCurveBasis, "catmullRom")) {
      basis = curve_codes::kCatmullRom;
      done.insert(kCurveBasis);
    }
    const auto type = basis == curve_codes::kNoBasis ? curve_codes::kLinear : curve_codes::kCubic;
    const std::array<std::uint8_t, 4> codes = {
        static_cast<std::uint8_t>(type), static_cast<std::uint8_t>(is_periodic), basis, basis};
    shot_.put(schema, scalar_model("curveBasisAndType", Pod::kUint8, 4), bytes_of(codes));
    if (basis != curve_codes::kBSpline || is_periodic) return;
    const Floats knots = even_knots(sizes, !has_label(curves, kCurveWrap, "nonperiodic"));
    shot_.put(schema, array_model(".knots", Pod::kFloat), bytes_of(knots));
    done.insert(kCurveWrap);
  }

  Shot& shot_;
  const std::string& output_;
  Object& root_;
  bool is_far_;
};

}  // namespace

void put_geometry(Shot& shot, Groom& groom, const std::string& output, const Geometry& geometry) {
  ShapeWriter writer(shot, output, geometry);
  if (geometry.kind == Kind::kCurves) return writer.put_curves(geometry, groom);
  if (geometry.kind == Kind::kPoints) return writer.put_loose_points(geometry);
  const std::vector<NamedSubset> objects = separate_objects(geometry);
  if (objects.size() < 2) return writer.put_mesh(geometry, objects.empty() ? "" : objects[0].name);
  for (const NamedSubset& object : objects)
    writer.put_mesh(restricted(geometry, object.subset), object.name);
}

}  // namespace sinew::formats::alembic
