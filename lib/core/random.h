/* Seeded random numbers (SplitMix64). A stream is named by a seed and an index, so each row or
 * restart can have its own, and no result depends on which thread drew first. */
#ifndef CORE_RANDOM_H
#define CORE_RANDOM_H

#include <math.h>
#include <stdint.h>

typedef struct random_stream {
    uint64_t state;
} random_stream;

static inline uint64_t mix_bits(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

static inline random_stream random_open(uint64_t seed, uint64_t index)
{
    return (random_stream){mix_bits(mix_bits(seed + 1) + index)};
}

static inline uint64_t random_bits(random_stream *stream)
{
    stream->state += 0x9E3779B97F4A7C15U;
    return mix_bits(stream->state);
}

/* In [0, 1). */
static inline double random_uniform(random_stream *stream)
{
    return (double)(int64_t)(random_bits(stream) >> 11) * 0x1p-53;
}

/* In [0, bound). */
static inline int64_t random_below(random_stream *stream, int64_t bound)
{
    return (int64_t)(((unsigned __int128)random_bits(stream) * (uint64_t)bound) >> 64);
}

static inline double random_normal(random_stream *stream)
{
    double radius = sqrt(-2 * log(1 - random_uniform(stream)));
    return radius * cos(2 * M_PI * random_uniform(stream));
}

/* Moves a uniform sample of `sample` of the `count` items, in random order, to the front. */
static inline void random_shuffle(random_stream *stream, int32_t *items, int64_t count,
                                  int64_t sample)
{
    for (int64_t i = 0; i < sample; i++) {
        int64_t chosen = i + random_below(stream, count - i);
        int32_t item = items[chosen];
        items[chosen] = items[i];
        items[i] = item;
    }
}

#endif
