/* A file's content a step at a time, unpacked if it is gzip. */
#ifndef CLI_INPUT_GZIP_H
#define CLI_INPUT_GZIP_H

#include <isa-l/igzip_lib.h>

#include "span.h"

typedef struct unpacker {
    span rest; /* of the file */
    bool is_packed, ended;
    const char *fault; /* NULL while all is well */
    struct inflate_state state;
} unpacker;

bool is_gzip(span bytes);
void unpacker_start(unpacker *job, span file);
/* Writes up to `room` bytes, and returns how many: 0 only at the end or after a fault. */
int unpacker_step(unpacker *job, char *out, int room);

#endif
