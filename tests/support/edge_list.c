#include "support/edge_list.h"

edge_list edges_open(int64_t vertices, int64_t most_edges)
{
    return (edge_list){vertices, 0, test_array(2 * most_edges, sizeof(int32_t)),
                       test_array(most_edges, sizeof(double))};
}

void edges_add(edge_list *edges, int64_t a, int64_t b, double weight)
{
    edges->ends[2 * edges->count] = (int32_t)a;
    edges->ends[2 * edges->count + 1] = (int32_t)b;
    edges->weights[edges->count++] = weight;
}

void edges_add_path(edge_list *edges, int64_t first, int64_t length)
{
    for (int64_t i = first + 1; i < first + length; i++)
        edges_add(edges, i - 1, i, 1);
}

void edges_add_ring(edge_list *edges, int64_t first, int64_t length)
{
    edges_add_path(edges, first, length);
    edges_add(edges, first + length - 1, first, 1);
}

void edges_add_clique(edge_list *edges, int64_t first, int64_t size)
{
    for (int64_t i = first; i < first + size; i++)
        for (int64_t j = first; j < i; j++)
            edges_add(edges, i, j, 1);
}

edge_list edges_of_torus(int64_t side)
{
    edge_list edges = edges_open(side * side, 2 * side * side);
    for (int64_t row = 0; row < side; row++)
        edges_add_ring(&edges, row * side, side);
    for (int64_t i = 0; i < side * side; i++)
        edges_add(&edges, i, (i + side) % (side * side), 1);
    return edges;
}

edge_list edges_of_communities(int64_t vertices, int64_t communities, int64_t degree, double mixing)
{
    edge_list edges = edges_open(vertices, vertices * degree);
    for (int64_t i = 1; i < vertices; i++)
        edges_add(&edges, i, i < communities ? i - 1 : i - communities, 1);
    for (int64_t e = 0; e < vertices * (degree - 2) / 2; e++) {
        int64_t a = e % vertices;
        int64_t b = (int64_t)(uniform() * (double)vertices);
        if (uniform() >= mixing)
            b = (b - b % communities + a % communities) % (vertices - vertices % communities);
        edges_add(&edges, a, b, 1);
    }
    return edges;
}

spectral_graph *edges_to_graph(const edge_list *edges)
{
    spectral_graph *graph = NULL;
    assert_ok(spectral_graph_from_edges(ctx, edges->vertices, edges->count, SPECTRAL_INT32,
                                        edges->ends, edges->ends + 1, 2, edges->weights, options,
                                        &graph));
    return keep(graph, spectral_graph_free);
}

spectral_laplacian *edges_to_laplacian(const edge_list *edges)
{
    spectral_laplacian *laplacian = NULL;
    assert_ok(spectral_laplacian_create(ctx, edges_to_graph(edges), options, &laplacian));
    return keep(laplacian, spectral_laplacian_free);
}
