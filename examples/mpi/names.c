/* Numbering names that are spread over the ranks. A name is represented by its 128-bit hash, which
 * also chooses the rank that compares its copies. So no rank sees all names. */
#include <stdlib.h>
#include <xxhash.h>

#include "input/lexicon.h"
#include "share.h"

typedef struct name_record {
    XXH128_hash_t hash;
    int64_t place; /* among the records that arrived, which come by rank */
} name_record;

typedef struct exchange_plan {
    int64_t sent, received;
    int64_t *slot; /* each name's place among those that are sent */
    int *counts[2], *places[2];
} exchange_plan;
enum { OUT, IN };

static XXH128_hash_t *hash_names(command *cmd, input *in, const spectral_texts *names,
                                 int64_t count)
{
    XXH128_hash_t *hashes = allocate(count, sizeof *hashes);
    if (count == 0)
        return hashes;
    reading *all = (reading *)in;
    all->error = allocate(1, sizeof *all->error);
    if (setjmp(all->escape))
        die("%s", all->error->text);
    reader r = {.reading = all, .ctx = cmd->ctx, .options = &cmd->reading, .in = in};
    for (int64_t i = 0; i < count; i++) {
        span key = key_of_name(&r, texts_span(names, i));
        hashes[i] = XXH3_128bits(key.at, (size_t)key.length);
    }
    return hashes;
}

static exchange_plan plan_exchange(const XXH128_hash_t *hashes, int64_t count)
{
    int ranks = rank_count();
    exchange_plan way = {.sent = count, .slot = allocate(count, sizeof *way.slot)};
    for (int side = OUT; side <= IN; side++) {
        way.counts[side] = allocate(ranks, sizeof(int));
        way.places[side] = allocate(ranks + 1, sizeof(int));
    }
    for (int64_t i = 0; i < count; i++)
        way.slot[i] = way.counts[OUT][hashes[i].low64 % (uint64_t)ranks]++;
    ranks_check();
    MPI_Alltoall(way.counts[OUT], 1, MPI_INT, way.counts[IN], 1, MPI_INT, MPI_COMM_WORLD);
    for (int rank = 0; rank < ranks; rank++) {
        way.received += way.counts[IN][rank];
        if (way.received > INT32_MAX)
            die("a rank's share has too many names: use more ranks");
        for (int side = OUT; side <= IN; side++)
            way.places[side][rank + 1] = way.places[side][rank] + way.counts[side][rank];
    }
    for (int64_t i = 0; i < count; i++)
        way.slot[i] += way.places[OUT][hashes[i].low64 % (uint64_t)ranks];
    return way;
}

static void exchange(const exchange_plan *way, int side, const void *from, void *to,
                     MPI_Datatype type)
{
    ranks_check();
    MPI_Alltoallv(from, way->counts[side], way->places[side], type, to, way->counts[!side],
                  way->places[!side], type, MPI_COMM_WORLD);
}

static int compare_records(const void *first, const void *second)
{
    const name_record *a = first;
    const name_record *b = second;
    int order = XXH128_cmp(&a->hash, &b->hash);
    return order ? order : (a->place > b->place) - (a->place < b->place);
}

/* For each record that arrives, the first one with its hash. */
static int32_t *find_first_records(const exchange_plan *way, const XXH128_hash_t *hashes)
{
    name_record *sent = allocate(way->sent, sizeof *sent);
    name_record *records = allocate(way->received, sizeof *records);
    int32_t *first = allocate(way->received, sizeof *first);
    for (int64_t i = 0; i < way->sent; i++)
        sent[way->slot[i]].hash = hashes[i];
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(sizeof(name_record), MPI_BYTE, &type);
    MPI_Type_commit(&type);
    exchange(way, OUT, sent, records, type);
    MPI_Type_free(&type);
    for (int64_t i = 0; i < way->received; i++)
        records[i].place = i;
    qsort(records, (size_t)way->received, sizeof *records, compare_records);
    for (int64_t i = 0, leader = 0; i < way->received; i++) {
        leader = XXH128_isEqual(records[i].hash, records[leader].hash) ? leader : i;
        first[records[i].place] = (int32_t)records[leader].place;
    }
    return first;
}

static spectral_texts *keep_texts(command *cmd, const char **strings, int64_t count)
{
    spectral_texts *texts = NULL;
    must(cmd, spectral_texts_from_strings(cmd->ctx, count, strings, &texts));
    OWN(texts, spectral_texts_free);
    return texts;
}

numbering number_names(command *cmd, input *in, const spectral_texts *names)
{
    int64_t count = names ? spectral_texts_count(names) : 0;
    const XXH128_hash_t *hashes = hash_names(cmd, in, names, count);
    exchange_plan way = plan_exchange(hashes, count);
    const int32_t *first = find_first_records(&way, hashes);
    int32_t *here = allocate(way.received, sizeof *here);
    int32_t *there = allocate(way.sent, sizeof *there);
    for (int64_t i = 0; i < way.received; i++)
        here[i] = first[i] == i;
    exchange(&way, IN, here, there, MPI_INT32_T);

    const char **firsts = allocate(count, sizeof *firsts);
    int64_t own = 0;
    for (int64_t i = 0; i < count; i++)
        if (there[way.slot[i]])
            firsts[own++] = spectral_texts_at(names, i);
    if (ranks_reduce(own, MPI_SUM) > INT32_MAX)
        die("there are more than the limit of %d names", INT32_MAX);
    int64_t next = ranks_before(own);
    for (int64_t i = 0; i < count; i++)
        there[way.slot[i]] = there[way.slot[i]] ? (int32_t)next++ : -1;
    exchange(&way, OUT, there, here, MPI_INT32_T);
    for (int64_t i = 0; i < way.received; i++)
        here[i] = here[first[i]];
    exchange(&way, IN, here, there, MPI_INT32_T);

    numbering result = {allocate(count, sizeof(int32_t)), keep_texts(cmd, firsts, own)};
    for (int64_t i = 0; i < count; i++)
        result.number[i] = there[way.slot[i]];
    return result;
}

spectral_texts *join_texts(command *cmd, const spectral_texts *texts)
{
    buffer own = {0};
    for (int64_t i = 0; i < spectral_texts_count(texts); i++)
        put_bytes(&own, spectral_texts_at(texts, i),
                  (int64_t)strlen(spectral_texts_at(texts, i)) + 1);
    buffer all = ranks_gather(own.bytes, own.size, true);
    int64_t count = ranks_reduce(spectral_texts_count(texts), MPI_SUM);
    const char **strings = allocate(count, sizeof *strings);
    for (int64_t i = 0, at = 0; i < count; at += (int64_t)strlen(strings[i++]) + 1)
        strings[i] = all.bytes + at;
    return keep_texts(cmd, strings, count);
}
