/** @file */
#ifndef SPECTRAL_VECTORIZER_H
#define SPECTRAL_VECTORIZER_H

#include <spectral/options.h>

#endif
