#include "server/glsl/helper/dead_code.h"

#include <glslang/MachineIndependent/localintermediate.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/implicit/glsl/refusal.h"

namespace sinew::implicit::glsl {
namespace {

using glslang::TIntermAggregate;

// glslang's names end in their parameters' types, as in "sdf(vf3;".
std::string name_of(const TIntermAggregate& node) { return node.getName().c_str(); }

class Mentions : public glslang::TIntermTraverser {
 public:
  std::map<std::string, int> call_lines;
  std::set<long long> globals;
  std::map<long long, const glslang::TIntermSymbol*> assigned_globals;

  bool visitBinary(glslang::TVisit /*visit*/, glslang::TIntermBinary* node) override {
    if (node->modifiesState()) note_assignment(node->getLeft());
    return true;
  }

  bool visitUnary(glslang::TVisit /*visit*/, glslang::TIntermUnary* node) override {
    if (node->modifiesState()) note_assignment(node->getOperand());
    return true;
  }

  void visitSymbol(glslang::TIntermSymbol* symbol) override {
    if (symbol->getQualifier().storage == glslang::EvqGlobal) globals.insert(symbol->getId());
  }

  bool visitAggregate(glslang::TVisit /*visit*/, TIntermAggregate* node) override {
    if (node->getOp() == glslang::EOpFunctionCall) {
      call_lines.emplace(name_of(*node), node->getLoc().line);
      const glslang::TQualifierList& qualifiers = node->getQualifierList();
      for (std::size_t k = 0; k < qualifiers.size(); ++k) {
        if (qualifiers[k] == glslang::EvqOut || qualifiers[k] == glslang::EvqInOut)
          note_assignment(node->getSequence()[k]);
      }
    }
    return true;
  }

 private:
  void note_assignment(TIntermNode* target) {
    while (target->getAsBinaryNode() != nullptr) target = target->getAsBinaryNode()->getLeft();
    const glslang::TIntermSymbol* symbol = target->getAsSymbolNode();
    if (symbol != nullptr && symbol->getQualifier().storage == glslang::EvqGlobal)
      assigned_globals.emplace(symbol->getId(), symbol);
  }
};

using Functions = std::map<std::string, TIntermAggregate*>;

// Everything that some pieces of code need, directly or through calls.
struct Reach {
  std::set<const TIntermNode*> nodes;
  std::set<long long> globals;
  std::map<long long, const glslang::TIntermSymbol*> assigned_globals;
  std::map<std::string, int> undefined_call_lines;

