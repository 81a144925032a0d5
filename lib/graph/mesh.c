/* Telling meshes from networks, by how fast the ball around a vertex grows with each hop. */
#include "graph/mesh.h"

#include "core/random.h"
#include "graph/rows.h"

enum { MOST_STEPS = 1 << 18, SUDDEN_GROWTH_FROM = 64, CLIQUE_SAMPLE = 256 };

typedef struct ball {
    const sparse_rows *edges;
    uint8_t *mark; /* the last search that reached each vertex */
    int32_t *vertex;
    int32_t *size; /* after each hop */
} ball;

/* Searches breadth first, within the budgets, and returns the number of hops. */
static int64_t grow_ball(const ball *search, int32_t seed, uint8_t stamp)
{
    int32_t reached = 1;
    int64_t hops = 0;
    int64_t steps = 0;
    search->vertex[0] = seed;
    search->mark[seed] = stamp;
    search->size[0] = 1;
    for (int32_t next = 0; next < reached && reached < LARGEST_BALL && steps < MOST_STEPS; next++) {
        hops += next == 0 || next == search->size[hops - 1];
        graph_row row = sparse_row(search->edges, search->vertex[next]);
        for (int64_t e = 0; e < row.count && reached < LARGEST_BALL; e++)
            if (search->mark[row.column[e]] != stamp) {
                search->mark[row.column[e]] = stamp;
                search->vertex[reached++] = row.column[e];
            }
        steps += row.count;
        search->size[hops] = reached;
    }
    return hops;
}

/* Whether one hop more than triples a ball that is not small. In few dimensions none does. */
static bool has_sudden_growth(const ball *search, int64_t hops)
{
    for (int64_t hop = 1; hop <= hops; hop++)
        if (search->size[hop - 1] >= SUDDEN_GROWTH_FROM &&
            search->size[hop] > 3 * search->size[hop - 1])
            return true;
    return false;
}

/* The hop at which growth is judged: the first with a third of the final size. Later, any ball
 * slows down as it fills its component. */
static int64_t hop_to_judge(const int32_t *size, int64_t hops)
{
    int64_t hop = 1;
    while (size[hop] < size[hops] / 3)
        hop++;
    return hop;
}

bool ball_grows_slowly(const int32_t *size, int64_t hops)
{
    int64_t hop = hop_to_judge(size, hops);
    return size[hop] < 2 * size[hop - 1];
}

static spectral_status vote_on_growth(spectral_context *ctx, const spectral_graph *graph,
                                      bool allows_sudden_growth, bool *mesh_like)
{
    *mesh_like = false;
    if (!graph->edges.start)
        return SPECTRAL_OK;
    SCOPED pool scratch = scratch_open(ctx);
    int64_t room = MIN(graph->n, LARGEST_BALL) + 1;
    ball search = {&graph->edges, pool_zeros(&scratch, graph->n, 1),
                   pool_array(&scratch, room, sizeof(int32_t)),
                   pool_array(&scratch, room, sizeof(int32_t))};
    if (!search.mark || !search.vertex || !search.size)
        return SPECTRAL_ERR_MEMORY;

    random_stream stream = random_open(0, 0);
    int voters = 0;
    int slow = 0;
    for (int attempt = 1; attempt <= 8 * SEEDS && voters < SEEDS; attempt++) {
        int32_t seed = (int32_t)random_below(&stream, graph->n);
        int64_t hops = grow_ball(&search, seed, (uint8_t)attempt);
        int32_t reached = search.size[hops];
        if (reached < LEAST_BALL)
            continue;
        int64_t hop = hop_to_judge(search.size, hops);
        voters++;
        slow += ball_grows_slowly(search.size, hops) &&
                (allows_sudden_growth || !has_sudden_growth(&search, hop));
    }
    *mesh_like = 2 * slow > voters;
    return SPECTRAL_OK;
}

spectral_status graph_is_mesh_like(spectral_context *ctx, const spectral_graph *graph,
                                   bool *mesh_like)
{
    return vote_on_growth(ctx, graph, true, mesh_like);
}

spectral_status graph_grows_slowly(spectral_context *ctx, const spectral_graph *graph, bool *slowly)
{
    return vote_on_growth(ctx, graph, false, slowly);
}

/* Whether the standard deviation of the vertices' edge counts is under 45% of their mean. A sparse,
 * tree-like network grows as slowly as a mesh does, but has hubs and leaves. */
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

/* Whether the sampled clustering coefficient is above 3/4, the value for nearest neighbours on a
 * line. The graph is then made of cliques, however slowly its balls grow. */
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
