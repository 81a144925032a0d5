/** @file */
#ifndef SPECTRAL_NEIGHBORS_H
#define SPECTRAL_NEIGHBORS_H

#include <spectral/options.h>

#endif
