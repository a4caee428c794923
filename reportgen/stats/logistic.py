"""A weighted logistic regression with an offset and one or two coefficients, by Newton's method."""

from dataclasses import dataclass

import numpy as np

from reportgen.stats.sample import Array, dot, expit

_MOST_STEPS = 200
_TOLERANCE = 1e-7
_SAFE_STEP = 5  # in log-odds; larger coefficients may at most double in a step


@dataclass(frozen=True)
class LogisticFit:
    """The coefficients, shape (k,), and the inverse of the information matrix, shape (k, k)."""

    coefficients: Array
    inverse_information: Array

    def chances(self, columns: Array, offset: Array) -> Array:
        """Return the fitted probabilities, shape (points,)."""
        return expit(_log_odds(self.coefficients, columns, offset))

    def influence_on_last(self, columns: Array, offset: Array, outcomes: Array) -> Array:
        """Return each point's influence on the last coefficient, shape (points,)."""
        residuals = outcomes - self.chances(columns, offset)
        return np.einsum("k,kn->n", self.inverse_information[-1], columns) * residuals

    def leverage(self, columns: Array, offset: Array, weight: Array) -> Array:
        """Return the diagonal of the hat matrix (Pregibon 1981), shape (points,)."""
        chance = self.chances(columns, offset)
        return weight * chance * (1 - chance) * np.einsum("jn,jk,kn->n", columns, self.inverse_information, columns)


def _log_odds(coefficients: Array, columns: Array, offset: Array) -> Array:
    return offset + np.einsum("k,kn->n", coefficients, columns)


def fit_logistic(columns: Array, offset: Array, outcomes: Array, weight: Array) -> LogisticFit | None:
    """Return the fit, or None without convergence. `columns` has shape (k, points), and the others (points,)."""

    def loss(coefficients: Array) -> float:
        return dot(weight, np.logaddexp(0, (1 - 2 * outcomes) * _log_odds(coefficients, columns, offset)))

    coefficients = np.zeros(len(columns))
    current = loss(coefficients)
    for _ in range(_MOST_STEPS):
        chance = expit(_log_odds(coefficients, columns, offset))
        information = np.einsum("jn,kn->jk", columns * (weight * chance * (1 - chance)), columns)
        inverse = np.linalg.pinv(information, rcond=1e-14)
        step = inverse @ np.einsum("kn,n->k", columns, weight * (outcomes - chance))
        longest = np.abs(step).max()
        if longest < _TOLERANCE:
            is_solved = np.linalg.matrix_rank(inverse) == len(columns)
            return LogisticFit(coefficients + step, inverse) if is_solved else None
        step *= min(1, max(_SAFE_STEP, np.abs(coefficients).max()) / longest)
        while (trial := loss(coefficients + step)) > current * (1 + 1e-12):
            step /= 2
        coefficients, current = coefficients + step, trial
    return None
