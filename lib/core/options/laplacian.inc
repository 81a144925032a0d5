CHOICE(
    SPECTRAL_OPT_LAPLACIAN, "laplacian", AUTO,
    "Which Laplacian: normalized, unless a regularization is set or clustering finds one better.",
    "combinatorial", "normalized", "random-walk", "regularized", "kamvar")
REAL(SPECTRAL_OPT_REGULARIZATION, "regularization", 0, 1e6, AUTO,
     "What the regularized Laplacian adds to each degree, as a multiple of the mean degree.")
