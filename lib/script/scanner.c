#include "script/scanner.h"

enum {
    ANY_WORD = WORD_SYMBOL | WORD_NAME | WORD_PATTERN | WORD_PATH,
    FOUND_TEXT_LIMIT = 40
};

/* For each ASCII character, the kinds of word that it ends. */
static const uint8_t word_enders[128] = {
    ['"'] = ANY_WORD,    ['('] = ANY_WORD,    [')'] = ANY_WORD,     [','] = ANY_WORD,
    [';'] = ANY_WORD,    ['{'] = ANY_WORD,    ['}'] = ANY_WORD,     ['='] = ANY_WORD & ~WORD_PATH,
    ['!'] = WORD_SYMBOL, ['#'] = WORD_SYMBOL, ['%'] = WORD_SYMBOL,  [':'] = WORD_SYMBOL | WORD_NAME,
    ['&'] = WORD_SYMBOL, ['*'] = WORD_SYMBOL, ['+'] = WORD_SYMBOL,  ['>'] = WORD_SYMBOL | WORD_NAME,
    ['-'] = WORD_SYMBOL, ['/'] = WORD_SYMBOL, ['<'] = WORD_SYMBOL,  ['?'] = WORD_SYMBOL,
    ['['] = WORD_SYMBOL, [']'] = WORD_SYMBOL, ['^'] = WORD_SYMBOL,  ['`'] = WORD_SYMBOL,
    ['|'] = WORD_SYMBOL, ['~'] = WORD_SYMBOL, ['\''] = WORD_SYMBOL, [127] = ANY_WORD,
};

void start_scanner(struct text_scanner *scanner, struct worker *worker, const char *name, struct bytes text)
{
    struct script_source *source = NEW(worker, struct script_source);
    source->name = name;
    source->text = text.size ? skip_byte_order_mark(text) : (struct bytes){(const uint8_t *)"", 0};
    const uint8_t *start = source->text.data;
    *scanner = (struct text_scanner){worker, source, start, start + source->text.size};
    if (looks_at(scanner, "\xff\xfe") || looks_at(scanner, "\xfe\xff"))
        fail_at(scanner, current_place(scanner), "the file is UTF-16; save it as UTF-8");
    advance(scanner, 0);
}

void advance(struct text_scanner *scanner, size_t count)
{
    scanner->cursor += count;
    for (;;) {
        while (is_space(peek(scanner, 0)))
            scanner->cursor++;
        size_t rest = (size_t)(scanner->end - scanner->cursor);
        if (looks_at(scanner, "/*")) {
            const uint8_t *close = memmem(scanner->cursor + 2, rest - 2, "*/", 2);
            if (!close)
                fail_at(scanner, current_place(scanner), "this comment is never closed");
            scanner->cursor = close + 2;
        } else if (looks_at(scanner, "#")) {
            const uint8_t *newline = memchr(scanner->cursor, '\n', rest);
            scanner->cursor = newline ? newline : scanner->end;
        } else if (looks_at(scanner, "\xc2\xa0")) {
            fail_at(scanner, current_place(scanner), "this is a no-break space; use a plain one");
        } else {
            return;
        }
    }
}

void expect_mark(struct text_scanner *scanner, char mark)
{
    if (!accept_mark(scanner, mark))
        fail_expecting(scanner, format_string(scanner->worker, "'%c'", mark));
}

static struct word peek_quoted(const struct text_scanner *scanner)
{
    const uint8_t *start = scanner->cursor + 1;
    const uint8_t *close = memchr(start, '"', (size_t)(scanner->end - start));
    if (!close)
        fail_at(scanner, current_place(scanner), "this quotation is never closed");
    return (struct word){(const char *)start, (size_t)(close - start), true};
}

struct word peek_word(const struct text_scanner *scanner, enum word_kind kind)
{
    if (peek(scanner, 0) == '"')
        return peek_quoted(scanner);
    size_t length = 0;
    for (uint8_t byte; (byte = peek(scanner, length)) > ' '; length++) {
        if (byte < COUNT_OF(word_enders) && word_enders[byte] & kind)
            break;
        if (byte == 0xc2 && peek(scanner, length + 1) == 0xa0)
            break;
        if (byte == '/' && kind != WORD_PATH && peek(scanner, length + 1) == '*')
            break;
    }
    return (struct word){(const char *)scanner->cursor, length, false};
}

bool accept_keyword(struct text_scanner *scanner, const char *keyword)
{
    if (!looks_at(scanner, keyword) || !word_is(peek_word(scanner, WORD_NAME), keyword))
        return false;
    advance(scanner, strlen(keyword));
    return true;
}

const char *expect_word(struct text_scanner *scanner, enum word_kind kind, const char *what)
{
    struct word word = peek_word(scanner, kind);
    if (!word.length && !word.is_quoted)
        fail_expecting(scanner, what);
    skip_word(scanner, word);
    return copy_bytes(scanner->worker, word.text, word.length);
}

void fail_expecting(const struct text_scanner *scanner, const char *what)
{
    struct script_place place = current_place(scanner);
    if (at_end(scanner)) {
        while (place.offset && is_space(place.source->text.data[place.offset - 1]))
            place.offset--;
        fail_at(scanner, place, "expected %s, but the text ends", what);
    }
    if (peek(scanner, 0) < ' ')
        fail_at(scanner, place, "expected %s, but found the byte 0x%02x", what, peek(scanner, 0));
    struct word word = peek_word(scanner, WORD_SYMBOL);
    int length = (int)min_u64(word.is_quoted ? 1 : max_u64(word.length, 1), FOUND_TEXT_LIMIT);
    fail_at(scanner, place, "expected %s, but found '%.*s'", what, length, scanner->cursor);
}

void enter_nesting(struct text_scanner *scanner)
{
    if (++scanner->depth > SCRIPT_NESTING_LIMIT)
        fail_in_script(scanner->worker, LNK_ERROR_LIMIT, current_place(scanner),
                       "the script nests more than %d levels deep", SCRIPT_NESTING_LIMIT);
}
