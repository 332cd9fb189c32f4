// Copies and write-backs of OBJ and PLY, material libraries, and the strands of research sets.

#include "client/formats/reading.h"
#include "client/formats/writing.h"
#include "tests/fuzz/subjects.h"
#include "tests/support/programs.h"

namespace sinew::fuzz {
namespace {

constexpr const char* kPartedObj =
    "mtllib in.mtl\no a\nv 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 1 1 0.5 0 0 1\nvt 0 0\nvt 1 0\nvn 0 0 1\n"
    "g x y\nusemtl skin\ns 1\nf 1/1/1 2/2/1 3/1/1\no b\nv 2 0 0\nv 3 0 0\nv 3 1 1\nvn 0 1 0\n"
    "usemtl Hair #2\nf -1//2 -2//1 \\\n -3\nl 1/1 4/2\nt crease 2/1/0 0 1 2\nt corner 1/1/0 4 1\n";
constexpr const char* kFreeFormObj =
    "o a\nv 0 0 0 1\nv 1 0 0 0.5\nv 1 1 0 2\nv 0 1 1\ncstype rat bspline\ndeg 2\n"
    "curv 0.5 2 1 2 3 4\nparm u 0 0 0 1 2 2 2\nend\no b\ncstype bmatrix\ndeg 1\nstep 1\n"
    "bmat u 1 -1 0 1\ncurv 0 1 1 2 3\nend\ncstype cardinal\ncurv 0 1 4 3 2 1\nend\nl 1 2\n";
constexpr const char* kLibraryMtl =
    "newmtl skin\nKd 0.5 0.2 1\nNs 20\nd 0.5\nmap_Kd -s 2 2 -clamp on C:\\maps\\in.png\n"
    "bump in.png -bm 2\nnewmtl Hair #2\nPr 0.2\nmap_Pm -imfchan b \"in.png\"\nmap_d in.png\n";
constexpr const char* kStripPly =
    "ply\nformat ascii 1.0\ncomment TextureFile a.png\ncomment TextureFile b.png\n"
    "element vertex 5\nproperty short x\nproperty float y\nproperty double z\nproperty char nx\n"
    "property char ny\nproperty char nz\nproperty uchar alpha\nelement face 1\n"
    "property list uchar int vertex_indices\nproperty list uchar float texcoord\n"
    "element tristrips 1\nproperty list int int vertex_indices\nproperty int texnumber\n"
    "element edge 1\nproperty int vertex1\nproperty int vertex2\nend_header\n"
    "0 0 0 0 0 1 9\n1 0 0 0 0 1 9\n1 1 0 0 0 1 9\n0 1 1 0 0 1 9\n2 2 2 0 1 0 9\n"
    "3 0 1 2 6 0 0 1 0 1 1\n8 0 1 2 3 -1 2 3 4 1\n0 4\n";
constexpr const char* kStrandPly =
    "ply\nformat ascii 1.0\ncomment sinew attribute object element int 1 o\ncomment sinew label a\n"
    "comment sinew label b\nelement vertex 3\nproperty float x\nproperty float y\n"
    "property float z\nelement strand 2\nproperty ushort nsegs\nproperty int o\nend_header\n"
    "0 0 0\n0 1 0\n1 0 0\n1 0\n0 1\n";

const test::Scratch& plain_folder() {
  static const test::Scratch folder;
  return folder;
}

Geometry read_plain(const formats::Source& source, Kind kind) {
  formats::Warnings ignored;
  return formats::read_samples(source, kind, {}, ignored).samples[0];
}

void require_same_elements(const formats::OutputFile& file, const Geometry& wanted) {
  const Geometry read = without_fail("read its own file", [&] {
    return read_plain({plain_folder().write(file.path.filename(), file.bytes)}, wanted.kind);
  });
  // A copy of a file with several kinds keeps the vertices of the others too.
  require(read.kind != wanted.kind || wanted.kind != Kind::kMesh || read.offsets == wanted.offsets,
          "the faces are kept");
}

/// The size of the input chooses what is selected, and whether it is mirrored.
void rewrite_plain(const std::filesystem::path& path, std::size_t choice) {
  const formats::Source source{.path = path, .parts = PartSelection(choice % 2 == 0 ? "" : "b")};
  const SpaceChange change{Vec3(1, choice % 3 == 0 ? -1 : 1, 1).asDiagonal(), 2};
  const std::filesystem::path output = plain_folder() / ("out/copy" + path.extension().string());
  formats::Warnings ignored;
  Geometry result = read_plain(source, choice % 5 < 3 ? Kind::kMesh : Kind::kCurves);
  change_space(result, change);
  if (const auto file = formats::copy_within_format({source, change}, {output, ignored}))
    require_same_elements(*file, result);

  result = deformed(result, result.origin, result.points.cwiseAbs().cwiseSqrt());
  result.set_attribute({"heat", Domain::kElement, 1, std::vector<float>(result.element_count())});
  const formats::Origin origin{
      .source = source, .asset = formats::read_asset(source, ignored), .placing = change};
  formats::FileWriter writer(output, {});
  writer.add(1, "result", result, &origin);
  require_same_elements(writer.finish(ignored), result);
}

Subject rewrite_subject(const std::string& name, const std::vector<std::string>& seeds) {
  return {[seeds] { return seeds; },
          [name](std::string_view bytes) {
            rewrite_plain(plain_folder().write(name, std::string(bytes)), bytes.size());
          }};
}

}  // namespace

Subject obj_rewrite_subject() { return rewrite_subject("in.obj", {kPartedObj, kFreeFormObj}); }
Subject ply_rewrite_subject() { return rewrite_subject("in.ply", {kStripPly, kStrandPly}); }

Subject mtl_subject() {
  return {[] { return std::vector<std::string>{kLibraryMtl}; },
          [](std::string_view text) {
            std::ignore = plain_folder().write(
                "in.png", formats::encode_png({"in.png", 1, 1, 3, {10, 100, 200}}));
            std::ignore = plain_folder().write("in.mtl", std::string(text));
            const formats::Source source{plain_folder().write("in.obj", kPartedObj)};
            without_fail("pass over a damaged library", [&] {
              rewrite_plain(source.path, text.size());
              formats::Warnings ignored;
              const formats::Origin origin{source, formats::read_asset(source, ignored), false};
              formats::FileWriter(plain_folder() / "anew.obj", {})
                  .add(1, "anew", read_plain(source, Kind::kMesh), &origin);
            });
          }};
}

Subject strand_data_subject() {
  const auto seeds = [] {
    std::string bytes(52, '\0');  // Three strands, of two points, of none and of one.
    bytes[0] = 3;
    bytes[4] = 2;
    bytes[36] = 1;
    return std::vector{bytes};
  };
  return {seeds, [](std::string_view bytes) {
            const Geometry hair =
                read_plain({plain_folder().write("in.data", std::string(bytes))}, Kind::kCurves);
            require(12UL * hair.point_count() < bytes.size(), "its points are in its file");
          }};
}

}  // namespace sinew::fuzz
