// The readers of FBX and STL, with all that they do before and after assimp.

#include "client/formats/fbx/binary_writer.h"
#include "client/formats/reading.h"
#include "tests/fuzz/subjects.h"
#include "tests/support/programs.h"

namespace sinew::fuzz {
namespace {

constexpr const char* kFbxHeader = "; FBX\nFBXHeaderExtension: { FBXVersion: 7400 }\n";

/// With no mesh, it needs no run of assimp, so that it is explored much faster.
constexpr const char* kFbxSkeleton = R"(
GlobalSettings: { Properties70: { P: "UpAxis", "", "", "",2
  P: "FrontAxis", "", "", "",1 } }
Objects: {
Model: 1, "Model::hip", "LimbNode" { Properties70: { P: "Lcl Scaling", "", "", "A",1,2,1
  P: "RotationOrder", "", "", "",3
  P: "RotationPivot", "", "", "",0,1,0 } }
Model: 2, "Model::knee", "LimbNode" { Properties70: { P: "InheritType", "", "", "",2 } }
AnimationStack: 3, "AnimStack::walk", "" { Properties70: { P: "LocalStop", "", "", "",9000000000 } }
AnimationLayer: 4, "AnimLayer::base", "" { }
AnimationLayer: 5, "AnimLayer::over", "" { Properties70: { P: "Weight", "", "", "",50 } }
AnimationCurveNode: 6, "AnimCurveNode::R", "" { }
AnimationCurve: 7, "AnimCurve::", "" {
  KeyTime: *3 { a: 0,4000000000,9000000000 } KeyValueFloat: *3 { a: 0,50.5,10 }
  KeyAttrFlags: *2 { a: 24840,50332680 } KeyAttrRefCount: *2 { a: 1,2 }
  KeyAttrDataFloat: *8 { a: 0,0,218434821,0,1076749697,0,502533381,0 } }
)";

constexpr const char* kFbxMesh = R"(
Model: 8, "Model::leg", "Mesh" { }
Geometry: 9, "Geometry::", "Mesh" {
  Vertices: *12 { a: 0,0,0,1,0,0,1,1,0,0,1,1 } PolygonVertexIndex: *6 { a: 0,1,-3,0,2,-4 }
  LayerElementUV: 0 { MappingInformationType: "ByPolygon" ReferenceInformationType: "Index"
    UV: *2 { a: 0,1 } UVIndex: *2 { a: 0,-1 } }
  LayerElementMaterial: 0 { Materials: *2 { a: 0,1 } } }
Deformer: 10, "Deformer::", "Skin" { SkinningType: "DualQuaternion" }
Deformer: 11, "SubDeformer::", "Cluster" { Indexes: *2 { a: 0,1 } Weights: *2 { a: 1,0.5 }
  Transform: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 TransformLink: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }
Deformer: 12, "Deformer::", "BlendShape" { }
Deformer: 13, "SubDeformer::bulge", "BlendShapeChannel" { FullWeights: *1 { a: 100 } }
Geometry: 14, "Geometry::", "Shape" { Indexes: *1 { a: 2 } Vertices: *3 { a: 0,0,1 } }
Material: 15, "Material::skin", "" { Properties70: { P: "DiffuseColor", "", "", "",1,0,0 } }
Texture: 16, "Texture::", "" { RelativeFilename: "a.png" }
Video: 17, "Video::", "Clip" { Content: , "iVBORw0KGgo=" }
)";

constexpr const char* kFbxConnections = R"(}
Connections: { C: "OO",1,0 C: "OO",2,1 C: "OO",4,3 C: "OO",5,3 C: "OO",6,4 C: "OO",6,5
C: "OP",6,2,"Lcl Rotation" C: "OP",7,6,"d|Y" C: "OO",8,0 C: "OO",9,8 C: "OO",10,9 C: "OO",11,10
C: "OO",2,11 C: "OO",12,9 C: "OO",13,12 C: "OO",14,13 C: "OP",6,13,"DeformPercent" C: "OO",15,8
C: "OP",16,15,"DiffuseColor" C: "OO",17,16 }
)";

void add_as_binary(const formats::fbx::Record& parent, formats::fbx::BinaryWriter& out) {
  namespace fbx = formats::fbx;
  for (const fbx::Record& record : parent.children) {
    out.open(record.name);
    for (const fbx::Field& field : record.fields) {
      std::visit(
          [&]<class Own>(const Own& own) {
            if constexpr (std::is_same_v<Own, fbx::Array>) {
              out.add(fbx::decode_text(own, "seed.fbx"));
            } else {
              out.add(own);
            }
          },
          field);
    }
    add_as_binary(record, out);
    out.close();
  }
}

formats::Source stored_as(const std::string& name, std::string_view bytes) {
  static const test::Scratch folder;
  return {folder.write(name, std::string(bytes))};
}

}  // namespace

Subject fbx_subject() {
  const auto seeds = [] {
    std::vector<std::string> files;
    for (const char* mesh : {"", kFbxMesh}) {
      const std::string text = std::string(kFbxHeader) + kFbxSkeleton + mesh + kFbxConnections;
      formats::fbx::BinaryWriter out;
      add_as_binary(formats::fbx::parse_text(text, "seed.fbx"), out);
      files.insert(files.end(), {text, out.finish()});
    }
    return files;
  };
  return {seeds, [](std::string_view bytes) {
            formats::Warnings ignored;
            const formats::Source source = stored_as("in.fbx", bytes);
            const std::optional<formats::TimedCharacter> rig =
                bytes.size() % 2 == 0 ? formats::read_asset(source, ignored).rig
                                      : formats::read_timed_character(source, ignored);
            if (rig) without_fail("give a valid character", [&] { validate(rig->character); });
          }};
}

Subject stl_subject() {
  const auto seeds = [] {
    std::string binary = std::string("COLOR=").append(74, ' ') + '\1';
    binary.resize(84 + 50);
    return std::vector<std::string>{
        "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1e0 0 0\nvertex 0 1.5 0\n"
        "endloop\nendfacet\nendsolid a\nSOLID\nENDSOLID\n",
        binary};
  };
  return {seeds, [](std::string_view bytes) {
            formats::Warnings ignored;
            const Geometry mesh =
                formats::read_geometry(stored_as("in.stl", bytes).path, Kind::kMesh, ignored);
            require(std::ssize(mesh.corners) == 3L * mesh.element_count(), "STL gives triangles");
          }};
}

}  // namespace sinew::fuzz
