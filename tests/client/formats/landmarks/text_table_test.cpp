#include "client/formats/codecs.h"
#include "tests/support/checks.h"

namespace sinew::test {
namespace {

void expect_eye_and_nose(const std::string& text, const std::string& eye = "eye") {
  SCOPED_TRACE(text);
  const Geometry marks = formats::parse_landmark_table(text, "a.csv");
  EXPECT_THAT(marks.positions().reshaped().eval(), testing::ElementsAre(1.5, -2, 3, 4, 5, 6));
  ASSERT_NE(marks.find_attribute("name"), nullptr);
  EXPECT_EQ(marks.find_attribute("name")->labels.at(0), eye);
}

TEST(LandmarkTables, AHeaderSaysWhichColumnsToTake) {
  for (const char* text : {
           "name,tx,ty,tz,weight\neye,1.5,-2,3,0.5\nnose,4,5,6,1\n",
           "P.x,P.y,P.z,name\n1.5,-2,3,eye\n4,5,6,nose\n",
           "ptnum,P[x],P[y],P[z],N[x],N[y],N[z],name\n0,1.5,-2,3,0,1,0,eye\n1,4,5,6,0,1,0,nose",
           "P[0],P[1],P[2],id\n1.5,-2,3,eye\n4,5,6,nose\n",
           ("node\trotateX\trotateY\trotateZ\ttranslateX\ttranslateY\ttranslateZ\n"
            "eye\t0\t0\t0\t1.5\t-2\t3\nnose\t0\t0\t0\t4\t5\t6\n"),
           "Label;X (mm);Y (mm);Z (mm);Note\neye;1,5;-2;3;left, I think\nnose;4;5;6;\n",
           "z_pos|x_pos|y_pos|name\n3|1.5|-2|eye\n6|4|5|nose\n",
           "name x [m] y [m] z [m]\neye 1.5 -2 3 # 2 off\nnose 4 5 6\n",
           "# name,x,y,z,weight\neye,1.5,-2,3,1\nnose,4,5,6,1\n",
           "# columns = id,x,y,z,lock,label,desc,node\na,1.5,-2,3,0,eye,,\nb,4,5,6,0,nose,,\n",
           "sep=;\rScan 12;2024;7\r\rname;x;y;z\reye;1.5;-2;3\rname;x;y;z\rnose;4;5;6\r",
           "\"x\" \"y\" \"z\"\n\"eye\" 1.5 -2 3\n\"nose\" 4 5 6\n",
           ",name,x,y,z\n0,eye,1.5,-2,3\n1,nose,4,5,6\n",
       })
    expect_eye_and_nose(text);
  expect_eye_and_nose("name x y z\nleft eye 1.5 -2 3\nnose 4 5 6\n", "left eye");
}

TEST(LandmarkTables, WithNoHeaderThePositionIsTheOnlyThreeNumbers) {
  for (const char* text : {
           "1.5,-2,3,eye\n4,5,6,nose\n",
           "eye,1.5,-2,3,a note\nnose,4,5,6\n",
           "Head 7\n2\neye 1,5 -2 3\nnose\t4 5 +6\n",
           "eye,\"1,5\",\xE2\x88\x92"
           "2,3\n// The tip.\nnose,4e0,5,6\n",
       })
    expect_eye_and_nose(text);
  expect_eye_and_nose("7,1.5,-2,3\n8,4,5,6\n", "7");
}

TEST(LandmarkTables, QuotesHoldAnySeparator) {
  expect_eye_and_nose("\"eye, left\",1.5,-2,3\nnose,4,5,6\n", "eye, left");
  expect_eye_and_nose("name,x,y,z\n\"eye; \"\"left\"\"\", 1.5, -2, 3\nnose,4,5,6", "eye; \"left\"");
  expect_eye_and_nose("\"eye 2\" 1.5 -2 3\nnose 4 5 6\n", "eye 2");
  expect_eye_and_nose("eye, left;1.5;-2;3\nnose;4;5;6\n", "eye, left");
}

TEST(LandmarkTables, WhatIsInDoubtIsRefusedWithItsLineAndCause) {
  using namespace std::string_literals;
  for (const auto& [text, where, cause] : std::vector<std::array<std::string, 3>>{
           {"eye,1.5,-2,3,0.5\nnose,4,5,6,1\n", "line 1", "Add a header"},
           {"1.5,-2,3,1\n4,5,6,1\n", "line 1", "Add a header"},
           {"name,u,v,w,weight\neye,1.5,-2,3,1\n", "line 2", "Add a header"},
           {"eye,1.5,-2,\nnose,4,5,6\n", "line 1", "three finite numbers"},
           {"name,x,y,z\neye,1,5,-2,3\n", "line 2", "5 cells"},
           {"name,x,y,z\r\n\r\neye,1.5,,3\r\n", "line 3", "its y is missing"},
           {"name,x,y,z\neye,1.5,2,nan\n", "line 2", "its z, \"nan\""},
           {"name,x,y,z\n\"eye,1.5,2,3\n", "line 2", "quote is not closed"},
           {"\"left\neye\",1.5,2,3\n", "line 1", "quote is not closed"},
           {"name;x;y;z\neye;1,500;2.5;3\n", "line 2", "points and commas"},
           {"ax,ay,az,bx,by,bz\n1,2,3,4,5,6\n", "line 1", "several columns"},
           {"x,y,z\n1,2,3\nz,y,x\n1,2,3\n", "line 3", "second table"},
           {"name,x,y,z\n", "a.csv", "no landmarks"},
           {"\xFF\xFEx\0,\0"s, "a.csv", "UTF-16"}}) {
    const std::string& table = text;
    EXPECT_THAT([&] { formats::parse_landmark_table(table, "a.csv"); },
                is_refused("a.csv", where, cause))
        << text;
  }
  EXPECT_THAT([] { formats::parse_landmark_json(R"({"eye": [1, 2]})", "a.json"); },
              is_refused("a.json", "\"eye\" is not a list of three"));
}

}  // namespace
}  // namespace sinew::test
