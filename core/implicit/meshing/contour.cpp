#include "core/implicit/meshing/contour.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <unordered_map>
#include <utility>

#include "core/base/disjoint_sets.h"
#include "core/base/parallel.h"
#include "core/geometry/errors.h"

// A cell's corner at (x, y, z) is number 4x + 2y + z, and its pattern has a bit for each corner
// that is inside. Its edge along `axis`, at u and v on the next two axes, is number 4 axis + 2u +
// v. The eight blocks that meet at a point are numbered as corners are.
namespace sinew::implicit {
namespace {

using Eigen::Vector3i;

constexpr int corner_bit(int axis) { return 4 >> axis % 3; }

Vector3i corner_offset(int corner) { return {corner >> 2, corner >> 1 & 1, corner & 1}; }

int edge_between(int a, int b) {
  const int axis = 2 - std::countr_zero<unsigned>(a ^ b);
  return 4 * axis + ((a & corner_bit(axis + 1)) != 0 ? 2 : 0) +
         ((a & corner_bit(axis + 2)) != 0 ? 1 : 0);
}

/// How the surface passes through a cell.
struct CellShape {
  struct Sheet {
    Eigen::Array<float, 4, 3> crosses = Eigen::Array<float, 4, 3>::Zero();  ///< 1 or 0, by edge.
    Eigen::Array3f corner_sum = Eigen::Array3f::Zero();  ///< Of the corners that those start from.
    float share = 0;                                     ///< One over their count.
  };

  /// On a face whose corners alternate, the two that are inside are joined, or else `parted`.
  CellShape(int pattern, bool parted) {
    const auto is_inside = [&](int corner) { return (pattern >> corner & 1) != 0; };
    DisjointSets joined(12);
    std::array<std::vector<int>, 6> crossed;
    for (int face = 0; face < 6; ++face) {
      const int base = face % 2 * corner_bit(face / 2);
      const int u = corner_bit(face / 2 + 1);
      const int v = corner_bit(face / 2 + 2);
      const std::array ring = {base, base + u, base + u + v, base + v, base};
      std::vector<int>& edges = crossed[face];
      for (int k = 0; k < 4; ++k) {
        if (is_inside(ring[k]) != is_inside(ring[k + 1]))
          edges.push_back(edge_between(ring[k], ring[k + 1]));
      }
      if (edges.size() == 4 && is_inside(base) == parted)
        std::ranges::rotate(edges, edges.begin() + 1);
      for (std::size_t k = 0; k < edges.size(); k += 2) joined.join(edges[k], edges[k + 1]);
    }
    for (int face = 0; face < 6; ++face) {
      const std::vector<int>& edges = crossed[face];
      if (edges.size() == 4 && joined.find(edges[0]) == joined.find(edges[2])) doubled_face = face;
    }
    for (int edge = 0; edge < 12; ++edge) {
      const int axis = edge / 4;
      const int from = (edge >> 1 & 1) * corner_bit(axis + 1) + (edge & 1) * corner_bit(axis + 2);
      const int to = from + corner_bit(axis);
      if (is_inside(from) == is_inside(to)) continue;
      if (joined.find(edge) == edge) {
        sheet_of_edge[edge] = sheets.size();
        sheets.emplace_back();
      }
      Sheet& sheet = sheets[sheet_of_edge[edge] = sheet_of_edge[joined.find(edge)]];
      sheet.crosses(edge) = 1;
      sheet.corner_sum += corner_offset(from).array().cast<float>();
      sheet.share = 1 / sheet.crosses.sum();
      if (from == 0) ++quad_count;
    }
  }

  std::vector<Sheet> sheets;
  std::array<std::uint8_t, 12> sheet_of_edge{};
  int quad_count = 0;  ///< A cell makes the quads of the edges at its first corner.
  /// The face, 2 axis + side, that one sheet crosses twice. No other face alternates then.
  int doubled_face = -1;
};

constexpr int kParted = 256;

/// By pattern, plus kParted.
const std::vector<CellShape>& cell_shapes() {
  static const std::vector<CellShape> shapes = [] {
    std::vector<CellShape> all;
    all.reserve(2L * kParted);
    for (int k = 0; k < 2 * kParted; ++k) all.emplace_back(k % kParted, k >= kParted);
    return all;
  }();
  return shapes;
}

struct CrossedCell {
  std::uint16_t index;  ///< Of its first corner, in the block's values.
  std::uint16_t shape;
  std::uint16_t first_vertex;  ///< Within the block.
};

/// The crossed cells whose first corner is in one block.
struct BlockCells {
  std::array<const SampledBlock*, 8> above;  ///< It and the blocks after it, where there are any.
  std::vector<CrossedCell> cells;
  std::array<std::uint8_t, 64> row_bits;
  std::array<std::uint16_t, 64> row_starts;
  int vertex_count;
  int quad_count;
  int first_vertex;
  int first_quad;
};

class DualMarchingCubes {
 public:
  DualMarchingCubes(const SampledBlocks& blocks, const Lattice& lattice)
      : blocks_(blocks),
        lattice_(lattice),
        cells_(std::make_unique_for_overwrite<BlockCells[]>(blocks.size())) {
    index_of_.reserve(blocks.size());
    for (int k = 0; k < std::ssize(blocks); ++k) index_of_.emplace(key_of(blocks[k]->corner), k);
  }

