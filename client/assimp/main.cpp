// sinew-assimp reads one file with assimp, which can crash, hang or allocate without bound on a
// damaged one. So it runs apart from sinew, under caps on its time and memory.

#include <assimp/Importer.hpp>
#include <assimp/config.h>
#include <assimp/scene.h>
#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <iostream>

#include "client/formats/assimp/exchange.h"

namespace {

namespace exchange = sinew::formats::assimp;

void cap(int resource, rlim_t value) {
  const rlimit limit{value, value + (resource == RLIMIT_CPU ? 1 : 0)};
  setrlimit(resource, &limit);  // Fails only under a cap that is tighter already.
}

void cap_for_file_of(rlim_t bytes) {
  constexpr rlim_t kMebibyte = 1 << 20;
  // If the machine runs out of memory, the kernel ends this process first.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  cap(RLIMIT_CORE, 0);
  cap(RLIMIT_CPU, 10 + bytes / kMebibyte);
  // Counted from what is mapped already, which is vast under a sanitiser.
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  cap(RLIMIT_AS, pages * static_cast<rlim_t>(sysconf(_SC_PAGESIZE)) + 512 * kMebibyte + 64 * bytes);
}

template <class Vector>
std::vector<float> numbers_of(const Vector* vectors, unsigned count, unsigned width) {
  std::vector<float> numbers;
  if (vectors == nullptr) return numbers;
  numbers.reserve(std::size_t{count} * width);
  for (unsigned k = 0; k < count; ++k) {
    for (unsigned axis = 0; axis < width; ++axis) numbers.push_back(vectors[k][axis]);
  }
  return numbers;
}

exchange::Mesh mesh_of(const aiMesh& mesh) {
  const unsigned count = mesh.mNumVertices;
  exchange::Mesh own{mesh.mName.C_Str(), numbers_of(mesh.mVertices, count, 3),
                     numbers_of(mesh.mNormals, count, 3)};
  for (unsigned set = 0; mesh.HasTextureCoords(set); ++set)
    own.uv_sets.push_back(numbers_of(mesh.mTextureCoords[set], count, 2));
  for (unsigned set = 0; mesh.HasVertexColors(set); ++set)
    own.color_sets.push_back(numbers_of(mesh.mColors[set], count, 4));
  return own;
}

exchange::Material material_of(const aiMaterial& material) {
  exchange::Material own{material.GetName().C_Str()};
  aiColor3D color;
  if (material.Get(AI_MATKEY_BASE_COLOR, color) == aiReturn_SUCCESS ||
      material.Get(AI_MATKEY_COLOR_DIFFUSE, color) == aiReturn_SUCCESS)
    own.color = {color.r, color.g, color.b};
  if (material.Get(AI_MATKEY_COLOR_EMISSIVE, color) == aiReturn_SUCCESS)
    own.emission = {color.r, color.g, color.b};
  material.Get(AI_MATKEY_OPACITY, own.opacity);
  material.Get(AI_MATKEY_SHININESS, own.shininess);
  using enum exchange::Material::Map;
  // Where two give one map, the later wins.
  for (const auto& [type, map] : {std::pair{aiTextureType_DIFFUSE, kColor},
                                  {aiTextureType_BASE_COLOR, kColor},
                                  {aiTextureType_OPACITY, kOpacity},
                                  {aiTextureType_METALNESS, kMetallic},
                                  {aiTextureType_DIFFUSE_ROUGHNESS, kRoughness},
                                  {aiTextureType_SHININESS, kShininess},
                                  {aiTextureType_EMISSIVE, kEmission},
                                  {aiTextureType_EMISSION_COLOR, kEmission},
                                  {aiTextureType_NORMAL_CAMERA, kNormal},
                                  {aiTextureType_NORMALS, kNormal},
                                  {aiTextureType_AMBIENT_OCCLUSION, kOcclusion}}) {
    if (aiString file; material.GetTexture(type, 0, &file) == aiReturn_SUCCESS)
      own.maps[map] = file.C_Str();
  }
  return own;
}

int answer(const char* extension, const char* path, const char* reply) {
  const std::uintmax_t size = std::filesystem::file_size(path);
  cap_for_file_of(size);
  std::string bytes(size, '\0');
  std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  Assimp::Importer importer;
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_ALL_MATERIALS, true);
  // From memory, it can open no other file.
  const aiScene* scene = importer.ReadFileFromMemory(bytes.data(), bytes.size(), 0, extension);
  if (scene == nullptr) {
    std::cerr << importer.GetErrorString() << '\n';
    return exchange::kRefused;
  }
  exchange::Scene own;
  for (unsigned k = 0; k < scene->mNumMeshes; ++k)
    own.meshes.push_back(mesh_of(*scene->mMeshes[k]));
  for (unsigned k = 0; k < scene->mNumMaterials; ++k)
    own.materials.push_back(material_of(*scene->mMaterials[k]));
  if (exchange::Reply<false>(reply).transfer(own)) return 0;
  std::cerr << "A temporary file failed. Make room in TMPDIR, or set it.\n";
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "sinew runs this program to read FBX and STL. Try: sinew convert --help\n";
    return 2;
  }
  try {
    return answer(argv[1], argv[2], argv[3]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
