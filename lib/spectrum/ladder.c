#include "spectrum/ladder.h"

/* Samples that hold nearly all of a class are too alike to show its scatter. */
static const double LARGEST_SHARE = 0.8;

static int32_t rungs_for(int64_t class_size, int64_t largest_group)
{
    int32_t rungs = 1;
    while (rungs < RUNGS && (double)rung_size(rungs) <= LARGEST_SHARE * (double)class_size &&
           (!largest_group || rung_size(rungs - 1) < largest_group))
        rungs++;
    return rungs;
}

/* Many classes share the work of showing the scatter. Small samples are cheap and far from normal.
 */
static int64_t draws_for(int64_t class_count, int64_t size)
{
    return CLAMP(2048 / class_count, 12, 64) * CLAMP(16 / size, 1, 4);
}

/* A class that holds few samples has little more to show in many. */
static int64_t class_draws(int64_t draws, int64_t class_size, int rung)
{
    return MIN(draws, 8 + 6 * class_size / rung_size(rung));
}

/* Samples of a share f of a class scatter by 1 - f of what new groups would, and the class's mean
 * is itself off by f of that. */
static void add_class(ladder *steps, int64_t class_index, int rung, int64_t class_size,
                      const double *features, int64_t draws)
{
    const int64_t width = steps->features;
    double *mean = steps->mean + (class_index * RUNGS + rung) * width;
    for (int64_t draw = 0; draw < draws; draw++)
        for (int i = 0; i < width; i++)
            mean[i] += features[draw * width + i] / (double)draws;
    double share = (double)rung_size(rung) / (double)class_size;
    if (share >= 1)
        return;
    double weight = MIN((double)(draws - 1), 8 * (1 / share - 1));
    double factor = weight * (1 + share) / (1 - share) / (double)(draws - 1);
    double *scatter = steps->scatter + rung * width * width;
    for (int64_t draw = 0; draw < draws; draw++, features += width) {
        double gap[MOST_FEATURES];
        for (int i = 0; i < width; i++)
            gap[i] = features[i] - mean[i];
        for (int i = 0; i < width; i++)
            for (int j = i; j < width; j++) /* only the upper triangle is read */
                scatter[i * width + j] += factor * (gap[i] * gap[j]);
    }
    steps->weight[rung] += weight;
}

static spectral_status climb(spectral_context *ctx, ladder *steps, int rung,
                             const group_source *source, sample_list classes)
{
    SCOPED pool scratch = scratch_open(ctx);
    const int64_t width = steps->features;
    int64_t first = steps->class_count - classes.count;
    int64_t draws = draws_for(classes.count, rung_size(rung));
    sample_list samples = sample_list_open(&scratch, classes.count * draws);
    double *features =
        pool_array(&scratch, classes.count * draws, width * (int64_t)sizeof *features);
    spectral_status status = samples.items && features ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
    for (int64_t c = 0; c < classes.count && !status; c++) {
        random_stream stream = random_open(source->seed, (uint64_t)((first + c) * RUNGS + rung));
        if (rung < steps->rungs[first + c])
            status = samples_draw(&scratch, &classes.items[c], rung_size(rung),
                                  class_draws(draws, classes.items[c].count, rung), false, &stream,
                                  &samples);
    }
    if (!status)
        status = features_find(ctx, source, samples, features);
    for (int64_t c = 0; c < classes.count && !status; c++)
        if (rung < steps->rungs[first + c]) {
            int64_t drawn = class_draws(draws, classes.items[c].count, rung);
            add_class(steps, first + c, rung, classes.items[c].count, features, drawn);
            features += drawn * width;
            status = checkpoint(ctx);
        }
    return status;
}

static spectral_status make_room(pool *owner, const ladder *old, int64_t added, int64_t width,
                                 ladder *out)
{
    out->features = width;
    int64_t known = old->class_count;
    int64_t count = out->class_count = known + added;
    out->rungs = pool_extend(owner, old->rungs, known, count, sizeof *out->rungs);
    out->mean =
        pool_extend(owner, old->mean, known, count, RUNGS * width * (int64_t)sizeof(double));
    out->scatter = pool_extend(owner, old->scatter, known ? RUNGS : 0, RUNGS,
                               width * width * (int64_t)sizeof(double));
    out->weight = pool_extend(owner, old->weight, known ? RUNGS : 0, RUNGS, sizeof(double));
    return out->rungs && out->mean && out->scatter && out->weight ? SPECTRAL_OK
                                                                  : SPECTRAL_ERR_MEMORY;
}

