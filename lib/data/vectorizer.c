#include "data/vectorizer.h"

term_rules term_rules_from_options(spectral_context *ctx, const spectral_options *options)
{
    term_rules rules = {.word_ngrams = (int)option_int(ctx, options, SPECTRAL_OPT_WORD_NGRAMS),
                        .character_ngrams =
                            (int)option_int(ctx, options, SPECTRAL_OPT_CHARACTER_NGRAMS),
                        .stop_words = option_object(ctx, options, SPECTRAL_OPT_STOP_WORDS)};
    rules.split_words =
        rules.character_ngrams > 0 && option_int(ctx, options, SPECTRAL_OPT_SPLIT_WORDS);
    return rules;
}

void term_rules_put(archive_writer *to, const term_rules *rules)
{
    archive_put_int(to, rules->word_ngrams);
    archive_put_int(to, rules->character_ngrams);
    archive_put_int(to, rules->split_words);
    archive_put_texts(to, rules->stop_words);
}

term_rules term_rules_get(archive_reader *from, handle *owner)
{
    term_rules rules;
    rules.word_ngrams = (int)archive_get_int(from, 1, LONGEST_NGRAM);
    rules.character_ngrams = (int)archive_get_int(from, 0, LONGEST_NGRAM);
    rules.split_words = archive_get_int(from, 0, 1);
    rules.stop_words = archive_get_texts(from, owner);
    return rules;
}

/* Counts the terms that the option "min-documents", or else the scheme, keeps. */
static spectral_status count_kept_terms(spectral_context *ctx, const spectral_texts *documents,
                                        const spectral_vectorizer *fitted,
                                        const spectral_options *options, spectral_matrix **out)
{
    int64_t least = option_int(ctx, options, SPECTRAL_OPT_MIN_DOCUMENTS);
    if (least || fitted->weighting.scheme != SPECTRAL_WEIGHTING_INVERSE_ROOT ||
        documents->count < MANY_DOCUMENTS)
        return count_terms(ctx, documents, &fitted->rules, least, out);
    OWNED spectral_matrix *all = NULL;
    OWNED spectral_matrix *shared = NULL;
    spectral_status status = count_terms(ctx, documents, &fitted->rules, 1, &all);
    if (!status)
        status = drop_rare_terms(ctx, all, 2, &shared);
    if (!status)
        *out = handle_retain(shared->columns ? shared : all);
    return status;
}

static spectral_status build_indexes(spectral_context *ctx, spectral_vectorizer *vectorizer)
{
    const spectral_texts *stop_words = vectorizer->rules.stop_words;
    spectral_status status =
        dictionary_build(&vectorizer->handle.pool, vectorizer->terms, &vectorizer->index);
    if (!status && stop_words)
        status = index_stop_words(ctx, stop_words, &vectorizer->handle, &vectorizer->stop_index);
    return status;
}

spectral_status vectorizer_fit(spectral_context *ctx, const spectral_texts *documents,
                               const spectral_options *options, spectral_matrix **counts,
                               spectral_vectorizer **out)
{
    OWNED spectral_vectorizer *fitted = handle_create(ctx, sizeof *fitted);
    if (!fitted)
        return SPECTRAL_ERR_MEMORY;
    fitted->rules = term_rules_from_options(ctx, options);
    handle_hold(&fitted->handle, fitted->rules.stop_words);
    fitted->weighting = term_weighting_from_options(ctx, options, SPECTRAL_WEIGHTING_SUBLINEAR);
    fitted->documents = documents->count;

    OWNED spectral_matrix *counted = NULL;
    spectral_status status = count_kept_terms(ctx, documents, fitted, options, &counted);
    if (!status)
        status = count_documents(&fitted->handle.pool, counted, &fitted->document_counts);
    if (status)
        return status;
    fitted->terms = handle_hold(&fitted->handle, counted->names);
    status = build_indexes(ctx, fitted);
    if (status)
        return status;
    note_number(ctx, "terms", (double)counted->columns);
    note_text(ctx, "weighting", "%s",
              spectral_option_choice(SPECTRAL_OPT_WEIGHTING, fitted->weighting.scheme));
    *counts = handle_retain(counted);
    *out = handle_retain(fitted);
    return SPECTRAL_OK;
}

