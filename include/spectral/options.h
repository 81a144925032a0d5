/** @file
 * Options: one handle for every stage. Each topic's header lists its own keys.
 *
 * What is not set is chosen by the library. An option that was set but had no bearing on a call
 * of its topic gives a warning. Threads can share options while nobody changes them.
 */
#ifndef SPECTRAL_OPTIONS_H
#define SPECTRAL_OPTIONS_H

#include <spectral/matrix.h>

SPECTRAL_BEGIN_DECLS

/** A set of options. */
typedef struct spectral_options spectral_options;

/** An option's key: one of the `SPECTRAL_OPT_` constants. */
typedef int32_t spectral_option;
/** Keys that every topic shares. */
enum {
    SPECTRAL_OPT_SEED = 1 /**< The seed of every random choice. */
};

/** The type of an option's value. */
typedef int32_t spectral_option_kind;
/** Values of #spectral_option_kind. */
enum {
    SPECTRAL_OPTION_INT = 1,    /**< A whole number; spectral_options_set_int(). */
    SPECTRAL_OPTION_FLAG = 2,   /**< 0 or 1; spectral_options_set_int(). */
    SPECTRAL_OPTION_CHOICE = 3, /**< One of an enum's constants; spectral_options_set_int(). */
    SPECTRAL_OPTION_REAL = 4,   /**< A number; spectral_options_set_real(). */
    SPECTRAL_OPTION_MATRIX = 5, /**< A matrix; spectral_options_set_matrix(). */
    SPECTRAL_OPTION_TEXTS = 6   /**< A list of texts; spectral_options_set_texts(). */
};

/** Makes a set in which no option is set. */
SPECTRAL_API spectral_status spectral_options_create(spectral_context *ctx, spectral_options **out);

/** Makes a set with the same values, which then changes on its own. NULL gives an empty set. */
SPECTRAL_API spectral_status spectral_options_copy(spectral_context *ctx,
                                                   const spectral_options *options,
                                                   spectral_options **out);

/** Frees options. No result keeps a pointer to them. */
SPECTRAL_API void spectral_options_free(spectral_options *options);

/** Sets a whole number, a flag or a choice. */
SPECTRAL_API spectral_status spectral_options_set_int(spectral_context *ctx,
                                                      spectral_options *options,
                                                      spectral_option key, int64_t value);

/** Sets a number. */
SPECTRAL_API spectral_status spectral_options_set_real(spectral_context *ctx,
                                                       spectral_options *options,
                                                       spectral_option key, double value);

/** Sets a matrix, and keeps it alive. */
SPECTRAL_API spectral_status spectral_options_set_matrix(spectral_context *ctx,
                                                         spectral_options *options,
                                                         spectral_option key,
                                                         const spectral_matrix *value);

/** Sets a list of texts, and keeps it alive. */
SPECTRAL_API spectral_status spectral_options_set_texts(spectral_context *ctx,
                                                        spectral_options *options,
                                                        spectral_option key,
                                                        const spectral_texts *value);

/** Sets an option by name from text: a number with a decimal point, "yes" or "no", or the name of
 * a choice. "auto" unsets it. */
SPECTRAL_API spectral_status spectral_options_parse(spectral_context *ctx,
                                                    spectral_options *options, const char *name,
                                                    const char *value);

/** 1 if the option has been set, and 0 if not or if the key is unknown. Here and in the getters
 * below, `options` may be NULL. */
SPECTRAL_API int32_t spectral_options_is_set(const spectral_options *options, spectral_option key);

/** A whole number, flag or choice, or its default. 0 where the library chooses from the data, and
 * for any other key. */
SPECTRAL_API int64_t spectral_options_get_int(const spectral_options *options, spectral_option key);

/** A number, whole number, flag or choice, or its default. NaN where the library chooses from the
 * data, and for any other key. */
SPECTRAL_API double spectral_options_get_real(const spectral_options *options, spectral_option key);

/** The matrix that was set, or NULL. It lives until the option is set again or freed. */
SPECTRAL_API const spectral_matrix *spectral_options_get_matrix(const spectral_options *options,
                                                                spectral_option key);

/** The texts that were set, or NULL. They live until the option is set again or freed. */
SPECTRAL_API const spectral_texts *spectral_options_get_texts(const spectral_options *options,
                                                              spectral_option key);

/** The key of the `index`th option, from 0; 0 past the last. */
SPECTRAL_API spectral_option spectral_option_at(int64_t index);

/** The key of the option with this name, or 0. */
SPECTRAL_API spectral_option spectral_option_find(const char *name);

/** An option's name, such as "neighbors"; NULL for an unknown key. */
SPECTRAL_API const char *spectral_option_name(spectral_option key);

/** The topic that an option belongs to, such as "graph"; NULL for an unknown key. */
SPECTRAL_API const char *spectral_option_topic(spectral_option key);

/** The type of an option's value; 0 for an unknown key. */
SPECTRAL_API spectral_option_kind spectral_option_type(spectral_option key);

/** What an option does, in a sentence; NULL for an unknown key. */
SPECTRAL_API const char *spectral_option_help(spectral_option key);

/** The name of a choice's value. Values count from 1; NULL past the last. */
SPECTRAL_API const char *spectral_option_choice(spectral_option key, int64_t value);

/** An option's default; NaN where the library chooses from the data. */
SPECTRAL_API double spectral_option_default(spectral_option key);

/** The least value of a whole number or a number; NaN for other options. */
SPECTRAL_API double spectral_option_least(spectral_option key);

/** The greatest value of a whole number or a number; NaN for other options. */
SPECTRAL_API double spectral_option_most(spectral_option key);

SPECTRAL_END_DECLS
#endif