  QuadMesh mesh() {
    constexpr int kBlocksInTask = 64;
    const int count = static_cast<int>(blocks_.size());
    parallel_for(count, kBlocksInTask, [&](int k) { find_cells(blocks_[k]->corner, cells_[k]); });
    int vertex_count = 0;
    int quad_count = 0;
    for (BlockCells& own : std::span(cells_.get(), count)) {
      own.first_vertex = std::exchange(vertex_count, vertex_count + own.vertex_count);
      own.first_quad = std::exchange(quad_count, quad_count + own.quad_count);
    }
    QuadMesh mesh{Points(3, vertex_count), Eigen::Matrix4Xi(4, quad_count)};
    parallel_for(count, kBlocksInTask, [&](int k) {
      if (cells_[k].cells.empty()) return;
      place_vertices(cells_[k], mesh.points.data() + 3L * cells_[k].first_vertex);
      join_vertices(cells_[k], mesh.quads.data() + 4L * cells_[k].first_quad);
    });
    return mesh;
  }

 private:
  static std::int64_t key_of(const Vector3i& sample) {
    const auto part = [&](int axis) { return std::int64_t{(sample[axis] >> 3) + 1}; };
    return part(0) << 42 | part(1) << 21 | part(2);
  }

  /// The block that has the sample, or -1.
  [[nodiscard]] int block_at(const Vector3i& sample) const {
    const auto found = index_of_.find(key_of(sample));
    return found == index_of_.end() ? -1 : found->second;
  }

  [[nodiscard]] int pattern_at(const Vector3i& cell) const {
    int pattern = 0;
    for (int corner = 0; corner < 8; ++corner) {
      const Vector3i at = cell + corner_offset(corner);
      if (const int k = block_at(at); k >= 0)
        pattern |= (blocks_[k]->inside[(at.x() & 7) << 3 | (at.y() & 7)] >> (at.z() & 7) & 1)
                   << corner;
    }
    return pattern;
  }

  /// Two sheets that both cross a face twice would share an edge among four quads. Parting the
  /// face's corners instead makes two sheets of each.
  [[nodiscard]] bool must_part(const Vector3i& cell, int face) const {
    const Vector3i beyond = cell + (face % 2 * 2 - 1) * Vector3i::Unit(face / 2);
    return shapes_[pattern_at(beyond)].doubled_face == (face ^ 1);
  }

  void find_cells(const Vector3i& corner, BlockCells& own) const {
    for (int k = 0; k < 8; ++k) {
      const int block = block_at(corner + kBlockSide * corner_offset(k));
      own.above[k] = block < 0 ? nullptr : blocks_[block].get();
    }
    // Rows of nine samples. No cell that reaches a block which was left out is crossed.
    std::array<std::array<unsigned, 9>, 9> inside;
    std::array<std::array<unsigned, 9>, 9> known;
    for (int x = 0; x < 9; ++x) {
      for (int y = 0; y < 9; ++y) {
        const SampledBlock* near = own.above[(x >> 3) << 2 | (y >> 3) << 1];
        const SampledBlock* far = own.above[(x >> 3) << 2 | (y >> 3) << 1 | 1];
        const int row = (x & 7) << 3 | (y & 7);
        inside[x][y] = (near != nullptr ? near->inside[row] : 0) |
                       (far != nullptr ? far->inside[row] << 8 : 0);
        known[x][y] = (near != nullptr ? 0xff : 0) | (far != nullptr ? 0x100 : 0);
      }
    }
    std::array<CrossedCell, 512> found;
    int count = 0;
    int vertex_count = 0;
    int quad_count = 0;
    for (int row = 0; row < 64; ++row) {
      const int x = row >> 3;
      const int y = row & 7;
      const std::array bits = {inside[x][y], inside[x][y + 1], inside[x + 1][y],
                               inside[x + 1][y + 1]};
      const unsigned any = bits[0] | bits[1] | bits[2] | bits[3];
      const unsigned all = bits[0] & bits[1] & bits[2] & bits[3];
      const unsigned whole = known[x][y] & known[x][y + 1] & known[x + 1][y] & known[x + 1][y + 1];
      unsigned crossed = (any | any >> 1) & ~(all & all >> 1) & whole & whole >> 1;
      own.row_bits[row] = crossed;
      own.row_starts[row] = count;
      for (; crossed != 0; crossed &= crossed - 1) {
        const int z = std::countr_zero(crossed);
        unsigned shape = (bits[0] >> z & 3) | (bits[1] >> z & 3) << 2 | (bits[2] >> z & 3) << 4 |
                         (bits[3] >> z & 3) << 6;
        const int face = shapes_[shape].doubled_face;
        if (face >= 0 && must_part(corner + Vector3i(x, y, z), face)) shape += kParted;
        found[count++] = {static_cast<std::uint16_t>(row << 3 | z),
                          static_cast<std::uint16_t>(shape),
                          static_cast<std::uint16_t>(vertex_count)};
        vertex_count += static_cast<int>(shapes_[shape].sheets.size());
        quad_count += shapes_[shape].quad_count;
      }
    }
    own.cells.assign(found.begin(), found.begin() + count);
    own.vertex_count = vertex_count;
    own.quad_count = quad_count;
  }

