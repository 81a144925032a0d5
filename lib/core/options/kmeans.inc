INT(SPECTRAL_OPT_RESTARTS, "restarts", 1, 1e6, AUTO,
    "How many seedings k-means tries: up to 10, and fewer where they agree or are costly.")
INT(SPECTRAL_OPT_KMEANS_PASSES, "kmeans-passes", 1, 1e9, 300,
    "The most passes of the final k-means run.")
MATRIX(SPECTRAL_OPT_START_CENTERS, "start-centers",
       "The centres from which k-means starts, one a row, instead of seeding.")
FLAG(SPECTRAL_OPT_SPHERICAL, "spherical", 0, "Let k-means cluster the rows' directions, by cosine.")
CHOICE(SPECTRAL_OPT_SEEDING, "seeding", AUTO,
       "Run textbook k-means, with no sample or exchange, from greedy k-means++ or random rows.",
       "greedy", "random")
REAL(SPECTRAL_OPT_CENTER_SHIFT, "center-shift", 0, 1e300, AUTO,
     "Stop k-means once the centres' squared moves add up to this share of the columns' mean "
     "variance; by default it stops when a pass gains little.")
FLAG(SPECTRAL_OPT_START_ORDER, "start-order", 0,
     "Number the clusters of a k-means fit as the rows of start-centers.")
