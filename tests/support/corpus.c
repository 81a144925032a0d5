#include "support/corpus.h"

#include <stdio.h>

enum { TOPIC_WORDS = 400, ALL_WORDS = 4001, DOCUMENT_BYTES = 256 };

corpus corpus_open(int64_t most_documents)
{
    return (corpus){.documents = test_array(most_documents, sizeof(char *)),
                    .membership = test_array(most_documents, sizeof(int32_t))};
}

static int zipf_word(double concentration)
{
    return (int)pow(TOPIC_WORDS, pow(uniform(), concentration)) - 1;
}

void corpus_add(corpus *texts, int32_t group, int topic, int64_t count)
{
    char *text = test_array(count, DOCUMENT_BYTES);
    for (int64_t i = 0; i < count; i++, text += DOCUMENT_BYTES) {
        int words = 6 + 2 * topic + (int)(6 * uniform());
        for (int word = 0, used = 0; word < words; word++)
            used += snprintf(text + used, 8, "w%d ",
                             word < 2 ? zipf_word(1)
                                      : (topic + 1) * TOPIC_WORDS + zipf_word(0.7 + 0.25 * topic));
        texts->documents[texts->count] = text;
        texts->membership[texts->count++] = group;
    }
    texts->groups += group == texts->groups;
}

corpus corpus_of_topics(int topics, int32_t groups, int64_t size)
{
    corpus texts = corpus_open(groups * size);
    for (int32_t group = 0; group < groups; group++)
        corpus_add(&texts, group, group % topics, size);
    return texts;
}

corpus corpus_scrambled(const corpus *texts)
{
    corpus scrambled = *texts;
    scrambled.documents = test_array(texts->count, sizeof(char *));
    char *text = test_array(texts->count, DOCUMENT_BYTES);
    for (int64_t i = 0; i < texts->count; i++, text += DOCUMENT_BYTES) {
        int used = 0;
        for (const char *word = texts->documents[i]; (word = strchr(word, 'w')); word++)
            used += snprintf(text + used, 8, "w%ld ",
                             (strtol(word + 1, NULL, 10) * 1237 + 3333) % ALL_WORDS);
        scrambled.documents[i] = text;
    }
    return scrambled;
}

static spectral_texts *kept_texts(int64_t count, const char *const *strings)
{
    spectral_texts *texts = NULL;
    assert_ok(spectral_texts_from_strings(ctx, count, strings, &texts));
    return keep(texts, spectral_texts_free);
}

static spectral_texts *numbered_names(int64_t count)
{
    const char **names = test_array(count, sizeof *names);
    char(*name)[16] = test_array(count, sizeof *name);
    for (int i = 0; i < count; i++) {
        (void)snprintf(name[i], sizeof name[i], "g%d", i);
        names[i] = name[i];
    }
    return kept_texts(count, names);
}

spectral_groups *corpus_groups(const corpus *texts)
{
    spectral_groups *groups = NULL;
    assert_ok(spectral_groups_from_texts(ctx, kept_texts(texts->count, texts->documents),
                                         texts->membership, numbered_names(texts->groups),
                                         &groups));
    return keep(groups, spectral_groups_free);
}

spectral_groups *graph_groups(int64_t count, const spectral_graph *const *graphs)
{
    spectral_groups *groups = NULL;
    assert_ok(spectral_groups_from_graphs(ctx, count, graphs, numbered_names(count), &groups));
    return keep(groups, spectral_groups_free);
}

spectral_groups *point_groups(const spectral_matrix *points, int64_t size)
{
    int64_t rows = spectral_matrix_rows(points);
    int32_t *membership = test_array(rows, sizeof *membership);
    for (int64_t row = 0; row < rows; row++)
        membership[row] = (int32_t)(row / size);
    spectral_groups *groups = NULL;
    assert_ok(
        spectral_groups_from_points(ctx, points, membership, numbered_names(rows / size), &groups));
    return keep(groups, spectral_groups_free);
}

spectral_curve *curve_of(const spectral_groups *groups, int64_t group, int32_t method)
{
    spectral_curve *curve = NULL;
    assert_ok(spectral_curve_create(ctx, groups, group, method, options, &curve));
    return keep(curve, spectral_curve_free);
}

spectral_classifier *trained_on(const spectral_groups *classes)
{
    spectral_classifier *classifier = NULL;
    assert_ok(spectral_classifier_train(ctx, classes, options, &classifier));
    return keep(classifier, spectral_classifier_free);
}

spectral_verdicts *verdicts_on(const spectral_classifier *classifier, const spectral_groups *groups)
{
    spectral_verdicts *verdicts = NULL;
    assert_ok(spectral_classify(ctx, classifier, groups, options, &verdicts));
    return keep(verdicts, spectral_verdicts_free);
}

double distance_between(const spectral_curve *a, const spectral_curve *b)
{
    double distance = NAN;
    assert_ok(spectral_curve_distance(ctx, a, b, &distance));
    return distance;
}

double cyclic_error(const spectral_verdicts *verdicts, int classes)
{
    int64_t count = spectral_verdicts_count(verdicts);
    double wrong = 0;
    for (int64_t i = 0; i < count; i++)
        wrong += spectral_verdicts_classes(verdicts)[i] != i % classes;
    return wrong / (double)count;
}

void assert_same_verdicts(const spectral_verdicts *a, const spectral_verdicts *b, int64_t classes)
{
    size_t count = (size_t)spectral_verdicts_count(a);
    size_t bytes = count * (size_t)classes * sizeof(double);
    assert_memory_equal(spectral_verdicts_classes(a), spectral_verdicts_classes(b), 4 * count);
    assert_memory_equal(spectral_verdicts_flags(a), spectral_verdicts_flags(b), 4 * count);
    assert_memory_equal(spectral_verdicts_certainties(a), spectral_verdicts_certainties(b),
                        4 * count);
    assert_memory_equal(spectral_verdicts_distances(a), spectral_verdicts_distances(b), bytes);
    assert_memory_equal(spectral_verdicts_probabilities(a), spectral_verdicts_probabilities(b),
                        bytes);
}
