/** @file */
#ifndef SPECTRAL_CLUSTER_H
#define SPECTRAL_CLUSTER_H

#include <spectral/options.h>

#endif
