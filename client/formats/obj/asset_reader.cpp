#include "client/formats/obj/asset_reader.h"

#include <algorithm>
#include <array>

#include "client/formats/obj/library_reader.h"
#include "client/formats/obj/reader.h"
#include "client/formats/obj/statements.h"

namespace sinew::formats {
namespace {

/// What a file has, found with no parsing of its numbers.
struct ObjSurvey {
  std::vector<ObjLibrary> libraries;
  std::set<std::string> materials;
  std::set<std::string> keywords;
  std::set<std::string> smoothing_groups;
  std::set<std::string> tags;

  ObjSurvey(std::string_view text, const std::filesystem::path& path) {
    std::set<std::string> named;
    bool is_bulk = false;
    for (ObjStatements statements(text);
         is_bulk ? statements.next_of_another_sort() : statements.next();) {
      const std::string& keyword = *keywords.insert(statements.keyword()).first;
      const auto words = statements.arguments();
      is_bulk = !words.empty() && statements.whole().starts_with(statements.words()[0]) &&
                (keyword.starts_with('v') || keyword == "f" || keyword == "l");
      if (keyword == "usemtl") materials.insert(statements.name());
      if (keyword == "s" && !words.empty() && words[0] != "off" && words[0] != "0")
        smoothing_groups.emplace(words[0]);
      if (keyword == "t" && !words.empty() && words[0] != "crease" && words[0] != "corner")
        tags.emplace(words[0]);
      if (keyword == "mtllib" && named.insert(statements.name()).second)
        std::ranges::move(find_libraries(path, words), std::back_inserter(libraries));
    }
  }

  [[nodiscard]] bool has(const char* keyword) const { return keywords.contains(keyword); }

  [[nodiscard]] ExtraNames extras() const {
    constexpr std::array<std::string_view, 24> kRead = {
        "v",    "vt",   "vn",    "vp",     "f",      "l",      "p",    "o",
        "g",    "s",    "t",     "usemtl", "mtllib", "cstype", "deg",  "bmat",
        "step", "curv", "curv2", "surf",   "parm",   "trim",   "hole", "end"};
    ExtraNames names;
    for (const std::string& keyword : keywords) {
      // A line that continues another starts with a number.
      if (std::ranges::count(kRead, keyword) == 0 && keyword[0] >= 'a' && keyword[0] <= 'z')
        names["statements"].insert(keyword);
    }
    // Normals say the same, if there are any.
    if (!smoothing_groups.empty() && !has("vn")) names["smoothing groups"];
    if (!tags.empty()) names["subdivision tags"] = tags;
    if (has("p") && (has("f") || has("l"))) names["point elements"];
    return names;
  }
};

void add_materials_of(const Geometry& geometry, const PartSelection& parts,
                      std::set<std::string>& names) {
  for (const Part& part : parts_of(restricted(geometry, parts.select(geometry)))) {
    if (part.role == Part::Role::kMaterial) names.insert(part.name);
  }
}

}  // namespace

Asset read_obj_asset(const Source& source) {
  const std::string text = read_obj_text(source.path);
  ObjSurvey survey(text, source.path);
  ExtraNames extras = survey.extras();
  if (has_polypaint(text)) extras["polypaint"];
  const bool has_both = survey.has("f") && (survey.has("l") || survey.has("curv"));
  if (has_both || !source.parts.selects_all()) {
    const ObjDocument file = parse_obj_document(text, printable(source.path.string()));
    const Geometry lines = labelled_lines(file);
    if (has_both && has_only_loose_edges(file) && !source.parts.select(lines).elements.empty())
      extras["loose lines"];
    Warnings told_by_reader;
    survey.materials.clear();
    add_materials_of(shape_of(file, Kind::kMesh, told_by_reader).geometry, source.parts,
                     survey.materials);
    add_materials_of(lines, source.parts, survey.materials);
  }
  Asset asset{read_materials(survey.libraries, std::move(survey.materials), extras)};
  asset.extras = as_extras(extras);
  return asset;
}

}  // namespace sinew::formats
