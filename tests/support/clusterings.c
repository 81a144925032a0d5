#include "support/clusterings.h"

#include <stdio.h>

static spectral_clustering *checked(spectral_clustering *result)
{
    keep(result, spectral_clustering_free);
    int64_t count = spectral_clustering_count(result);
    int64_t *sizes = test_array(count, sizeof *sizes);
    int64_t seen = 0;
    for (int64_t row = 0; row < spectral_clustering_rows(result); row++) {
        int32_t label = spectral_clustering_labels(result)[row];
        assert_in_range(label, 0, seen < count ? seen : count - 1);
        seen += label == seen;
        sizes[label]++;
    }
    assert_int_equal(seen, count);
    assert_memory_equal(sizes, spectral_clustering_sizes(result), (size_t)count * sizeof *sizes);
    return result;
}

spectral_clustering *cluster_rows(const spectral_matrix *points, int64_t k)
{
    spectral_clustering *result = NULL;
    assert_ok(spectral_cluster_points(ctx, points, k, options, &result));
    return checked(result);
}

spectral_clustering *cluster_array(int64_t rows, int64_t columns, const double *values, int64_t k)
{
    return cluster_rows(dense_matrix(rows, columns, values), k);
}

spectral_clustering *cluster_documents(const spectral_texts *texts, int64_t k)
{
    spectral_clustering *result = NULL;
    assert_ok(spectral_cluster_texts(ctx, texts, k, options, &result));
    return checked(result);
}

spectral_clustering *cluster_network(const spectral_graph *graph, int64_t k)
{
    spectral_clustering *result = NULL;
    assert_ok(spectral_cluster_graph(ctx, graph, k, options, &result));
    return checked(result);
}

double cyclic_agreement(const int32_t *labels, int64_t rows, int64_t groups)
{
    return adjusted_rand(rows, labels, cyclic_labels(rows, groups));
}

int64_t count_flags(const uint8_t *flags, int64_t count)
{
    int64_t set = 0;
    for (int64_t i = 0; i < count; i++)
        set += flags[i];
    return set;
}

spectral_texts *texts_of(int64_t count, const char *const *strings)
{
    spectral_texts *texts = NULL;
    assert_ok(spectral_texts_from_strings(ctx, count, strings, &texts));
    return keep(texts, spectral_texts_free);
}

spectral_texts *topic_documents(int64_t count, int64_t topics)
{
    enum { WORDS = 12, WORD_BYTES = 24 };
    const char **strings = test_array(count, sizeof *strings);
    char *end = test_array(count * WORDS, WORD_BYTES);
    for (int64_t i = 0; i < count; i++, end++) {
        strings[i] = end;
        for (int word = 0; word < WORDS; word++) {
            int rank = (int)(40 * uniform() * uniform());
            end += word % 2 ? snprintf(end, WORD_BYTES, "t%dw%d ", (int)(i % topics), rank)
                            : snprintf(end, WORD_BYTES, "common%d ", rank);
        }
    }
    return texts_of(count, strings);
}
