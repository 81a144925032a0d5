/* Function words are found from their use, so no language needs a stop list. Such a word may be two
 * or three times as frequent in one cluster as in the rest, as "he" is in sport, and so have a
 * great contrast. But unlike a topic's word, it is frequent in most other clusters too. So a common
 * term tells only where
 *
 *     rate in the cluster / background >= lift.
 *
 * A rate is per word, so that the documents' lengths do not count. The background is the median
 * rate in the other clusters, by their words, so a topic may span a few clusters. The lift that is
 * needed grows with the background, and is greater for a short word.
 *
 * That test passes the function words of a language that few clusters use. But an article,
 * preposition or conjunction hardly ever ends a phrase, so a short word that does not is left out.
 */
#include "cluster/telling_terms.h"

#include "cluster/phrase_ends.h"
#include "core/sort.h"
#include "data/vectorizer_fold.h"

/* A term is common from this rate on. The lift is LEAST_LIFT at that background, and grows with its
 * root, up to MOST_LIFT. */
static const double COMMON_RATE = 5e-5;
static const double LEAST_LIFT = 3;
static const double MOST_LIFT = 10;
/* Each cluster gets this many uses of a term at its overall rate, since a small one may lack even a
 * function word by chance. */
static const double PRIOR_USES = 0.5;
/* Two ideographs are a word if they meet this many times as often as by chance. */
static const double LEAST_COHESION = 10;

/* A short word is a function word if it ends under this share of the phrases that a content word
 * with as many uses would. Words under CONTENT_RATE stand for content words. Fewer expected ends
 * than LEAST_EXPECTED_ENDS show nothing. */
static const double CONTENT_RATE = 1e-3;
static const double MOST_END_SHARE = 0.25;
static const double LEAST_EXPECTED_ENDS = 5;

/* In letters. */
enum { SHORT_WORD = 3, LONG_WORD = 5, IDEOGRAPH_LETTERS = 3 };

typedef struct census {
    const spectral_vectorizer *vectorizer;
    term_filter *filter;
    double words;
    double *uses;          /* of each term */
    double *cluster_words; /* of each cluster */
    int32_t *common_terms;
    int64_t common_count;
    double *cluster_uses; /* laid out as the filter's `stands_out` */
    /* These have a row of clusters for each worker. */
    ranked *rates;
    double *running_words;
} census;

static double uses_of(const census *all, const char *text, int64_t length)
{
    int32_t term = dictionary_find(&all->vectorizer->index, text, length);
    return term < 0 ? 0 : all->uses[term];
}

/* One character tells a reader little in any script. Chinese is also cut into overlapping pairs,
 * and one that straddles two words is about as frequent as chance makes it. */
static bool is_fragment(const census *all, int64_t term)
{
    const char *text = text_at(all->vectorizer->terms, term);
    int64_t length = text_length(all->vectorizer->terms, term);
    script_kind kind = SCRIPT_SPACED;
    int64_t first = next_character(text, length, &kind);
    if (first == length)
        return all->vectorizer->rules.character_ngrams != 1;
    if (kind != SCRIPT_IDEOGRAPH)
        return false;
    double left = uses_of(all, text, first);
    double right = uses_of(all, text + first, length - first);
    /* Half of the words that were counted are pairs. */
    double by_chance = left * right / (all->words / 2);
    /* In a short text chance is high, but a pair with half of its characters' uses is a word. */
    return all->uses[term] < MIN(LEAST_COHESION * by_chance, MAX(left, right) / 2);
}

static void find_fragments(void *job, int64_t begin, int64_t end, int worker)
{
    const census *all = job;
    (void)worker;
    for (int64_t term = begin; term < end; term++)
        all->filter->is_fragment[term] = is_fragment(all, term);
}

