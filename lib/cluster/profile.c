/* Describing clusters: centres, the columns that set each apart, and typical rows. */
#include "cluster/clustering.h"
#include "cluster/telling_terms.h"
#include "features/features.h"
#include "graph/graph.h"
#include "metrics/labels.h"

struct spectral_profile {
    handle handle;
    int64_t count;
    int64_t column_length; /* the entries for each cluster in `columns`... */
    int64_t *starts;       /* ...and where each cluster starts in `rows` */
    int64_t row_length;
    ranked *columns; /* the key is the contrast; an index of -1 ends a list */
    ranked *rows;
    const spectral_matrix *centers;
    double *overall; /* each column's mean */
};

typedef struct profiling {
    const spectral_matrix *rows;
    const int32_t *labels;
    const term_filter *terms; /* set for documents alone */
    column_moments moments;
    spectral_profile *profile;
    double *badness; /* of each row as an example of its cluster */
} profiling;

static spectral_status profile_create(spectral_context *ctx, const int32_t *labels, int64_t rows,
                                      int64_t count, const spectral_options *options,
                                      spectral_profile **out)
{
    spectral_status status = check_labels(ctx, labels, rows, count);
    if (status)
        return status;
    *out = handle_create(ctx, sizeof **out);
    if (!*out)
        return SPECTRAL_ERR_MEMORY;
    (*out)->count = count;
    (*out)->row_length = option_int(ctx, options, SPECTRAL_OPT_PROFILE_LENGTH);
    stage_begin(ctx, "profile");
    return SPECTRAL_OK;
}

static void sort_first(ranked *items, int64_t count, int64_t first)
{
    if (first < count)
        select_ranked(items, count, first);
    sort_ranked(items, MIN(first, count));
}

static void rank_row_range(void *job, int64_t begin, int64_t end, int worker)
{
    const spectral_profile *profile = job;
    (void)worker;
    for (int64_t cluster = begin; cluster < end; cluster++)
        sort_first(profile->rows + profile->starts[cluster],
                   spectral_profile_size(profile, cluster), profile->row_length);
}

static spectral_status rank_rows(spectral_context *ctx, const int32_t *labels, int64_t n,
                                 const double *badness, spectral_profile *profile)
{
    SCOPED pool scratch = scratch_open(ctx);
    int32_t *members = pool_array(&scratch, n, sizeof *members);
    profile->starts = pool_array(&profile->handle.pool, profile->count + 1, sizeof(int64_t));
    profile->rows = pool_array(&profile->handle.pool, n, sizeof(ranked));
    if (!members || !profile->starts || !profile->rows)
        return SPECTRAL_ERR_MEMORY;
    labels_group(labels, n, profile->count, profile->starts, members);
    for (int64_t i = 0; i < n; i++)
        profile->rows[i] = (ranked){badness[members[i]], members[i]};
    return parallel_for(ctx, profile->count, 20 + 10 * (double)n / (double)profile->count,
                        rank_row_range, profile);
}

static double standard_unit(const profiling *work, int64_t column)
{
    double deviation = work->moments.deviation[column];
    return work->terms ? 1 : deviation > 0 ? 1 / deviation : 0;
}

typedef struct contrasting {
    const profiling *work;
    int64_t cluster;
    const double *center;
    ranked *order;
} contrasting;

/* Leaves each range's most telling columns at its start. */
static void contrast_range(void *job, int64_t begin, int64_t end, int worker)
{
    const contrasting *pass = job;
    const profiling *work = pass->work;
    (void)worker;
    /* A term tells by its presence alone. */
    for (int64_t j = begin; j < end; j++) {
        double contrast = (pass->center[j] - work->moments.mean[j]) * standard_unit(work, j);
        if (work->terms && !term_may_tell(work->terms, j, pass->cluster))
            contrast = 0;
        pass->order[j] = (ranked){work->terms ? -contrast : -fabs(contrast), j};
    }
    sort_first(pass->order + begin, end - begin, work->profile->column_length);
}

