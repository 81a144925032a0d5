/* Edge lists that say what they are, as KONECT, SNAP and NetworkX write them. */
#include "headings.h"
#include "kinds.h"

static void declare_edges(reader *r, input_options *options)
{
    if (r->in->kind == INPUT_AUTO)
        r->in->kind = options->kind = INPUT_EDGES;
}

/* The first line is "% FORMAT WEIGHTS". Rows are "source target [weight [time]]". */
static bool recognize_konect(reader *r, span text, input_options *options)
{
    span rest = text, line = span_take_line(&rest);
    if (!span_take(&line, "%"))
        return false;
    span format = span_take_word(&line), weights = span_take_word(&line);
    if (!span_among(format, "sym|asym|bip"))
        return false;
    if (span_among(weights, "dynamic"))
        reader_refuse(r, "line 1 says that its rows add and remove edges over time; list just the "
                         "edges that exist at one time");
    declare_edges(r, options);
    r->is_konect = true;
    r->is_bipartite = span_among(format, "bip");
    options->skip = MAX(options->skip, 1);
    options->header = options->header ? options->header : -1;
    /* Tabs and spaces may be mixed in one line. */
    if (!options->separator && !span_find((span){rest.at, MIN(rest.length, SAMPLE_BYTES)}, ','))
        options->separator = ' ';
    return true;
}

/* One of the first comments is "# Nodes: 5242 Edges: 28980". */
static bool is_snap(span text)
{
    while (span_starts(text, "#")) {
        span line = span_take_line(&text);
        if (span_take(&line, "# Nodes:") && numeral_count(span_take_word(&line)) >= 0)
            return span_among(span_take_word(&line), "Edges:");
    }
    return false;
}

/* Where the dictionary that ends a line opens, or NULL. */
static const char *find_attributes(span line)
{
    const char *brace = span_find(line, '{');
    if (!brace || brace == line.at || !span_ends(line, "}") || !strchr("'\"}", brace[1]))
        return NULL;
    return brace;
}

static char delimiter_before(span line, const char *brace)
{
    span ends = span_trim(span_between(line.at, brace));
    bool is_padded = span_ends(ends, ",") || span_ends(ends, ";") || span_ends(ends, "|");
    return is_padded ? span_end(ends)[-1] : brace[-1];
}

/* The delimiter if each of the first rows ends in a dictionary, and otherwise 0. */
static char networkx_delimiter(span text, bool *has_header)
{
    char delimiter = '\0';
    for (int rows = 0; text.length && rows < SAMPLE_ROWS;) {
        span line = span_trim(span_take_line(&text));
        if (!line.length || *line.at == '#')
            continue;
        const char *brace = find_attributes(line);
        span heading = {line.at, (int64_t)strcspn(line.at, " \t,;|\n")};
        if (!brace && (rows || !span_among(heading, SOURCE_HEADINGS "|u")))
            return '\0';
        *has_header |= !brace;
        if (brace && !delimiter)
            delimiter = delimiter_before(line, brace);
        rows++;
    }
    return delimiter & 0x80 || is_letter(delimiter) || is_digit(delimiter) ? '\0' : delimiter;
}

/* A dictionary may hold the delimiter, but never a tab. So tabs replace those before it. */
static span separate_with_tabs(const reader *r, span text, char delimiter)
{
    char *copy = memcpy(reader_array(r, text.length + 1, 1), text.at, (size_t)text.length);
    for (span rest = text; rest.length;) {
        span line = span_trim(span_take_line(&rest));
        const char *brace = find_attributes(line);
        if (!brace && span_starts(line, "#"))
            continue;
        int delimiters = 0;
        for (const char *at = line.at; at < (brace ? brace : span_end(line)); at++)
            if (*at == delimiter && !(delimiter == ' ' && at[1] == ' ')) {
                copy[at - text.at] = '\t';
                delimiters++;
            }
        if (brace && delimiters != 2 && *line.at != '#')
            reader_refuse(r,
                          "line %" PRId64 " ends in NetworkX's attributes, but has not just two "
                          "names before them: %s; write it with a delimiter that no name has, or "
                          "read it with --as text",
                          lines_left_out(r) + source_line(text.at, line.at), reader_quote(r, line));
    }
    return (span){copy, text.length};
}

const char *recognize_edge_list(reader *r, span *text, input_options *options)
{
    if ((r->in->kind != INPUT_AUTO && r->in->kind != INPUT_EDGES) || options->separator == '\n')
        return NULL;
    if (recognize_konect(r, *text, options))
        return r->is_bipartite ? "a bipartite KONECT file" : "a KONECT file";
    if (is_snap(*text))
        declare_edges(r, options);
    bool has_header = false;
    char delimiter = networkx_delimiter(*text, &has_header);
    if (!delimiter)
        return NULL;
    declare_edges(r, options);
    *text = separate_with_tabs(r, *text, delimiter);
    options->separator = '\t';
    options->header = has_header ? 1 : -1;
    return "a NetworkX edge list";
}

/* Takes a key or a value off a dictionary's content: all up to a ':' or ',' that is in no string
 * and in no bracket. */
static span take_literal(span *rest)
{
    char quote = '\0';
    int64_t depth = 0, length = 0;
    for (; length < rest->length; length++) {
        char byte = rest->at[length];
        if (quote && byte == '\\')
            length++;
        else if (quote)
            quote = byte == quote ? '\0' : quote;
        else if (byte == '\'' || byte == '"')
            quote = byte;
        else if (!depth && (byte == ':' || byte == ','))
            break;
        else
            depth += (byte == '(' || byte == '[' || byte == '{') -
                     (byte == ')' || byte == ']' || byte == '}');
    }
    span literal = span_trim((span){rest->at, MIN(length, rest->length)});
    *rest = span_after(*rest, MIN(length + 1, rest->length));
    return literal;
}

/* Without its quotes, or the "np.float64()" that NumPy 2 puts around a number. */
static span unwrap(span literal)
{
    const char *opening = span_starts(literal, "np.") ? span_find(literal, '(') : NULL;
    if (span_starts(literal, "'") || span_starts(literal, "\""))
        opening = literal.at;
    bool wrapped = opening && opening < span_end(literal) - 1;
    return wrapped ? span_between(opening + 1, span_end(literal) - 1) : literal;
}

bool dictionary_find(span dictionary, span key, span *value)
{
    span_take(&dictionary, "{");
    span_take_last(&dictionary, "}");
    while (dictionary.length) {
        span found = unwrap(take_literal(&dictionary));
        *value = unwrap(take_literal(&dictionary));
        if (span_equal(found, key))
            return true;
    }
    return false;
}
