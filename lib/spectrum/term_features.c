#include "spectrum/term_features.h"

/* Pairs of neighbouring words are counted by coarser bands: unique, rare and common. */
enum { COARSE_BANDS = 3 };
static const int END_RANKS[] = {0, 1, 3};
static const int PAIR_RANKS[] = {0, 1, 3, 7};
/* The mean position of a band with few words shrinks to the middle, as if it had so many more. */
static const double PRIOR_WORDS = 5;

_Static_assert(COUNT_FEATURES - BASIC_FEATURES == 2 * BANDS, "each has its place");
_Static_assert(ORDER_FEATURES - COUNT_FEATURES == 3 * BANDS + COARSE_BANDS * COARSE_BANDS +
                                                      2 * (COUNT_OF(END_RANKS) + 1) +
                                                      COUNT_OF(PAIR_RANKS) + 1,
               "each has its place");

/* Band b is centred on the terms of rows^(b / BANDS) documents. */
void bands_for(int64_t rows, frequency_bands *out)
{
    out->rows = rows;
    for (int64_t users = 1; users <= rows; users++) {
        const double place = fmin(BANDS * log((double)users) / log((double)rows), BANDS - 1);
        for (int band = 0; band < BANDS; band++)
            out->share[users][band] = MAX(1 - fabs(place - band), 0);
    }
}

double *put_top_frequencies(double *features, const int64_t *histogram, int64_t rows,
                            const int *ranks, int rank_count)
{
    int64_t frequency = rows;
    int64_t passed = histogram[rows];
    for (int i = 0; i < rank_count; i++) {
        while (frequency > 0 && passed <= ranks[i])
            passed += histogram[--frequency];
        features[i] = sqrt((double)frequency / (double)rows);
    }
    return features + rank_count;
}

/* The root makes the noise of a count independent of its size. */
static double *put_root_means(double *features, const double *sums, int count, int64_t divisor)
{
    for (int i = 0; i < count; i++)
        features[i] = sqrt(sums[i] / (double)MAX(divisor, 1));
    return features + count;
}

static inline void add_shares(double *sums, const double *share, double factor)
{
    for (int band = 0; band < BANDS; band++)
        sums[band] += factor * share[band];
}

/* For each band, a document's number of its terms, and how often a document repeats one. */
double *put_band_features(double *features, const term_table *table, const frequency_bands *bands)
{
    double repeated[BANDS] = {0};
    memset(features, 0, BANDS * sizeof *features);
    for (int64_t row = 0; row < table->rows; row++) {
        double terms[BANDS] = {0};
        for (int64_t i = table->start[row]; i < table->start[row + 1]; i++) {
            const double *share = bands->share[table->users[table->uses[i].term]];
            add_shares(terms, share, 1);
            if (table->uses[i].count > 1)
                add_shares(repeated, share, 1);
        }
        for (int band = 0; band < BANDS; band++)
            features[band] += sqrt(terms[band]) / (double)table->rows;
    }
    return put_root_means(features + BANDS, repeated, BANDS, table->rows);
}

typedef struct key_list {
    uint64_t *keys; /* each below 2⁶⁴ - 1 */
    int64_t count;
} key_list;

/* The greatest frequencies of the keys that recur, and the total of all that do. `slots` has room
 * for a hash table of 8 words a key, and 4 more. */
static double *put_recurrence(double *features, key_list list, int64_t rows, const int *ranks,
                              int rank_count, uint64_t *slots)
{
    const int bits = hash_slot_bits(list.count);
    const uint64_t size = UINT64_C(1) << bits;
    uint64_t *frequency = slots + size;
    memset(slots, 0, 2 * size * sizeof *slots);
    int64_t histogram[LARGEST_FEATURE_SAMPLE + 1];
    memset(histogram, 0, (size_t)(rows + 1) * sizeof *histogram);
    for (int64_t i = 0; i < list.count; i++) {
        const uint64_t key = list.keys[i] + 1;
        uint64_t slot = hash_slot(key, bits);
        while (slots[slot] && slots[slot] != key)
            slot = (slot + 1) & (size - 1);
        slots[slot] = key;
        const int64_t before = (int64_t)frequency[slot]++;
        histogram[MIN(before, rows)]--;
        histogram[MIN(before + 1, rows)]++;
    }
    const double recurring = (double)(list.count - histogram[1]);
    histogram[1] = INT32_MAX; /* a rank past the recurring keys has the frequency 1 */
    features = put_top_frequencies(features, histogram, rows, ranks, rank_count);
    return put_root_means(features, &recurring, 1, rows);
}

