"""The double Krawtchouk series of two samples, summed over all pairs of classes in one pass."""

import numpy as np

from pmastat.affinity.moments.krawtchouk import Plan
from pmastat.arrays import FloatArray, IntArray


class PairSums:
    """Running sums of the classes' weighted coefficients, from which every pair's product follows.

    The *leaders* of a side are its two largest classes. They are kept apart from the sums: a pair
    with the largest takes no discount on that side, and the pair of both may be summed directly.
    """

    def __init__(self, x_leaders: IntArray, y_leaders: IntArray, n_classes: int) -> None:
        self._x_leaders = x_leaders
        self._y_leaders = y_leaders
        leaders = np.concatenate([x_leaders, y_leaders]).T
        is_leader = leaders[..., None] == np.arange(n_classes)
        is_other = ~(is_leader[:, :1] | is_leader[:, 2:3])
        # By sample: a row that picks each of the four leaders, and one that adds up the others.
        self._selection = np.concatenate([is_leader, is_other], axis=1).astype(np.float64)
        self._sums: FloatArray | float = 0.0
        self._squares: FloatArray | float = 0.0

    def add(self, classes: slice, coefficients: FloatArray) -> None:
        """Take in coefficients by class, sample, order in X and order in Y."""
        selection = self._selection[..., classes]
        self._orders = coefficients.shape[2:]
        flat = coefficients.reshape(*coefficients.shape[:2], -1).swapaxes(0, 1)
        self._sums += _combine(selection, flat)
        self._squares += _combine(selection[:, 4:], flat**2)

    def covariance(self, x_plan: Plan, y_plan: Plan, samples: IntArray) -> FloatArray:
        """The sum of the residuals' covariances over all pairs of classes but the direct ones."""
        shape = (len(samples), -1, *self._orders)
        x_first, x_second, y_first, y_second, others = np.reshape(self._sums, shape).swapaxes(0, 1)
        squares = np.reshape(self._squares, shape)[:, 0]
        x_orders, y_orders = map(np.arange, self._orders)
        x_sign = (-1.0) ** x_orders
        y_sign = (-1.0) ** y_orders
        x_discounted = x_sign * x_plan.discount(samples, x_orders).T
        y_discounted = y_sign * y_plan.discount(samples, y_orders).T

        def series(products: FloatArray, pair: IntArray) -> FloatArray:
            """Sum over the orders, discounting each side whose largest class is not in the pair."""
            in_x = np.where((pair == x_top).any(axis=0)[:, None], x_sign, x_discounted)
            in_y = np.where((pair == y_top).any(axis=0)[:, None], y_sign, y_discounted)
            total: FloatArray = np.vecdot(in_x, (products @ in_y[..., None])[..., 0])
            return total

        x_top = self._x_leaders[:1]
        y_top = self._y_leaders[:1]
        total = series((others**2 - squares) / 2, np.full_like(x_top, -1))
        total += series(x_first * others, x_top)
        if (tops_differ := (x_top != y_top)[0]).any():
            total += series(y_first * others, y_top) * tops_differ
            total += series(x_first * y_first, np.concatenate([x_top, y_top])) * tops_differ

        x_direct = x_plan.is_direct[samples]
        y_direct = y_plan.is_direct[samples]
        if x_direct.any() or y_direct.any():
            is_same_pair = (np.sort(self._x_leaders, 0) == np.sort(self._y_leaders, 0)).all(axis=0)
            y_direct &= ~(x_direct & is_same_pair)
            total -= series(x_first * x_second, self._x_leaders) * x_direct
            total -= series(y_first * y_second, self._y_leaders) * y_direct
        return total


def _combine(selection: FloatArray, values: FloatArray) -> FloatArray:
    # A matrix product over a single class misses the fast route.
    return selection * values if values.shape[1] == 1 else selection @ values
