/** @file
 * The whole of libspectral.
 */
#ifndef SPECTRAL_SPECTRAL_H
#define SPECTRAL_SPECTRAL_H

#include <spectral/base.h>
#include <spectral/baselines.h>
#include <spectral/chunked.h>
#include <spectral/classifier.h>
#include <spectral/cluster.h>
#include <spectral/context.h>
#include <spectral/eigen.h>
#include <spectral/features.h>
#include <spectral/generate.h>
#include <spectral/graph.h>
#include <spectral/items.h>
#include <spectral/kmeans.h>
#include <spectral/laplacian.h>
#include <spectral/layout.h>
#include <spectral/linkage.h>
#include <spectral/matrix.h>
#include <spectral/metrics.h>
#include <spectral/model.h>
#include <spectral/neighbors.h>
#include <spectral/notes.h>
#include <spectral/options.h>
#include <spectral/ratings.h>
#include <spectral/table.h>
#include <spectral/texts.h>
#include <spectral/vectorizer.h>

#endif
