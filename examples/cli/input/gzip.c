#include "gzip.h"

#include <sys/param.h>

bool is_gzip(span bytes)
{
    return span_starts(bytes, "\x1f\x8b");
}

static void start_member(unpacker *job)
{
    isal_inflate_init(&job->state);
    job->state.crc_flag = ISAL_GZIP;
}

void unpacker_start(unpacker *job, span file)
{
    job->rest = file;
    job->is_packed = is_gzip(file);
    job->ended = false;
    job->fault = NULL;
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
        job->ended = !span_trim(job->rest).length; /* padding may follow the last member */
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