  /// Each at the mean of the places where its sheet crosses the cell's edges.
  [[gnu::flatten]] void place_vertices(const BlockCells& own, float* out) const {
    std::array<float, 9L * 9 * 9> values;
    float* row = values.data();
    for (int x = 0; x < 9; ++x) {
      for (int y = 0; y < 9; ++y, row += 9) {
        const SampledBlock* near = own.above[(x >> 3) << 2 | (y >> 3) << 1];
        const SampledBlock* far = own.above[(x >> 3) << 2 | (y >> 3) << 1 | 1];
        const int first = (x & 7) << 6 | (y & 7) << 3;
        if (near != nullptr) std::memcpy(row, &near->values[first], kBlockSide * sizeof(float));
        if (far != nullptr) row[kBlockSide] = far->values[first];
      }
    }
    const Vector3i corner = own.above[0]->corner;
    for (const CrossedCell& cell : own.cells) {
      const std::array at = {cell.index >> 6, cell.index >> 3 & 7, cell.index & 7};
      const float* corners = &values[81 * at[0] + 9 * at[1] + at[2]];
      for (const CellShape::Sheet& sheet : shapes_[cell.shape].sheets) {
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; ++axis) {
          constexpr std::array kSteps = {81, 9, 1, 81, 9};
          const int u = kSteps[axis + 1];
          const int v = kSteps[axis + 2];
          const Eigen::Array4f crosses = sheet.crosses.col(axis);
          const auto ends = [&](const float* end) -> Eigen::Array4f {
            return crosses * Eigen::Array4f(end[0], end[v], end[u], end[u + v]);
          };
          const Eigen::Array4f start = ends(corners);
          const float sum = (start / (start - ends(corners + kSteps[axis]) + (1 - crosses))).sum();
          const double within = (sheet.corner_sum[axis] + sum) * sheet.share;
          *out++ = lattice_.position(axis, corner[axis] + at[axis] + within);
        }
      }
    }
  }

  [[gnu::flatten]] void join_vertices(const BlockCells& own, int* out) const {
    std::array<const BlockCells*, 8> below{};
    for (int k = 0; k < 7; ++k) {
      const int block = block_at(own.above[0]->corner - kBlockSide * corner_offset(k));
      if (block >= 0) below[k] = &cells_[block];
    }
    // The vertex for an edge, in the cell that lies back from `index` by the corner `back`.
    const auto vertex = [&](int index, int back, int edge) {
      const int x = (index >> 6) - (back >> 2);
      const int y = (index >> 3 & 7) - (back >> 1 & 1);
      const int z = (index & 7) - (back & 1);
      const BlockCells* block = below[(x >> 3 & 4) | (y >> 3 & 2) | (z >> 3 & 1)];
      const int row = (x & 7) << 3 | (y & 7);
      const unsigned bit = 1U << (z & 7);
      if (block == nullptr || (block->row_bits[row] & bit) == 0)
        throw SolveError("The field's samples do not enclose its surface.");
      const CrossedCell& cell =
          block->cells[block->row_starts[row] + kBitCounts[block->row_bits[row] & (bit - 1)]];
      return block->first_vertex + cell.first_vertex + shapes_[cell.shape].sheet_of_edge[edge];
    };
    for (const CrossedCell& cell : own.cells) {
      const int is_inside = cell.shape & 1;
#pragma GCC unroll 3
      for (int axis = 0; axis < 3; ++axis) {
        if ((cell.shape >> corner_bit(axis) & 1) == is_inside) continue;
        const int u = corner_bit(axis + 1);
        const int v = corner_bit(axis + 2);
        out[0] =
            own.first_vertex + cell.first_vertex + shapes_[cell.shape].sheet_of_edge[4L * axis];
        out[3 - 2 * is_inside] = vertex(cell.index, u, 4 * axis + 2);
        out[2] = vertex(cell.index, u + v, 4 * axis + 3);
        out[1 + 2 * is_inside] = vertex(cell.index, v, 4 * axis + 1);
        out += 4;
      }
    }
  }

  /// The oldest processors that are built for have no instruction for this.
  static constexpr auto kBitCounts = [] {
    std::array<std::uint8_t, 256> counts{};
    for (unsigned bits = 0; bits < counts.size(); ++bits) counts[bits] = std::popcount(bits);
    return counts;
  }();

  const SampledBlocks& blocks_;
  const Lattice& lattice_;
  const std::vector<CellShape>& shapes_ = cell_shapes();
  std::unique_ptr<BlockCells[]> cells_;
  std::unordered_map<std::int64_t, int> index_of_;
};

}  // namespace

QuadMesh contour(const SampledBlocks& blocks, const Lattice& lattice) {
  return DualMarchingCubes(blocks, lattice).mesh();
}

}  // namespace sinew::implicit
