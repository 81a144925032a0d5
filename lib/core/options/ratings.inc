CHOICE(SPECTRAL_OPT_COMPLETION, "completion", AUTO,
       "How ratings are predicted: by default by factorization, or as implicit feedback if all are "
       "equal.",
       "factorization", "neighbors", "textbook", "biases", "implicit")
INT(SPECTRAL_OPT_RANK, "rank", 1, 1024, AUTO,
    "How many factors a user or an item has; by default the best on held-out ratings, up to 128.")
REAL(SPECTRAL_OPT_LAMBDA, "lambda", 0, 1e150, AUTO,
     "The penalty on the squared factors; by default the best on held-out ratings.")
FLAG(SPECTRAL_OPT_BIASES, "biases", 1, "Give a factorization a bias for each user and item.")
REAL(SPECTRAL_OPT_BIAS_PENALTY, "bias-penalty", 0, 1e150, AUTO,
     "The penalty on the squared biases; by default the best on held-out ratings.")
INT(SPECTRAL_OPT_SWEEPS, "sweeps", 1, 1e6, AUTO,
    "How many sweeps of alternating least squares the final fit makes; by default until they gain "
    "little.")
REAL(SPECTRAL_OPT_CONFIDENCE, "confidence", 1e-6, 1e6, AUTO,
     "How much more a listed pair of implicit feedback weighs than an absent one; by default the "
     "best on held-out pairs.")
