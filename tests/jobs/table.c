#include "jobs/steps.h"

/* Rows by size, for jobs of each cost. A build that shares even small loops needs fewer. */
#ifdef SPECTRAL_EAGER_THREADS
#define ROWS(small, medium, large)            \
    {                                         \
        small, (small) + (medium) / 16, large \
    }
#else
#define ROWS(small, medium, large) \
    {                              \
        small, medium, large       \
    }
#endif
static const int64_t light[] = ROWS(90, 60000, 5000000);
static const int64_t linear[] = ROWS(90, 12000, 1000000);
static const int64_t heavy[] = ROWS(60, 4000, 200000);
static const int64_t levels[] = ROWS(600, 6000, 300000);
static const int64_t quadratic[] = ROWS(60, 1200, 10000);
static const int64_t cubic[] = ROWS(60, 600, 4000);
static const int64_t collections[] = ROWS(18, 200, 5000);
static const int64_t tuned[] = ROWS(24, 200, 20000);

#define NETWORK edges, graph_from_edges
#define MESH plane, graph_from_points
#define FULL similarities, graph_from_matrix
#define KEPT "keep-model=yes"
#define REFITTED "stability=yes refits=1 keep-layout=yes layout-rows=50"
#define LEVELS "keep-hierarchy=yes"