static spectral_status rank_columns(spectral_context *ctx, const profiling *work)
{
    enum { GRAIN = 1 << 14 };
    SCOPED pool scratch = scratch_open(ctx);
    spectral_profile *profile = work->profile;
    int64_t columns = work->rows->columns;
    int64_t length = profile->column_length = MIN(profile->row_length, columns);
    ranked *order = pool_array(&scratch, columns, sizeof *order);
    profile->columns = pool_array(&profile->handle.pool, profile->count * length, sizeof(ranked));
    if (!order || !profile->columns)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t cluster = 0; cluster < profile->count; cluster++) {
        const double *center = row_values(profile->centers, cluster);
        spectral_status status = parallel_ranges(ctx, columns, GRAIN, 10, contrast_range,
                                                 &(contrasting){work, cluster, center, order});
        if (status)
            return status;
        int64_t finalists = 0;
        for (int64_t first = 0; first < columns; first += GRAIN)
            for (int64_t j = first; j < MIN(first + MIN(length, GRAIN), columns); j++)
                order[finalists++] = order[j];
        sort_first(order, finalists, length);
        for (int64_t rank = 0; rank < length; rank++) {
            int64_t j = order[rank].index;
            bool tells = order[rank].key < 0 && spectral_profile_size(profile, cluster) > 0;
            profile->columns[cluster * length + rank] =
                tells ? (ranked){copysign(order[rank].key, center[j] - work->moments.mean[j]), j}
                      : (ranked){NAN, -1};
        }
    }
    return SPECTRAL_OK;
}

/* The squared distance to the centre in standard units, less what all rows of the cluster share;
 * for a document, minus its product with the centre. A gap counts as a usual miss. */
static void measure_badness(void *job, int64_t begin, int64_t end, int worker)
{
    const profiling *work = job;
    const spectral_matrix *rows = work->rows;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        const double *center = row_values(work->profile->centers, work->labels[row]);
        double sum = 0;
        for (int64_t i = 0; i < row_length(rows, row); i++) {
            int64_t j = entry_column(rows, row, i);
            double value = real_at(row_values(rows, row), rows->type, i);
            double unit = standard_unit(work, j);
            double miss = isnan(value) ? 1 : (value - center[j]) * unit;
            double absent = rows->start ? center[j] * unit : 0;
            sum += work->terms ? -value * center[j] : miss * miss - absent * absent;
        }
        work->badness[row] = sum;
    }
}

/* Among many columns the distance is mostly noise, and the row with the fewest counts is nearest to
 * any centre. There a row is typical by the cosine of its standard scores with its centre's. */
enum { MANY_COLUMNS = 256 };

typedef struct aligning {
    const profiling *work;
    double *zero_product; /* for each cluster, of a row of zeros with its centre */
    double zero_square;
} aligning;

static double standard_score(const profiling *work, int64_t column, double value)
{
    return isnan(value) ? 0 : (value - work->moments.mean[column]) * standard_unit(work, column);
}

static void align_zeros(void *job, int64_t begin, int64_t end, int worker)
{
    const aligning *pass = job;
    (void)worker;
    for (int64_t cluster = begin; cluster < end; cluster++) {
        const double *center = row_values(pass->work->profile->centers, cluster);
        for (int64_t j = 0; j < pass->work->rows->columns; j++)
            pass->zero_product[cluster] +=
                standard_score(pass->work, j, 0) * standard_score(pass->work, j, center[j]);
    }
}

static void align_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const aligning *pass = job;
    const profiling *work = pass->work;
    const spectral_matrix *rows = work->rows;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        const double *center = row_values(work->profile->centers, work->labels[row]);
        double product = rows->start ? pass->zero_product[work->labels[row]] : 0;
        double square = rows->start ? pass->zero_square : 0;
        for (int64_t i = 0; i < row_length(rows, row); i++) {
            int64_t j = entry_column(rows, row, i);
            double score = standard_score(work, j, real_at(row_values(rows, row), rows->type, i));
            double absent = rows->start ? standard_score(work, j, 0) : 0;
            product += (score - absent) * standard_score(work, j, center[j]);
            square += score * score - absent * absent;
        }
        work->badness[row] = square > 0 ? -product / sqrt(square) : 0;
    }
}

static spectral_status judge_rows(spectral_context *ctx, profiling *work)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_matrix *rows = work->rows;
    int64_t count = work->profile->count;
    double row_nanos = 4 * mean_row_length(rows);
    if (work->terms || rows->columns < MANY_COLUMNS || count == 1)
        return parallel_for(ctx, rows->rows, row_nanos, measure_badness, work);
    aligning pass = {work, .zero_product = pool_zeros(&scratch, count, sizeof(double))};
    if (!pass.zero_product)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        parallel_for(ctx, count, 4 * (double)rows->columns, align_zeros, &pass);
    for (int64_t j = 0; !status && j < rows->columns; status = checkpoint_at(ctx, j++))
        pass.zero_square += standard_score(work, j, 0) * standard_score(work, j, 0);
    return status ? status : parallel_for(ctx, rows->rows, row_nanos, align_rows, &pass);
}

