/* The ways to choose a model's references. Each sets the kind, and all that follows it but for the
 * gains. */
#ifndef MODEL_REFERENCES_H
#define MODEL_REFERENCES_H

#include "model/model.h"

typedef spectral_status reference_chooser(spectral_context *ctx, const model_source *source,
                                          spectral_cluster_model *model);

reference_chooser refer_to_rows;
reference_chooser refer_to_cells;
reference_chooser refer_to_centers;
reference_chooser refer_to_terms;

/* Completes a model of terms from its references. */
spectral_status measure_term_centers(spectral_context *ctx, spectral_cluster_model *model);

/* The means of cells of a map's donors. Does not set *out if there are too few for one. */
spectral_status summarize_donors(spectral_context *ctx, const feature_map *map,
                                 spectral_matrix **out);

#endif
