/** @file */
#ifndef SPECTRAL_LINKAGE_H
#define SPECTRAL_LINKAGE_H

#include <spectral/options.h>

#endif