/* Up to LONG_WORD. */
static int count_letters(const census *all, int64_t term)
{
    const char *text = text_at(all->vectorizer->terms, term);
    int64_t length = text_length(all->vectorizer->terms, term);
    int letters = 0;
    for (int64_t at = 0; at < length && letters < LONG_WORD;) {
        script_kind kind = SCRIPT_SPACED;
        at += next_character(text + at, length - at, &kind);
        letters += kind == SCRIPT_IDEOGRAPH ? IDEOGRAPH_LETTERS : 1;
    }
    return CLAMP(letters, 1, LONG_WORD);
}

/* Function words are short (Zipf's law of abbreviation), so a short term needs more. The shortest
 * need the most even where they are rare, as those of a quoted language are. */
static double needed_lift(double background, int letters, double uses)
{
    double lift = letters <= SHORT_WORD
                      ? MOST_LIFT
                      : MIN(LEAST_LIFT * sqrt(background / COMMON_RATE), MOST_LIFT);
    lift *= (double)(LONG_WORD * LONG_WORD) / (letters * letters);
    /* The prior keeps a term from showing more lift than it has uses. */
    return MIN(lift, MAX(uses, LEAST_LIFT));
}

/* The rate at which the running sum of words, without those of one cluster, reaches half of the
 * rest. `before` has the running sums of all clusters, by rank. */
static double median_without(const census *all, const ranked *rates, const double *before,
                             int64_t left_out)
{
    double own = all->cluster_words[rates[left_out].index];
    double half = (all->words - own) / 2;
    double wanted = half <= before[left_out] ? half : half + own;
    int64_t low = 0;
    for (int64_t high = all->filter->clusters - 1; low < high;) {
        int64_t middle = (low + high + 1) / 2;
        if (before[middle] < wanted)
            low = middle;
        else
            high = middle - 1;
    }
    return rates[low].key;
}

static void judge_common_terms(void *job, int64_t begin, int64_t end, int worker)
{
    const census *all = job;
    int64_t clusters = all->filter->clusters;
    ranked *rates = all->rates + worker * clusters;
    double *before = all->running_words + worker * clusters;
    for (int64_t common = begin; common < end; common++) {
        const double *uses = all->cluster_uses + common * clusters;
        double total = all->uses[all->common_terms[common]];
        int letters = count_letters(all, all->common_terms[common]);
        double prior_words = PRIOR_USES * all->words / total;
        for (int64_t c = 0; c < clusters; c++)
            rates[c] = (ranked){(uses[c] + PRIOR_USES) / (all->cluster_words[c] + prior_words), c};
        sort_ranked(rates, clusters);
        before[0] = 0;
        for (int64_t rank = 1; rank < clusters; rank++)
            before[rank] = before[rank - 1] + all->cluster_words[rates[rank - 1].index];
        for (int64_t rank = 0; rank < clusters; rank++) {
            int64_t c = rates[rank].index;
            double background = median_without(all, rates, before, rank);
            all->filter->stands_out[common * clusters + c] =
                uses[c] >=
                needed_lift(background, letters, total) * background * all->cluster_words[c];
        }
    }
}

static spectral_status count_uses(spectral_context *ctx, const spectral_matrix *counts,
                                  const int32_t *labels, census *all)
{
    spectral_status status = SPECTRAL_OK;
    for (int64_t row = 0; !status && row < counts->rows; status = checkpoint_at(ctx, row++))
        for (int64_t entry = counts->start[row]; entry < counts->start[row + 1]; entry++) {
            double uses = real_at(counts->values, counts->type, entry);
            all->uses[counts->column[entry]] += uses;
            all->cluster_words[labels[row]] += uses;
            all->words += uses;
        }
    for (int32_t term = 0; term < counts->columns; term++) {
        bool is_common = all->uses[term] >= COMMON_RATE * all->words;
        all->filter->common[term] = is_common ? (int32_t)all->common_count : -1;
        if (is_common)
            all->common_terms[all->common_count++] = term;
    }
    return status;
}

