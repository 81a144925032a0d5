/* A SQLite extension that clusters, labels and classifies a query's rows. See docs/sqlite.md. */
#include <spectral/spectral.h>
#include <sqlite3ext.h>
#include <stddef.h>
SQLITE_EXTENSION_INIT1

/* One call of a SQL function. run() frees all of it. */
typedef struct job {
    sqlite3_context *call;
    sqlite3_value *argument; /* the one after the query, or NULL */
    char **cells;            /* as text, row after row, after a row of names */
    int rows, columns;
    spectral_context *ctx;
    spectral_options *options;
    spectral_table *table;
    spectral_bytes *bytes;
    spectral_clustering *clustering;
    spectral_cluster_model *model;
    spectral_prediction *prediction;
    spectral_groups *groups;
    spectral_classifier *classifier;
    spectral_verdicts *verdicts;
} job;

static void *allocate(void *user, int64_t bytes)
{
    (void)user;
    return sqlite3_malloc64((uint64_t)bytes);
}

static void deallocate(void *user, void *memory, int64_t bytes)
{
    (void)user, (void)bytes;
    sqlite3_free(memory);
}

static void log_warning(void *user, const char *message)
{
    (void)user;
    sqlite3_log(SQLITE_WARNING, "%s", message);
}

/* After sqlite3_interrupt(), every statement fails until the one that called us has ended. */
static int32_t is_interrupted(void *db)
{
    return sqlite3_exec(db, "SELECT 1", NULL, NULL, NULL) == SQLITE_INTERRUPT;
}

/* This and each step below return 0 on success. The library decides what each column is, except
 * that one called "text" holds documents. */
static int make_table(job *j)
{
    int failed = spectral_table_create(j->ctx, j->rows, &j->table);
    for (int c = 0; !failed && c < j->columns; c++)
        failed = spectral_table_add_column(j->ctx, j->table, j->cells[c], SPECTRAL_COLUMN_STRING,
                                           j->cells + j->columns + c, j->columns, NULL);
    int64_t text = failed ? -1 : spectral_table_find(j->table, "text");
    return text < 0 ? failed : spectral_table_set_role(j->ctx, j->table, text, SPECTRAL_ROLE_TEXT);
}

static int view_model(job *j)
{
    const void *blob = sqlite3_value_blob(j->argument);
    return spectral_bytes_view(j->ctx, blob ? blob : "", sqlite3_value_bytes(j->argument),
                               &j->bytes);
}

static int return_labels(job *j, const int32_t *labels)
{
    sqlite3_str *json = sqlite3_str_new(NULL);
    for (int i = 0; i < j->rows; i++)
        sqlite3_str_appendf(json, i ? ",%d" : "%d", labels[i]);
    int failed = sqlite3_str_errcode(json);
    char *array = sqlite3_mprintf("[%z]", sqlite3_str_finish(json));
    sqlite3_result_text(j->call, array, -1, sqlite3_free);
    return failed || !array;
}

static int return_model(job *j)
{
    sqlite3_result_blob64(j->call, spectral_bytes_data(j->bytes),
                          (uint64_t)spectral_bytes_size(j->bytes), SQLITE_TRANSIENT);
    return 0;
}

static int cluster(job *j)
{
    int64_t k = j->argument ? sqlite3_value_int64(j->argument) : SPECTRAL_AUTO;
    return spectral_cluster_table(j->ctx, j->table, k, j->options, &j->clustering) ||
           return_labels(j, spectral_clustering_labels(j->clustering));
}

static int fit(job *j)
{
    return spectral_options_parse(j->ctx, j->options, "keep-model", "yes") || cluster(j) ||
           spectral_cluster_model_save(j->ctx, spectral_clustering_model(j->clustering),
                                       &j->bytes) ||
           return_model(j);
}

static int label(job *j)
{
    if (j->rows == 0) /* SQLite then gives no names either. */
        return return_labels(j, NULL);
    return view_model(j) || spectral_cluster_model_load(j->ctx, j->bytes, &j->model) ||
           spectral_predict_table(j->ctx, j->model, j->table, &j->prediction) ||
           return_labels(j, spectral_prediction_labels(j->prediction));
}

