#include "gzip.h"

bool is_gzip(span bytes)
{
    return span_starts(bytes, "\x1f\x8b");
}

static bool is_padding(span bytes)
{
    for (int64_t i = 0; i < bytes.length; i++)
        if (bytes.at[i] && !strchr(" \t\n\v\f\r", bytes.at[i]))
            return false;
    return true;
}

static void start_member(unpacker *job)
{
    enum { FLAGS_AT = 3, RESERVED_FLAGS = 0xe0 }; /* RFC 1952, 2.3.1.2; ISA-L ignores them */
    if (!is_gzip(job->rest) && !span_equal(job->rest, span_of("\x1f")))
        job->fault = "other bytes follow the gzip data";
    else if (job->rest.length > FLAGS_AT && job->rest.at[FLAGS_AT] & RESERVED_FLAGS)
        job->fault = "the gzip data is damaged: a header has reserved flags set";
    isal_inflate_init(&job->state);
    job->state.crc_flag = ISAL_GZIP;
}

void unpacker_start(unpacker *job, span file)
{
    job->rest = file;
    job->is_packed = is_gzip(file);
    job->ended = false;
    job->fault = NULL;
    if (job->is_packed)
        start_member(job);
}

static int inflate_some(unpacker *job, char *out, int room)
{
    struct inflate_state *state = &job->state;
    state->next_in = (uint8_t *)job->rest.at;
    state->avail_in = (uint32_t)MIN(job->rest.length, INT32_MAX);
    state->next_out = (uint8_t *)out;
    state->avail_out = (uint32_t)room;
    int status = isal_inflate(state), count = room - (int)state->avail_out;
    bool stuck = !count && (const char *)state->next_in == job->rest.at;
    job->rest = span_between((const char *)state->next_in, span_end(job->rest));
    if (status != ISAL_DECOMP_OK) {
        job->fault = "the gzip data is damaged";
    } else if (state->block_state == ISAL_BLOCK_FINISH) {
        job->ended = is_padding(job->rest);
        if (!job->ended)
            start_member(job);
    } else if (stuck) {
        job->fault = "the gzip data is cut short";
    }
    return count;
}

int unpacker_step(unpacker *job, char *out, int room)
{
    if (!job->is_packed) {
        int count = (int)MIN(job->rest.length, room);
        memcpy(out, job->rest.at, (size_t)count);
        job->rest = span_after(job->rest, count);
        return count;
    }
    int count = 0;
    while (!count && !job->ended && !job->fault)
        count = inflate_some(job, out, room);
    return job->fault ? 0 : count;
}
