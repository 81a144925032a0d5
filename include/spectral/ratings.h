/** @file */
#ifndef SPECTRAL_RATINGS_H
#define SPECTRAL_RATINGS_H

#include <spectral/options.h>

#endif