/* The first column names each row's class. */
static int train(job *j)
{
    return spectral_table_set_role(j->ctx, j->table, 0, SPECTRAL_ROLE_LABEL) ||
           spectral_groups_from_table(j->ctx, j->table, NULL, NULL, NULL, &j->groups) ||
           spectral_options_parse(j->ctx, j->options, "classifier", "clssal") ||
           spectral_classifier_train(j->ctx, j->groups, j->options, &j->classifier) ||
           spectral_classifier_save(j->ctx, j->classifier, &j->bytes) || return_model(j);
}

static int classify(job *j)
{
    if (view_model(j) || spectral_classifier_load(j->ctx, j->bytes, &j->classifier) ||
        spectral_groups_from_table(j->ctx, j->table, j->classifier, NULL, NULL, &j->groups) ||
        spectral_classify(j->ctx, j->classifier, j->groups, NULL, &j->verdicts))
        return 1;
    const spectral_texts *names = spectral_classifier_class_names(j->classifier);
    int32_t found = spectral_verdicts_classes(j->verdicts)[0];
    sqlite3_result_text(j->call, spectral_texts_at(names, found), -1, SQLITE_TRANSIENT);
    return 0;
}

static const struct function {
    const char *name;
    int arguments;
    int (*step)(job *j);
} FUNCTIONS[] = {{"spectral_cluster", 1, cluster},  {"spectral_cluster", 2, cluster},
                 {"spectral_fit", 1, fit},          {"spectral_fit", 2, fit},
                 {"spectral_label", 2, label},      {"spectral_train", 1, train},
                 {"spectral_classify", 2, classify}};

static void run(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    const struct function *function = sqlite3_user_data(call);
    sqlite3 *db = sqlite3_context_db_handle(call);
    job j = {call, .argument = count > 1 ? arguments[1] : NULL};
    if (spectral_context_create_with_allocator(allocate, deallocate, NULL, &j.ctx)) {
        sqlite3_result_error_nomem(call);
        return;
    }
    spectral_context_set_cancel(j.ctx, is_interrupted, db);
    spectral_context_set_warning(j.ctx, log_warning, NULL);
    const char *query = (const char *)sqlite3_value_text(arguments[0]);
    int code = sqlite3_get_table(db, query, &j.cells, &j.rows, &j.columns, NULL);
    if (code || spectral_options_create(j.ctx, &j.options) || make_table(&j) ||
        function->step(&j)) {
        const char *cause = code ? sqlite3_errmsg(db) : spectral_context_error(j.ctx);
        sqlite3_result_error(call, *cause ? cause : "out of memory", -1);
        sqlite3_result_error_code(call, is_interrupted(db) ? SQLITE_INTERRUPT : SQLITE_ERROR);
    }
    spectral_verdicts_free(j.verdicts);
    spectral_classifier_free(j.classifier);
    spectral_groups_free(j.groups);
    spectral_prediction_free(j.prediction);
    spectral_cluster_model_free(j.model);
    spectral_clustering_free(j.clustering);
    spectral_bytes_free(j.bytes);
    spectral_table_free(j.table);
    spectral_options_free(j.options);
    spectral_context_free(j.ctx);
    sqlite3_free_table(j.cells);
}

/* The functions run the SQL that they are given, so no view or trigger may call them. */
int sqlite3_spectralsqlite_init(sqlite3 *db, char **error, const sqlite3_api_routines *api);
int sqlite3_spectralsqlite_init(sqlite3 *db, char **error, const sqlite3_api_routines *api)
{
    SQLITE_EXTENSION_INIT2(api)
    (void)error;
    int code = SQLITE_OK;
    for (size_t i = 0; !code && i < sizeof FUNCTIONS / sizeof *FUNCTIONS; i++)
        code = sqlite3_create_function(db, FUNCTIONS[i].name, FUNCTIONS[i].arguments,
                                       SQLITE_UTF8 | SQLITE_DIRECTONLY, (void *)&FUNCTIONS[i], run,
                                       NULL, NULL);
    return code;
}
