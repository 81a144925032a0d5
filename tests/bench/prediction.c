/* Times the labelling of lone rows and of a batch. It also runs on release 1.0.
 *
 *     bench_prediction MODEL ROWS COLUMNS
 *
 * ROWS holds raw floats or, where COLUMNS is 0, a text on each line. A lone row's time includes
 * making its matrix or text, and freeing that and the result. */
#include "bench.h"

enum { ROUNDS = 5, ROUND_ROWS = 2000 };
static const double ROUND_SECONDS = 0.04;
/* Batches go on until the threads have settled on their cores. */
static const double BATCH_SECONDS = 0.4;

typedef struct queries {
    const char *bytes;
    int64_t rows, columns;
    int64_t *offsets; /* of texts */
} queries;

static queries read_queries(spectral_context *ctx, const char *path, int64_t columns)
{
    spectral_bytes *file = NULL;
    must(ctx, spectral_bytes_read(ctx, path, &file));
    int64_t size = spectral_bytes_size(file);
    queries all = {spectral_bytes_data(file), columns ? size / columns / 4 : 0, columns, NULL};
    if (columns)
        return all;
    all.offsets = zeros(size + 1, sizeof *all.offsets);
    for (int64_t i = 0; i < size; i++)
        if (all.bytes[i] == '\n')
            all.offsets[++all.rows] = i + 1;
    return all;
}

static void label(spectral_context *ctx, const spectral_cluster_model *model, const queries *all,
                  int64_t first, int64_t count)
{
    spectral_prediction *answers = NULL;
    if (all->columns) {
        spectral_matrix *points = NULL;
        must(ctx,
             spectral_matrix_view(ctx, count, all->columns, SPECTRAL_FLOAT32,
                                  all->bytes + 4 * first * all->columns, all->columns, 1, &points));
        must(ctx, spectral_predict_points(ctx, model, points, &answers));
        spectral_matrix_free(points);
    } else {
        spectral_texts *texts = NULL;
        must(ctx, spectral_texts_create(ctx, count, all->bytes, all->offsets + first, &texts));
        must(ctx, spectral_predict_texts(ctx, model, texts, &answers));
        spectral_texts_free(texts);
    }
    spectral_prediction_free(answers);
}

/* The best round's microseconds for a row, in calls of `count`. Lone rows differ in each round. */
static double time_calls(spectral_context *ctx, const spectral_cluster_model *model,
                         const queries *all, int64_t count)
{
    double best = 1e300;
    int64_t next = 0;
    double end = count > 1 ? seconds() + BATCH_SECONDS : 0;
    for (int round = 0; round < ROUNDS || seconds() < end; round++) {
        double start = seconds();
        int64_t done = 0;
        do {
            label(ctx, model, all, next % all->rows, count);
            next += count;
            done += count;
        } while (done < ROUND_ROWS && (done % 16 || seconds() < start + ROUND_SECONDS));
        double each = 1e6 * (seconds() - start) / (double)done;
        best = each < best ? each : best;
    }
    return best;
}

int main(int count, char **words)
{
    spectral_context *ctx = NULL;
    spectral_bytes *file = NULL;
    spectral_cluster_model *model = NULL;
    if (count != 4)
        return 2;
    must(NULL, spectral_context_create(&ctx));
    must(ctx, spectral_bytes_read(ctx, words[1], &file));
    must(ctx, spectral_cluster_model_load(ctx, file, &model));
    queries all = read_queries(ctx, words[2], strtoll(words[3], NULL, 10));
    if (all.rows < 1)
        return 2;
    double lone = time_calls(ctx, model, &all, 1);
    printf("%g\t%g\n", lone, time_calls(ctx, model, &all, all.rows));
    return 0;
}
