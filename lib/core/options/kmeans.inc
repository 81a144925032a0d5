INT(SPECTRAL_OPT_RESTARTS, "restarts", 1, 1e6, AUTO,
    "How many seedings k-means tries: up to 10, and fewer where they agree or are costly.")
INT(SPECTRAL_OPT_KMEANS_PASSES, "kmeans-passes", 1, 1e9, 300,
    "The most passes of the final k-means run.")
MATRIX(SPECTRAL_OPT_START_CENTERS, "start-centers",
       "The centres from which k-means starts, one a row, instead of seeding.")
FLAG(SPECTRAL_OPT_SPHERICAL, "spherical", 0, "Let k-means cluster the rows' directions, by cosine.")
