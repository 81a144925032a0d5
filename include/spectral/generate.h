/** @file */
#ifndef SPECTRAL_GENERATE_H
#define SPECTRAL_GENERATE_H

#include <spectral/options.h>

#endif
