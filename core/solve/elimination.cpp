#include "core/solve/elimination.h"

#include <Eigen/OrderingMethods>

#include <algorithm>
#include <numeric>

#include "core/solve/supernodes.h"

namespace sinew {
namespace {

constexpr double kLeastBranchWork = 20'000;  // In weights. Less is not worth a thread.
constexpr double kBranchesPerFactor = 24;

std::vector<int> inverse_order(const std::vector<int>& order) {
  std::vector<int> places(order.size());
  for (int place = 0; place < std::ssize(order); ++place) places[order[place]] = place;
  return places;
}

/// The elimination tree in an approximate minimum degree (AMD) order. Each row of the factor is a
/// union of paths up that tree: Davis, "Direct Methods for Sparse Linear Systems", 2006.
Elimination minimum_degree_tree(const Eigen::SparseMatrix<double>& matrix) {
  const int count = static_cast<int>(matrix.cols());
  Eigen::PermutationMatrix<Eigen::Dynamic> order;
  Eigen::AMDOrdering<int>()(matrix.selfadjointView<Eigen::Lower>(), order);
  Elimination tree{{order.indices().begin(), order.indices().end()},
                   std::vector<int>(count, -1),
                   std::vector<int>(count)};
  const std::vector<int> column_of = inverse_order(tree.unknowns);
  std::vector<int> last_row(count);
  for (int row = 0; row < count; ++row) {
    last_row[row] = row;
    for (Eigen::SparseMatrix<double>::InnerIterator entry(matrix, tree.unknowns[row]); entry;
         ++entry) {
      for (int k = column_of[entry.index()]; k < row && last_row[k] != row; k = tree.parents[k]) {
        if (tree.parents[k] < 0) tree.parents[k] = row;
        ++tree.rows_below[k];
        last_row[k] = row;
      }
    }
  }
  return tree;
}

/// Any order that keeps children before their parents gives the same factor.
void reorder_columns(const std::vector<int>& order, Elimination& tree) {
  const std::vector<int> places = inverse_order(order);
  const Elimination old = tree;
  for (int place = 0; place < std::ssize(order); ++place) {
    const int column = order[place];
    tree.unknowns[place] = old.unknowns[column];
    tree.parents[place] = old.parents[column] < 0 ? -1 : places[old.parents[column]];
    tree.rows_below[place] = old.rows_below[column];
  }
}

/// A postorder keeps each subtree together, for the cache. The child with the longest column comes
/// just before its parent, so that they can share a supernode.
std::vector<int> postorder(const Elimination& tree) {
  const int count = static_cast<int>(tree.parents.size());
  std::vector<int> sizes(count, 1);
  std::vector<int> longest_child(count, -1);
  for (int k = 0; k < count; ++k) {
    if (tree.parents[k] < 0) continue;
    sizes[tree.parents[k]] += sizes[k];
    int& longest = longest_child[tree.parents[k]];
    if (longest < 0 || tree.rows_below[k] >= tree.rows_below[longest]) longest = k;
  }
  std::vector<int> places(count);
  std::vector<int> next_free(count);
  int next_for_roots = 0;
  for (int k = count - 1; k >= 0; --k) {
    const int parent = tree.parents[k];
    if (parent >= 0 && longest_child[parent] == k) {
      places[k] = places[parent] - 1;
    } else {
      places[k] = ((parent < 0 ? next_for_roots : next_free[parent]) += sizes[k]) - 1;
    }
    next_free[k] = places[k] + 1 - sizes[k];
  }
  return inverse_order(places);
}

/// Prunes the tree in stages, each of which takes every subtree that is light enough for a branch.
/// Returns each column's branch, and sets the stages' starts.
std::vector<int> split_into_branches(Elimination& tree) {
  const int count = static_cast<int>(tree.parents.size());
  const double total = std::accumulate(tree.rows_below.begin(), tree.rows_below.end(), 0.0);
  const double limit = std::max(
      {kLeastBranchWork, total / kBranchesPerFactor, std::ranges::max(tree.rows_below) + 1.0});
  std::vector<int> branches(count, -1);
  std::vector<double> work(count);
  std::vector<int> waiting(count);
  std::iota(waiting.rbegin(), waiting.rend(), 0);
  tree.stage_starts = {0};
  while (!waiting.empty()) {
    for (const int k : waiting) work[k] = tree.rows_below[k] + 1;
    for (auto k = waiting.rbegin(); k != waiting.rend(); ++k) {
      if (tree.parents[*k] >= 0) work[tree.parents[*k]] += work[*k];
    }
    int open_branch = tree.stage_starts.back();
    double open_work = 0;
    for (const int k : waiting) {
      if (work[k] > limit) continue;
      if (tree.parents[k] < 0 || branches[tree.parents[k]] < 0) {
        if (open_work + work[k] > limit) {
          ++open_branch;
          open_work = 0;
        }
        open_work += work[k];
      }
      branches[k] = open_branch;
    }
    tree.stage_starts.push_back(open_branch + 1);
    std::erase_if(waiting, [&](int k) { return branches[k] >= 0; });
  }
  return branches;
}

/// Relaxed amalgamation. A supernode is a connected piece of the tree, stored on the rows of its
/// top column. A column joins unless the zeros that this stores would cost more than a supernode of
/// its own.
void group_into_supernodes(const std::vector<int>& sorted_branches, Elimination& tree) {
  const int count = static_cast<int>(tree.parents.size());
  for (int top = count - 1; top >= 0;) {
    const auto may_join = [&](int k) {
      return k >= 0 && top - k < kernels::kWidestSupernode && tree.parents[k] >= 0 &&
             tree.parents[k] <= top && sorted_branches[k] == sorted_branches[top] &&
             tree.rows_below[top] <= 2 * tree.rows_below[k] + 8;
    };
    int next = top - 1;
    while (may_join(next)) --next;
    tree.supernode_starts.push_back(next + 1);
    top = next;
  }
  std::ranges::reverse(tree.supernode_starts);
  for (int supernode = 0; supernode < std::ssize(tree.supernode_starts); ++supernode) {
    if (sorted_branches[tree.supernode_starts[supernode]] == std::ssize(tree.branch_starts))
      tree.branch_starts.push_back(supernode);
  }
  tree.branch_starts.push_back(static_cast<int>(tree.supernode_starts.size()));
  tree.supernode_starts.push_back(count);
}

}  // namespace

Elimination plan_elimination(const Eigen::SparseMatrix<double>& matrix) {
  Elimination plan = minimum_degree_tree(matrix);
  reorder_columns(postorder(plan), plan);
  std::vector<int> branches = split_into_branches(plan);
  std::vector<int> order(branches.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int column) { return branches[column]; });
  reorder_columns(order, plan);
  std::ranges::sort(branches);
  group_into_supernodes(branches, plan);
  return plan;
}

}  // namespace sinew
