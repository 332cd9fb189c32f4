#include <sys/resource.h>

#include "client/formats/binary_file.h"
#include "client/formats/formats.h"
#include "tests/support/checks.h"
#include "tests/support/programs.h"

namespace sinew::test {
namespace {

constexpr std::uintmax_t kSparseGibibyte = std::uintmax_t{1} << 30;

class LargeInputs : public testing::Test {
 protected:
  /// It takes no room on the disk.
  std::string sparse(const std::string& name, const std::string& start, int gibibytes = 5) {
    const std::string path = scratch_.write(name, start);
    std::filesystem::resize_file(path, gibibytes * kSparseGibibyte);
    return path;
  }

  static std::string words(std::initializer_list<std::uint32_t> numbers) {
    std::string bytes;
    formats::append_bytes(std::vector(numbers), bytes);
    return bytes;
  }

  /// A program that had read the file would have held several gibibytes.
  static void expect_refused_unread(const std::vector<std::string>& command,
                                    const std::string& cause) {
    const Outcome outcome = run_sinew(command);
    EXPECT_EQ(outcome.exit_code, 3) << outcome.output;
    EXPECT_THAT(outcome.output, testing::HasSubstr(cause));
    rusage usage{};
    ASSERT_EQ(getrusage(RUSAGE_CHILDREN, &usage), 0);
    EXPECT_LT(usage.ru_maxrss, 2 * kSparseGibibyte / 1024) << cause;
  }

  void expect_no_conversion(const std::string& path, const std::string& cause) {
    expect_refused_unread({"convert", path, scratch_ / "out.ply"}, cause);
  }

  Scratch scratch_;
};

TEST_F(LargeInputs, AFileOverItsFormatsLimitIsRefusedUnread) {
  expect_no_conversion(sparse("a.glb", "glTF" + words({2})), "the limit for glTF is 4 GiB");
  sparse("a.bin", "");
  expect_no_conversion(scratch_.write("a.gltf", R"({"asset": {"version": "2.0"},
      "buffers": [{"uri": "a.bin", "byteLength": 5368709120}]})"),
                       "a.bin: it has 5368709120 bytes");
  expect_no_conversion(sparse("a.obj", "v 0 0 0\n", 17), "16 GiB");
  expect_no_conversion(sparse("a.usdc", "PXR-USDC", 17), "16 GiB");
  expect_refused_unread({"check", sparse("a.csv", "a,1,2,3\n")}, "landmarks is 16 MiB");
  expect_refused_unread({"run", sparse("job.json", "{"), "-o", scratch_ / "a.ply"}, "job is 1 GiB");
  expect_refused_unread(
      {"blob", "mesh", sparse("a.glsl", "float"), "--bounds", "1", "-o", scratch_ / "a.ply"},
      "GLSL is 256 KiB");
}

TEST_F(LargeInputs, AHeaderOverALimitOrOfAnotherFormatIsRefusedUnread) {
  expect_no_conversion(sparse("a.hair", "HAIR" + words({1, 600'000'000, 2}), 8),
                       "600000000 points");
  expect_no_conversion(sparse("a.tfx", words({0x40800000, 60'000'000, 10, 160}), 10),
                       "600000000 points");
  expect_no_conversion(sparse("a.ply",
                              "ply\nformat binary_little_endian 1.0\nelement vertex 600000000\n"
                              "property float x\nproperty float y\nproperty float z\nend_header\n",
                              8),
                       "600000000 points");
  const std::string png = sparse(
      "a.png", "\x89PNG\r\n\x1A\n" + words({0x0D000000}) + "IHDR" + words({0x00800000, 0x00800000}),
      3);
  EXPECT_THAT([&] { return formats::read_png(png); }, is_refused("a.png", "32768 by 32768"));
  expect_no_conversion(sparse("b.obj", "v 0 0 0\n"), "binary");
  expect_no_conversion(sparse("b.ply", "solid"), "not a PLY file");
  expect_no_conversion(sparse("b.glb", "solid", 3), "neither binary glTF nor JSON");
  expect_no_conversion(sparse("b.xyz", "1 2 3"), "Sinew reads");
}

TEST_F(LargeInputs, AnArrayLargerThanItsJobSaysIsRefusedUnread) {
  scratch_.write("a.obj", "v 0 0 0\n");
  const std::string job = scratch_.write("job.json", R"({"format_version": 1, "rig": {
    "nodes": [{"name": "a", "file": {"path": "a.obj"}}],
    "outputs": [{"name": "a", "from": {"node": "a"}}]}})");
  ASSERT_EQ(run_sinew({"pack", job, "-o", scratch_ / "packed"}).exit_code, 0);
  for (const auto& array : std::filesystem::directory_iterator(scratch_ / "packed/arrays"))
    std::filesystem::resize_file(array, 5 * kSparseGibibyte);
  expect_refused_unread({"run", scratch_ / "packed/job.json", "-o", scratch_ / "a.ply"}, "damaged");
}

}  // namespace
}  // namespace sinew::test
