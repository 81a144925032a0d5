CHOICE(SPECTRAL_OPT_WEIGHTING, "weighting", AUTO,
       "How a term's count in a document becomes its weight: inverse-root for clustering on the "
       "full graph, tf for presets and classifiers, and otherwise sublinear.",
       "binary", "tf", "tfidf", "sublinear", "inverse-root")
REAL(SPECTRAL_OPT_IDF_POWER, "idf-power", 0, 8, AUTO,
     "The power of the inverse document frequency: 1 for tfidf, and 1.5 for sublinear. Unless "
     "the weighting is set, clustering on a sparse graph takes 0.5.")
FLAG(SPECTRAL_OPT_UNIT_DOCUMENTS, "unit-documents", 1, "Scale each document's vector to length 1.")
INT(SPECTRAL_OPT_MIN_DOCUMENTS, "min-documents", 1, INT32_MAX, AUTO,
    "Leave out the terms that fewer documents than this use.")
TEXTS(SPECTRAL_OPT_STOP_WORDS, "stop-words", "Words to leave out of every document.")
INT(SPECTRAL_OPT_WORD_NGRAMS, "word-ngrams", 1, 8, 1,
    "Runs of up to this many words are terms too.")
INT(SPECTRAL_OPT_CHARACTER_NGRAMS, "character-ngrams", 0, 8, 2,
    "The length of the overlapping pieces that text without spaces, such as Chinese or Thai, is "
    "cut into; 0 leaves it whole.")
FLAG(SPECTRAL_OPT_SPLIT_WORDS, "split-words", 0,
     "Cut the words of every script into character n-grams, which forgives misspellings.")
