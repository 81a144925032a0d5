CHOICE(SPECTRAL_OPT_GRAPH, "graph", AUTO,
       "Which pairs become edges: all, nearest neighbours, mutual ones, or those within epsilon.",
       "full", "knn", "mutual", "epsilon")
CHOICE(
    SPECTRAL_OPT_SIMILARITY, "similarity", AUTO,
    "What an edge weighs. For dense points and distances: adaptive on the default graph, gaussian "
    "if sigma is set, and otherwise local. For sparse points and text: cosine.",
    "gaussian", "local", "cosine", "dot", "correlation", "constant", "adaptive")
REAL(SPECTRAL_OPT_SIGMA, "sigma", 1e-300, 1e300, AUTO,
     "The width of the Gaussian similarity; by default the median distance to the last neighbour.")
REAL(SPECTRAL_OPT_EPSILON, "epsilon", 0, 1e300, AUTO,
     "The greatest distance, or the least similarity, of an edge of the epsilon graph; by default "
     "the median for the last neighbour.")
FLAG(SPECTRAL_OPT_CENTER, "center", 0, "Subtract the mean row before a cosine or a dot product.")
FLAG(SPECTRAL_OPT_CONNECT, "connect", 0,
     "Join the parts of a knn, mutual or epsilon graph by the strongest edges between them.")
CHOICE(SPECTRAL_OPT_ASYMMETRY, "asymmetry", SPECTRAL_ASYMMETRY_REJECT,
       "What to do where a matrix differs from its transpose by more than rounding noise.",
       "reject", "mean", "max", "min")
CHOICE(SPECTRAL_OPT_NEGATIVES, "negatives", AUTO,
       "What to do with negative similarities: given ones are rejected, computed ones clamped.",
       "reject", "clamp", "absolute")
FLAG(SPECTRAL_OPT_DISTANCES, "distances", 0, "The matrix holds distances, not similarities.")
CHOICE(SPECTRAL_OPT_GRAPH_FORM, "graph-form", AUTO, "How the graph is stored.", "sparse", "dense",
       "factored", "implicit")
CHOICE(SPECTRAL_OPT_GRAPH_PRECISION, "graph-precision", AUTO,
       "The type of computed weights; by default that of the data.", "single", "double")
