"""The yardstick for a refit: align the crania, warp space smoothly, then push hair out."""

import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.ndimage import gaussian_filter1d

from common import Array
from wig_figures import DEEP, Skin


def cranium_top(skin: Skin) -> Array:
    """The crown's height, over the middle of the cranium."""
    slab = skin.points[skin.points[:, 1] > skin.crown()[1] - 0.4 * skin.cranium_width()]
    top = (slab.min(axis=0) + slab.max(axis=0)) / 2
    top[1] = skin.crown()[1]
    return np.asarray(top)


def plain_warp(source: Skin, hair: Array, target: Skin) -> Array:
    unit = target.cranium_width()
    scale = unit / source.cranium_width()

    def aligned(points: Array) -> Array:
        return np.asarray(scale * (points - cranium_top(source)) + cranium_top(target))

    scalp = aligned(source.closest(hair[:: len(hair) // 400 + 1, 0]))
    fitted = scalp
    for smoothing in np.geomspace(10, 1e-3, 12):
        warp = RBFInterpolator(scalp / unit, target.closest(fitted) - scalp, smoothing=smoothing)
        fitted = scalp + warp(scalp / unit)

    rest = hair.reshape(-1, 3)
    points = aligned(rest) + warp(aligned(rest) / unit)
    floors = scale * np.minimum(source.heights(rest), DEEP * np.ptp(hair[:, 0, 0]))
    for is_last in [False] * 10 + [True]:
        heights = target.heights(points)
        outward = (points - target.closest(points)) / np.where(heights == 0, 1, heights)[:, None]
        pushes = (np.maximum(floors - heights, 0)[:, None] * outward).reshape(hair.shape)
        points += (pushes if is_last else gaussian_filter1d(pushes, 2, axis=1)).reshape(-1, 3)
    return np.asarray(points.reshape(hair.shape))
