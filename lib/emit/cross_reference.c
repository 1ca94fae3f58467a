/* Demangling takes most of the time, so runs of symbols are reported in parallel. */
#include "emit/cross_reference.h"

#include "base/diagnostic.h"
#include "base/name_sort.h"
#include "base/parallel.h"

enum {
    NAME_COLUMN = 49,
    SYMBOLS_PER_RUN = 256,
    COST_OF_SYMBOL = 2000
};

struct table {
    const struct link *link;
    keyed_vector
        mentions; /* Pairs of a symbol and an object that names it, by symbol and then in link order. */
    VECTOR(struct named) symbols; /* Each item is the symbol's first mention. */
    const char **file_names;
    struct buffer *texts; /* One for each worker. */
};

static void list_symbols(struct worker *worker, struct table *table)
{
    const struct link *link = table->link;
    RESERVE(worker, &table->mentions, link->symbol_total);
    FOR_EACH (file, &link->files)
        for (uint32_t index = (*file)->elf.first_global;
             (*file)->kind == FILE_OBJECT && index < (*file)->elf.symbol_count; index++)
            PUSH(worker, &table->mentions, (struct keyed){file_symbol_id(*file, index), (*file)->id});
    sort_keyed(worker, table->mentions.items, table->mentions.count);
    FOR_EACH (mention, &table->mentions)
        if (mention == table->mentions.items || mention[-1].key != mention->key)
            PUSH(worker, &table->symbols,
                 (struct named){symbol_name(worker, symbol_at(link, (uint32_t)mention->key)), mention});
    sort_by_name(worker, table->symbols.items, table->symbols.count);
}

static void add_line(struct worker *worker, struct buffer *text, const char *symbol, const char *file)
{
    size_t length = strlen(symbol), gap = NAME_COLUMN + 1 - min_u64(length, NAME_COLUMN);
    buffer_append(worker, text, symbol, length);
    memset(buffer_extend(worker, text, gap), ' ', gap);
    buffer_append_string(worker, text, file);
    buffer_append_string(worker, text, "\n");
}

static void report_run(struct worker *worker, void *context, uint32_t run)
{
    const struct table *table = context;
    const struct link *link = table->link;
    const struct keyed *end = table->mentions.items + table->mentions.count;
    struct buffer text = table->texts[worker->index];
    text.size = 0;
    for (uint32_t at = run * SYMBOLS_PER_RUN;
         at < min_u64((uint64_t)(run + 1) * SYMBOLS_PER_RUN, table->symbols.count); at++) {
        const struct keyed *first = table->symbols.items[at].item;
        uint32_t owner = symbol_file(link, symbol_at(link, (uint32_t)first->key))->id;
        add_line(worker, &text, display_name(worker, link, table->symbols.items[at].name),
                 table->file_names[owner]);
        for (const struct keyed *mention = first; mention < end && mention->key == first->key; mention++)
            if (mention->value != owner)
                add_line(worker, &text, "", table->file_names[mention->value]);
    }
    report_lines(worker, text.data, text.size);
    table->texts[worker->index] = text;
}

void report_cross_references(struct worker *worker, const struct link *link)
{
    struct table table = {link, .file_names = NEW_ARRAY(worker, const char *, link->files.count)};
    FOR_EACH (file, &link->files)
        table.file_names[(*file)->id] = describe_file(worker, *file);
    list_symbols(worker, &table);
    uint32_t run_count = (table.symbols.count + SYMBOLS_PER_RUN - 1) / SYMBOLS_PER_RUN;
    table.texts = NEW_ARRAY(worker, struct buffer, worker_count(worker));
    report_answer(worker, "Cross Reference Table\n\n%-*s File", NAME_COLUMN, "Symbol");
    parallel_for(worker, run_count, (uint64_t)table.symbols.count * COST_OF_SYMBOL, report_run, &table);
}
