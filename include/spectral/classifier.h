/** @file */
#ifndef SPECTRAL_CLASSIFIER_H
#define SPECTRAL_CLASSIFIER_H

#include <spectral/options.h>

#endif