/* Columns are ranked with the overall mean in each gap, so that a few known values cannot stand
 * out. This takes that filling out of the centres again. */
static spectral_status leave_out_gaps(spectral_context *ctx, const profiling *work,
                                      spectral_matrix *centers)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_matrix *rows = work->rows;
    double *total = pool_zeros(&scratch, centers->rows, sizeof *total);
    double *missing = pool_zeros(&scratch, centers->rows * rows->columns, sizeof *missing);
    if (!total || !missing)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = SPECTRAL_OK;
    for (int64_t row = 0; !status && row < rows->rows; status = checkpoint_at(ctx, row++)) {
        total[work->labels[row]] += row_weight(rows, row);
        for (int64_t i = 0; i < row_length(rows, row); i++)
            if (isnan(real_at(row_values(rows, row), rows->type, i)))
                missing[work->labels[row] * rows->columns + entry_column(rows, row, i)] +=
                    row_weight(rows, row);
    }
    for (int64_t cluster = 0; cluster < centers->rows; cluster++) {
        double *center = row_values(centers, cluster);
        for (int64_t j = 0; j < rows->columns; j++) {
            double known = total[cluster] - missing[cluster * rows->columns + j];
            if (known > 0)
                center[j] += (center[j] - work->moments.mean[j]) * (total[cluster] / known - 1);
        }
    }
    return status ? status : matrix_inspect(ctx, centers, false);
}

static spectral_status profile_rows(spectral_context *ctx, profiling work, int64_t count,
                                    const spectral_options *options, spectral_profile **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_profile *profile = NULL;
    OWNED spectral_matrix *centers = NULL;
    const spectral_matrix *rows = work.rows;
    spectral_status status = profile_create(ctx, work.labels, rows->rows, count, options, &profile);
    if (!status)
        status = measure_columns(&scratch, rows, &work.moments);
    if (!status)
        status = cluster_means(ctx, rows, work.labels, count, work.moments.mean, &centers);
    if (status)
        return status;
    centers->names = handle_hold(&centers->handle, rows->names);
    profile->centers = handle_hold(&profile->handle, centers);
    profile->overall = pool_adopt(&profile->handle.pool, work.moments.mean);
    work.profile = profile;
    work.badness = pool_array(&scratch, rows->rows, sizeof(double));
    if (!work.badness)
        return SPECTRAL_ERR_MEMORY;
    status = judge_rows(ctx, &work);
    if (!status)
        status = rank_rows(ctx, work.labels, rows->rows, work.badness, profile);
    if (!status)
        status = rank_columns(ctx, &work);
    if (!status && rows->has_gaps)
        status = leave_out_gaps(ctx, &work, centers);
    if (!status)
        *out = handle_retain(profile);
    return status;
}

spectral_status spectral_profile_points(spectral_context *ctx, const spectral_matrix *points,
                                        const int32_t *labels, int64_t count,
                                        const spectral_options *options, spectral_profile **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, points, labels);
    return status ? status
                  : profile_rows(ctx, (profiling){points, .labels = labels}, count, options, out);
}

spectral_status spectral_profile_texts(spectral_context *ctx, const spectral_texts *texts,
                                       const int32_t *labels, int64_t count,
                                       const spectral_options *options, spectral_profile **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, texts, labels);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *counts = NULL;
    OWNED spectral_matrix *weights = NULL;
    OWNED spectral_vectorizer *vectorizer = NULL;
    spectral_options derived = options_derive(options);
    /* Here a term must be common in its cluster, so rarity counts for less than in clustering. */
    option_suggest(&derived, SPECTRAL_OPT_WEIGHTING, SPECTRAL_WEIGHTING_TFIDF);
    stage_begin(ctx, "profile");
    status = check_labels(ctx, labels, texts->count, count);
    if (!status)
        status = vectorizer_fit(ctx, texts, &derived, &counts, &vectorizer);
    if (status)
        return status;
    if (counts->columns == 0)
        return fail(ctx, SPECTRAL_ERR_DATA, "no document has a term");
    term_filter terms;
    status = term_filter_create(&scratch, texts, vectorizer, counts, labels, count, &terms);
    if (!status)
        status = vectorizer_weigh(ctx, vectorizer, counts, SPECTRAL_FLOAT32, &weights);
    if (status)
        return status;
    return profile_rows(ctx, (profiling){weights, labels, .terms = &terms}, count, options, out);
}

