/* A table as a matrix: of points, or of similarities. */
#include "features.h"

enum { PART_VALUES = 1 << 18 };

typedef struct assembly {
    const feature_list *list;
    int64_t rows, step;
    int64_t row_stride, feature_stride;
    double *values;
} assembly;

static void assemble_rows(void *argument, int64_t index)
{
    const assembly *job = argument;
    for (int64_t row = index * job->step; row < MIN((index + 1) * job->step, job->rows); row++)
        for (int64_t f = 0; f < job->list->count; f++) {
            const feature *item = &job->list->items[f];
            double *value = &job->values[row * job->row_stride + f * job->feature_stride];
            if (!item->codes)
                *value = item->column->numbers[row * item->column->stride];
            else
                *value = item->codes[row] == item->category;
        }
}

/* A table of nothing but numbers was loaded straight into its matrix. */
static double *assemble(const sheet *s, const feature_list *list)
{
    bool transpose = s->r->options->transpose;
    bool in_place = !transpose && list->count == list->block_width;
    for (int64_t f = 0; in_place && f < list->count; f++)
        in_place = !list->items[f].codes && list->items[f].column->numbers == list->block + f;
    if (in_place)
        return list->block;
    assembly job = {.list = list,
                    .rows = s->rows,
                    .step = 8 + PART_VALUES / list->count,
                    .row_stride = transpose ? 1 : list->count,
                    .feature_stride = transpose ? s->rows : 1,
                    .values = reader_array(s->r, s->rows * list->count, sizeof(double))};
    reader_parallel(s->r, howmany(s->rows, job.step), assemble_rows, &job);
    reader_release(s->r, list->block);
    return job.values;
}

static spectral_texts *feature_names(const reader *r, const feature_list *list)
{
    text_list names = {0};
    for (const feature *item = list->items; item < list->items + list->count; item++) {
        text_list_add(r, &names, item->column->name);
        if (item->codes) {
            text_list_extend(r, &names, span_of("="));
            text_list_extend(r, &names, item->value);
        }
    }
    return text_list_finish(r, &names);
}

/* The column that names the rows, with its cells; NULL if there is none. */
static sheet_column *row_names(sheet *s)
{
    sheet_column *c = s->id ? s->id : s->index ? s->index : s->names;
    if (c && !c->cells_loaded) {
        column_want_cells(s, c);
        sheet_load(s);
    }
    return c;
}

static void refuse_matrix_gaps(const sheet *s, const feature_list *list)
{
    for (int64_t row = 0; row < s->rows; row++)
        for (const feature *item = list->items; item < list->items + list->count; item++)
            if (!item->codes && isnan(item->column->numbers[row * item->column->stride]))
                reader_refuse(s->r, "%s has no value, but a matrix of similarities needs them all",
                              sheet_place(s, row, item->column));
}

static void name_transposed(sheet *s, const feature_list *list)
{
    const reader *r = s->r;
    sheet_column *names = row_names(s);
    if (names) {
        names->fate = "the names of the features";
        name_matrix(r, cells_texts(r, &names->cells, s->rows));
    }
    s->id = NULL;
    if (s->has_header)
        r->in->ids = feature_names(r, list);
}

/* By the first column, or else by the header. R heads the columns "V1" to "Vn" and counts the rows
 * from 1, and neither is a name. */
static void name_vertices(sheet *s, const feature_list *list)
{
    if (!s->id && span_equal(list->items[0].column->name, span_of("V1")))
        return;
    s->id = row_names(s);
    if (s->id)
        s->id->fate = "the names of the vertices";
    else if (s->has_header)
        s->r->in->ids = feature_names(s->r, list);
}

void read_points(sheet *s)
{
    const reader *r = s->r;
    const input_options *options = r->options;
    int64_t free_count = sheet_free_count(s);
    feature_list list = {0};
    if (options->features && !options->transpose)
        list = match_features(s);
    bool by_model = list.count > 0;
    if (!by_model)
        list = choose_features(s);
    if (!list.count)
        reader_refuse(r, "it has no column of numbers%s; check --separator and --as",
                      options->numbers_only ? "" : " or of a few categories");
    if (r->in->kind == INPUT_MATRIX)
        refuse_matrix_gaps(s, &list);
    /* Without a header, names still tell a later file which columns were taken, and how. */
    bool named = s->has_header || list.count != free_count || list.count != list.block_width;
    double *values = assemble(s, &list);
    if (options->transpose) {
        deliver_dense(r, list.count, s->rows, SPECTRAL_FLOAT64, values);
        name_transposed(s, &list);
    } else {
        deliver_dense(r, s->rows, list.count, SPECTRAL_FLOAT64, values);
        if (by_model || named)
            name_matrix(r, by_model && !options->gathers_categories ? options->features
                                                                    : feature_names(r, &list));
    }
    settle_matrix_kind(r);
    if (r->in->kind == INPUT_MATRIX && !options->transpose)
        name_vertices(s, &list);
}
