/* Answers by the nearest centre. */
#include "kmeans/kmeans.h"
#include "model/answers.h"

/* From this many rows on, it pays to prepare the centres for the kernels of k-means. */
enum { BATCH_ROWS = 16 };

typedef struct labelling {
    const spectral_context *ctx;
    const spectral_cluster_model *model;
    const spectral_matrix *rows;
    spectral_prediction *result;
    double *scratch;                 /* the second distances, or a workspace for each worker */
    const spectral_matrix *products; /* the rows' with the terms' centres */
    const spectral_matrix *sums;     /* the rows' with the terms' coordinates */
} labelling;

static void label_row(const labelling *work, int64_t row, int32_t center, double nearest,
                      double second)
{
    const spectral_cluster_model *model = work->model;
    bool empty = model->by_cosine && row_is_zero(work->rows, row);
    /* For directions, the two cosines are compared, as all distances may be close to √2. */
    double cosine = 1 - nearest * nearest / 2;
    double ratio = !model->by_cosine ? nearest / second : (1 - second * second / 2) / cosine;
    bool clear = !empty && ratio < 1 && (!model->by_cosine || cosine > 1e-6);
    work->result->confidences[row] = clear ? 1 - MAX(ratio, 0) : 0;
    work->result->outliers[row] = empty || nearest > model->reach[center];
    work->result->labels[row] = model->labels[empty ? 0 : center];
}

/* The result holds each row's nearest centre and its distance so far. */
static void label_assigned(void *job, int64_t begin, int64_t end, int worker)
{
    const labelling *work = job;
    (void)worker;
    for (int64_t row = begin; row < end; row++)
        label_row(work, row, work->result->labels[row], work->result->confidences[row],
                  work->scratch[row]);
}

static void label_by_index(void *job, int64_t begin, int64_t end, int worker)
{
    const labelling *work = job;
    double *workspace = work->scratch + worker * index_workspace(work->model->index);
    for (int64_t row = begin; row < end; row++) {
        nearest_references found;
        index_search(work->ctx, work->model->index, work->rows, row, 2, workspace, &found);
        label_row(work, row, found.reference[0], found.distance[0],
                  found.count > 1 ? found.distance[1] : INFINITY);
    }
}

spectral_status answer_by_centers(spectral_context *ctx, const spectral_cluster_model *model,
                                  const spectral_matrix *rows, spectral_prediction *result)
{
    SCOPED pool scratch = scratch_open(ctx);
    bool is_batch = rows->rows >= BATCH_ROWS;
    int64_t size = is_batch ? rows->rows : parallel_workers(ctx) * index_workspace(model->index);
    labelling work = {ctx, model, rows, result,
                      .scratch = pool_array(&scratch, size, sizeof(double))};
    if (!work.scratch)
        return SPECTRAL_ERR_MEMORY;
    if (!is_batch)
        return parallel_for(ctx, rows->rows, index_search_nanos(model->index), label_by_index,
                            &work);
    spectral_status status = kmeans_assign(ctx, rows, model->references, false, result->labels,
                                           result->confidences, work.scratch);
    return status ? status : parallel_for(ctx, rows->rows, 20, label_assigned, &work);
}

static void label_products(void *job, int64_t begin, int64_t end, int worker)
{
    const labelling *work = job;
    const spectral_cluster_model *model = work->model;
    const int64_t dimensions = model_dimensions(model);
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        const void *products = row_values(work->products, row);
        int32_t center = 0;
        double nearest = INFINITY;
        double second = INFINITY;
        for (int32_t c = 0; c < work->products->columns; c++) {
            double square =
                1 + model->squares[c] - 2 * float_or_double_at(products, work->products->type, c);
            center = square < nearest ? c : center;
            second = MIN(second, MAX(nearest, square));
            nearest = MIN(nearest, square);
        }
        label_row(work, row, center, sqrt(MAX(nearest, 0)), sqrt(MAX(second, 0)));
        if (!work->sums)
            continue;
        const void *sums = row_values(work->sums, row);
        double *coordinates = row_values(work->result->embedding, row);
        convert_reals(coordinates, SPECTRAL_FLOAT64, sums, work->sums->type, dimensions);
        finish_coordinates(model, float_or_double_at(sums, work->sums->type, dimensions), false,
                           coordinates);
    }
}

/* The product is taken in the type of the terms. */
static spectral_status multiply_terms(spectral_context *ctx, const spectral_matrix *rows,
                                      const spectral_matrix *terms, spectral_matrix **out)
{
    if (rows->type == terms->type)
        return project_rows(ctx, rows, terms, out);
    OWNED spectral_matrix *converted = NULL;
    spectral_status status =
        matrix_select_rows(ctx, rows, NULL, rows->rows, terms->type, &converted);
    return status ? status : project_rows(ctx, converted, terms, out);
}

spectral_status answer_by_terms(spectral_context *ctx, const spectral_cluster_model *model,
                                const spectral_matrix *rows, spectral_prediction *result)
{
    OWNED spectral_matrix *products = NULL;
    OWNED spectral_matrix *sums = NULL;
    spectral_status status = multiply_terms(ctx, rows, model->references, &products);
    if (!status && result->embedding)
        status = multiply_terms(ctx, rows, model->coordinates, &sums);
    if (status)
        return status;
    labelling work = {ctx, model, rows, result, .products = products, .sums = sums};
    double nanos = 20 + 2 * (double)(reference_count(model) + model_dimensions(model));
    return parallel_for(ctx, rows->rows, nanos, label_products, &work);
}
