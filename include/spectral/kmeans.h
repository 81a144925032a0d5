/** @file */
#ifndef SPECTRAL_KMEANS_H
#define SPECTRAL_KMEANS_H

#include <spectral/options.h>

#endif
