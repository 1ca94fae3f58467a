/* Arguments in a file. */
#include "format/quoting.h"

/* Copies one argument to `out` without its quoting, and moves both past it. */
static void read_argument(struct bytes text, size_t *at, char **out)
{
    uint8_t quote = 0;
    for (; *at < text.size && (quote || !is_space(text.data[*at])); ++*at) {
        uint8_t byte = text.data[*at];
        if (byte == '\\') {
            if (*at + 1 < text.size)
                *(*out)++ = (char)text.data[++*at];
        } else if (quote ? byte == quote : byte == '"' || byte == '\'') {
            quote = quote ? 0 : byte;
        } else {
            *(*out)++ = (char)byte;
        }
    }
    *(*out)++ = '\0';
}

string_vector split_arguments(struct worker *worker, struct bytes text)
{
    string_vector arguments = {0};
    char *out = allocate(worker, text.size + 1);
    for (size_t at = 0; at < text.size;) {
        if (is_space(text.data[at]) || (text.data[at] == '\\' && at + 1 == text.size)) {
            at++;
            continue;
        }
        PUSH(worker, &arguments, out);
        read_argument(text, &at, &out);
    }
    return arguments;
}

void append_argument(struct worker *worker, struct buffer *text, const char *argument)
{
    buffer_append(worker, text, " ", text->size > 0);
    for (; *argument; argument++) {
        buffer_append(worker, text, "\\", is_space((uint8_t)*argument) || strchr("\\\"'", *argument));
        buffer_append(worker, text, argument, 1);
    }
}
