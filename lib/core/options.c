#include "core/core.h"
#include "core/platform.h"

spectral_status spectral_options_create(spectral_context *ctx, spectral_options **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out);
    if (status)
        return status;
    pool first = {.ctx = ctx};
    spectral_options *options = pool_zeros(&first, 1, sizeof *options);
    if (!options)
        return SPECTRAL_ERR_MEMORY;
    *out = pool_adopt(&options->pool, options);
    return SPECTRAL_OK;
}

void spectral_options_free(spectral_options *options)
{
    if (!options)
        return;
    for (int i = 0; i < option_count; i++)
        handle_release(options->value[i].object);
    pool_close(&options->pool);
}

static void store(spectral_options *options, spectral_option key, option_value value)
{
    option_value *slot = &options->value[option_index(key)];
    handle_retain(value.object);
    handle_release(slot->object);
    *slot = value;
}

spectral_status spectral_options_copy(spectral_context *ctx, const spectral_options *options,
                                      spectral_options **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out);
    if (!status)
        status = spectral_options_create(ctx, out);
    for (int i = 0; !status && options && i < option_count; i++)
        store(*out, option_rows[i].key, options->value[i]);
    return status;
}

static spectral_status refuse_choice(spectral_context *ctx, spectral_option key, const char *given)
{
    set_error(ctx, "the option \"%s\" cannot be \"%.40s\"; it is one of: auto",
              spectral_option_name(key), given);
    for (int64_t value = 1; spectral_option_choice(key, value); value++)
        set_error(ctx, "%s, %s", ctx->error, spectral_option_choice(key, value));
    return SPECTRAL_ERR_ARGUMENT;
}

/* `types` is a set of bits, one for each type that the setter serves. */
static spectral_status check_type(spectral_context *ctx, spectral_option key, unsigned types)
{
    static const char *const wanted[] = {"",         "a whole number", "yes or no",      "a choice",
                                         "a number", "a matrix",       "a list of texts"};
    spectral_option_kind type = spectral_option_type(key);
    if (!type)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "no option has the key %d", key);
    if (!(types >> type & 1))
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the option \"%s\" takes %s",
                    spectral_option_name(key), wanted[type]);
    return SPECTRAL_OK;
}

enum {
    WHOLE_TYPES =
        1 << SPECTRAL_OPTION_INT | 1 << SPECTRAL_OPTION_FLAG | 1 << SPECTRAL_OPTION_CHOICE,
    REAL_TYPE = 1 << SPECTRAL_OPTION_REAL
};

static spectral_status set_number(spectral_context *ctx, spectral_options *options,
                                  spectral_option key, unsigned types, double value)
{
    spectral_status status = check_type(ctx, key, types);
    if (status)
        return status;
    const option_row *row = &option_rows[option_index(key)];
    double least = row->type == SPECTRAL_OPTION_FLAG ? 0 : row->least;
    double most = row->type == SPECTRAL_OPTION_FLAG ? 1 : row->most;

    if (row->type == SPECTRAL_OPTION_CHOICE) {
        if (!spectral_option_choice(key, (int64_t)CLAMP(value, 0, INT32_MAX))) {
            char given[MESSAGE_SIZE];
            write_message(given, "%.0f", value);
            return refuse_choice(ctx, key, given);
        }
    } else if (!(value >= least && value <= most)) {
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "the option \"%s\" must be from %.15g to %.15g, not %.15g", row->name, least,
                    most, value);
    }
    store(options, key, (option_value){.source = OPTION_GIVEN, .number = value});
    return SPECTRAL_OK;
}

static spectral_status set_object(spectral_context *ctx, spectral_options *options,
                                  spectral_option key, spectral_option_kind type, const void *value)
{
    spectral_status status = check_type(ctx, key, 1U << type);
    if (!status)
        store(options, key, (option_value){.source = OPTION_GIVEN, .object = value});
    return status;
}

spectral_status spectral_options_set_int(spectral_context *ctx, spectral_options *options,
                                         spectral_option key, int64_t value)
{
    spectral_status status = CHECK_POINTERS(ctx, options);
    return status ? status : set_number(ctx, options, key, WHOLE_TYPES, (double)value);
}

spectral_status spectral_options_set_real(spectral_context *ctx, spectral_options *options,
                                          spectral_option key, double value)
{
    spectral_status status = CHECK_POINTERS(ctx, options);
    return status ? status : set_number(ctx, options, key, REAL_TYPE, value);
}

spectral_status spectral_options_set_matrix(spectral_context *ctx, spectral_options *options,
                                            spectral_option key, const spectral_matrix *value)
{
    spectral_status status = CHECK_POINTERS(ctx, options, value);
    return status ? status : set_object(ctx, options, key, SPECTRAL_OPTION_MATRIX, value);
}

spectral_status spectral_options_set_texts(spectral_context *ctx, spectral_options *options,
                                           spectral_option key, const spectral_texts *value)
{
    spectral_status status = CHECK_POINTERS(ctx, options, value);
    return status ? status : set_object(ctx, options, key, SPECTRAL_OPTION_TEXTS, value);
}

