CHOICE(SPECTRAL_OPT_SOLVER, "solver", AUTO, "The eigen-solver.", "dense", "filtered", "lobpcg",
       "multilevel", "lapack")
REAL(SPECTRAL_OPT_TOLERANCE, "tolerance", 0, 1, AUTO,
     "The largest residual of an eigenpair, as a share of its gap to the unwanted eigenvalues: "
     "1e-8, or for clustering what the labels need.")
INT(SPECTRAL_OPT_SOLVER_ITERATIONS, "solver-iterations", 1, 1e9, 1000,
    "The most iterations of an iterative eigen-solver.")
MATRIX(SPECTRAL_OPT_START_VECTORS, "start-vectors",
       "Columns from which an iterative eigen-solver starts, with one row a vertex.")
FLAG(SPECTRAL_OPT_ALLOW_UNCONVERGED, "allow-unconverged", 0,
     "Return eigenpairs that missed the tolerance, with a warning, instead of failing.")