spectral_status ladder_join(pool *owner, const ladder *old, const ladder *added, ladder *out)
{
    const int64_t width = added->features;
    if (make_room(owner, old, added->class_count, width, out))
        return SPECTRAL_ERR_MEMORY;
    size_t count = (size_t)added->class_count;
    memcpy(out->rungs + old->class_count, added->rungs, count * sizeof *out->rungs);
    memcpy(out->mean + old->class_count * RUNGS * width, added->mean,
           count * RUNGS * (size_t)width * sizeof(double));
    for (int i = 0; i < RUNGS * width * width; i++)
        out->scatter[i] += added->scatter[i];
    for (int rung = 0; rung < RUNGS; rung++)
        out->weight[rung] += added->weight[rung];
    return SPECTRAL_OK;
}

spectral_status ladder_extend(pool *owner, const ladder *old, const group_source *source,
                              sample_list classes, int64_t largest_group, ladder *out)
{
    if (make_room(owner, old, classes.count, source->recipe.features, out))
        return SPECTRAL_ERR_MEMORY;
    for (int64_t c = 0; c < classes.count; c++)
        out->rungs[old->class_count + c] = rungs_for(classes.items[c].count, largest_group);
    spectral_status status = SPECTRAL_OK;
    for (int rung = 0; rung < RUNGS && !status; rung++)
        status = climb(owner->ctx, out, rung, source, classes);
    return status;
}

static int32_t rungs_in_use(const ladder *steps)
{
    int32_t most = 0;
    for (int64_t c = 0; c < steps->class_count; c++)
        most = MAX(most, steps->rungs[c]);
    return most;
}

/* Saves only the rungs in use, and the upper triangle of each scatter. */
void ladder_put(archive_writer *to, const ladder *steps)
{
    const int64_t width = steps->features;
    const int64_t rows = rungs_in_use(steps) * width;
    archive_put_array(to, SPECTRAL_INT32, steps->rungs, steps->class_count);
    for (int64_t c = 0; c < steps->class_count; c++)
        archive_put_array(to, SPECTRAL_FLOAT64, steps->mean + c * RUNGS * width,
                          steps->rungs[c] * width);
    for (int64_t row = 0; row < rows; row++)
        archive_put_array(to, SPECTRAL_FLOAT64, steps->scatter + row * width + row % width,
                          width - row % width);
    archive_put_array(to, SPECTRAL_FLOAT64, steps->weight, RUNGS);
}

static void get_into(archive_reader *from, handle *owner, int64_t count, double limit, double *to)
{
    const double *values = archive_get_array(from, owner, SPECTRAL_FLOAT64, count, -limit, limit);
    if (values)
        memcpy(to, values, (size_t)count * sizeof *to);
    pool_drop(values);
}

ladder ladder_get(archive_reader *from, handle *owner, int64_t class_count, int64_t width)
{
    ladder steps = {.class_count = class_count, .features = width};
    steps.rungs = archive_get_array(from, owner, SPECTRAL_INT32, class_count, 1, RUNGS);
    if (from->status)
        return steps;
    steps.mean = pool_zeros(&owner->pool, class_count * RUNGS * width, sizeof *steps.mean);
    steps.scatter = pool_zeros(&owner->pool, RUNGS * width * width, sizeof *steps.scatter);
    if (!steps.mean || !steps.scatter) {
        from->status = SPECTRAL_ERR_MEMORY;
        return steps;
    }
    const bool packed = from->version >= 2; /* format 1 has both arrays in full */
    for (int64_t c = 0; c < class_count; c++)
        get_into(from, owner, (packed ? steps.rungs[c] : RUNGS) * width, 1e50,
                 steps.mean + c * RUNGS * width);
    const int64_t rows = (packed ? rungs_in_use(&steps) : RUNGS) * width;
    for (int64_t row = 0; row < rows; row++) {
        const int64_t skipped = packed ? row % width : 0;
        get_into(from, owner, width - skipped, 1e120, steps.scatter + row * width + skipped);
    }
    steps.weight = archive_get_array(from, owner, SPECTRAL_FLOAT64, RUNGS, 0, 1e15);
    return steps;
}
