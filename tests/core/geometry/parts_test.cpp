#include "core/geometry/parts.h"

#include "core/geometry/space.h"
#include "core/geometry/subdivision.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

using testing::ElementsAre;

/// Four separate quads, in a row.
Geometry labelled_quads() {
  Geometry mesh = sheet(1);
  for (int k = 1; k < 4; ++k)
    mesh =
        merged(mesh, mapped(sheet(1), [&](const Vec3& p) { return Vec3(p + Vec3(3 * k, 0, 0)); }));
  mesh.source = "hero.usd";
  const auto label = [&](const char* name, std::vector<int> values,
                         std::vector<std::string> names) {
    mesh.set_attribute({name, Domain::kElement, 1, std::move(values), std::move(names)});
  };
  label("material", {0, 1, 1, 2}, {"Skin", "Cornea", "Body"});
  label("object", {0, 1, 2, 3},
        {"/Hero/Body", "/Hero/Eyes/Eye_L", "/Hero/Eyes/Eye_R", "/Hat, felt"});
  label("group", {0, 1, 2, 2}, {"front", "front wet", "back"});
  return mesh;
}

std::vector<int> selected_quads(const std::string& text) {
  return PartSelection(text).select(labelled_quads()).elements;
}

TEST(Parts, AreListedByRoleWithOverlappingSubsetsApart) {
  std::vector<std::string> listed;
  for (const Part& part : parts_of(labelled_quads()))
    listed.push_back(part.name + ' ' + std::to_string(part.count));
  EXPECT_THAT(listed, ElementsAre("/Hero/Body 1", "/Hero/Eyes/Eye_L 1", "/Hero/Eyes/Eye_R 1",
                                  "/Hat, felt 1", "front 2", "wet 1", "back 2", "Skin 1",
                                  "Cornea 2", "Body 1"));
}

TEST(Parts, AreSelectedByNamePathWildcardAndExclusion) {
  EXPECT_THAT(selected_quads("Body"), ElementsAre(0));
  EXPECT_THAT(selected_quads("material=Body"), ElementsAre(3));
  EXPECT_THAT(selected_quads("Eyes"), ElementsAre(1, 2));
  EXPECT_THAT(selected_quads("/Hero"), ElementsAre(0, 1, 2));
  EXPECT_THAT(selected_quads("eye_?"), ElementsAre(1, 2));
  EXPECT_THAT(selected_quads("!*_L, Hero"), ElementsAre(0, 2));
  EXPECT_THAT(selected_quads("^Cornea"), ElementsAre(0, 3));
  EXPECT_THAT(selected_quads("front"), ElementsAre(0, 1));
  EXPECT_THAT(selected_quads("Hat, felt"), ElementsAre(3));
}

TEST(Parts, ANameThatMatchesNothingIsRefusedWithTheList) {
  const std::vector file = {labelled_quads()};
  EXPECT_THAT([&] { PartSelection("Body,!Hta").require_matched_by(file); },
              is_refused("hero.usd", "\"Hta\"", "\"Cornea\""));
  EXPECT_THAT([&] { PartSelection("Body,!Skin").require_matched_by(file); },
              is_refused("leaves none"));
}

TEST(Parts, KeepTheirPointsWeightsAndMorphs) {
  Character character{.joints = {{"a"}, {"b"}}, .mesh = labelled_quads()};
  character.influences = Eigen::RowVectorXi::LinSpaced(16, 0, 15) / 8;
  character.weights.setOnes(1, 16);
  character.morphs = {{"blink", 0, {1, 9, 13}, Points::Identity(3, 3)}};
  const Character eye = restricted(character, PartSelection("Eye_R").select(character.mesh));
  validate(eye);
  EXPECT_EQ(eye.mesh.points, character.mesh.points.middleCols(8, 4));
  EXPECT_THAT(eye.mesh.find_attribute("material")->labels, ElementsAre("Cornea"));
  EXPECT_EQ(eye.influences.minCoeff(), 1);
  EXPECT_THAT(eye.morphs[0].points, ElementsAre(1));
  EXPECT_EQ(eye.morphs[0].offsets, Eigen::Vector3f::UnitY());
}

TEST(Parts, AreSeparateObjectsOnlyIfThatKeepsTheOrder) {
  Geometry mesh = labelled_quads();
  const std::vector<NamedSubset> objects = separate_objects(mesh);
  ASSERT_EQ(objects.size(), 4);
  EXPECT_THAT(objects[2].subset.points, ElementsAre(8, 9, 10, 11));
  mesh.corners.back() = 0;
  EXPECT_TRUE(separate_objects(mesh).empty());
}

TEST(Creases, StayOnTheirEdgesWhenFacesAreFlipped) {
  Geometry mesh = sheet(2);
  set_creases(mesh, {{0, 1, 4}, {3}, {2, 5}, {8}, {7}});
  flip_faces(mesh);
  const Creases back = creases_of(mesh);
  EXPECT_THAT(back.indices, ElementsAre(0, 1, 1, 4));
  EXPECT_THAT(back.sharpnesses, ElementsAre(2, 5));
  EXPECT_THAT(back.corner_indices, ElementsAre(8));
  EXPECT_THAT([&] { set_creases(mesh, {{0, 9}, {2}, {1}}); }, is_refused("creases"));
}

}  // namespace
}  // namespace sinew::test
