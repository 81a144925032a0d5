/* Part of a main() that tests/abi/check writes: lists each option's key, name, type and choices. */
for (int64_t i = 0; spectral_option_at(i); i++) {
    spectral_option key = spectral_option_at(i);
    const char *name = spectral_option_name(key);
    printf("option %s is key %d of type %d\n", name, key, spectral_option_type(key));
    for (int value = 1; spectral_option_choice(key, value); value++)
        printf("option %s=%s is %d\n", name, spectral_option_choice(key, value), value);
}
