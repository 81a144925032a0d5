CHOICE(SPECTRAL_OPT_METHOD, "method", SPECTRAL_METHOD_SPECTRAL, "The clustering method.",
       "spectral", "kmeans", "kasp", "nystrom", "single", "complete", "average", "ward", "chunked")
CHOICE(SPECTRAL_OPT_PRESET, "preset", AUTO,
       "A textbook variant of spectral clustering, with none of the refinements.", "csc.b",
       "csc.ur", "csc.urdp", "csc.ka", "csc.kadp", "nsc.b", "nsc.ur", "nsc.urdp", "nsc.ursvd",
       "nsc.ursvddp")
INT(SPECTRAL_OPT_MIN_CLUSTERS, "min-clusters", 1, INT32_MAX, 1,
    "The least number of clusters to choose or try.")
INT(SPECTRAL_OPT_MAX_CLUSTERS, "max-clusters", 1, INT32_MAX, AUTO,
    "The greatest number of clusters to choose or try.")
REAL(SPECTRAL_OPT_RESOLUTION, "resolution", 1e-6, 1e6, 1,
     "Choose about this many times as many clusters as stand out.")
FLAG(SPECTRAL_OPT_EACH_COUNT, "each-count", 0,
     "Also label the rows for each count from min-clusters to max-clusters, from the same fit.")
CHOICE(SPECTRAL_OPT_SCALING, "scaling", AUTO,
       "How rows become points; by default it follows from the kind of data.", "none", "standard",
       "units", "counts", "directions", "documents")
INT(SPECTRAL_OPT_SVD, "svd", 1, INT32_MAX, AUTO,
    "Replace the data by its truncated SVD of this rank first.")
INT(SPECTRAL_OPT_VECTORS, "vectors", 1, INT32_MAX, AUTO,
    "How many eigenvectors the labels come from.")
FLAG(SPECTRAL_OPT_UNIT_ROWS, "unit-rows", AUTO, "Scale the embedding's rows to length 1.")
CHOICE(SPECTRAL_OPT_ASSIGN, "assign", SPECTRAL_ASSIGN_KMEANS,
       "How the embedding becomes labels: by k-means, or by pivoted QR.", "kmeans", "qr")
FLAG(SPECTRAL_OPT_REFINE, "refine", 1,
     "Improve the labels on the full graph, or by a Gaussian mixture where one fits.")
CHOICE(SPECTRAL_OPT_KERNEL, "kernel", AUTO,
       "Embed by the regularized Laplacian kernel or by personalized PageRank.", "laplacian",
       "pagerank")
REAL(SPECTRAL_OPT_KERNEL_TIME, "kernel-time", 0, 1e300, 1, "t of the kernel (I + tL)^-1.")
REAL(SPECTRAL_OPT_DAMPING, "damping", 1e-9, 1 - 1e-9, 0.85, "a of the kernel (D - aS)^-1.")
INT(SPECTRAL_OPT_REPRESENTATIVES, "representatives", 1, INT32_MAX, AUTO,
    "How many centres KASP clusters, or how many landmarks Nystrom samples.")
REAL(SPECTRAL_OPT_CUT_HEIGHT, "cut-height", 0, DBL_MAX, AUTO,
     "Cut a linkage's dendrogram at this height, and not by count.")
FLAG(SPECTRAL_OPT_KEEP_MODEL, "keep-model", 0, "Build a model that labels new rows.")
FLAG(SPECTRAL_OPT_KEEP_TRAINING_ROWS, "keep-training-rows", 0,
     "Have the model hold the training rows, and not a summary of them.")
FLAG(SPECTRAL_OPT_KEEP_EMBEDDING, "keep-embedding", 0, "Keep the embedding in the result.")
FLAG(SPECTRAL_OPT_KEEP_GRAPH, "keep-graph", 0, "Keep the graph in the result.")
FLAG(SPECTRAL_OPT_KEEP_HIERARCHY, "keep-hierarchy", 0,
     "Keep the hierarchy in the result, so that it can be cut at any count.")
FLAG(SPECTRAL_OPT_KEEP_LAYOUT, "keep-layout", 0,
     "Keep two coordinates for each row in the result, for a plot.")
INT(SPECTRAL_OPT_LAYOUT_ROWS, "layout-rows", 1, INT32_MAX, AUTO,
    "Plot an even sample of at most this many rows.")
FLAG(SPECTRAL_OPT_STABILITY, "stability", 0,
     "Cluster again on subsamples of the rows, and measure which clusters recur.")
INT(SPECTRAL_OPT_REFITS, "refits", 1, 10000, 20, "How many subsamples the stability comes from.")
FLAG(SPECTRAL_OPT_SCORES, "scores", 0,
     "Note the clusters' NCut, modularity, conductance and silhouette.")
INT(SPECTRAL_OPT_PROFILE_LENGTH, "profile-length", 1, INT32_MAX, 10,
    "How many telling columns and typical rows a profile lists for each cluster.")