spectral_status spectral_options_parse(spectral_context *ctx, spectral_options *options,
                                       const char *name, const char *value)
{
    spectral_status status = CHECK_POINTERS(ctx, options, name, value);
    if (status)
        return status;
    spectral_option key = spectral_option_find(name);
    if (!key)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "there is no option \"%.80s\"", name);
    if (!strcmp(value, "auto")) {
        store(options, key, (option_value){.source = OPTION_UNSET});
        return SPECTRAL_OK;
    }

    spectral_option_kind type = spectral_option_type(key);
    if (type == SPECTRAL_OPTION_CHOICE) {
        for (int choice = 1; spectral_option_choice(key, choice); choice++)
            if (!strcmp(value, spectral_option_choice(key, choice)))
                return set_number(ctx, options, key, WHOLE_TYPES, choice);
        return refuse_choice(ctx, key, value);
    }
    if (type == SPECTRAL_OPTION_FLAG && (!strcmp(value, "yes") || !strcmp(value, "no")))
        return set_number(ctx, options, key, WHOLE_TYPES, value[0] == 'y');

    char *end = NULL;
    double number = platform_parse_real(value, &end);
    unsigned types =
        end == value || *end ? 0 : REAL_TYPE | (number == floor(number) ? WHOLE_TYPES : 0);
    if (check_type(ctx, key, types))
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "%s, not \"%.40s\"", ctx->error, value);
    return set_number(ctx, options, key, types, number);
}

int32_t spectral_options_is_set(const spectral_options *options, spectral_option key)
{
    return spectral_option_type(key) && option_is_set(options, key);
}

double spectral_options_get_real(const spectral_options *options, spectral_option key)
{
    spectral_option_kind type = spectral_option_type(key);
    if (!((WHOLE_TYPES | REAL_TYPE) >> type & 1))
        return NAN;
    return option_is_set(options, key) ? options->value[option_index(key)].number
                                       : spectral_option_default(key);
}

int64_t spectral_options_get_int(const spectral_options *options, spectral_option key)
{
    double number = spectral_options_get_real(options, key);
    return isnan(number) || spectral_option_type(key) == SPECTRAL_OPTION_REAL ? 0 : (int64_t)number;
}

static const void *get_object(const spectral_options *options, spectral_option key,
                              spectral_option_kind type)
{
    return options && spectral_option_type(key) == type ? options->value[option_index(key)].object
                                                        : NULL;
}

const spectral_matrix *spectral_options_get_matrix(const spectral_options *options,
                                                   spectral_option key)
{
    return get_object(options, key, SPECTRAL_OPTION_MATRIX);
}

const spectral_texts *spectral_options_get_texts(const spectral_options *options,
                                                 spectral_option key)
{
    return get_object(options, key, SPECTRAL_OPTION_TEXTS);
}

bool option_is_set(const spectral_options *options, spectral_option key)
{
    return options && options->value[option_index(key)].source != OPTION_UNSET;
}

static option_value read_value(spectral_context *ctx, const spectral_options *options,
                               spectral_option key)
{
    int index = option_index(key);
    if (!options || options->value[index].source == OPTION_UNSET)
        return (option_value){.number = option_rows[index].fallback};
    ctx->option_read[index] |= options->value[index].source == OPTION_GIVEN;
    return options->value[index];
}

int64_t option_int(spectral_context *ctx, const spectral_options *options, spectral_option key)
{
    double number = read_value(ctx, options, key).number;
    return isnan(number) ? 0 : (int64_t)number;
}

double option_real(spectral_context *ctx, const spectral_options *options, spectral_option key)
{
    return read_value(ctx, options, key).number;
}

const void *option_object(spectral_context *ctx, const spectral_options *options,
                          spectral_option key)
{
    return read_value(ctx, options, key).object;
}

spectral_options options_derive(const spectral_options *options)
{
    spectral_options derived = {0};
    if (options)
        memcpy(derived.value, options->value, sizeof derived.value);
    return derived;
}

void option_suggest(spectral_options *derived, spectral_option key, double value)
{
    if (derived->value[option_index(key)].source != OPTION_GIVEN)
        option_force(derived, key, value);
}

void option_force(spectral_options *derived, spectral_option key, double value)
{
    derived->value[option_index(key)] = (option_value){.source = OPTION_DERIVED, .number = value};
}

void option_unset(spectral_options *derived, spectral_option key)
{
    derived->value[option_index(key)] = (option_value){.source = OPTION_UNSET};
}

void options_warn_unused(spectral_context *ctx, const spectral_options *options, unsigned topics)
{
    for (int i = 0; options && ctx->depth == 1 && i < option_count; i++)
        if (options->value[i].source == OPTION_GIVEN && !ctx->option_read[i] &&
            topics >> option_rows[i].key / KEYS_IN_TOPIC & 1)
            warn(ctx, "the option \"%s\" was set, but has no bearing on this job",
                 option_rows[i].name);
}
