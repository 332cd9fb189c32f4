#include "core/anatomy/names.h"

#include <algorithm>
#include <cctype>

namespace sinew {
namespace {

/// Each word has a space on both sides.
constexpr std::array<std::pair<Role, std::string_view>, 7> kRoleWords = {{
    {Role::kIgnored, " helper collision collider ucx hitbox "},
    {Role::kInner, " eye eyeball eyebrow brow eyelash lash lashe teeth tooth tongue gum iris "},
    {Role::kHeadwear,
     " hat helmet helm cap hood beanie bandana headband headgear headwear tiara turban "},
    {Role::kHair, " hair haircut hairstyle ponytail pigtail braid bang wig "},
    {Role::kCarried,
     " weapon sword shield staff wand axe gun rifle pistol knife dagger spear crossbow book "
     "spellbook "},
    {Role::kWorn,
     " horn antler antenna cape cloak shirt coat jacket dress skirt robe pant trouser belt boot "
     "shoe glove scarf armor armour cloth clothe clothing glasse backpack "},
    {Role::kFloor, " floor ground "},
}};

/// In lower case, of the last name in a path. A capital starts a word, as in "HairBack".
std::vector<std::string> words_in(std::string_view name) {
  name = name.substr(name.find_last_of("/|") + 1);
  std::vector<std::string> words(1);
  bool follows_lower = false;
  for (const unsigned char c : name) {
    const bool is_letter = std::isalpha(c) != 0;
    if (!words.back().empty() && (!is_letter || (follows_lower && std::isupper(c) != 0)))
      words.emplace_back();
    if (is_letter) words.back() += static_cast<char>(std::tolower(c));
    follows_lower = std::islower(c) != 0;
  }
  return words;
}

bool has_word(std::string_view name, std::string_view list) {
  return std::ranges::any_of(words_in(name), [&](std::string word) {
    if (word.ends_with('s')) word.pop_back();
    return !word.empty() && list.find(' ' + word + ' ') != std::string_view::npos;
  });
}

/// Calls `visit(face, verdict)` with what `judge` makes of each name that a face has, weakest
/// first.
template <class Judge, class Visit>
void judge_names(const Geometry& mesh, const Judge& judge, const Visit& visit) {
  std::vector<const Attribute*> labels;
  for (const Attribute& attribute : mesh.attributes) {
    if (attribute.domain == Domain::kElement && !attribute.labels.empty())
      labels.push_back(&attribute);
  }
  std::ranges::stable_sort(labels, {}, [](const Attribute* attribute) {
    return attribute->name == "material" ? 0 : attribute->name == "object" ? 2 : 1;
  });
  for (const Attribute* attribute : labels) {
    std::vector<decltype(judge(""))> verdicts;
    verdicts.reserve(attribute->labels.size());
    for (const std::string& label : attribute->labels) verdicts.push_back(judge(label));
    const auto& values = std::get<std::vector<std::int32_t>>(attribute->values);
    for (int face = 0; face < mesh.element_count(); ++face) {
      if (values[face] >= 0 && verdicts[values[face]]) visit(face, verdicts[values[face]]);
    }
  }
}

}  // namespace

std::vector<std::optional<Role>> named_roles(const Geometry& mesh) {
  std::vector<std::optional<Role>> roles(mesh.element_count());
  const auto role_of = [](std::string_view name) -> std::optional<Role> {
    for (const auto& [role, words] : kRoleWords) {
      if (has_word(name, words)) return role;
    }
    return std::nullopt;
  };
  judge_names(mesh, role_of, [&](int face, std::optional<Role> role) { roles[face] = role; });
  return roles;
}

std::vector<bool> named_as_head(const Geometry& mesh) {
  std::vector<bool> is_head(mesh.element_count());
  judge_names(mesh, is_head_name, [&](int face, bool /*verdict*/) { is_head[face] = true; });
  return is_head;
}

bool is_head_name(std::string_view name) { return has_word(name, " head skull face "); }

}  // namespace sinew