typedef struct order_sums {
    double first[BANDS], last[BANDS];
    double words[BANDS], position[BANDS]; /* a position goes from -1/2 to 1/2 */
    double transitions[COARSE_BANDS][COARSE_BANDS];
    int64_t pair_count;
    key_list first_terms, last_terms, pairs;
} order_sums;

static void add_document(order_sums *sums, const term_table *table, const frequency_bands *bands,
                         const int32_t *columns, int64_t length)
{
    int32_t previous = 0;
    double before[COARSE_BANDS] = {0};
    const double step = 1 / (double)length;
    for (int64_t i = 0; i < length; i++) {
        const int32_t term = term_table_find(table, columns[i]);
        const double *share = bands->share[table->users[term]];
        const double coarse[COARSE_BANDS] = {share[0], share[1] + share[2], share[3] + share[4]};
        add_shares(sums->words, share, 1);
        add_shares(sums->position, share, ((double)i + 0.5) * step - 0.5);
        for (int from = 0; from < COARSE_BANDS; from++)
            for (int to = 0; to < COARSE_BANDS; to++)
                sums->transitions[from][to] += before[from] * coarse[to];
        if (i == 0) {
            add_shares(sums->first, share, 1);
            sums->first_terms.keys[sums->first_terms.count++] = (uint64_t)term;
        } else {
            /* Only a pair of shared terms can recur in another document. */
            sums->pairs.keys[sums->pairs.count] = (uint64_t)previous << 32 | (uint64_t)term;
            sums->pairs.count += MIN(table->users[previous], table->users[term]) > 1;
        }
        memcpy(before, coarse, sizeof before);
        previous = term;
    }
    add_shares(sums->last, bands->share[table->users[previous]], 1);
    sums->last_terms.keys[sums->last_terms.count++] = (uint64_t)previous;
    sums->pair_count += length - 1;
}

int64_t order_workspace(int64_t rows)
{
    return rows * (2 + 9 * MOST_ORDERED_TERMS);
}

double *put_order_features(double *features, const term_table *table, const frequency_bands *bands,
                           const term_order *order, const sample *part, uint64_t *workspace)
{
    const int64_t rows = part->count;
    order_sums sums = {.first_terms = {workspace, 0},
                       .last_terms = {workspace + rows, 0},
                       .pairs = {workspace + 2 * rows, 0}};
    uint64_t *slots = sums.pairs.keys + rows * MOST_ORDERED_TERMS;
    for (int64_t i = 0; i < rows; i++) {
        const int64_t *start = order->start + part->rows[i];
        if (start[1] > start[0])
            add_document(&sums, table, bands, order->column + start[0], start[1] - start[0]);
    }
    features = put_root_means(features, sums.first, BANDS, rows);
    features = put_root_means(features, sums.last, BANDS, rows);
    for (int band = 0; band < BANDS; band++)
        *features++ = sums.position[band] / (sums.words[band] + PRIOR_WORDS);
    for (int from = 0; from < COARSE_BANDS; from++)
        features = put_root_means(features, sums.transitions[from], COARSE_BANDS, sums.pair_count);
    features =
        put_recurrence(features, sums.first_terms, rows, END_RANKS, COUNT_OF(END_RANKS), slots);
    features =
        put_recurrence(features, sums.last_terms, rows, END_RANKS, COUNT_OF(END_RANKS), slots);
    return put_recurrence(features, sums.pairs, rows, PAIR_RANKS, COUNT_OF(PAIR_RANKS), slots);
}
