CHOICE(SPECTRAL_OPT_CLASSIFIER, "classifier", AUTO,
       "How groups are classified: by default, by the method that applies and erred least on "
       "held-out training rows.",
       "clrl", "clssal", "clmxl", "nll", "calibrated", "centroid")
CHOICE(SPECTRAL_OPT_CURVES, "curves", AUTO,
       "How a spectrum's curve is found: by default small groups are solved, large ones estimated.",
       "exact", "estimated")
INT(SPECTRAL_OPT_MIN_CLASS_SIZE, "min-class-size", 1, 2147483647, AUTO,
    "Classes with fewer rows are left out: none in training, those under 15 in an evaluation.")
INT(SPECTRAL_OPT_DRAWS, "draws", 0, 1e6, AUTO,
    "The test groups drawn from each class at each size: 100 in an evaluation. In training, 0 "
    "skips the held-out trial.")
CHOICE(SPECTRAL_OPT_PROTOCOL, "protocol", SPECTRAL_PROTOCOL_HELD_OUT,
       "Whether an evaluation draws its groups from held-out rows or, as Borkowski et al. did, "
       "from the training rows.",
       "held-out", "paper")
INT(SPECTRAL_OPT_GROUP_SIZE, "group-size", 1, 2147483647, AUTO,
    "The rows in an evaluation's groups: 10, 30 and 100 if held out, else half the class.")
REAL(SPECTRAL_OPT_GROUP_SHARE, "group-share", 0, 1, AUTO,
     "The size of an evaluation's groups, as a share of their class's rows to draw from.")
REAL(SPECTRAL_OPT_TEST_SHARE, "test-share", 0.01, 0.99, 0.5,
     "The share of each class that an evaluation holds out.")
FLAG(SPECTRAL_OPT_WITH_REPLACEMENT, "with-replacement", 0,
     "Let a group of an evaluation hold a row more than once.")
FLAG(SPECTRAL_OPT_WORD_ORDER, "word-order", 1,
     "Let the calibrated method use where words stand in a text. Turn it off if the groups to "
     "classify will have their words sorted or shuffled.")
INT(SPECTRAL_OPT_FOLDS, "folds", 2, 1000, 5,
    "The folds in which an evaluation cross-validates labelled graphs.")