/* A vertex is typical by its weight to its own cluster. */
typedef struct pulling {
    const spectral_graph *graph;
    const int32_t *labels;
    double *badness;
} pulling;

static void pull_by_edges(void *job, int64_t begin, int64_t end, int worker)
{
    const pulling *work = job;
    const sparse_rows *edges = &work->graph->edges;
    (void)worker;
    for (int64_t vertex = begin; vertex < end; vertex++) {
        work->badness[vertex] = 0;
        for (int64_t entry = edges->start[vertex]; entry < edges->start[vertex + 1]; entry++)
            if (work->labels[edges->column[entry]] == work->labels[vertex])
                work->badness[vertex] -= sparse_value(edges, entry);
    }
}

/* One product serves as many clusters as a block is wide. */
static spectral_status pull_by_products(spectral_context *ctx, const pulling *work, int64_t count)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_graph *graph = work->graph;
    const int32_t *labels = work->labels;
    double *badness = work->badness;
    block member = block_allocate(&scratch, graph->n, 1, SPECTRAL_FLOAT64);
    block pull = block_allocate(&scratch, graph->n, 1, SPECTRAL_FLOAT64);
    if (!member.values || !pull.values)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t first = 0; first < count; first += member.width) {
        for (int64_t vertex = 0; vertex < graph->n; vertex++)
            for (int64_t j = 0; j < member.width; j++)
                ((double *)block_row(&member, vertex))[j] = labels[vertex] == first + j;
        spectral_status status = graph_multiply(ctx, graph, &member, &pull);
        if (status)
            return status;
        for (int64_t vertex = 0; vertex < graph->n; vertex++)
            if (labels[vertex] >= first && labels[vertex] < first + member.width)
                badness[vertex] = -((double *)block_row(&pull, vertex))[labels[vertex] - first];
    }
    return SPECTRAL_OK;
}

spectral_status spectral_profile_graph(spectral_context *ctx, const spectral_graph *graph,
                                       const int32_t *labels, int64_t count,
                                       const spectral_options *options, spectral_profile **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, graph, labels);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_profile *profile = NULL;
    if ((status = profile_create(ctx, labels, graph->n, count, options, &profile)))
        return status;
    double *badness = pool_array(&scratch, graph->n, sizeof *badness);
    if (!badness)
        return SPECTRAL_ERR_MEMORY;
    pulling work = {graph, labels, badness};
    status = graph->edges.start
                 ? parallel_for(ctx, graph->n, graph->row_nanos, pull_by_edges, &work)
                 : pull_by_products(ctx, &work, count);
    if (!status)
        status = rank_rows(ctx, labels, graph->n, badness, profile);
    if (!status)
        *out = handle_retain(profile);
    return status;
}

void spectral_profile_free(spectral_profile *profile)
{
    handle_release(profile);
}

int64_t spectral_profile_size(const spectral_profile *profile, int64_t cluster)
{
    if (cluster < 0 || cluster >= profile->count)
        return 0;
    return profile->starts[cluster + 1] - profile->starts[cluster];
}

const spectral_matrix *spectral_profile_centers(const spectral_profile *profile)
{
    return profile->centers;
}

double spectral_profile_overall(const spectral_profile *profile, int64_t column)
{
    bool exists = profile->centers && column >= 0 && column < profile->centers->columns;
    return exists ? profile->overall[column] : NAN;
}

static ranked telling_column(const spectral_profile *profile, int64_t cluster, int64_t rank)
{
    if (cluster < 0 || cluster >= profile->count || rank < 0 || rank >= profile->column_length)
        return (ranked){NAN, -1};
    return profile->columns[cluster * profile->column_length + rank];
}

int64_t spectral_profile_column(const spectral_profile *profile, int64_t cluster, int64_t rank)
{
    return telling_column(profile, cluster, rank).index;
}

double spectral_profile_contrast(const spectral_profile *profile, int64_t cluster, int64_t rank)
{
    return telling_column(profile, cluster, rank).key;
}

int64_t spectral_profile_row(const spectral_profile *profile, int64_t cluster, int64_t rank)
{
    if (rank < 0 || rank >= profile->row_length || rank >= spectral_profile_size(profile, cluster))
        return -1;
    return profile->rows[profile->starts[cluster] + rank].index;
}
