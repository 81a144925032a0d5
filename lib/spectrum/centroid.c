#include "spectrum/centroid.h"

/* Terms. */

typedef struct term_fit {
    const group_source *source;
    sample_list classes;
    int64_t first_class;
    int32_t *place; /* each source column's row of the new means */
    int32_t *last_class;
    int64_t *cursor; /* each source column's latest entry of the means, or its count of classes */
    int32_t *users;
} term_fit;

/* Without `means`, counts the classes that use each column; with them, adds the unit rows. */
static spectral_status pass_over_terms(spectral_context *ctx, const term_fit *work,
                                       spectral_matrix *means)
{
    const spectral_matrix *counts = work->source->rows;
    memset(work->last_class, -1, (size_t)counts->columns * sizeof *work->last_class);
    for (int32_t c = 0; c < work->classes.count; c++) {
        const sample *members = &work->classes.items[c];
        for (int64_t i = 0; i < members->count; i++) {
            if (i % 256 == 0 && checkpoint(ctx))
                return SPECTRAL_ERR_CANCELLED;
            int64_t start = counts->start[members->rows[i]];
            int64_t end = counts->start[members->rows[i] + 1];
            double square = 0;
            for (int64_t entry = start; means && entry < end; entry++)
                square += pow(real_at(counts->values, counts->type, entry), 2);
            double scale = square > 0 ? 1 / sqrt(square) / (double)members->count : 0;
            for (int64_t entry = start; entry < end; entry++) {
                int32_t column = counts->column[entry];
                int64_t at = work->cursor[column] += work->last_class[column] != c;
                work->last_class[column] = c;
                if (!means)
                    continue;
                means->column[at] = (int32_t)work->first_class + c;
                ((double *)means->values)[at] +=
                    scale * real_at(counts->values, counts->type, entry);
                work->users[work->place[column]]++;
            }
        }
    }
    return SPECTRAL_OK;
}

/* Gives each new term that the classes use a place after the old terms. Columns without names keep
 * their numbers. */
static spectral_status place_new_terms(spectral_context *ctx, const term_fit *work,
                                       const centroids *old, int64_t *count, spectral_texts **names)
{
    const spectral_matrix *counts = work->source->rows;
    int64_t known = *count = old->means ? old->means->rows : 0;
    bool named = counts->names && (old->names || !old->means);
    int64_t bytes = named && old->names ? old->names->start[known] - known : 0;
    for (int32_t column = 0; column < counts->columns; column++)
        if (work->place[column] < 0 && work->cursor[column] > 0) {
            work->place[column] = named ? (int32_t)*count : column;
            *count = work->place[column] + INT64_C(1);
            bytes += named ? text_length(counts->names, column) : 0;
        }
    if (!named)
        return SPECTRAL_OK;
    spectral_status status = texts_allocate(ctx, *count, bytes, names);
    for (int64_t term = 0; term < known && !status; term++)
        texts_put(*names, term, text_at(old->names, term), text_length(old->names, term));
    for (int64_t column = 0; column < counts->columns && !status; column++)
        if (work->place[column] >= known)
            texts_put(*names, work->place[column], text_at(counts->names, column),
                      text_length(counts->names, column));
    return status;
}

/* Makes means that hold the old entries, and sets each cursor just before its room for new ones. */
static spectral_status lay_out_means(pool *scratch, const term_fit *work,
                                     const spectral_matrix *old, int64_t terms,
                                     spectral_matrix **out)
{
    int64_t columns = work->source->rows->columns;
    int64_t known = old ? old->rows : 0;
    int64_t *filled = pool_zeros(scratch, terms, sizeof *filled);
    spectral_status status =
        filled
            ? matrix_allocate_sparse(scratch->ctx, terms, work->first_class + work->classes.count,
                                     SPECTRAL_FLOAT64, out)
            : SPECTRAL_ERR_MEMORY;
    if (status)
        return status;
    spectral_matrix *means = *out;
    for (int64_t term = 0; term < terms; term++)
        means->start[term] = filled[term] = term < known ? row_length(old, term) : 0;
    for (int64_t column = 0; column < columns; column++)
        if (work->cursor[column] > 0)
            means->start[work->place[column]] += work->cursor[column];
    status = matrix_allocate_entries(means);
    if (status)
        return status;

    memset(means->values, 0, (size_t)means->start[terms] * sizeof(double));
    for (int64_t term = 0; term < known; term++) {
        size_t length = (size_t)filled[term];
        memcpy(means->column + means->start[term], old->column + old->start[term], 4 * length);
        memcpy(row_values(means, term), row_values(old, term), sizeof(double) * length);
    }
    for (int64_t column = 0; column < columns; column++)
        if (work->cursor[column] > 0) {
            int32_t term = work->place[column];
            int64_t room = work->cursor[column];
            work->cursor[column] = means->start[term] + filled[term] - 1;
            filled[term] += room;
        }
    return SPECTRAL_OK;
}

