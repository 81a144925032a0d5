/* A column's name for messages, and the record of its role. */
#include "encode/encoder.h"

quotation column_title(const encoder *work, int64_t column)
{
    return quote_cell(work->table->columns[column].name);
}

spectral_status assign_role(encoder *work, int64_t column, spectral_role role, const char *format,
                            ...)
{
    spectral_encoding *result = work->result;
    result->roles[column] = role;
    result->reports[column] = format;
    if (work->flags & ENCODE_QUIETLY || !strchr(format, '%'))
        return SPECTRAL_OK;
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    format_message(text, format, arguments);
    va_end(arguments);
    result->reports[column] = pool_copy(&result->handle.pool, text, (int64_t)strlen(text) + 1, 1);
    return result->reports[column] ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}