spectral_status spectral_vectorizer_fit(spectral_context *ctx, const spectral_texts *documents,
                                        const spectral_options *options, spectral_matrix **vectors,
                                        spectral_vectorizer **out)
{
    if (vectors)
        *vectors = NULL;
    spectral_status status = CHECK_ARGUMENTS(ctx, out, documents);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    stage_begin(ctx, "terms");
    OWNED spectral_vectorizer *fitted = NULL;
    OWNED spectral_matrix *counts = NULL;
    status = vectorizer_fit(ctx, documents, options, &counts, &fitted);
    if (!status && vectors)
        status = vectorizer_weigh(ctx, fitted, counts, SPECTRAL_FLOAT64, vectors);
    if (status)
        return status;
    options_warn_unused(ctx, options, TOPIC(TEXT));
    *out = handle_retain(fitted);
    return SPECTRAL_OK;
}

spectral_status spectral_vectorizer_transform(spectral_context *ctx,
                                              const spectral_vectorizer *vectorizer,
                                              const spectral_texts *documents,
                                              spectral_matrix **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, vectorizer, documents);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    stage_begin(ctx, "terms");
    OWNED spectral_matrix *counts = NULL;
    status = vectorizer_count(ctx, vectorizer, documents, &counts);
    return status ? status : vectorizer_weigh(ctx, vectorizer, counts, SPECTRAL_FLOAT64, out);
}

static void put_fields(archive_writer *to, const void *model)
{
    const spectral_vectorizer *vectorizer = model;
    term_rules_put(to, &vectorizer->rules);
    archive_put_int(to, vectorizer->weighting.scheme);
    archive_put_real(to, vectorizer->weighting.idf_power);
    archive_put_int(to, vectorizer->weighting.unit_rows);
    archive_put_int(to, vectorizer->documents);
    archive_put_texts(to, vectorizer->terms);
    archive_put_array(to, SPECTRAL_INT32, vectorizer->document_counts, vectorizer->terms->count);
}

static void get_fields(archive_reader *from, void *model)
{
    spectral_vectorizer *vectorizer = model;
    handle *owner = &vectorizer->handle;
    vectorizer->rules = term_rules_get(from, owner);
    vectorizer->weighting.scheme =
        (int32_t)archive_get_int(from, SPECTRAL_WEIGHTING_BINARY, SPECTRAL_WEIGHTING_INVERSE_ROOT);
    vectorizer->weighting.idf_power =
        archive_get_real(from, 0, spectral_option_most(SPECTRAL_OPT_IDF_POWER));
    vectorizer->weighting.unit_rows = archive_get_int(from, 0, 1);
    vectorizer->documents = archive_get_int(from, 0, INT32_MAX);
    vectorizer->terms = archive_get_texts(from, owner);
    if (!archive_expect(from, vectorizer->terms, "it has no list of terms"))
        return;
    vectorizer->document_counts = archive_get_array(
        from, owner, SPECTRAL_INT32, vectorizer->terms->count, 1, (double)vectorizer->documents);
    if (from->status)
        return;
    spectral_status status = build_indexes(from->ctx, vectorizer);
    if (status == SPECTRAL_ERR_DATA)
        archive_refuse(from, "a stop word is not UTF-8");
    else
        from->status = status;
}

void vectorizer_put(archive_writer *to, const spectral_vectorizer *vectorizer)
{
    archive_put_handle(to, put_fields, vectorizer);
}

const spectral_vectorizer *vectorizer_get(archive_reader *from, handle *owner)
{
    return archive_get_handle(from, owner, get_fields, sizeof(spectral_vectorizer));
}

spectral_status spectral_vectorizer_save(spectral_context *ctx,
                                         const spectral_vectorizer *vectorizer,
                                         spectral_bytes **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, vectorizer);
    return status ? status
                  : archive_save(ctx, SPECTRAL_MODEL_VECTORIZER, put_fields, vectorizer, out);
}

spectral_status spectral_vectorizer_load(spectral_context *ctx, const spectral_bytes *bytes,
                                         spectral_vectorizer **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, bytes);
    return status
               ? status
               : archive_load(ctx, SPECTRAL_MODEL_VECTORIZER, get_fields, bytes, sizeof **out, out);
}

void spectral_vectorizer_free(spectral_vectorizer *vectorizer)
{
    handle_release(vectorizer);
}

const spectral_texts *spectral_vectorizer_terms(const spectral_vectorizer *vectorizer)
{
    return vectorizer->terms;
}
