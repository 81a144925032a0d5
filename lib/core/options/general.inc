INT(SPECTRAL_OPT_SEED, "seed", 0, 0x1p53, 0, "The seed of every random choice.")
