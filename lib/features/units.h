/* Whether a table's columns are in different units, and the factors that remove them. */
#ifndef FEATURES_UNITS_H
#define FEATURES_UNITS_H

#include "features/survey.h"

spectral_status units_differ(spectral_context *ctx, const table_survey *survey, bool *differ);

/* Each replaces the columns' deviations by their factors. The second needs find_structure(). */
void standard_factors(int64_t columns, double *deviations);
void unit_factors(const table_survey *survey, double *deviations);

#endif
