/* Reruns the comparison of Borkowski et al., "Eigenvalue based spectral classification" (2023).
 *
 *     paper_study              on BLK.4_0.2_0.5, a generated corpus
 *     paper_study FILE.tsv     on any corpus: a header, then lines of label<TAB>text
 *
 * docs/measurements/paper-study.md holds its results on eight corpora.
 */
#include <spectral/spectral.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLK_DOCUMENTS = 2000, BLK_GROUPS = 4, MASS_DOCUMENTS = 3000, MASS_VECTORS = 50 };

static spectral_context *ctx;

static _Noreturn void stop(const char *message)
{
    (void)fprintf(stderr, "paper_study: %s\n", message);
    exit(EXIT_FAILURE);
}

static void must(spectral_status status)
{
    if (status)
        stop(spectral_context_error(ctx));
}

static void *allocate(int64_t count, size_t size)
{
    void *memory = calloc((size_t)count + 1, size);
    if (!memory)
        stop("out of memory");
    return memory;
}

/* From names and values in turn, with NULL after them. */
static spectral_options *options_of(const char *const *settings)
{
    spectral_options *options = NULL;
    must(spectral_options_create(ctx, &options));
    for (; *settings; settings += 2)
        must(spectral_options_parse(ctx, options, settings[0], settings[1]));
    return options;
}

typedef struct corpus {
    spectral_texts *documents;
    int32_t *labels;
    int32_t classes;
} corpus;

static corpus generate_corpus(void)
{
    corpus made = {NULL, allocate(BLK_DOCUMENTS, sizeof(int32_t)), BLK_GROUPS};
    must(spectral_generate_texts(ctx, BLK_DOCUMENTS, BLK_GROUPS, NULL, &made.documents));
    for (int row = 0; row < BLK_DOCUMENTS; row++)
        made.labels[row] = row % BLK_GROUPS;
    return made;
}

static corpus read_corpus(const char *path)
{
    spectral_bytes *file = NULL;
    must(spectral_bytes_read(ctx, path, &file));
    int64_t size = spectral_bytes_size(file);
    char *text = memcpy(allocate(size, 1), spectral_bytes_data(file), (size_t)size);
    spectral_bytes_free(file);
    int64_t lines = 0;
    for (int64_t i = 0; i < size; i++)
        lines += text[i] == '\n';

    const char **documents = allocate(lines, sizeof *documents);
    const char **names = allocate(lines, sizeof *names);
    corpus read = {.labels = allocate(lines, sizeof(int32_t))};
    int64_t count = 0;
    (void)strtok(text, "\n");
    for (char *line; (line = strtok(NULL, "\n")); count++) {
        char *tab = strchr(line, '\t');
        if (!tab)
            stop("a line has no tab between its label and its text");
        *tab = '\0';
        documents[count] = tab + 1;
        names[read.classes] = line;
        while (strcmp(names[read.labels[count]], line) != 0)
            read.labels[count]++;
        read.classes += read.labels[count] == read.classes;
    }
    must(spectral_texts_from_strings(ctx, count, documents, &read.documents));
    free(documents);
    free(names);
    free(text);
    return read;
}

static void compare_classifiers(const spectral_groups *classes, const char *title,
                                const char *const *settings)
{
    spectral_options *options = options_of(settings);
    spectral_evaluation *scores = NULL;
    must(spectral_classifier_evaluate(ctx, classes, options, &scores));
    printf("\n%s\n%-12s %10s %7s %6s\n", title, "method", "group size", "error", "F1");
    for (int64_t row = 0; row < spectral_evaluation_count(scores); row++) {
        int32_t method = spectral_evaluation_methods(scores)[row];
        if (method != SPECTRAL_CLASSIFIER_AUTO)
            printf("%-12s %10.0f %6.1f%% %6.3f\n",
                   spectral_option_choice(SPECTRAL_OPT_CLASSIFIER, method),
                   spectral_evaluation_sizes(scores)[row],
                   100 * spectral_evaluation_errors(scores)[row],
                   spectral_evaluation_f1(scores)[row]);
    }
    spectral_evaluation_free(scores);
    spectral_options_free(options);
}

