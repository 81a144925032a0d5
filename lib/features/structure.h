/* Which columns of a table can tell clusters apart, and which are noise. */
#ifndef FEATURES_STRUCTURE_H
#define FEATURES_STRUCTURE_H

#include "features/survey.h"

/* Sets `has_structure`, of each column and of the survey. */
spectral_status find_structure(spectral_context *ctx, table_survey *survey);

#endif