/* clang-format off */
const job jobs[] = {
    {"generate", linear, {0}, {plane, documents, edges}, ""},
    {"matrices", light, {cloud}, {copy_matrices}, ""},
    {"vectorize", heavy, {documents}, {copy_texts, fit_vectorizer, save_vectorizer}, "word-ngrams=2 min-documents=2"},
    {"file", heavy, {documents, fit_vectorizer, save_vectorizer}, {through_a_file}, "word-ngrams=2"},

    {"table from Arrow", light, {0}, {import_arrow}, ""},
    {"table of plain columns", heavy, {0}, {mixed_table, match_table}, ""},
    {"bad tables", linear, {0}, {refuse_bad_tables}, ""},
    {"table with a column of classes", linear, {0}, {group_by_column}, ""},
    {"table encoded", linear, {mixed_table}, {encode_table}, ""},
    {"table clustered", heavy, {mixed_table}, {cluster_data, profile}, KEPT},
    {"table embedded", tuned, {mixed_table}, {embed, lay_out}, ""},

    {"features of a table", linear, {ragged_table}, {make_features}, ""},
    {"features with weights of 0", heavy, {ragged_table, weigh_some_zero}, {make_features}, ""},
    {"features of counts", heavy, {gene_counts}, {make_features}, ""},
    {"features of term counts", heavy, {term_counts}, {make_features}, ""},
    {"features of directions", linear, {cloud}, {make_features}, "similarity=cosine"},
    {"features of texts", heavy, {documents}, {make_features}, ""},

    {"neighbors tree", linear, {plane}, {list_neighbors, find_within, find_for_queries}, ""},
    {"neighbors tiles", quadratic, {wide_cloud}, {list_neighbors, find_within, find_for_queries}, "search=exact"},
    {"neighbors approximate", levels, {wide_cloud}, {list_neighbors, find_for_queries}, "search=approximate recall=0.5"},
    {"neighbors sparse", quadratic, {term_rows}, {list_neighbors, find_within, find_for_queries}, ""},

    {"graph of lists", linear, {plane, list_neighbors}, {copy_neighbors, graph_from_neighbors}, ""},
    {"graph of edges", linear, {edges}, {graph_from_edges, inspect_graph, export_graph, take_subgraph}, ""},
    {"graph of ids", linear, {edges}, {graph_from_ids, take_subgraph}, ""},
    {"graph of a sparse matrix", linear, {NETWORK, export_graph}, {graph_from_matrix, sparsify}, ""},
    {"graph of a dense matrix", quadratic, {similarities}, {graph_from_matrix, inspect_graph, take_subgraph, sparsify}, ""},
    {"graph of distances", quadratic, {distances}, {graph_from_matrix}, "distances=yes"},
    {"graph local", linear, {plane}, {graph_from_points}, "similarity=local"},
    {"graph adaptive", linear, {plane}, {graph_from_points, inspect_graph, take_subgraph, export_graph}, ""},
    {"graph mutual", linear, {plane}, {graph_from_points}, "graph=mutual connect=yes"},
    {"graph epsilon", linear, {plane}, {graph_from_points}, "graph=epsilon"},
    {"graph dense", quadratic, {cloud}, {graph_from_points, export_graph}, "graph=full graph-form=dense"},
    {"graph implicit", quadratic, {cloud}, {graph_from_points, inspect_graph, take_subgraph, export_graph}, "graph=full graph-form=implicit"},
    {"graph factored", quadratic, {term_rows}, {graph_from_points, inspect_graph, take_subgraph, sparsify}, "graph=full graph-form=factored"},
    {"graph of correlations", quadratic, {wide_cloud}, {graph_from_points}, "similarity=correlation"},

    {"laplacian", linear, {NETWORK}, {make_laplacian, apply_laplacian, export_laplacian}, "laplacian=random-walk"},
    {"laplacian dense", quadratic, {FULL}, {make_laplacian, apply_laplacian, export_laplacian}, "laplacian=regularized"},
    {"eigenpairs dense", cubic, {FULL, make_laplacian}, {eigenpairs}, "solver=dense"},
    {"eigenpairs by LAPACK", cubic, {FULL, make_laplacian}, {eigenpairs, all_eigenvalues}, "solver=lapack"},
    {"eigenpairs filtered", linear, {NETWORK, make_laplacian}, {eigenpairs}, "solver=filtered"},
    {"eigenpairs lobpcg", heavy, {NETWORK, make_laplacian}, {eigenpairs}, "solver=lobpcg"},
    {"eigenpairs multilevel", levels, {MESH, make_laplacian}, {eigenpairs}, "solver=multilevel"},
    {"eigenpairs of a matrix", heavy, {NETWORK, make_laplacian, export_laplacian}, {operator_of_matrix, eigenpairs}, ""},
    {"eigenpairs of an operator", heavy, {0}, {own_operator, eigenpairs}, "solver=lobpcg"},
    {"eigenvalues", cubic, {NETWORK, make_laplacian}, {all_eigenvalues}, ""},

    {"k-means", linear, {cloud}, {fit_kmeans}, ""},
    {"k-means of bytes with weights of 0", heavy, {byte_cloud}, {weigh_some_zero, fit_kmeans}, ""},
    {"k-means many", heavy, {wide_cloud}, {fit_many_means}, ""},
    {"k-means textbook", linear, {cloud}, {fit_kmeans}, "seeding=random restarts=2 center-shift=1e-4"},
    {"k-means sparse", heavy, {term_rows}, {fit_kmeans, assign_kmeans}, "spherical=yes"},
    {"k-means assignment", light, {cloud, fit_kmeans}, {assign_kmeans}, ""},
    {"k-means of given centres", heavy, {cloud, fit_kmeans}, {take_centers, assign_kmeans}, "spherical=yes"},
    {"linkage", quadratic, {wide_cloud}, {link_rows}, ""},
    {"linkage of distances", quadratic, {distances}, {link_rows}, "linkage-distance=given"},
    {"scores", light, {0}, {score_labels}, ""},
    {"silhouette", quadratic, {cloud}, {silhouette}, ""},

    {"cluster plane", linear, {plane}, {cluster_data, renumber, save_cluster_model}, KEPT " scores=yes keep-embedding=yes keep-graph=yes"},
    {"cluster wide", heavy, {wide_cloud}, {choose_count, profile}, "each-count=yes max-clusters=5"},
    {"cluster weighted", heavy, {cloud, copy_matrices}, {cluster_data}, KEPT " scaling=standard assign=qr"},
    {"cluster sparse", heavy, {term_rows}, {choose_count, profile}, ""},
    {"cluster texts", heavy, {documents}, {cluster_data, save_cluster_model, profile}, KEPT},
    {"cluster graph", linear, {NETWORK}, {choose_count, profile}, "scores=yes"},
    {"cluster levels of points", linear, {plane}, {choose_count, cut_levels}, LEVELS " resolution=3"},
    {"cluster levels of a graph", heavy, {NETWORK}, {cluster_data, cut_levels}, LEVELS},
    {"cluster levels of texts", heavy, {documents}, {cluster_data, cut_coarsely}, LEVELS},
    {"cluster by stages", heavy, {plane}, {graph_from_points, cluster_graph}, ""},
    {"cluster a full graph", quadratic, {FULL}, {choose_count}, "tolerance=1e-8"},
    {"cut a shared hierarchy", linear, {plane, cluster_data}, {cut_levels}, LEVELS},
    {"cluster distances", quadratic, {distances}, {cluster_distances}, ""},
    {"cluster preset", quadratic, {documents}, {cluster_data}, "preset=nsc.ursvd svd=8"},
    {"cluster kernel", heavy, {NETWORK}, {cluster_data}, "kernel=pagerank"},
    {"cluster k-means", linear, {cloud}, {choose_count}, KEPT " method=kmeans max-clusters=5"},
    {"cluster kasp", heavy, {cloud}, {cluster_data}, KEPT " method=kasp"},
    {"cluster nystrom", heavy, {cloud}, {cluster_data}, KEPT " method=nystrom"},
    {"cluster chunked", quadratic, {cloud}, {cluster_data}, KEPT " method=chunked chunk-size=500 kept-rows=40"},
    {"stream of points", heavy, {cloud}, {feed_stream}, "kept-rows=30"},
    {"stream of texts", heavy, {documents}, {feed_stream}, ""},
    {"stream saved", quadratic, {ragged_table}, {save_stream}, "kept-rows=30"},
    {"stream by spectra", quadratic, {documents}, {feed_stream}, "matching=clssal"},
    {"cluster single", quadratic, {cloud}, {cluster_data}, "method=single"},
    {"cluster ward", quadratic, {cloud}, {choose_count}, KEPT " keep-training-rows=yes method=ward"},
    {"embed points", heavy, {plane}, {embed}, ""},
    {"embed texts", heavy, {documents}, {embed}, ""},
    {"embed graph", heavy, {NETWORK}, {embed}, ""},
    {"layout of points", heavy, {ragged_table}, {lay_out, profile}, ""},
    {"layout of texts", quadratic, {documents}, {lay_out}, ""},
    {"layout of a graph", heavy, {NETWORK}, {lay_out}, ""},
    {"stability and layout of points", heavy, {cloud}, {cluster_data, renumber}, REFITTED},
    {"stability and layout of a graph", heavy, {NETWORK}, {cluster_data}, REFITTED},
    {"layout of a sampled mesh", heavy, {MESH}, {cluster_graph}, "keep-layout=yes layout-rows=3"},
    {"layout of a sampled network", heavy, {NETWORK}, {cluster_graph}, "keep-layout=yes layout-rows=3"},
    {"stability and layout of distances", cubic, {distances}, {cluster_distances}, REFITTED},
    {"predict with shared rows", heavy, {cloud, cluster_data}, {predict}, KEPT " keep-training-rows=yes"},
    {"predict with a shared model", heavy, {cloud, cluster_data}, {predict}, KEPT},

    {"curves exact", cubic, {documents}, {group_rows, compare_curves}, "curves=exact"},
    {"curves estimated", heavy, {documents}, {group_rows, compare_curves}, "curves=estimated"},
    {"train texts", cubic, {documents, group_rows}, {train, add_classes, save_classifier}, "draws=2"},
    {"train points", cubic, {cloud}, {group_rows, train, add_classes}, "draws=2"},
    {"train graphs", tuned, {NETWORK}, {group_graphs, train, classify}, ""},
    {"describe small graphs", heavy, {0}, {small_graphs, describe_graphs}, ""},
    {"describe parts of a network", heavy, {NETWORK}, {cut_graph, describe_graphs}, ""},
    {"describe parts of a full graph", cubic, {FULL}, {cut_graph, describe_graphs}, ""},
    {"train labelled graphs", collections, {small_graphs}, {label_graphs, train, add_graphs, save_classifier}, ""},
    {"cross-validate graphs", collections, {small_graphs, label_graphs}, {evaluate}, "folds=2"},
    {"classify with a shared model", quadratic, {documents, group_rows, train}, {classify}, "draws=2"},
    {"baselines", cubic, {documents, group_rows}, {baselines}, "preset=nsc.ursvddp svd=8 restarts=1"},
    {"eigenvector mass", linear, {cloud}, {masses}, ""},
    {"evaluate", cubic, {documents, group_rows}, {evaluate}, "draws=2 group-size=5"},

    {"exam questions", tuned, {exam}, {group_questions}, "student-folds=2 trials=2 max-clusters=4"},
    {"ratings factorization", tuned, {stars}, {make_ratings, complete, recommend, save_completion}, ""},
    {"ratings neighbors", tuned, {stars, make_ratings}, {complete, recommend}, "completion=neighbors"},
    {"ratings implicit", tuned, {stars, make_ratings}, {complete, recommend, save_completion}, "completion=implicit rank=4"},
    {"ratings textbook", tuned, {stars, make_ratings}, {complete, recommend}, "completion=textbook"},
    {"ratings with a shared model", heavy, {stars, make_ratings, complete}, {recommend}, "rank=4 lambda=1"},

    /* Each row from here on saves a model and uses what it loads. tests/models keeps those bytes. */
    {"stored vectorizer", heavy, {documents, fit_vectorizer, save_vectorizer}, {load_vectorizer, vectorize}, ""},
    {"stored clustering of points", linear, {plane, cluster_data, save_cluster_model}, {load_cluster_model, predict}, KEPT},
    {"stored clustering of rows", heavy, {plane, cluster_data, save_cluster_model}, {load_cluster_model, predict}, KEPT " keep-training-rows=yes"},
    {"stored clustering of texts", heavy, {documents, cluster_data, save_cluster_model}, {load_cluster_model, predict}, KEPT},
    {"stored clustering with gaps", heavy, {ragged_table, cluster_data, save_cluster_model}, {load_cluster_model, predict}, KEPT},
    {"stored clustering of a table", tuned, {mixed_table, cluster_data, save_cluster_model}, {load_cluster_model, predict}, KEPT},
    {"stored clustering of counts", heavy, {gene_counts, cluster_data, save_cluster_model}, {load_cluster_model, predict}, KEPT},
    {"stored clustering of term counts", heavy, {term_counts, cluster_data, save_cluster_model}, {load_cluster_model, predict}, KEPT},
    {"stored clustering by k-means", linear, {cloud, cluster_data, save_cluster_model}, {load_cluster_model, predict}, KEPT " method=kmeans scaling=standard"},
    {"stored stream of points", quadratic, {cloud, save_stream}, {resume_stream}, "kept-rows=30"},
    {"stored stream of texts", quadratic, {documents, save_stream}, {resume_stream}, "kept-rows=30"},
    {"stored classifier of texts", cubic, {documents, group_rows, train, save_classifier}, {load_classifier, classify}, "draws=2 block-words=12"},
    {"stored classifier of points", cubic, {cloud, group_rows, train, save_classifier}, {load_classifier, classify}, "draws=2"},
    {"stored classifier of a table", tuned, {mixed_table, group_table, train, save_classifier}, {load_classifier, group_table, classify}, "classifier=centroid draws=2"},
    {"stored classifier of graphs", collections, {small_graphs, label_graphs, train, save_classifier}, {load_classifier, classify}, ""},
    {"stored ratings by factors", heavy, {stars, make_ratings, complete, save_completion}, {load_completion, recommend}, "rank=3 lambda=1"},
    {"stored ratings by neighbors", quadratic, {stars, make_ratings, complete, save_completion}, {load_completion, recommend}, "completion=neighbors"},
    {0},
};
/* clang-format on */
