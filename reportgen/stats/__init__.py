"""Pure NumPy on tallies: metrics, intervals, paired tests and calibration.

A `Sample` holds rows, a `Tally` the sums that metrics read from them, and each `Metric` turns a tally into a
`Statistic` or an `Undefined`. Three words recur:

- A *unit* is what was drawn independently: a row, or a group of rows.
- A *size* is an effective number of units, (sum of weights)² / (sum of squared weights) (Kish 1965).
- A row's *influence* is a statistic's derivative by that row's weight. The sum of squares of the units' influences is
  the delta method's variance, and two models' influences differ by that of their difference.

A constant marked *tuned* has no published source. benchmarks/interval_coverage.py measures what those achieve.
"""