static void compare_baselines(const spectral_groups *classes)
{
    spectral_baselines *scores = NULL;
    must(spectral_baselines_evaluate(ctx, classes, NULL, &scores));
    printf("\nError of the eigenvector baselines, on single documents\n%-12s", "preset");
    for (spectral_baseline baseline = 1; spectral_baseline_name(baseline); baseline++)
        printf(" %10s", spectral_baseline_name(baseline));
    for (int32_t preset = 1; spectral_option_choice(SPECTRAL_OPT_PRESET, preset); preset++) {
        printf("\n%-12s", spectral_option_choice(SPECTRAL_OPT_PRESET, preset));
        for (spectral_baseline baseline = 1; spectral_baseline_name(baseline); baseline++)
            printf(" %9.1f%%", 100 * spectral_baselines_error(scores, preset, baseline));
    }
    printf("\n");
    spectral_baselines_free(scores);
}

/* Evenly spaced documents: about as many as the paper's corpora have. */
static corpus sample_of(const corpus *all)
{
    int64_t total = spectral_texts_count(all->documents);
    int64_t count = total < MASS_DOCUMENTS ? total : MASS_DOCUMENTS;
    const char **documents = allocate(count, sizeof *documents);
    corpus sample = {NULL, allocate(count, sizeof(int32_t)), all->classes};
    for (int64_t i = 0; i < count; i++) {
        documents[i] = spectral_texts_at(all->documents, i * total / count);
        sample.labels[i] = all->labels[i * total / count];
    }
    must(spectral_texts_from_strings(ctx, count, documents, &sample.documents));
    free(documents);
    return sample;
}

/* `preset` names the paper's graph and Laplacian, and "auto" is the library's own. */
static void diagnose(const corpus *sample, const char *preset)
{
    spectral_options *options = options_of((const char *[]){"preset", preset, NULL});
    int64_t rows = spectral_texts_count(sample->documents);
    int64_t count = rows / 4 < MASS_VECTORS ? rows / 4 : MASS_VECTORS;
    spectral_eigenpairs *pairs = NULL;
    double largest[MASS_VECTORS];
    int64_t half_count[MASS_VECTORS];
    double half_spread[MASS_VECTORS];
    must(spectral_embed_texts(ctx, sample->documents, count, options, &pairs));
    must(spectral_eigenvectors_mass(ctx, spectral_eigenpairs_vectors(pairs), largest, half_count,
                                    half_spread));
    double means[3] = {0};
    for (int64_t j = 0; j < count; j++) {
        means[0] += largest[j] / (double)count;
        means[1] += (double)half_count[j] / (double)count;
        means[2] += half_spread[j] / (double)count;
    }

    spectral_clustering *clusters = NULL;
    double accuracy = 0;
    must(spectral_cluster_texts(ctx, sample->documents, sample->classes, options, &clusters));
    must(spectral_labels_score(ctx, rows, sample->labels, spectral_clustering_labels(clusters),
                               SPECTRAL_SCORE_MATCHED_ACCURACY, &accuracy));
    printf("%-12s %12.3f %10.1f %11.2f %15.1f%%\n", preset, means[0], means[1], means[2],
           100 * (1 - accuracy));
    spectral_clustering_free(clusters);
    spectral_eigenpairs_free(pairs);
    spectral_options_free(options);
}

static void free_corpus(corpus *data)
{
    spectral_texts_free(data->documents);
    free(data->labels);
}

int main(int argc, char **argv)
{
    if (argc > 2)
        stop("give one file of label<TAB>text lines, or none for a generated corpus");
    if (spectral_context_create(&ctx))
        stop("out of memory");
    corpus data = argc == 2 ? read_corpus(argv[1]) : generate_corpus();
    spectral_groups *classes = NULL;
    must(spectral_groups_from_texts(ctx, data.documents, data.labels, NULL, &classes));
    printf("%s: %lld documents in %d classes\n", argc == 2 ? argv[1] : "BLK.4_0.2_0.5",
           (long long)spectral_texts_count(data.documents), data.classes);

    compare_classifiers(classes, "The paper's protocol: groups drawn from the training documents",
                        (const char *[]){"protocol", "paper", NULL});
    compare_classifiers(classes, "Groups of held-out documents",
                        (const char *[]){"protocol", "held-out", NULL});
    compare_baselines(classes);

    corpus sample = sample_of(&data);
    printf("\nMass of the lowest eigenvectors (means), and the error of clusters matched one to "
           "one\n%-12s %12s %10s %11s %16s\n",
           "preset", "largest mass", "half count", "half spread", "clustering error");
    diagnose(&sample, "csc.b");
    diagnose(&sample, "nsc.ur");
    diagnose(&sample, "auto");

    free_corpus(&sample);
    spectral_groups_free(classes);
    free_corpus(&data);
    spectral_context_free(ctx);
    return 0;
}
