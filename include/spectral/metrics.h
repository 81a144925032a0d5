/** @file */
#ifndef SPECTRAL_METRICS_H
#define SPECTRAL_METRICS_H

#include <spectral/options.h>

#endif
