CHOICE(SPECTRAL_OPT_LINKAGE_DISTANCE, "linkage-distance", SPECTRAL_METRIC_EUCLIDEAN,
       "The distance between two rows in agglomerative clustering.", "euclidean", "cosine", "given")
