"""Sizes past which input is refused. docs/input.md states them."""

SPEC_BYTES = 2_000_000
SPEC_DEPTH = 30
SPEC_VALUES = 110_000  # after aliases are expanded
CLASSES = 25_000
LABEL_CHARACTERS = 1_000  # of a class, a prediction, a slice value, or the name of a fold or model
SLICE_VALUES = 10_000
SLICE_CELLS = 200_000  # models x values of all slices x classes
GRID_CANDIDATES = 1_000
FITS = 20_000  # candidates x folds x repeats
ADDED_ROWS = 2_500_000  # beyond the rows of the table, when `count` must be expanded to split them
RESULTS_BYTES = 1_000_000_000  # a stored report's results, decompressed