  void add(TIntermNode* start, const Functions& functions) {
    for (std::vector<TIntermNode*> waiting = {start}; !waiting.empty();) {
      TIntermNode* node = waiting.back();
      waiting.pop_back();
      if (!nodes.insert(node).second) continue;
      Mentions mentions;
      node->traverse(&mentions);
      globals.merge(mentions.globals);
      assigned_globals.merge(mentions.assigned_globals);
      for (const auto& [name, line] : mentions.call_lines) {
        if (functions.contains(name)) {
          waiting.push_back(functions.at(name));
        } else {
          undefined_call_lines.emplace(name, line);
        }
      }
    }
  }
};

bool maps_point_to_float(TIntermAggregate& function) {
  if (!name_of(function).ends_with("(vf3;")) return false;
  const auto* point = function.getSequence()[0]->getAsAggregate()->getSequence()[0]->getAsTyped();
  return function.getBasicType() == glslang::EbtFloat && function.getType().isScalar() &&
         point->getQualifier().storage != glslang::EvqOut;
}

void require_sdf(const Functions& functions) {
  int line = 0;
  for (const auto& [name, function] : functions) {
    if (!name.starts_with("sdf(")) continue;
    if (maps_point_to_float(*function)) return;
    line = function->getLoc().line;
  }
  if (line > 0) throw Diagnostic{line, "sdf has another signature. Write `float sdf(vec3 p)`."};
  throw Diagnostic{0,
                   "there is no function sdf. Write `float sdf(vec3 p) { return ...; }`, which "
                   "gives the signed distance from p to the surface."};
}

// An initialiser may set its own variable, and any global that a function it calls mentions.
std::set<long long> globals_set_by(TIntermNode& initialiser, const Functions& functions) {
  Mentions own;
  initialiser.traverse(&own);
  glslang::TIntermBinary* assignment = initialiser.getAsBinaryNode();
  if (assignment == nullptr || assignment->getLeft()->getAsSymbolNode() == nullptr) {
    return own.globals;
  }
  Reach callees;
  for (const auto& [name, line] : own.call_lines) {
    if (functions.contains(name)) callees.add(functions.at(name), functions);
  }
  callees.globals.insert(assignment->getLeft()->getAsSymbolNode()->getId());
  return callees.globals;
}

void add_initialisers(const std::vector<TIntermAggregate*>& declarations,
                      const Functions& functions, Reach& reach) {
  std::vector<std::pair<TIntermNode*, std::set<long long>>> initialisers;
  for (TIntermAggregate* declaration : declarations) {
    for (TIntermNode* node : declaration->getSequence()) {
      initialisers.emplace_back(node, globals_set_by(*node, functions));
    }
  }
  // Backwards, because each can only depend on those before it.
  std::ranges::reverse(initialisers);
  for (const auto& [node, targets] : initialisers) {
    if (std::ranges::any_of(targets, [&](long long id) { return reach.globals.contains(id); })) {
      reach.add(node, functions);
    }
  }
}

// Such a global would keep its first value, and so freeze a body that the shader animates.
void require_no_global_from_main(const Functions& functions, const Reach& of_sdf) {
  Reach of_main;
  for (const auto& [name, function] : functions) {
    if (name.starts_with("main(") || name.starts_with("mainImage("))
      of_main.add(function, functions);
  }
  for (const auto& [id, symbol] : of_main.assigned_globals) {
    if (!of_sdf.globals.contains(id) || of_sdf.assigned_globals.contains(id)) continue;
    throw Diagnostic{
        symbol->getLoc().line,
        fmt::format("the global {} is set here and read by sdf, but main and mainImage "
                    "are never run. Set it at the start of sdf too.",
                    symbol->getName().c_str())};
  }
}

}  // namespace

void remove_dead_code(glslang::TIntermediate& unit) {
  Functions functions;
  std::vector<TIntermAggregate*> declarations;
  TIntermAggregate* root = unit.getTreeRoot() ? unit.getTreeRoot()->getAsAggregate() : nullptr;
  if (root != nullptr) {
    for (TIntermNode* node : root->getSequence()) {
      TIntermAggregate* group = node->getAsAggregate();
      if (group == nullptr) continue;
      if (group->getOp() == glslang::EOpFunction) functions[name_of(*group)] = group;
      if (group->getOp() == glslang::EOpSequence) declarations.push_back(group);
    }
  }
  require_sdf(functions);

  Reach reach;
  for (const auto& [name, function] : functions) {
    if ((name.starts_with("sdf(") || name.starts_with("sdf_")) && maps_point_to_float(*function)) {
      reach.add(function, functions);
    }
  }
  require_no_global_from_main(functions, reach);
  add_initialisers(declarations, functions, reach);
  if (!reach.undefined_call_lines.empty()) {
    const auto& [name, line] = *reach.undefined_call_lines.begin();
    throw Diagnostic{line, fmt::format("the function {} is declared, but has no body. Define it.",
                                       name.substr(0, name.find('(')))};
  }

  const auto is_unreached = [&](const TIntermNode* node) { return !reach.nodes.contains(node); };
  for (TIntermAggregate* group : declarations) std::erase_if(group->getSequence(), is_unreached);
  std::erase_if(root->getSequence(), [&](TIntermNode* node) {
    const TIntermAggregate* group = node->getAsAggregate();
    return group != nullptr && group->getOp() == glslang::EOpFunction && is_unreached(node);
  });
}

}  // namespace sinew::implicit::glsl
