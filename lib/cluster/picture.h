/* The layout that a clustering keeps. */
#ifndef CLUSTER_PICTURE_H
#define CLUSTER_PICTURE_H

#include "cluster/subject.h"

/* Gives the result its layout, and the rows of that. */
spectral_status keep_layout(spectral_context *ctx, const subject *whole,
                            spectral_clustering *result);

#endif
