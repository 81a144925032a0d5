#include "core/random.h"
#include "data/matrix.h"
#include "data/texts.h"

#include <spectral/generate.h>

typedef struct sampling {
    int64_t rows;
    int64_t groups;
    uint64_t seed;
    double noise;
} sampling;

static spectral_status check_groups(spectral_context *ctx, int64_t rows, int64_t groups,
                                    int64_t least_size)
{
    if (rows > INT32_MAX)
        return fail(ctx, SPECTRAL_ERR_LIMIT, "%" PRId64 " rows are past the limit of %d", rows,
                    INT32_MAX);
    if (groups < 1 || groups > rows / least_size)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "%" PRId64 " rows cannot form %" PRId64 " groups of at least %" PRId64, rows,
                    groups, least_size);
    return SPECTRAL_OK;
}

typedef struct point_sampling {
    sampling sample;
    spectral_shape shape;
    int64_t side; /* of the least grid that has a place for each blob */
    spectral_matrix *points;
} point_sampling;

static void place_point(const point_sampling *job, int64_t group, double share, double *point)
{
    if (job->shape == SPECTRAL_SHAPE_MOONS) {
        /* Two moons are the usual pair. More are spaced farther apart, or every second one would
         * touch. */
        bool is_pair = job->sample.groups <= 2;
        point[0] += (is_pair ? 1 : 1.3) * (double)group + cos(M_PI * share);
        point[1] += group % 2 ? (is_pair ? 0.5 : 0.3) - sin(M_PI * share) : sin(M_PI * share);
    } else if (job->shape == SPECTRAL_SHAPE_RINGS) {
        point[0] += (double)(group + 1) * cos(2 * M_PI * share);
        point[1] += (double)(group + 1) * sin(2 * M_PI * share);
    } else {
        for (; group > 0; group /= job->side)
            *point++ += (double)(group % job->side);
    }
}

static void draw_points(void *job, int64_t begin, int64_t end, int worker)
{
    const point_sampling *draw = job;
    int64_t groups = draw->sample.groups;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        random_stream stream = random_open(draw->sample.seed, (uint64_t)row);
        double *point = row_values(draw->points, row);
        for (int64_t column = 0; column < draw->points->columns; column++)
            point[column] = draw->sample.noise * random_normal(&stream);
        /* Multiples of the golden ratio cover a curve evenly, however few the points. */
        int64_t rank = row / groups;
        place_point(draw, row % groups, fmod((double)rank * 0.6180339887498949, 1), point);
    }
}

spectral_status spectral_generate_points(spectral_context *ctx, spectral_shape shape, int64_t rows,
                                         int64_t columns, int64_t groups,
                                         const spectral_options *options, spectral_matrix **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out);
    if (!status)
        status = check_groups(ctx, rows, groups, 1);
    if (status)
        return status;
    if (shape < SPECTRAL_SHAPE_MOONS || shape > SPECTRAL_SHAPE_BLOBS)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "there is no shape %d", shape);
    int least = shape == SPECTRAL_SHAPE_BLOBS ? 1 : 2;
    if (columns < least)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "this shape needs %d or more columns, not %" PRId64,
                    least, columns);
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *points = NULL;
    status = matrix_allocate(ctx, rows, columns, SPECTRAL_FLOAT64, &points);
    if (status)
        return status;
    point_sampling job = {
        {rows, groups, option_seed(ctx, options), option_real(ctx, options, SPECTRAL_OPT_NOISE)},
        shape,
        (int64_t)pow((double)groups, 1 / (double)columns),
        points};
    job.side += pow((double)job.side, (double)columns) < (double)groups;
    status = parallel_for(ctx, rows, 30.0 * (double)(columns + 1), draw_points, &job);
    if (!status)
        status = matrix_inspect(ctx, points, false);
    if (status)
        return status;
    options_warn_unused(ctx, options, TOPIC(GENERATE));
    *out = handle_retain(points);
    return SPECTRAL_OK;
}

typedef struct edge_sampling {
    sampling sample;
    double mixing;
    int32_t *ends;
} edge_sampling;

/* Any of `count` numbers but `own`. */
static int64_t draw_other(random_stream *stream, int64_t count, int64_t own)
{
    int64_t other = random_below(stream, count - 1);
    return other + (other >= own);
}

static void draw_edges(void *job, int64_t begin, int64_t end, int worker)
{
    const edge_sampling *draw = job;
    int64_t groups = draw->sample.groups;
    (void)worker;
    for (int64_t edge = begin; edge < end; edge++) {
        random_stream stream = random_open(draw->sample.seed, (uint64_t)edge);
        int64_t source = edge % draw->sample.rows;
        bool leaves = groups > 1 && random_uniform(&stream) < draw->mixing;
        int64_t group = leaves ? draw_other(&stream, groups, source % groups) : source % groups;
        int64_t size = divide_up(draw->sample.rows - group, groups);
        int64_t rank =
            leaves ? random_below(&stream, size) : draw_other(&stream, size, source / groups);
        draw->ends[2 * edge] = (int32_t)source;
        draw->ends[2 * edge + 1] = (int32_t)(rank * groups + group);
    }
}

