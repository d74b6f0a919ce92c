"""Measures a lens's barrel distortion from the edges in a picture, since most long ones are straight."""

import cv2
import numpy as np
from scipy.optimize import minimize_scalar

from tt_core.calibration import Lens
from tt_core.frame import Pixels
from tt_core.table import Floats

BENDS = np.sqrt(np.linspace(0, 2.8**2, 29))  # curvature grows with the square
PIECE_PX, MOST_PIECES = 28, 600
ALONG = np.linspace(-0.5, 0.5, 10)  # where a piece's edge is measured, in its lengths
ACROSS_PX = np.arange(-2.5, 2.6, 0.5)
ROUGHEST_PX = 0.35  # about its own line
ALIGNED_PX = 0.2  # how far a piece's ends are off the line to another piece of the same edge
STEEPEST_SINE, LOPSIDED_SINE = 0.4, 0.12  # of the angles between two pieces and the line that joins them
LEAST_BEND, LEAST_PAIRS, LEAST_MAJORITY = 0.6, 12.0, 1.5


def _pieces(grey: Pixels, segments: Floats) -> Floats:
    """Short stretches of clean edge, as [piece, end, (u, v)], placed to a fraction of a pixel."""
    cut = [np.empty((0, 2, 2))]
    for start, end in segments[:MOST_PIECES]:
        joints = np.linspace(start, end, int(np.linalg.norm(end - start) / PIECE_PX) + 1)
        cut.append(np.stack([joints[:-1], joints[1:]], 1))
    rough = np.concatenate(cut)[:MOST_PIECES]
    if not len(rough):
        return rough
    middles, spans = rough.mean(1)[:, None], np.diff(rough, axis=1)
    normals = spans[..., ::-1] * [-1, 1] / np.linalg.norm(spans, axis=2, keepdims=True)
    places = (middles + ALONG[:, None] * spans)[:, :, None] + ACROSS_PX[:, None] * normals[:, None]
    places = places.reshape(-1, len(ACROSS_PX), 2).astype(np.float32)
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (5, 5), 0.9)
    profiles = cv2.remap(smooth, places[..., 0].copy(), places[..., 1].copy(), cv2.INTER_LINEAR)
    # A segment has its darker side on the right, which tells its edge from the other one of a thin line.
    steps = np.clip(-np.diff(profiles), 0, None) ** 2 + 1e-9
    offsets = (steps @ (ACROSS_PX[1:] + ACROSS_PX[:-1]) / 2 / steps.sum(1)).reshape(len(rough), -1)
    slopes, shifts = np.polyfit(ALONG, offsets.T, 1)
    clean = (offsets - shifts[:, None] - slopes[:, None] * ALONG).std(1) < ROUGHEST_PX
    moves_px = shifts[:, None] + slopes[:, None] * [-0.5, 0.5]
    return np.asarray((rough + moves_px[..., None] * normals)[clean])


def _alignment(pieces: Floats, pairs: Pixels, size: tuple[int, int], aspect: float, bend: float) -> Floats:
    """For each pair of pieces, from 0 to 1: how nearly a lens with this bend puts them on one line."""
    ends = Lens.centred(size, aspect, bend).undistort(pieces) @ [1, 1j]
    spans, middles = ends[:, 1] - ends[:, 0], ends.mean(1)
    between = middles[pairs[1]] - middles[pairs[0]]
    angles = np.angle(spans[pairs] / between)
    off_px = np.sin(angles) * PIECE_PX / 2
    return np.asarray(np.exp(-np.square(off_px / ALIGNED_PX).sum(0) / 2))


def bend_of(grey: Pixels, segments: Floats, aspect: float) -> float:
    """As for `Lens.centred`. It is 0 unless some bend straightens far more edges than it curves."""
    pieces, size = _pieces(grey, segments), (grey.shape[1], grey.shape[0])
    ends = pieces @ [1, 1j]
    pairs = np.array(np.triu_indices(len(pieces), 1))
    # On an arc, two pieces turn away from the line between them by small and opposite angles.
    angles = np.angle(np.diff(ends).ravel()[pairs] / np.diff(ends.mean(1)[pairs], axis=0))
    sines = np.sin(angles)
    alike = np.cos(angles).prod(0) > 0
    pairs = pairs[:, alike & (np.abs(sines).max(0) < STEEPEST_SINE) & (np.abs(sines.sum(0)) < LOPSIDED_SINE)]
    votes = np.array([_alignment(pieces, pairs, size, aspect, bend) for bend in BENDS])
    best = int(votes.sum(1).argmax())
    change = votes[best] - votes[0]
    gained, lost = change[change > 0].sum(), -change[change < 0].sum()
    if BENDS[best] < LEAST_BEND or gained < LEAST_MAJORITY * lost + LEAST_PAIRS:
        return 0.0
    span = BENDS[best - 1], BENDS[min(best + 1, len(BENDS) - 1)]
    return float(
        minimize_scalar(lambda bend: -_alignment(pieces, pairs, size, aspect, bend).sum(), bounds=span).x
    )
