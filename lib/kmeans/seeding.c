/* k-means++: each new centre is a row, drawn by its weight times its squared distance to the
 * centres so far. One pass over the rows measures a batch of draws. */
#include "kmeans/steps.h"

enum { BLOCK_TILES = 8, BLOCK_ROWS = BLOCK_TILES * TILE_ROWS, MOST_DRAWS = 16 };

typedef struct seeding {
    const row_space *space;
    const center_set *measured;
    int64_t blocks;
    int64_t stride; /* the rows, padded to whole tiles */
    double *weights;
    /* The distances to the nearest centre, 0 in the padding, and each block's weighted sum of them:
     * first as they are, then as each draw would leave them. */
    double *gaps[1 + MOST_DRAWS];
    double *sums[1 + MOST_DRAWS];
    bool taken[1 + MOST_DRAWS];
} seeding;

static int64_t block_end(const seeding *seeds, int64_t block)
{
    return MIN((block + 1) * BLOCK_TILES, seeds->space->tiles);
}

/* Lowers a block of the list `to` to the list `limit`. */
static void cap_block(const seeding *seeds, int64_t block, int64_t to, int64_t limit)
{
    int64_t first = block * BLOCK_ROWS;
    seeds->sums[to][block] = tile_kernels_for(seeds->space->ctx)
                                 ->cap(seeds->gaps[to] + first, seeds->gaps[limit] + first,
                                       seeds->weights ? seeds->weights + first : NULL,
                                       block_end(seeds, block) * TILE_ROWS - first);
}

static void start_blocks(void *job, int64_t begin, int64_t end, int worker)
{
    const seeding *seeds = job;
    const row_space *space = seeds->space;
    void *workspace = space_workspace(space, begin, worker);
    for (int64_t block = begin; block < end; block++) {
        for (int64_t tile = block * BLOCK_TILES; tile < block_end(seeds, block); tile++) {
            tile_ranking ranking;
            space_rank_tile(space, seeds->measured, tile, workspace, &ranking);
            for (int64_t i = 0; i < TILE_ROWS; i++)
                seeds->gaps[0][tile * TILE_ROWS + i] =
                    i < space_tile_rows(space, tile) ? ranking.nearest[i] : 0;
        }
        cap_block(seeds, block, 0, 0);
    }
}

static void measure_blocks(void *job, int64_t begin, int64_t end, int worker)
{
    const seeding *seeds = job;
    void *workspace = space_workspace(seeds->space, begin, worker);
    for (int64_t block = begin; block < end; block++) {
        for (int64_t tile = block * BLOCK_TILES; tile < block_end(seeds, block); tile++)
            space_measure(seeds->space, seeds->measured, tile, workspace,
                          seeds->gaps[1] + tile * TILE_ROWS, seeds->stride);
        for (int64_t draw = 1; draw <= seeds->measured->count; draw++)
            cap_block(seeds, block, draw, 0);
    }
}

static void take_blocks(void *job, int64_t begin, int64_t end, int worker)
{
    const seeding *seeds = job;
    (void)worker;
    for (int64_t block = begin; block < end; block++)
        for (int64_t draw = 1; draw <= seeds->measured->count; draw++)
            if (seeds->taken[draw])
                cap_block(seeds, block, 0, draw);
}

static double potential(const seeding *seeds, int64_t list)
{
    double total = 0;
    for (int64_t block = 0; block < seeds->blocks; block++)
        total += seeds->sums[list][block];
    return total;
}

/* The item at which the running sum of chances, times weights if any, passes `*left`, or the last
 * with a chance. `*left` becomes what remains within that item. */
static int64_t find_share(const double *chances, const double *weights, int64_t count, double *left)
{
    int64_t found = 0;
    for (int64_t i = 0; i < count; i++) {
        double chance = chances[i] * (weights ? weights[i] : 1);
        found = chance > 0 ? i : found;
        if (*left < chance)
            break;
        *left -= chance;
    }
    return found;
}

static int64_t draw_first_row(const spectral_matrix *points, random_stream *random)
{
    if (!points->weights)
        return random_below(random, points->rows);
    double mass = 0;
    for (int64_t row = 0; row < points->rows; row++)
        mass += points->weights[row];
    double left = mass * random_uniform(random);
    return find_share(points->weights, NULL, points->rows, &left);
}

static int64_t draw_row(const seeding *seeds, double total, random_stream *random)
{
    double left = total * random_uniform(random);
    int64_t block = find_share(seeds->sums[0], NULL, seeds->blocks, &left);
    int64_t first = block * BLOCK_ROWS;
    return first + find_share(seeds->gaps[0] + first,
                              seeds->weights ? seeds->weights + first : NULL,
                              block_end(seeds, block) * TILE_ROWS - first, &left);
}

static void take_best(seeding *seeds)
{
    int64_t best = 1;
    double least = INFINITY;
    for (int64_t draw = 1; draw <= seeds->measured->count; draw++) {
        double total = potential(seeds, draw);
        best = total < least ? draw : best;
        least = MIN(least, total);
    }
    seeds->taken[best] = true;
}

/* A draw stands with the share of its chance that the batch's earlier centres leave it, which makes
 * the batch the same as one draw after another. */
