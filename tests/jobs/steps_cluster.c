/* The calls of spectral/cluster.h, each on whichever of texts, a matrix and a graph a run has. */
#include "jobs/steps.h"

#define ON_DATA(w, type, verb, ...)                                                            \
    ((w)->has.texts    ? MAKE(w, type, spectral_##verb##_texts, (w)->has.texts, __VA_ARGS__)   \
     : (w)->has.matrix ? MAKE(w, type, spectral_##verb##_points, (w)->has.matrix, __VA_ARGS__) \
                       : MAKE(w, type, spectral_##verb##_graph, (w)->has.graph, __VA_ARGS__))

static void take_clustering(work *w, const spectral_clustering *clustering)
{
    w->has.clustering = clustering;
    if (!clustering)
        return;
    w->has.model = spectral_clustering_model(clustering);
    record_labels(w, spectral_clustering_labels(clustering), spectral_clustering_rows(clustering));
    record_flags(w, spectral_clustering_strays(clustering), spectral_clustering_rows(clustering));
    /* Eigenvalues past the count of clusters need not have converged, and depend on the solver. */
    int64_t found = spectral_clustering_eigenvalue_count(clustering);
    int64_t clusters = spectral_clustering_count(clustering);
    record_reals(w, spectral_clustering_eigenvalues(clustering),
                 found < clusters ? found : clusters);
}

void cluster_data(work *w)
{
    take_clustering(w, ON_DATA(w, clustering, cluster, GROUPS, w->options));
}

void choose_count(work *w)
{
    take_clustering(w, ON_DATA(w, clustering, cluster, SPECTRAL_AUTO, w->options));
}

void cluster_distances(work *w)
{
    take_clustering(
        w, MAKE(w, clustering, spectral_cluster_distances, w->has.matrix, GROUPS, w->options));
}

void renumber(work *w)
{
    take_clustering(w, MAKE(w, clustering, spectral_clustering_renumber, w->has.clustering,
                            w->has.labels, GROUPS));
}

void embed(work *w)
{
    const spectral_eigenpairs *pairs = ON_DATA(w, eigenpairs, embed, GROUPS - 1, w->options);
    if (pairs)
        record_matrix(w, spectral_eigenpairs_vectors(pairs));
}

void profile(work *w)
{
    const spectral_profile *found = ON_DATA(w, profile, profile, w->has.labels, GROUPS, w->options);
    if (!found)
        return;
    record_matrix(w, spectral_profile_centers(found));
    for (int64_t cluster = 0; cluster < GROUPS; cluster++) {
        record(w, (double)spectral_profile_size(found, cluster));
        record(w, (double)spectral_profile_row(found, cluster, 0));
        record(w, (double)spectral_profile_column(found, cluster, 0));
        record(w, spectral_profile_contrast(found, cluster, 0));
    }
}

void save_cluster_model(work *w)
{
    w->has.bytes = MAKE(w, bytes, spectral_cluster_model_save, w->has.model);
}

void load_cluster_model(work *w)
{
    w->has.model = MAKE(w, cluster_model, spectral_cluster_model_load, w->has.bytes);
}

void predict(work *w)
{
    const spectral_prediction *found =
        w->has.texts ? MAKE(w, prediction, spectral_predict_texts, w->has.model, w->has.texts)
                     : MAKE(w, prediction, spectral_predict_points, w->has.model, w->has.matrix);
    if (!found)
        return;
    int64_t rows = spectral_prediction_rows(found);
    record_labels(w, spectral_prediction_labels(found), rows);
    record_reals(w, spectral_prediction_confidences(found), rows);
    record_flags(w, spectral_prediction_outliers(found), rows);
}
