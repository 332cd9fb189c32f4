// libFuzzer's entry points, for the subject that SINEW_FUZZ_SUBJECT names. The first argument that
// is no option is the corpus, which gets that subject's seeds.

#include <tbb/global_control.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <span>

#include "client/formats/files.h"
#include "tests/fuzz/mutation.h"

namespace sinew::fuzz {
namespace {

const Subject& chosen_subject() {
  static const Subject subject = [] {
    const char* name = std::getenv("SINEW_FUZZ_SUBJECT");
    if (name != nullptr) return subject_named(name);
    fmt::print("{}\n", fmt::join(subject_names(), "\n"));
    std::exit(0);
  }();
  return subject;
}

void write_seeds(const std::filesystem::path& corpus) {
  std::vector<formats::OutputFile> files;
  for (std::string& seed : chosen_subject().seeds())
    files.push_back({corpus / fmt::format("seed-{}", files.size()), std::move(seed)});
  if (std::filesystem::is_directory(corpus)) formats::write_files(files);
}

}  // namespace
}  // namespace sinew::fuzz

extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* bytes, std::size_t size, std::size_t most);

int LLVMFuzzerInitialize(int* count, char*** arguments) {
  static const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  const std::span words(*arguments + 1, *count - 1);
  const auto corpus = std::ranges::find_if(words, [](const char* word) { return *word != '-'; });
  sinew::fuzz::write_seeds(corpus == words.end() ? "" : *corpus);
  return 0;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  std::ignore = sinew::fuzz::chosen_subject().accepts({reinterpret_cast<const char*>(bytes), size});
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* bytes, std::size_t size, std::size_t most,
                                    unsigned seed) {
  std::mt19937 random(seed);
  if (random() % 2 == 0) return LLVMFuzzerMutate(bytes, size, most);
  std::string input(reinterpret_cast<const char*>(bytes), size);
  if (sinew::fuzz::chosen_subject().takes_choices) {
    input.resize(random() % (size + 1) / 4);
    input += sinew::fuzz::random_bytes(128, random);
  } else {
    input = sinew::fuzz::mutated(std::move(input), random);
  }
  return input.copy(reinterpret_cast<char*>(bytes), most);
}
}