spectral_status spectral_generate_edges(spectral_context *ctx, int64_t vertices, int64_t edges,
                                        int64_t groups, const spectral_options *options,
                                        int32_t *ends)
{
    spectral_status status = CHECK_POINTERS(ctx, ends);
    if (!status)
        status = check_groups(ctx, vertices, groups, 2);
    if (status)
        return status;
    if (edges < 0)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the count of edges is negative: %" PRId64, edges);
    SCOPED pool scratch = scratch_open(ctx);
    edge_sampling job = {{vertices, groups, .seed = option_seed(ctx, options)},
                         option_real(ctx, options, SPECTRAL_OPT_MIXING),
                         ends};
    status = parallel_for(ctx, edges, 20, draw_edges, &job);
    if (!status)
        options_warn_unused(ctx, options, TOPIC(GENERATE));
    return status;
}

typedef struct text_sampling {
    sampling sample;
    int64_t block;
    int64_t shared; /* the last words of each block */
    double least_probability;
    int64_t *lengths;
    spectral_texts *texts; /* NULL while the documents are only measured */
} text_sampling;

/* Writes " w17", without the space at the start, and returns the new length. */
static int64_t append_word(char *text, int64_t length, int64_t word)
{
    char reversed[24];
    int count = 0;
    do
        reversed[count++] = (char)('0' + word % 10);
    while (word /= 10);
    reversed[count++] = 'w';
    if (length > 0)
        reversed[count++] = ' ';
    for (int i = 0; text && i < count; i++)
        text[length + i] = reversed[count - 1 - i];
    return length + count;
}

static int64_t draw_document(const text_sampling *job, int64_t row, char *text)
{
    random_stream stream = random_open(job->sample.seed, (uint64_t)row);
    int64_t groups = job->sample.groups;
    int64_t group = row % groups;
    /* Over a block, the power's mean is (group + 1) / (groups + 1): evenly spread among groups. */
    double power = (double)(groups - group) / (double)(group + 1);
    double least = job->least_probability;
    int64_t length = 0;
    for (int64_t i = 0; i < job->block; i++)
        if (random_uniform(&stream) <
            least + (1 - least) * pow(1 - (double)i / (double)job->block, power))
            length = append_word(text, length, group * job->block + i);
    for (int64_t i = job->block - job->shared; groups > 1 && i < job->block; i++)
        if (random_uniform(&stream) < least)
            length = append_word(text, length, draw_other(&stream, groups, group) * job->block + i);
    for (int64_t i = llround(job->sample.noise * (double)job->block); i > 0; i--)
        length = append_word(text, length, random_below(&stream, groups * job->block));
    return length;
}

static void draw_documents(void *job, int64_t begin, int64_t end, int worker)
{
    const text_sampling *draw = job;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        char *text = draw->texts ? draw->texts->bytes + draw->texts->start[row] : NULL;
        int64_t length = draw_document(draw, row, text);
        if (text)
            text[length] = '\0';
        else
            draw->lengths[row] = length + 1;
    }
}

spectral_status spectral_generate_texts(spectral_context *ctx, int64_t documents, int64_t groups,
                                        const spectral_options *options, spectral_texts **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out);
    if (!status)
        status = check_groups(ctx, documents, groups, 1);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    text_sampling job = {.sample = {documents, groups, option_seed(ctx, options),
                                    option_real(ctx, options, SPECTRAL_OPT_NOISE)},
                         .block = option_int(ctx, options, SPECTRAL_OPT_BLOCK_WORDS),
                         .least_probability = option_real(ctx, options, SPECTRAL_OPT_MINPROB),
                         .lengths = pool_array(&scratch, documents + 1, sizeof *job.lengths)};
    job.shared = llround(option_real(ctx, options, SPECTRAL_OPT_OVERLAP) * (double)job.block);
    if (!job.lengths)
        return SPECTRAL_ERR_MEMORY;
    double nanos = (double)job.block * (30 + 10 * job.sample.noise);
    OWNED spectral_texts *texts = NULL;
    status = parallel_for(ctx, documents, nanos, draw_documents, &job);
    if (!status)
        status = texts_allocate(ctx, documents,
                                counts_to_starts(job.lengths, documents) - documents, &texts);
    if (status)
        return status;
    memcpy(texts->start, job.lengths, (size_t)(documents + 1) * sizeof *texts->start);
    job.texts = texts;
    status = parallel_for(ctx, documents, nanos, draw_documents, &job);
    if (status)
        return status;
    options_warn_unused(ctx, options, TOPIC(GENERATE));
    *out = handle_retain(texts);
    return SPECTRAL_OK;
}
