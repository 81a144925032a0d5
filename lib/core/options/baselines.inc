INT(SPECTRAL_OPT_BASELINE_ROWS, "baseline-rows", 2, INT32_MAX, AUTO,
    "The baselines sample larger data down to so many rows: 3000, or 40 a class if that is more.")
REAL(SPECTRAL_OPT_TREE_COMPLEXITY, "tree-complexity", 0, 1, 0.01,
     "The share of its root's errors that each split of the baselines' tree must save.")
