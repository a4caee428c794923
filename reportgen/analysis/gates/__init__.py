"""Gates: `checks` resolves them before the work starts, `judging` measures them after it, `sentences` words them."""