static spectral_status extend_terms(spectral_context *ctx, handle *owner, const centroids *old,
                                    const group_source *source, sample_list classes, centroids *out)
{
    SCOPED pool scratch = scratch_open(ctx);
    term_fit work = {.source = source, .classes = classes, .first_class = old->class_count};
    work.last_class = pool_array(&scratch, source->rows->columns, sizeof *work.last_class);
    work.cursor = pool_zeros(&scratch, source->rows->columns, sizeof *work.cursor);
    if (!work.last_class || !work.cursor)
        return SPECTRAL_ERR_MEMORY;
    OWNED spectral_texts *names = NULL;
    OWNED spectral_matrix *means = NULL;
    int64_t terms = 0;
    spectral_status status = centroids_match(&scratch, old, source, &work.place);
    if (!status)
        status = pass_over_terms(ctx, &work, NULL);
    if (!status)
        status = place_new_terms(ctx, &work, old, &terms, &names);
    if (!status)
        status = lay_out_means(&scratch, &work, old->means, terms, &means);
    if (status)
        return status;
    out->names = handle_hold(owner, names);
    out->means = handle_hold(owner, means);
    out->last_names = handle_hold(owner, source->rows->names);
    out->last_place = pool_adopt(&owner->pool, work.place);
    out->users = work.users = pool_extend(
        &owner->pool, old->users, old->means ? old->means->rows : 0, terms, sizeof *out->users);
    return out->users ? pass_over_terms(ctx, &work, means) : SPECTRAL_ERR_MEMORY;
}

/* Points. */

/* `point` has room for a row, and after it receives the class's mean. */
static spectral_status add_point_class(spectral_context *ctx, const group_source *source,
                                       const sample *members, column_summary *summary,
                                       int64_t columns, double *point)
{
    double *mean = point + columns;
    memset(mean, 0, (size_t)columns * sizeof *mean);
    for (int64_t i = 0; i < members->count; i++) {
        if (i % 64 == 0 && checkpoint(ctx))
            return SPECTRAL_ERR_CANCELLED;
        read_point(source, members->rows[i], point);
        double share = 1 / (double)(i + 1);
        for (int64_t j = 0; j < columns; j++) {
            double step = point[j] - mean[j];
            mean[j] += step * share;
            summary[j].squares += step * (point[j] - mean[j]);
            summary[j].least = MIN(summary[j].least, point[j]);
            summary[j].most = MAX(summary[j].most, point[j]);
        }
    }
    return SPECTRAL_OK;
}

static spectral_status extend_points(spectral_context *ctx, handle *owner, const centroids *old,
                                     const group_source *source, sample_list classes,
                                     centroids *out)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t known = old->class_count;
    int64_t columns = known ? old->means->rows : source->rows->columns;
    if (known && !centroids_fit_source(old, source))
        return fail(ctx, SPECTRAL_ERR_DATA,
                    "the new classes do not have the classifier's %" PRId64 " columns",
                    old->means->rows);
    OWNED spectral_matrix *means = NULL;
    double *point = pool_zeros(&scratch, 2 * columns, sizeof *point);
    out->summary =
        pool_extend(&owner->pool, old->summary, known ? columns : 0, columns, sizeof *out->summary);
    spectral_status status = point && out->summary ? matrix_allocate(ctx, columns, out->class_count,
                                                                     SPECTRAL_FLOAT64, &means)
                                                   : SPECTRAL_ERR_MEMORY;
    if (status)
        return status;
    out->means = handle_hold(owner, means);
    for (int64_t j = 0; j < columns; j++) {
        if (known)
            memcpy(row_values(means, j), row_values(old->means, j), (size_t)known * sizeof(double));
        else
            out->summary[j] = (column_summary){0, INFINITY, -INFINITY};
    }
    const double *mean = point + columns;
    for (int64_t c = 0; c < classes.count && !status; c++) {
        status = add_point_class(ctx, source, &classes.items[c], out->summary, columns, point);
        for (int64_t j = 0; j < columns; j++)
            ((double *)row_values(means, j))[known + c] = mean[j];
    }
    return status;
}

/* What follows from the stored parts. */

