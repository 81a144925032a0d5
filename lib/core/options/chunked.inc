INT(SPECTRAL_OPT_CHUNK_SIZE, "chunk-size", 1, INT32_MAX, 20000,
    "How many rows the chunked method takes at a time.")
INT(SPECTRAL_OPT_KEPT_ROWS, "kept-rows", 1, INT32_MAX, 20000,
    "How many earlier rows the chunked method keeps, to cluster with each chunk.")
CHOICE(SPECTRAL_OPT_MATCHING, "matching", SPECTRAL_MATCHING_FEATURES,
       "How the chunked method matches clusters: by shared features, or by their spectra alone.",
       "features", "clrl", "clssal", "clmxl", "nll", "calibrated")
