#include "model/codes.h"

#include "features/storage.h"

enum { LARGEST_CODE = 127 };
static const double LARGEST_COLUMN_STEP = 1e300;

typedef struct coding {
    const spectral_matrix *values;
    const coded_matrix *coded;
    double *largest; /* a row of them for each worker */
} coding;

static void decode_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const coding *work = job;
    const spectral_matrix *values = work->values;
    const coded_matrix *coded = work->coded;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        const int8_t *codes = coded->codes + row * values->columns;
        void *to = row_values(values, row);
        for (int64_t j = 0; j < values->columns; j++)
            real_put(to, values->type, j,
                     codes[j] * (double)coded->row_steps[row] * coded->column_steps[j]);
    }
}

static spectral_status decode(spectral_context *ctx, int64_t rows, int64_t columns,
                              coded_matrix *coded)
{
    OWNED spectral_matrix *values = NULL;
    spectral_matrix range = {.type = SPECTRAL_FLOAT64};
    for (int64_t j = 0; j < columns; j++)
        range.largest = MAX(range.largest, coded->column_steps[j]);
    spectral_status status = matrix_allocate(ctx, rows, columns, narrowest_type(&range), &values);
    if (!status)
        status = parallel_for(ctx, rows, 5 + (double)columns, decode_rows,
                              &(coding){values, coded, NULL});
    if (!status)
        status = matrix_inspect(ctx, values, false);
    coded->values = handle_hold(&coded->handle, values);
    return status;
}

static void find_largest(void *job, int64_t begin, int64_t end, int worker)
{
    const coding *work = job;
    const spectral_matrix *values = work->values;
    double *largest = work->largest + worker * values->columns;
    for (int64_t row = begin; row < end; row++)
        for (int64_t j = 0; j < values->columns; j++)
            largest[j] =
                MAX(largest[j], fabs(float_or_double_at(row_values(values, row), values->type, j)));
}

static void encode_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const coding *work = job;
    const spectral_matrix *values = work->values;
    const coded_matrix *coded = work->coded;
    double *shares = work->largest + worker * values->columns;
    for (int64_t row = begin; row < end; row++) {
        double largest = FLT_MIN * LARGEST_CODE;
        matrix_read_row(values, row, SPECTRAL_FLOAT64, shares);
        for (int64_t j = 0; j < values->columns; j++) {
            shares[j] = CLAMP(shares[j] / coded->column_steps[j], -1, 1);
            largest = MAX(largest, fabs(shares[j]));
        }
        coded->row_steps[row] = (float)(largest / LARGEST_CODE);
        double stretch = LARGEST_CODE / largest;
        int8_t *codes = coded->codes + row * values->columns;
        for (int64_t j = 0; j < values->columns; j++)
            codes[j] = (int8_t)(shares[j] * stretch + copysign(0.5, shares[j]));
    }
}

spectral_status matrix_encode(spectral_context *ctx, const spectral_matrix *matrix,
                              coded_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    const int64_t columns = matrix->columns;
    OWNED coded_matrix *coded = handle_create(ctx, sizeof *coded);
    if (!coded)
        return SPECTRAL_ERR_MEMORY;
    coded->codes = pool_array(&coded->handle.pool, matrix->rows, columns);
    coded->row_steps = pool_array(&coded->handle.pool, matrix->rows, sizeof(float));
    coded->column_steps = pool_zeros(&coded->handle.pool, columns, sizeof(double));
    coding work = {matrix, coded,
                   pool_zeros(&scratch, parallel_workers(ctx) * columns, sizeof(double))};
    if (!coded->codes || !coded->row_steps || !coded->column_steps || !work.largest)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = parallel_for(ctx, matrix->rows, (double)columns, find_largest, &work);
    for (int64_t i = 0; i < parallel_workers(ctx) * columns; i++) {
        double *step = &coded->column_steps[i % columns];
        *step = CLAMP(MAX(*step, work.largest[i]), DBL_MIN, LARGEST_COLUMN_STEP);
    }
    if (!status)
        status = parallel_for(ctx, matrix->rows, 10 + 3 * (double)columns, encode_rows, &work);
    if (!status)
        status = decode(ctx, matrix->rows, columns, coded);
    if (!status)
        *out = handle_retain(coded);
    return status;
}

static void put_codes(archive_writer *to, const void *part)
{
    const coded_matrix *coded = part;
    int64_t rows = coded->values->rows;
    int64_t columns = coded->values->columns;
    archive_put_int(to, rows);
    archive_put_int(to, columns);
    archive_put_array(to, SPECTRAL_FLOAT32, coded->row_steps, rows);
    archive_put_array(to, SPECTRAL_FLOAT64, coded->column_steps, columns);
    archive_put_bytes(to, coded->codes, rows * columns);
}

static void get_codes(archive_reader *from, void *part)
{
    coded_matrix *coded = part;
    handle *owner = &coded->handle;
    int64_t rows = archive_get_int(from, 1, INT32_MAX);
    int64_t columns = archive_get_int(from, 1, INT32_MAX);
    coded->row_steps = archive_get_array(from, owner, SPECTRAL_FLOAT32, rows, 0, 1);
    coded->column_steps =
        archive_get_array(from, owner, SPECTRAL_FLOAT64, columns, 0, LARGEST_COLUMN_STEP);
    const char *codes = archive_get_bytes(from, rows * columns);
    if (!codes)
        return;
    coded->codes = pool_copy(&owner->pool, codes, rows, columns);
    from->status = coded->codes ? decode(from->ctx, rows, columns, coded) : SPECTRAL_ERR_MEMORY;
}

void coded_put(archive_writer *to, const spectral_matrix *values, const coded_matrix *coded)
{
    archive_put_handle(to, put_codes, coded);
    if (!coded)
        archive_put_matrix(to, values);
}

const spectral_matrix *coded_get(archive_reader *from, handle *owner, const coded_matrix **coded)
{
    *coded = from->version >= 2 ? archive_get_handle(from, owner, get_codes, sizeof **coded) : NULL;
    return *coded ? (*coded)->values : archive_get_matrix(from, owner);
}