static void prepare_terms(centroids *model)
{
    const spectral_matrix *means = model->means;
    const double *mean = means->values;
    const double rarest = log((double)(model->rows + 2));
    double uses = 0;
    double terms = 0;
    model->unknown_weight = rarest * rarest;
    for (int64_t term = 0; term < means->rows; term++) {
        const double users = model->users[term];
        const double familiarity = model->familiarity[term] = log(1 + users);
        model->weight[term] = (rarest - familiarity) * (rarest - familiarity);
        for (int64_t entry = means->start[term]; entry < means->start[term + 1]; entry++)
            model->length[means->column[entry]] += model->weight[term] * mean[entry] * mean[entry];
        if (users > 1)
            model->usual_familiarity += users * log(users); /* a row is one of its terms' users */
        model->chance_familiarity += familiarity;
        uses += users;
        terms += users > 0;
    }
    model->usual_familiarity /= MAX(uses, 1);
    model->chance_familiarity /= MAX(terms, 1);
    for (int64_t c = 0; c < model->class_count; c++)
        model->length[c] = MAX(sqrt(model->length[c]), 1e-100);
}

/* A share of the range is added to each spread, or a column that hardly ever varies would rule. */
static void prepare_points(centroids *model)
{
    double varying = 0;
    for (int64_t j = 0; j < model->means->rows; j++) {
        const column_summary *column = &model->summary[j];
        double variance = column->squares / (double)MAX(model->rows - model->class_count, 1) +
                          pow((column->most - column->least) / 30, 2);
        model->weight[j] = variance > 1e-150 ? 1 / variance : 0;
        varying += variance > 1e-150;
    }
    for (int64_t j = 0; j < model->means->rows; j++)
        model->weight[j] /= MAX(varying, 1);
}

static spectral_status centroids_prepare(pool *owner, centroids *model)
{
    model->weight = pool_zeros(owner, 2 * model->means->rows + model->class_count, sizeof(double));
    if (!model->weight)
        return SPECTRAL_ERR_MEMORY;
    model->familiarity = model->weight + model->means->rows;
    model->length = model->familiarity + model->means->rows;
    if (model->means->start)
        prepare_terms(model);
    else
        prepare_points(model);
    return SPECTRAL_OK;
}

spectral_status centroids_extend(spectral_context *ctx, handle *owner, const centroids *old,
                                 const group_source *source, sample_list classes, centroids *out)
{
    *out = (centroids){.class_count = old->class_count + classes.count, .rows = old->rows};
    for (int64_t c = 0; c < classes.count; c++)
        out->rows += classes.items[c].count;
    if (out->rows > INT32_MAX)
        return fail(ctx, SPECTRAL_ERR_LIMIT, "a classifier learns from at most 2147483647 rows");
    out->habit = pool_extend(&owner->pool, old->habit, old->class_count, out->class_count,
                             sizeof *out->habit);
    if (!out->habit)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = source->recipe.term_counts
                                 ? extend_terms(ctx, owner, old, source, classes, out)
                                 : extend_points(ctx, owner, old, source, classes, out);
    if (!status)
        status = centroids_prepare(&owner->pool, out);
    return status ? status : centroids_observe(ctx, out, old->class_count, source, classes);
}

void centroids_put(archive_writer *to, const centroids *model)
{
    archive_put_int(to, model->rows);
    archive_put_matrix(to, model->means);
    archive_put_texts(to, model->names);
    archive_put_array(to, SPECTRAL_FLOAT64, model->habit, model->class_count * HABIT_NUMBERS);
    if (model->users)
        archive_put_array(to, SPECTRAL_INT32, model->users, model->means->rows);
    else
        archive_put_array(to, SPECTRAL_FLOAT64, model->summary,
                          model->means->rows * SUMMARY_NUMBERS);
}

static bool means_are_valid(const centroids *model, const recipe *rules)
{
    const spectral_matrix *means = model->means;
    return means && means->type == SPECTRAL_FLOAT64 && means->columns == model->class_count &&
           !means->has_gaps && means->largest <= 1e51 && !means->start == !rules->term_counts &&
           (model->names ? model->names->count == means->rows
                         : rules->input != SPECTRAL_GROUPS_TEXTS);
}

centroids centroids_get(archive_reader *from, handle *owner, const recipe *rules,
                        int64_t class_count)
{
    centroids model = {.class_count = class_count};
    model.rows = archive_get_int(from, 1, INT32_MAX);
    model.means = archive_get_matrix(from, owner);
    model.names = archive_get_texts(from, owner);
    model.habit =
        archive_get_array(from, owner, SPECTRAL_FLOAT64, class_count * HABIT_NUMBERS, 0, 1e3);
    if (!archive_expect(from, means_are_valid(&model, rules), "its centroids are misshapen"))
        return model;
    int64_t count = model.means->rows;
    if (rules->term_counts)
        model.users = archive_get_array(from, owner, SPECTRAL_INT32, count, 0, (double)model.rows);
    else
        model.summary = archive_get_array(from, owner, SPECTRAL_FLOAT64, count * SUMMARY_NUMBERS,
                                          -1e120, 1e120);
    if (!from->status)
        from->status = centroids_prepare(&owner->pool, &model);
    return model;
}
