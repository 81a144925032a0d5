#ifndef TESTS_FUZZ_HARNESS_H
#define TESTS_FUZZ_HARNESS_H

#include <stdlib.h>
#include <string.h>

#include "input/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

/* One thread, and little memory. */
spectral_context *fuzz_context(void);

/* Reads `prefix` and then the data as a file of this name, and checks the result or the message.
 * The file is read with the defaults, and again with options that its own bytes choose. */
void fuzz_reading(const char *name, const char *prefix, const uint8_t *data, size_t size);

#endif
