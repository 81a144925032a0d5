#include "verbs/dataset.h"
#include "verbs/study.h"

enum { MOST_ROWS = SPECTRAL_PRESET_NSC_URSVDDP * SPECTRAL_BASELINE_TREE };

/* A row for each baseline and preset that was run. */
typedef struct baseline_rows {
    int64_t count;
    const char *methods[MOST_ROWS];
    const char *presets[MOST_ROWS];
    double errors[MOST_ROWS];
    double f1[MOST_ROWS];
    const spectral_matrix *confusion[MOST_ROWS];
} baseline_rows;

static const baseline_rows *list_rows(const spectral_baselines *scores)
{
    baseline_rows *rows = allocate(1, sizeof *rows);
    for (spectral_baseline baseline = 1; baseline <= SPECTRAL_BASELINE_TREE; baseline++)
        for (int32_t preset = 1; preset <= SPECTRAL_PRESET_NSC_URSVDDP; preset++) {
            rows->methods[rows->count] = spectral_baseline_name(baseline);
            rows->presets[rows->count] = spectral_option_choice(SPECTRAL_OPT_PRESET, preset);
            rows->errors[rows->count] = spectral_baselines_error(scores, preset, baseline);
            rows->f1[rows->count] = spectral_baselines_f1(scores, preset, baseline);
            rows->confusion[rows->count] = spectral_baselines_confusion(scores, preset, baseline);
            rows->count += rows->confusion[rows->count] != NULL;
        }
    return rows;
}

static void save_confusion(command *cmd, const char *path, const baseline_rows *rows,
                           const spectral_texts *names)
{
    table cells = {0};
    for (int64_t row = 0; row < rows->count; row++)
        cells.rows += spectral_matrix_entries(rows->confusion[row]);
    int32_t(*codes)[3] = allocate(cells.rows, sizeof *codes);
    int64_t *counts = allocate(cells.rows, sizeof *counts);
    for (int32_t row = 0, cell = 0; row < rows->count; row++) {
        sparse_copy matrix = sparse_copy_of(cmd, rows->confusion[row]);
        for (int32_t known = 0; known < spectral_texts_count(names); known++)
            for (int64_t e = matrix.starts[known]; e < matrix.starts[known + 1]; e++, cell++) {
                memcpy(codes[cell], (int32_t[]){row, known, matrix.columns[e]}, sizeof *codes);
                counts[cell] = (int64_t)matrix.values[e];
            }
    }
    const table_column columns[] = {
        {"method", .strings = rows->methods, .int32s = &codes[0][0], .stride = 3},
        {"preset", .strings = rows->presets, .int32s = &codes[0][0], .stride = 3},
        {"class", .texts = names, .int32s = &codes[0][1], .stride = 3},
        {"predicted", .texts = names, .int32s = &codes[0][2], .stride = 3},
        {"rows", .int64s = counts, .in_npy = true}};
    for (int i = 0; i < COUNT_OF(columns); i++)
        table_add(&cells, columns[i]);
    write_table(cmd, path, &cells);
}

void evaluate_baselines(command *cmd, const spectral_groups *classes, const spectral_texts *names,
                        const char *file)
{
    spectral_baselines *scores = NULL;
    must_for(cmd, file, spectral_baselines_evaluate(cmd->ctx, classes, cmd->options, &scores));
    OWN(scores, spectral_baselines_free);
    report_notes(cmd);

    const baseline_rows *rows = list_rows(scores);
    table results = {.rows = rows->count};
    table_add(&results, (table_column){"method", .strings = rows->methods});
    table_add(&results, (table_column){"error", .reals = rows->errors, .in_npy = true});
    table_add(&results, (table_column){"f1", .reals = rows->f1, .in_npy = true});
    table_add(&results, (table_column){"preset", .strings = rows->presets});
    write_table(cmd, cmd->output, &results);
    report_table(cmd, "Baselines", &results);
    if (flag_text(cmd, "confusion"))
        save_confusion(cmd, flag_text(cmd, "confusion"), rows, names);
}