static spectral_status count_common_uses(spectral_context *ctx, const spectral_matrix *counts,
                                         const int32_t *labels, const census *all)
{
    spectral_status status = SPECTRAL_OK;
    for (int64_t row = 0; !status && row < counts->rows; status = checkpoint_at(ctx, row++))
        for (int64_t entry = counts->start[row]; entry < counts->start[row + 1]; entry++) {
            int64_t common = all->filter->common[counts->column[entry]];
            if (common >= 0)
                all->cluster_uses[common * all->filter->clusters + labels[row]] +=
                    real_at(counts->values, counts->type, entry);
        }
    return status;
}

/* Letters of three bytes or more, as in Chinese, Korean and Hindi, are about a syllable each. */
static bool is_short_word(const census *all, int64_t term)
{
    int letters = count_letters(all, term);
    return letters < LONG_WORD && text_length(all->vectorizer->terms, term) <= 2 * letters;
}

static spectral_status drop_words_that_end_no_phrase(spectral_context *ctx,
                                                     const spectral_texts *texts, const census *all)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t terms = all->vectorizer->terms->count;
    double *ends = pool_zeros(&scratch, terms, sizeof *ends);
    if (!ends)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = count_phrase_ends(ctx, all->vectorizer, texts, ends);
    double content_ends = 0;
    double content_uses = 0;
    for (int64_t term = 0; !status && term < terms; status = checkpoint_at(ctx, term++))
        if (all->uses[term] < CONTENT_RATE * all->words) {
            content_ends += ends[term];
            content_uses += all->uses[term];
        }
    int64_t clusters = all->filter->clusters;
    for (int64_t common = 0; !status && common < all->common_count; common++) {
        int32_t term = all->common_terms[common];
        double expected = all->uses[term] * content_ends / MAX(content_uses, 1);
        if (expected >= LEAST_EXPECTED_ENDS && ends[term] < MOST_END_SHARE * expected &&
            is_short_word(all, term))
            memset(all->filter->stands_out + common * clusters, 0, (size_t)clusters);
    }
    return status;
}

spectral_status term_filter_create(pool *owner, const spectral_texts *texts,
                                   const spectral_vectorizer *vectorizer,
                                   const spectral_matrix *counts, const int32_t *labels,
                                   int64_t clusters, term_filter *out)
{
    spectral_context *ctx = owner->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    int64_t terms = counts->columns;
    *out = (term_filter){pool_array(owner, terms, 1), pool_array(owner, terms, sizeof(int32_t)),
                         .clusters = clusters};
    census all = {vectorizer, out, .uses = pool_zeros(&scratch, terms, sizeof(double)),
                  .cluster_words = pool_zeros(&scratch, clusters, sizeof(double)),
                  .common_terms = pool_array(&scratch, terms, sizeof(int32_t))};
    if (!out->is_fragment || !out->common || !all.uses || !all.cluster_words || !all.common_terms)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = count_uses(ctx, counts, labels, &all);
    if (!status)
        status = parallel_for(ctx, terms, 20, find_fragments, &all);
    if (status)
        return status;

    out->stands_out = pool_array(owner, all.common_count, clusters);
    all.cluster_uses = pool_zeros(&scratch, all.common_count * clusters, sizeof(double));
    all.rates = pool_array(&scratch, parallel_workers(ctx) * clusters, sizeof(ranked));
    all.running_words = pool_array(&scratch, parallel_workers(ctx) * clusters, sizeof(double));
    if (!out->stands_out || !all.cluster_uses || !all.rates || !all.running_words)
        return SPECTRAL_ERR_MEMORY;
    status = count_common_uses(ctx, counts, labels, &all);
    if (!status)
        status =
            parallel_for(ctx, all.common_count, 50 * (double)clusters, judge_common_terms, &all);
    return status ? status : drop_words_that_end_no_phrase(ctx, texts, &all);
}
