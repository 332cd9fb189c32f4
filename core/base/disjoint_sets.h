#pragma once

#include <numeric>
#include <utility>
#include <vector>

namespace sinew {

/// Union-find in which a set is always named by its smallest member.
class DisjointSets {
 public:
  explicit DisjointSets(int count) : parent_(count) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  int find(int member) {
    while (parent_[member] != member) member = parent_[member] = parent_[parent_[member]];
    return member;
  }

  void join(int a, int b) {
    a = find(a);
    b = find(b);
    if (a > b) std::swap(a, b);
    parent_[b] = a;
  }

  /// Each member's set, numbered from 0 in order of first appearance, and the number of sets.
  std::pair<std::vector<int>, int> labels() {
    std::vector<int> label(parent_.size());
    int count = 0;
    for (int member = 0; member < std::ssize(parent_); ++member) {
      const int root = find(member);
      label[member] = root == member ? count++ : label[root];
    }
    return {std::move(label), count};
  }

 private:
  std::vector<int> parent_;
};

}  // namespace sinew
