#include "core/implicit/glsl/access_chain.h"

#include <algorithm>
#include <span>

namespace sinew::implicit::glsl {
namespace {

using OpenIndices = std::span<const AccessChain::OpenIndex>;

// Halves the elements [begin, end) of the first index, so that a known range prunes many at once.
Value read_among(Algebra& algebra, const Value& memory, int size, int offset, OpenIndices indices,
                 int begin, int end) {
  if (end - begin > 1) {
    const int middle = (begin + end) / 2;
    const Value low = read_among(algebra, memory, size, offset, indices, begin, middle);
    Value high = read_among(algebra, memory, size, offset, indices, middle, end);
    const Id is_low = algebra.int_less(indices[0].index, algebra.integer(middle));
    return algebra.choose(is_low, low, std::move(high));
  }
  offset += begin * indices[0].stride;
  if (indices.size() == 1) return {memory.begin() + offset, memory.begin() + offset + size};
  return read_among(algebra, memory, size, offset, indices.subspan(1), 0, indices[1].count);
}

void write_if(Algebra& algebra, Id condition, Value& memory, const Value& value, int offset,
              OpenIndices indices) {
  algebra.spend(value.size() / 2 + 1);
  if (indices.empty()) {
    for (std::size_t i = 0; i < value.size(); ++i) {
      memory[offset + i] = algebra.choose(condition, value[i], memory[offset + i]);
    }
    return;
  }
  const auto& [index, count, stride] = indices[0];
  Id is_earlier = algebra.truth(false);
  for (int i = 0; i < count; ++i) {
    const Id is_reached =
        i + 1 == count ? algebra.truth(true) : algebra.int_less(index, algebra.integer(i + 1));
    const Id is_hit = algebra.both(is_reached, algebra.negation(is_earlier));
    write_if(algebra, algebra.both(condition, is_hit), memory, value, offset + i * stride,
             indices.subspan(1));
    is_earlier = is_reached;
  }
}

}  // namespace

void AccessChain::enter(const Spirv& spirv, const Graph& graph, Id index) {
  const Type& whole = spirv.types.at(type);
  const std::optional<std::uint32_t> known = graph.known_bits(index);
  if (!whole.members.empty()) {
    type = whole.members[known.value_or(0)];
    offset += whole.offsets[known.value_or(0)];
    return;
  }
  type = whole.element;
  const int stride = spirv.types.at(type).size;
  if (known) {
    offset += stride * std::clamp(static_cast<int>(*known), 0, whole.count - 1);
  } else {
    open_indices.push_back({index, whole.count, stride});
  }
}

Value AccessChain::read(Algebra& algebra, const Value& memory, int size) const {
  if (open_indices.empty()) return {memory.begin() + offset, memory.begin() + offset + size};
  return read_among(algebra, memory, size, offset, open_indices, 0, open_indices[0].count);
}

void AccessChain::write(Algebra& algebra, Value& memory, const Value& value) const {
  write_if(algebra, algebra.truth(true), memory, value, offset, open_indices);
}

}  // namespace sinew::implicit::glsl
