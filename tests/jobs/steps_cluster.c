/* The calls of spectral/features.h and cluster.h, each on the kind of data that a run has. */
#include "jobs/steps.h"

#define ON_DATA(w, type, verb, ...)                                                            \
    ((w)->has.texts    ? MAKE(w, type, spectral_##verb##_texts, (w)->has.texts, __VA_ARGS__)   \
     : (w)->has.table  ? MAKE(w, type, spectral_##verb##_table, (w)->has.table, __VA_ARGS__)   \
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
    if (spectral_clustering_confidences(clustering))
        record_reals(w, spectral_clustering_confidences(clustering),
                     spectral_clustering_rows(clustering));
    if (spectral_clustering_stabilities(clustering))
        record_reals(w, spectral_clustering_stabilities(clustering),
                     spectral_clustering_count(clustering));
    /* Eigenvalues past the count of clusters need not have converged, and depend on the solver. */
    int64_t found = spectral_clustering_eigenvalue_count(clustering);
    int64_t clusters = spectral_clustering_count(clustering);
    record_reals(w, spectral_clustering_eigenvalues(clustering),
                 found < clusters ? found : clusters);
}

void make_features(work *w)
{
    const spectral_features *found =
        w->has.texts ? MAKE(w, features, spectral_features_from_texts, w->has.texts, w->options)
                     : MAKE(w, features, spectral_features_from_points, w->has.matrix, w->options);
    if (!found)
        return;
    record_matrix(w, spectral_features_points(found));
    record_labels(w, spectral_features_row_points(found), w->has.rows);
}

void cluster_data(work *w)
{
    take_clustering(w, ON_DATA(w, clustering, cluster, GROUPS, w->options));
}

void choose_count(work *w)
{
    take_clustering(w, ON_DATA(w, clustering, cluster, SPECTRAL_AUTO, w->options));
}

void cluster_graph(work *w)
{
    take_clustering(w,
                    MAKE(w, clustering, spectral_cluster_graph, w->has.graph, GROUPS, w->options));
}

void cluster_distances(work *w)
{
    take_clustering(
        w, MAKE(w, clustering, spectral_cluster_distances, w->has.matrix, GROUPS, w->options));
}

/* At each level, and at a count that needs single rows split off. */
void cut_levels(work *w)
{
    const spectral_clustering *clustering = w->has.clustering;
    int32_t *labels = work_array(w, w->has.rows, sizeof *labels);
    if (!CALL(w, spectral_clustering_cut, clustering, w->has.rows / 2, labels))
        return;
    record_labels(w, labels, w->has.rows);
    for (int64_t level = 0; spectral_clustering_level(clustering, level); level++) {
        int64_t count = spectral_clustering_level(clustering, level);
        if (!CALL(w, spectral_clustering_cut, clustering, count, labels))
            return;
        record_labels(w, labels, w->has.rows);
        record(w, count > 1 ? spectral_clustering_level_evidence(clustering, level) : 0);
    }
}

/* Finer cuts of generated texts divide pure noise, so rounding decides them. */
void cut_coarsely(work *w)
{
    int32_t *labels = work_array(w, w->has.rows, sizeof *labels);
    if (CALL(w, spectral_clustering_cut, w->has.clustering, GROUPS, labels))
        record_labels(w, labels, w->has.rows);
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

/* Rounding moves the places, so they differ between vector paths. */
void lay_out(work *w)
{
    const spectral_matrix *places = ON_DATA(w, matrix, layout, w->options);
    if (places)
        record(w, (double)spectral_matrix_rows(places));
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
        w->has.texts   ? MAKE(w, prediction, spectral_predict_texts, w->has.model, w->has.texts)
        : w->has.table ? MAKE(w, prediction, spectral_predict_table, w->has.model, w->has.table)
                       : MAKE(w, prediction, spectral_predict_points, w->has.model, w->has.matrix);
    if (!found)
        return;
    int64_t rows = spectral_prediction_rows(found);
    record_labels(w, spectral_prediction_labels(found), rows);
    record_reals(w, spectral_prediction_confidences(found), rows);
    record_flags(w, spectral_prediction_outliers(found), rows);
}
