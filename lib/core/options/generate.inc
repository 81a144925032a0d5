REAL(SPECTRAL_OPT_NOISE, "noise", 0, 100, 0.07,
     "The standard deviation of generated points, or a generated document's noise words as a share "
     "of a block.")
REAL(SPECTRAL_OPT_MIXING, "mixing", 0, 1, 0.2,
     "The share of a planted graph's edges that join two groups.")
INT(SPECTRAL_OPT_BLOCK_WORDS, "block-words", 1, 1e6, 60,
    "How many words each group of a generated corpus owns.")
REAL(SPECTRAL_OPT_OVERLAP, "overlap", 0, 1, 0.2,
     "The share of a group's words that other groups use too.")
REAL(SPECTRAL_OPT_MINPROB, "minprob", 0, 1, 0.5,
     "The least probability that a generated document has each word of its group.")