static void take_by_rejection(seeding *seeds, const int64_t *rows, random_stream *random)
{
    for (int64_t draw = 1; draw <= seeds->measured->count; draw++) {
        int64_t row = rows[draw - 1];
        double gap = seeds->gaps[0][row];
        for (int64_t earlier = 1; earlier < draw; earlier++)
            if (seeds->taken[earlier])
                gap = MIN(gap, seeds->gaps[earlier][row]);
        seeds->taken[draw] = draw == 1 || random_uniform(random) * seeds->gaps[0][row] < gap;
    }
}

static spectral_status seeding_open(pool *owner, const center_set *centers, int64_t draws,
                                    seeding *seeds)
{
    const row_space *space = seeds->space;
    const spectral_matrix *points = space->points;
    seeds->blocks = divide_up(space->tiles, BLOCK_TILES);
    /* The extra cache line keeps the lists out of each other's cache sets. */
    seeds->stride = space->tiles * TILE_ROWS + 8;
    double *gaps = pool_zeros(owner, (1 + draws) * seeds->stride, sizeof *gaps);
    double *sums = pool_array(owner, (1 + draws) * seeds->blocks, sizeof *sums);
    if (!gaps || !sums)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t list = 0; list <= draws; list++) {
        seeds->gaps[list] = gaps + list * seeds->stride;
        seeds->sums[list] = sums + list * seeds->blocks;
    }
    if (points->weights) {
        if (!(seeds->weights = pool_zeros(owner, seeds->stride, sizeof *seeds->weights)))
            return SPECTRAL_ERR_MEMORY;
        memcpy(seeds->weights, points->weights, (size_t)points->rows * sizeof *seeds->weights);
    }
    seeds->measured = centers;
    return parallel_for(space->ctx, seeds->blocks,
                        BLOCK_TILES * space_tile_nanos(space, centers->count), start_blocks, seeds);
}

/* Draws `drawn->count` rows, and adds one or more of them to the centres. */
static spectral_status add_centers(seeding *seeds, center_set *drawn, double total, bool greedy,
                                   random_stream *random, center_set *centers)
{
    const row_space *space = seeds->space;
    int64_t rows[MOST_DRAWS] = {0};
    for (int64_t draw = 0; draw < drawn->count; draw++) {
        rows[draw] = draw_row(seeds, total, random);
        space_read_row(space, rows[draw], center_at(space, drawn, draw));
    }
    seeds->measured = drawn;
    spectral_status status = centers_prepare(space, drawn);
    if (!status)
        status = parallel_for(space->ctx, seeds->blocks,
                              BLOCK_TILES * space_tile_nanos(space, drawn->count), measure_blocks,
                              seeds);
    if (status)
        return status;

    memset(seeds->taken, 0, sizeof seeds->taken);
    if (greedy)
        take_best(seeds);
    else
        take_by_rejection(seeds, rows, random);
    for (int64_t draw = 0; draw < drawn->count; draw++)
        if (seeds->taken[1 + draw])
            space_read_row(space, rows[draw], center_at(space, centers, centers->count++));
    return parallel_for(space->ctx, seeds->blocks, 0.2 * BLOCK_ROWS * (greedy ? 1 : MOST_DRAWS),
                        take_blocks, seeds);
}

spectral_status seed_centers(const row_space *space, int64_t wanted, bool greedy,
                             random_stream *random, center_set *centers)
{
    SCOPED pool scratch = scratch_open(space->ctx);
    spectral_status status = SPECTRAL_OK;
    if (centers->count == 0) {
        centers->count = 1;
        space_read_row(space, draw_first_row(space->points, random), centers->values);
        status = centers_prepare(space, centers);
    }
    if (status || centers->count >= wanted)
        return status;

    int64_t draws = greedy ? 2 + (int64_t)log((double)wanted) : wanted - centers->count;
    draws = MIN(draws, MOST_DRAWS);
    seeding seeds = {.space = space};
    center_set drawn;
    status = centers_allocate(&scratch, space, draws, &drawn);
    if (!status)
        status = seeding_open(&scratch, centers, draws, &seeds);
    if (status)
        return status;
    while (centers->count < wanted) {
        double total = potential(&seeds, 0);
        if (total == 0)
            break;
        drawn.count = greedy ? draws : MIN(draws, wanted - centers->count);
        if ((status = add_centers(&seeds, &drawn, total, greedy, random, centers)))
            return status;
    }
    return centers_prepare(space, centers);
}

/* The first row whose running sum of weights exceeds `share` of the total. */
static int64_t row_at_share(const double *sums, int64_t rows, double share)
{
    double target = share * sums[rows - 1];
    int64_t low = 0;
    int64_t high = rows - 1;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (sums[middle] > target)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

spectral_status draw_centers(const row_space *space, int64_t wanted, random_stream *random,
                             center_set *centers)
{
    SCOPED pool scratch = scratch_open(space->ctx);
    const spectral_matrix *points = space->points;
    double *sums = NULL;
    if (points->weights) {
        sums = pool_copy(&scratch, points->weights, points->rows, sizeof *sums);
        if (!sums)
            return SPECTRAL_ERR_MEMORY;
        for (int64_t row = 1; row < points->rows; row++)
            sums[row] += sums[row - 1];
    }
    for (centers->count = 0; centers->count < wanted; centers->count++) {
        int64_t row = sums ? row_at_share(sums, points->rows, random_uniform(random))
                           : random_below(random, points->rows);
        space_read_row(space, row, center_at(space, centers, centers->count));
    }
    return centers_prepare(space, centers);
}
