/* Telling meshes from well-mixed graphs, by how fast the ball around a vertex grows. */
#include "graph/mesh.h"

#include "core/random.h"
#include "graph/rows.h"

enum { MOST_STEPS = 1 << 18, LEAPS_FROM = 64, CLIQUE_SAMPLE = 256 };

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

/* Any ball slows down as it fills its component, so look at a hop well before that. */
static int64_t telling_hop(const int32_t *size, int64_t hops)
{
    int64_t hop = 1;
    while (size[hop] < size[hops] / 3)
        hop++;
    return hop;
}

bool ball_grows_slowly(const int32_t *size, int64_t hops)
{
    int64_t hop = telling_hop(size, hops);
    return size[hop] < 2 * size[hop - 1];
}

static spectral_status poll_balls(spectral_context *ctx, const spectral_graph *graph, bool may_leap,
                                  bool *mesh_like)
{
    *mesh_like = false;
    if (!graph->edges.start)
        return SPECTRAL_OK;
    SCOPED pool scratch = scratch_open(ctx);
    int64_t room = MIN(graph->n, LARGEST_BALL) + 1;
    ball around = {&graph->edges, pool_zeros(&scratch, graph->n, 1),
                   pool_array(&scratch, room, sizeof(int32_t)),
                   pool_array(&scratch, room, sizeof(int32_t))};
    if (!around.mark || !around.vertex || !around.size)
        return SPECTRAL_ERR_MEMORY;

    random_stream stream = random_open(0, 0);
    int voters = 0;
    int slow = 0;
    for (int attempt = 1; attempt <= 8 * SEEDS && voters < SEEDS; attempt++) {
        int32_t seed = (int32_t)random_below(&stream, graph->n);
        int64_t hops = grow_ball(&around, seed, (uint8_t)attempt);
        int32_t reached = around.size[hops];
        if (reached < LEAST_BALL)
            continue;
        int64_t hop = telling_hop(around.size, hops);
        voters++;
        slow += ball_grows_slowly(around.size, hops) && (may_leap || !leaps(&around, hop));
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

/* Whether the number of edges at a vertex varies by under 45% of its mean. A sparse network, which
 * is nearly a tree, grows as slowly as a mesh does, but has hubs and leaves. */
static bool is_nearly_regular(const shape_sums *sums)
{
    return sums->squares * sums->linked < 1.2 * sums->edges * sums->edges;
}

static void sum_edge_counts(const spectral_graph *graph, shape_sums *sums)
{
    for (int64_t i = 0; i < graph->n; i++) {
        double edges = (double)(graph->edges.start[i + 1] - graph->edges.start[i]);
        sums->linked += edges > 0;
        sums->edges += edges;
        sums->squares += edges * edges;
    }
}

/* Whether a sample of vertices has a clustering coefficient above the 3/4 that neighbours on a line
 * reach. The graph is then made of cliques, however slowly its balls grow. */
static bool is_made_of_cliques(const shape_sums *sums)
{
    return sums->joined > 0.78 * sums->pairs;
}

static void sum_triangles(const spectral_graph *graph, shape_sums *sums)
{
    random_stream stream = random_open(0, 1);
    for (int draw = 0; graph->n > 0 && draw < CLIQUE_SAMPLE; draw++) {
        graph_row own = sparse_row(&graph->edges, random_below(&stream, graph->n));
        if (own.count < 2)
            continue;
        graph_row other = sparse_row(&graph->edges, own.column[random_below(&stream, own.count)]);
        int64_t common = 0;
        for (int64_t i = 0, j = 0; i < own.count && j < other.count;) {
            int32_t a = own.column[i];
            int32_t b = other.column[j];
            common += a == b;
            i += a <= b;
            j += b <= a;
        }
        sums->joined += (double)common / (double)(own.count - 1);
        sums->pairs += other.count > 0;
    }
}

shape_sums measure_shape(const spectral_graph *graph)
{
    shape_sums sums = {0};
    sum_edge_counts(graph, &sums);
    sum_triangles(graph, &sums);
    return sums;
}

bool may_be_mesh(shape_sums sums)
{
    return is_nearly_regular(&sums) && !is_made_of_cliques(&sums);
}

spectral_status graph_find_kind(spectral_context *ctx, const spectral_graph *graph,
                                graph_kind *kind)
{
    bool mesh_like = graph->geometry || !graph->edges.start;
    spectral_status status = SPECTRAL_OK;
    if (!mesh_like && (graph->similarity.kind || may_be_mesh(measure_shape(graph))))
        status = graph_is_mesh_like(ctx, graph, &mesh_like);
    *kind = graph->form->id == SPECTRAL_FORM_FACTORED ? KIND_DOCUMENTS
            : mesh_like                               ? KIND_MESH
                                                      : KIND_NETWORK;
    return status;
}
