/* A table of customers through the C API: its encoding, and labels for all rows and for one.
 * `bench_table FILE` also writes it as CSV, for frames.py. */
#include "bench.h"

#include <math.h>

enum { ROWS = 1000000, NUMBERS = 8, WORDS = 4, FITTED = 100000, LONE_ROWS = 20000, REPEATS = 3 };

typedef struct customer {
    int64_t id;
    double numbers[NUMBERS];
    int64_t joined; /* in microseconds */
    const char *words[WORDS];
} customer;

static double uniform(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (double)(state >> 11) * 0x1p-53;
}

static customer make_customer(int64_t row)
{
    static const char *const words[WORDS][4] = {{"basic", "plus", "pro", "max"},
                                                {"north", "south", "east", "west"},
                                                {"web", "shop", "phone", "post"},
                                                {"yes", "no", "no", "yes"}};
    int segment = (int)(row % 4);
    customer made = {.id = 7 * row, .joined = 86400000000 * (int)(18000 + 900 * uniform())};
    for (int j = 0; j < NUMBERS; j++) {
        double value = 3 * (segment >> j % 2 & 1) + uniform() + uniform();
        made.numbers[j] =
            j == 0 && uniform() < 0.01 ? NAN : round(value * pow(10, 2 + j % 4)) / 100;
    }
    for (int j = 0; j < WORDS; j++)
        made.words[j] = words[j][uniform() < 0.9 ? segment : (int)(4 * uniform())];
    return made;
}

static spectral_table *view_rows(spectral_context *ctx, const customer *rows, int64_t count)
{
    enum { STRIDE = sizeof(customer) / sizeof(double) };
    spectral_table *table = NULL;
    must(ctx, spectral_table_create(ctx, count, &table));
    must(ctx, spectral_table_add_column(ctx, table, "id", SPECTRAL_INT64, &rows->id, STRIDE, NULL));
    for (int j = 0; j < NUMBERS; j++)
        must(ctx, spectral_table_add_column(ctx, table, (char[]){'n', (char)('0' + j), 0},
                                            SPECTRAL_FLOAT64, &rows->numbers[j], STRIDE, NULL));
    must(ctx, spectral_table_add_column(ctx, table, "joined", SPECTRAL_COLUMN_TIMESTAMP,
                                        &rows->joined, STRIDE, NULL));
    for (int j = 0; j < WORDS; j++)
        must(ctx, spectral_table_add_column(ctx, table, (char[]){'w', (char)('0' + j), 0},
                                            SPECTRAL_COLUMN_STRING, &rows->words[j], STRIDE, NULL));
    return table;
}

static void write_csv(const char *path, const customer *rows)
{
    FILE *file = fopen(path, "w");
    must(NULL, file ? SPECTRAL_OK : SPECTRAL_ERR_IO);
    (void)fputs("id,n0,n1,n2,n3,n4,n5,n6,n7,joined,w0,w1,w2,w3\n", file);
    for (const customer *row = rows; row < rows + ROWS; row++) {
        char date[16];
        (void)strftime(date, sizeof date, "%Y-%m-%d", gmtime(&(time_t){row->joined / 1000000}));
        (void)fprintf(file, "%ld", (long)row->id);
        for (int j = 0; j < NUMBERS; j++)
            (void)(isnan(row->numbers[j]) ? fputs(",", file)
                                          : fprintf(file, ",%.2f", row->numbers[j]));
        (void)fprintf(file, ",%s,%s,%s,%s,%s\n", date, row->words[0], row->words[1], row->words[2],
                      row->words[3]);
    }
    (void)fclose(file);
}

static double time_encoding(spectral_context *ctx, const spectral_table *table)
{
    double best = INFINITY;
    for (int i = 0; i < REPEATS; i++) {
        spectral_encoding *encoding = NULL;
        double start = seconds();
        must(ctx, spectral_table_encode(ctx, table, NULL, 0, NULL, &encoding));
        best = fmin(best, seconds() - start);
        spectral_encoding_free(encoding);
    }
    return best;
}

/* Microseconds a row. Each call has a new table. */
static double time_labels(spectral_context *ctx, const spectral_cluster_model *model,
                          const customer *rows, int64_t batch)
{
    double start = seconds();
    for (int64_t first = 0; first < LONE_ROWS; first += batch) {
        spectral_prediction *answers = NULL;
        spectral_table *table = view_rows(ctx, rows + first, batch);
        must(ctx, spectral_predict_table(ctx, model, table, &answers));
        spectral_prediction_free(answers);
        spectral_table_free(table);
    }
    return 1e6 * (seconds() - start) / LONE_ROWS;
}

int main(int count, char **words)
{
    spectral_context *ctx = NULL;
    spectral_options *options = NULL;
    spectral_clustering *result = NULL;
    customer *rows = zeros(ROWS, sizeof *rows);
    for (int64_t row = 0; row < ROWS; row++)
        rows[row] = make_customer(row);
    if (count > 1)
        write_csv(words[1], rows);
    must(NULL, spectral_context_create(&ctx));
    must(ctx, spectral_options_create(ctx, &options));
    must(ctx, spectral_options_set_int(ctx, options, SPECTRAL_OPT_KEEP_MODEL, 1));
    spectral_table *all = view_rows(ctx, rows, ROWS);
    spectral_table *fitted = view_rows(ctx, rows, FITTED);
    printf("seconds to encode\t%.3f\n", time_encoding(ctx, all));
    must(ctx, spectral_cluster_table(ctx, fitted, 4, options, &result));
    must(ctx, spectral_context_set_threads(ctx, 1));
    const spectral_cluster_model *model = spectral_clustering_model(result);
    printf("µs a row in a batch\t%.2f\n", time_labels(ctx, model, rows + FITTED, LONE_ROWS));
    printf("µs for a lone row\t%.2f\n", time_labels(ctx, model, rows + FITTED, 1));
    spectral_clustering_free(result);
    spectral_table_free(fitted);
    spectral_table_free(all);
    spectral_options_free(options);
    spectral_context_free(ctx);
    free(rows);
    return 0;
}
