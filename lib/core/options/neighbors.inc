INT(SPECTRAL_OPT_NEIGHBORS, "neighbors", 1, 1e9, AUTO,
    "How many nearest neighbours each row gets: 14 in the adaptive graph, and otherwise 10.")
CHOICE(SPECTRAL_OPT_SEARCH, "search", AUTO,
       "How neighbours are found. By default large inputs in many dimensions are searched "
       "approximately.",
       "exact", "approximate")
REAL(SPECTRAL_OPT_RECALL, "recall", 0, 1, 0.95,
     "The share of the true neighbours that an approximate search must find, measured on a sample.")
