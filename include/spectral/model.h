/** @file */
#ifndef SPECTRAL_MODEL_H
#define SPECTRAL_MODEL_H

#include <spectral/options.h>

#endif
