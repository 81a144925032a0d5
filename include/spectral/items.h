/** @file */
#ifndef SPECTRAL_ITEMS_H
#define SPECTRAL_ITEMS_H

#include <spectral/options.h>

#endif
