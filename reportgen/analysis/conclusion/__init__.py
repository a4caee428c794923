"""The conclusion: `rivals` weighs the comparisons, `deciding` picks the outcome, and `sentences` words it."""
