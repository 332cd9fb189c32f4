#pragma once

#include <stop_token>

#include "core/wrap/character/skeleton_pose.h"

namespace sinew {

/// How far apart the nodes of a body's graph are, at each vertex of its proxy.
[[nodiscard]] Eigen::VectorXd node_spacings(const SkeletalBody& body);

/// Non-rigid ICP of a posed graph, from stiff to soft. Points pair up in both directions, by
/// position and normal, and only within a segment and its surroundings: a finger cannot take its
/// neighbour's place. `landmarks` are obeyed, and `hints` only draw. Returns the mismatch that is
/// left, from 0 to 1.
double graph_icp(const SkeletalBody& source, const SkeletalBody& target,
                 const PointPairs& landmarks, const PointPairs& hints, DeformationGraph& graph,
                 const std::stop_token& stop);

}  // namespace sinew
