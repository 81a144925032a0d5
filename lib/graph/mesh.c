/* Telling meshes from well-mixed graphs, by how fast the ball around a vertex grows. */
#include "core/random.h"
#include "graph/rows.h"

enum { SEEDS = 9, LARGEST_BALL = 8192, MOST_STEPS = 1 << 18, LEAST_BALL = 16, LEAPS_FROM = 64 };

typedef struct ball {
    const sparse_rows *edges;
    uint8_t *mark; /* the last search that reached each vertex */
    int32_t *vertex;
    int32_t *size; /* after each hop */
} ball;

/* Searches breadth first, within the budgets, and returns the number of hops. */
static int64_t grow_ball(const ball *around, int32_t seed, uint8_t stamp)
{
    int32_t reached = 1;
    int64_t hops = 0;
    int64_t steps = 0;
    around->vertex[0] = seed;
    around->mark[seed] = stamp;
    around->size[0] = 1;
    for (int32_t next = 0; next < reached && reached < LARGEST_BALL && steps < MOST_STEPS; next++) {
        hops += next == 0 || next == around->size[hops - 1];
        graph_row row = sparse_row(around->edges, around->vertex[next]);
        for (int64_t e = 0; e < row.count && reached < LARGEST_BALL; e++)
            if (around->mark[row.column[e]] != stamp) {
                around->mark[row.column[e]] = stamp;
                around->vertex[reached++] = row.column[e];
            }
        steps += row.count;
        around->size[hops] = reached;
    }
    return hops;
}

/* In a few dimensions, no hop triples a ball that has some size. */
static bool leaps(const ball *around, int64_t hops)
{
    for (int64_t hop = 1; hop <= hops; hop++)
        if (around->size[hop - 1] >= LEAPS_FROM && around->size[hop] > 3 * around->size[hop - 1])
            return true;
    return false;
}

static spectral_status poll_balls(spectral_context *ctx, const spectral_graph *graph, bool may_leap,
                                  bool *mesh_like)
{
    *mesh_like = false;
    if (!graph->edges.start)
        return SPECTRAL_OK;
    SCOPED pool scratch = scratch_open(ctx);
    int64_t room = MIN(graph_total(graph), LARGEST_BALL) + 1;
    ball around = {&graph->edges, pool_zeros(&scratch, graph->n, 1),
                   pool_array(&scratch, room, sizeof(int32_t)),
                   pool_array(&scratch, room, sizeof(int32_t))};
    if (!around.mark || !around.vertex || !around.size)
        return SPECTRAL_ERR_MEMORY;

    random_stream stream = random_open(0, 0);
    int voters = 0;
    int slow = 0;
    for (int attempt = 1; attempt <= 8 * SEEDS && voters < SEEDS; attempt++) {
        int32_t seed = (int32_t)random_below(&stream, graph_total(graph));
        int64_t hops = graph->shard ? 0 : grow_ball(&around, seed, (uint8_t)attempt);
        spectral_status status =
            graph->shard
                ? graph->shard->calls->grow_ball(graph, seed, LARGEST_BALL, around.size, &hops)
                : SPECTRAL_OK;
        if (status)
            return status;
        int32_t reached = around.size[hops];
        if (reached < LEAST_BALL)
            continue;
        /* Any ball slows down as it fills its component, so look at a hop well before that. */
        int64_t hop = 1;
        while (around.size[hop] < reached / 3)
            hop++;
        voters++;
        slow += around.size[hop] < 2 * around.size[hop - 1] && (may_leap || !leaps(&around, hop));
    }
    *mesh_like = 2 * slow > voters;
    return SPECTRAL_OK;
}

spectral_status graph_is_mesh_like(spectral_context *ctx, const spectral_graph *graph,
                                   bool *mesh_like)
{
    return poll_balls(ctx, graph, true, mesh_like);
}

spectral_status graph_grows_slowly(spectral_context *ctx, const spectral_graph *graph, bool *slowly)
{
    return poll_balls(ctx, graph, false, slowly);
}
