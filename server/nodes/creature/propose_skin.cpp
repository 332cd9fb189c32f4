#include <map>

#include "core/creature/first_setup.h"
#include "server/nodes/context.h"
#include "server/nodes/creature/muscle_numbers.h"

namespace sinew::server {
namespace {

/// Builds attributes a value at a time.
class AttributeLists {
 public:
  void add(const std::string& name, Domain domain, std::initializer_list<double> numbers) {
    Attribute& attribute =
        by_name_.try_emplace(name, Attribute{name, domain, static_cast<int>(numbers.size())})
            .first->second;
    for (const double number : numbers)
      std::get<std::vector<float>>(attribute.values).push_back(static_cast<float>(number));
  }

  void add_text(const std::string& name, Domain domain, const std::string& text) {
    Attribute& attribute =
        by_name_.try_emplace(name, Attribute{name, domain, 1, std::vector<std::int32_t>()})
            .first->second;
    std::get<std::vector<std::int32_t>>(attribute.values)
        .push_back(static_cast<std::int32_t>(attribute.labels.size()));
    attribute.labels.push_back(text);
  }

  void move_to(Geometry& geometry) {
    for (auto& [name, attribute] : by_name_) geometry.set_attribute(std::move(attribute));
  }

 private:
  std::map<std::string, Attribute> by_name_;
};

Geometry muscle_curves(const std::vector<Muscle>& muscles) {
  Geometry curves{.source = "the proposed muscles", .kind = Kind::kCurves};
  std::vector<double> coordinates;
  AttributeLists lists;
  for (const Muscle& muscle : muscles) {
    for (const MuscleAttachment& attachment : muscle.path) {
      curves.corners.push_back(static_cast<std::int32_t>(curves.corners.size()));
      coordinates.insert(coordinates.end(), attachment.position.begin(), attachment.position.end());
      lists.add_text("joint", Domain::kPoint, attachment.joint);
      lists.add_text("second_joint", Domain::kPoint, attachment.second_joint);
      lists.add("second_share", Domain::kPoint, {attachment.second_share});
    }
    curves.offsets.push_back(static_cast<std::int32_t>(curves.corners.size()));
    lists.add_text("name", Domain::kElement, muscle.name);
    const Vec3 up = muscle.up.value_or(Vec3::UnitY());
    lists.add("up", Domain::kElement, {up.x(), up.y(), up.z()});
    lists.add("radius", Domain::kElement, {muscle.radius.value_or(0)});
    lists.add("up_radius", Domain::kElement,
              {muscle.up_radius.value_or(muscle.radius.value_or(0))});
    for (const auto& [name, member] : kMuscleNumbers)
      lists.add(name, Domain::kElement, {muscle.*member});
  }
  curves.set_positions(Positions::Map(coordinates.data(), 3, std::ssize(curves.corners)));
  lists.move_to(curves);
  return curves;
}

}  // namespace

NodeResult run(const v1::ProposeSkin& node, Context& context) {
  return context.remember([&] {
    Report report;
    FirstSetup setup = propose_setup(context.character(node.character()), report, context.stop());
    return NodeResult{
        result_of(muscle_curves(setup.muscles), std::move(setup.bones), std::move(setup.maps))
            .outputs,
        report};
  });
}

}  // namespace sinew::server
