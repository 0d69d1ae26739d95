"""Many small least-squares problems at once. SciPy solves one at a time, and a prior has one for each draw."""

from collections.abc import Callable

import numpy as np

from crowdprior.dataset.study import Floats

STEPS = 200
NUDGE = 1e-6
# Of the sum of squares. A step that gains less is the last.
LEAST_GAIN = 1e-7
LONGEST_STEP = 2
FURTHEST = 30


def least_squares(curve: Callable[[Floats], Floats], targets: Floats, starts: Floats) -> Floats:
    """Levenberg-Marquardt. `curve` takes (problem, parameter) to (problem, point), as `targets` are."""
    found, damping = starts.copy(), np.full(len(starts), 1e-3)
    values, active = curve(found), np.arange(len(starts))
    for _ in range(STEPS):
        misses = targets[active] - values[active]
        trial = _step(curve, found[active], values[active], misses, damping[active])
        tried = curve(trial)
        cost = (misses**2).sum(axis=1)
        gain = cost - ((targets[active] - tried) ** 2).sum(axis=1)
        better = gain > 0
        found[active[better]], values[active[better]] = trial[better], tried[better]
        damping[active] = (damping[active] * np.where(better, 0.2, 10)).clip(1e-10)
        active = active[~(abs(gain) <= LEAST_GAIN * cost + 1e-18) & (damping[active] < 1e6)]
        if not len(active):
            break
    return found


def _step(curve: Callable[[Floats], Floats], at: Floats, values: Floats, misses: Floats, damping: Floats) -> Floats:
    identity = np.eye(at.shape[1])
    slopes = np.nan_to_num(np.stack([curve(at + NUDGE * unit) - values for unit in identity], axis=1)) / NUDGE
    curvature = np.einsum("npk,nqk->npq", slopes, slopes)
    # In proportion too, so that a steep curve cannot round the damping away and leave the matrix singular.
    curvature += identity * (damping[:, None, None] + 1e-12 * curvature)
    step = np.linalg.solve(curvature, np.einsum("npk,nk->np", slopes, misses)[..., None])[..., 0]
    shortened = step / (abs(step).max(axis=1, keepdims=True) / LONGEST_STEP).clip(1)
    return (at + shortened).clip(-FURTHEST, FURTHEST)
