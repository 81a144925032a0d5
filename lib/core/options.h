/* Reading options inside the library. `options` may be NULL everywhere. Reading an option marks it
 * as used, which turns off the warning about unused options. So read it only where it has an
 * effect. */
#ifndef CORE_OPTIONS_H
#define CORE_OPTIONS_H

#include "core/context.h"
#include "core/option_table.h"

typedef enum option_source { OPTION_UNSET, OPTION_DERIVED, OPTION_GIVEN } option_source;

typedef struct option_value {
    option_source source;
    double number;
    const void *object;
} option_value;

struct spectral_options {
    pool pool;
    option_value value[MOST_OPTIONS]; /* in the table's order */
};

/* Whether the option has a value, the caller's or a derived one. This does not count as use. */
bool option_is_set(const spectral_options *options, spectral_option key);

/* These three return the value, or the table's default. An option that the library chooses from the
 * data reads as 0, NaN or NULL. option_object() is for a matrix or texts. */
int64_t option_int(spectral_context *ctx, const spectral_options *options, spectral_option key);
double option_real(spectral_context *ctx, const spectral_options *options, spectral_option key);
const void *option_object(spectral_context *ctx, const spectral_options *options,
                          spectral_option key);

static inline uint64_t option_seed(spectral_context *ctx, const spectral_options *options)
{
    return (uint64_t)option_int(ctx, options, SPECTRAL_OPT_SEED);
}

/* A copy for the stack, in which a stage sets what it has decided for the stages that it calls. It
 * borrows the original's matrices and texts, and is not freed. */
spectral_options options_derive(const spectral_options *options);
/* Sets a value unless the caller gave one. */
void option_suggest(spectral_options *derived, spectral_option key, double value);
void option_force(spectral_options *derived, spectral_option key, double value);
void option_unset(spectral_options *derived, spectral_option key);

/* Call this at the end of a successful public call. It warns of the caller's options in these
 * topics that nothing read. It does nothing in a call that the library itself made. */
#define TOPIC(name) (1U << TOPIC_##name)
#define EVERY_TOPIC (~TOPIC(GENERAL))
void options_warn_unused(spectral_context *ctx, const spectral_options *options, unsigned topics);

#endif
