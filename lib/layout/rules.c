/* Matching sections to the script's rules.
 *
 * The literal prefixes of all section patterns form a trie. A name walks down it and meets only the patterns
 * that could match, so the cost does not grow with the script. Generated scripts may repeat one section
 * pattern for thousands of files; those rules are sorted out once for each file instead. */
#include "layout/plan.h"
#include "model/default_layout.h"

struct contender {
    struct contender *next; /* Of lower precedence, at the same node. */
    const struct section_pattern *pattern;
    const struct input_rule *rule;
    uint32_t precedence; /* The lowest wins. */
    uint8_t kind;        /* That of the pattern. */
    bool is_conditional; /* The name alone does not decide. */
    struct rule_match match;
};

enum {
    MEMO_WORDS = 3,
    MEMO_BITS = 6,
    LEAST_SECTIONS_FOR_MEMOS = 512
};

struct trie_node {
    struct contender *contenders;
    uint32_t child, sibling;
    uint32_t child_bytes; /* A bit for each child's byte, modulo 32. */
    uint8_t byte;
    uint8_t file_rule_count;
    bool ends_name; /* Some pattern takes only the name that ends here. */
};

/* What all names that start with certain bytes match. Names of one kind come again and again, and this spares
 * them the walk, with its branches that cannot be predicted. All zeros is an empty one. */
struct memo {
    uint64_t start[MEMO_WORDS], mask[MEMO_WORDS];
    struct rule_match match;
    bool is_filled;
};

struct matcher {
    VECTOR(struct trie_node) nodes;
    uint32_t after_dot[256]; /* Nearly all names start with a dot, so its node has the most children. */
    VECTOR(struct contender) surplus; /* Rules for certain files that their nodes had no room for. */
    struct contender **by_file;       /* Those of them that concern each file; or NULL. */
    struct memo *memos;               /* A table for each worker; or NULL. */
    bool discards_orphans;
};

enum {
    ROOT_NODE,
    DOT_NODE,
    FILE_RULES_PER_NODE = 8
};

static uint32_t find_child(const struct matcher *matcher, uint32_t parent, uint8_t byte)
{
    if (parent == DOT_NODE)
        return matcher->after_dot[byte];
    const struct trie_node *nodes = matcher->nodes.items;
    uint32_t child = nodes[parent].child_bytes >> byte % 32 & 1 ? nodes[parent].child : 0;
    while (child && nodes[child].byte != byte)
        child = nodes[child].sibling;
    return child;
}

static uint32_t make_child(struct worker *worker, struct matcher *matcher, uint32_t parent, uint8_t byte)
{
    uint32_t child = find_child(matcher, parent, byte);
    if (child)
        return child;
    child = matcher->nodes.count;
    PUSH(worker, &matcher->nodes,
         (struct trie_node){.sibling = matcher->nodes.items[parent].child, .byte = byte});
    matcher->nodes.items[parent].child = child;
    matcher->nodes.items[parent].child_bytes |= 1U << byte % 32;
    if (parent == DOT_NODE)
        matcher->after_dot[byte] = child;
    return child;
}

static bool file_matches(const struct file_pattern *pattern, const struct input *input)
{
    if (!input->member)
        return pattern->kind != FILES_MEMBERS && pattern_matches(&pattern->name, input->name);
    if (pattern->kind == FILES_ANY)
        return pattern_matches(&pattern->name, input->member) || pattern_matches(&pattern->name, input->name);
    return pattern->kind == FILES_MEMBERS && pattern_matches(&pattern->name, input->member) &&
           pattern_matches(&pattern->archive, input->name);
}

static void push_contender(struct worker *worker, struct contender **list, struct contender contender)
{
    contender.next = *list;
    *list = NEW(worker, struct contender);
    **list = contender;
}

/* Rules must come from the last to the first, so that each list ends up in order of precedence. */
static void add_contenders(struct worker *worker, struct engine *engine, uint32_t index, uint32_t precedence)
{
    const struct input_rule *rule = &engine->script->rules.items[index];
    bool takes_all_files = rule->file.kind == FILES_ANY && pattern_matches_everything(&rule->file.name);
    bool is_conditional =
        !takes_all_files || rule->excluded.count || rule->required_flags || rule->forbidden_flags;
    FOR_EACH (pattern, &rule->sections) {
        uint32_t at = ROOT_NODE;
        for (uint32_t depth = 0; depth < pattern->name.prefix_length; depth++)
            at = make_child(worker, engine->matcher, at, (uint8_t)pattern->name.text[depth]);
        struct trie_node *node = &engine->matcher->nodes.items[at];
        node->ends_name |= pattern->name.kind == PATTERN_EXACT;
        struct contender contender = {
            .pattern = pattern,
            .rule = rule,
            .precedence = precedence,
            .kind = pattern->name.kind,
            .is_conditional = is_conditional || pattern->excluded.count,
            .match = {index + 1, rule->is_kept, rule->is_discarded},
        };
        if (!takes_all_files && node->file_rule_count == FILE_RULES_PER_NODE) {
            contender.kind = PATTERN_GLOB; /* Outside the trie, the whole pattern has to be tried. */
            PUSH(worker, &engine->matcher->surplus, contender);
        } else {
            node->file_rule_count = (uint8_t)(node->file_rule_count + !takes_all_files);
            push_contender(worker, &node->contenders, contender);
        }
    }
}

static void deal_surplus(struct worker *worker, struct matcher *matcher, const struct link *link)
{
    matcher->by_file = NEW_ARRAY(worker, struct contender *, link->files.count);
    for (uint32_t id = 0; id < link->files.count; id++)
        FOR_EACH (contender, &matcher->surplus)
            if (file_matches(&contender->rule->file, &link->files.items[id]->input))
                push_contender(worker, &matcher->by_file[id], *contender);
}

void compile_rules(struct worker *worker, struct layout *layout)
{
    const struct script *script = layout->link->script;
    struct engine *engine = layout->engine = NEW(worker, struct engine);
    engine->script = script;
    engine->max_page = max_page_size(layout->link);
    engine->common_page = common_page_size(layout->link);
    RESERVE(worker, &engine->runs, script->rules.count + 16);
    engine->runs.count = script->rules.count + 1;

    struct matcher *matcher = engine->matcher = NEW(worker, struct matcher);
    matcher->discards_orphans = layout->settings->orphan_handling == ORPHANS_DISCARD;
    RESERVE(worker, &matcher->nodes, (size_t)script->rules.count * 10 + 2);
    matcher->nodes.count = 1;
    make_child(worker, matcher, ROOT_NODE, '.');
    uint32_t precedence = script->rules.count;
    for (int is_late = true; is_late >= false; is_late--)
        for (uint32_t index = script->rules.count; index--;)
            if (script->rules.items[index].is_late == is_late)
                add_contenders(worker, engine, index, --precedence);
    if (matcher->surplus.count)
        deal_surplus(worker, matcher, layout->link);
    else if (layout->link->section_total >= LEAST_SECTIONS_FOR_MEMOS)
        matcher->memos = NEW_ARRAY(worker, struct memo, (size_t)worker_count(worker) << MEMO_BITS);
}

static bool is_excluded(const file_patterns *patterns, const struct input *input)
{
    FOR_EACH (pattern, patterns)
        if (file_matches(pattern, input))
            return true;
    return false;
}

static bool meets_conditions(const struct contender *contender, const struct file *file, uint64_t flags)
{
    const struct input_rule *rule = contender->rule;
    return (flags & rule->required_flags) == rule->required_flags && !(flags & rule->forbidden_flags) &&
           file_matches(&rule->file, &file->input) && !is_excluded(&rule->excluded, &file->input) &&
           !is_excluded(&contender->pattern->excluded, &file->input);
}

struct query {
    const struct engine *engine;
    const struct file *file;
    const char *name;
    uint64_t flags;
    uint32_t precedence; /* Of the best match so far. */
    struct rule_match best;
    bool needs_more; /* The bytes that were walked do not alone decide. */
};

/* `is_whole` says that the name ends at the list's node. */
ALWAYS_INLINE void try_contenders(struct query *query, const struct contender *contender, bool is_whole)
{
    for (; contender && contender->precedence < query->precedence; contender = contender->next) {
        query->needs_more |= contender->kind == PATTERN_GLOB || contender->is_conditional;
        if ((contender->kind == PATTERN_EXACT && !is_whole) ||
            (contender->kind == PATTERN_GLOB && !pattern_matches(&contender->pattern->name, query->name)) ||
            query->engine->runs.items[contender->match.rule].is_disabled ||
            (contender->is_conditional && !meets_conditions(contender, query->file, query->flags)))
            continue;
        query->best = contender->match;
        query->precedence = contender->precedence;
    }
}

static struct query start_query(const struct layout *layout, const struct file *file, const char *name,
                                uint64_t flags)
{
    bool is_discarded = layout->engine->matcher->discards_orphans && file->kind != FILE_INTERNAL;
    return (struct query){layout->engine, file, name, flags, UINT32_MAX, {RULE_ORPHAN, false, is_discarded}};
}

/* Returns how many bytes of the name it went by, its final zero included. */
static size_t walk_trie(struct query *query)
{
    const struct matcher *matcher = query->engine->matcher;
    if (UNLIKELY(matcher->by_file))
        try_contenders(query, matcher->by_file[query->file->id], false);
    uint32_t at = ROOT_NODE;
    for (const char *rest = query->name;; rest++) {
        const struct trie_node *node = &matcher->nodes.items[at];
        try_contenders(query, node->contenders, !*rest);
        if (!*rest || !(at = find_child(matcher, at, (uint8_t)*rest)))
            return (size_t)(rest - query->name) + (node->child || node->ends_name);
    }
}

struct rule_match match_rule(const struct layout *layout, const struct file *file, const char *name,
                             uint64_t flags)
{
    struct query query = start_query(layout, file, name, flags);
    walk_trie(&query);
    return query.best;
}

static struct memo *memo_for(const struct worker *worker, const struct matcher *matcher, const char *name)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t word = read64((const uint8_t *)name), zeros = (word - ones) & ~word & ones << 7;
    uint64_t hash = (word & (zeros ^ (zeros - 1))) * 0x9e3779b97f4a7c15;
    return &matcher->memos[(size_t)worker->index << MEMO_BITS | hash >> (64 - MEMO_BITS)];
}

struct rule_match match_input_rule(const struct worker *worker, const struct layout *layout,
                                   const struct file *file, const char *name, uint64_t flags)
{
    const struct matcher *matcher = layout->engine->matcher;
    uint64_t offset = (uintptr_t)name - (uintptr_t)file->elf.bytes.data;
    const size_t most = MEMO_WORDS * sizeof(uint64_t);
    if (!matcher->memos || offset >= file->elf.bytes.size - most)
        return match_rule(layout, file, name, flags);
    struct memo *memo = memo_for(worker, matcher, name);
    uint64_t differences = !memo->is_filled;
    for (size_t word = 0; word < MEMO_WORDS; word++)
        differences |= (read64((const uint8_t *)name + word * 8) ^ memo->start[word]) & memo->mask[word];
    if (differences == 0)
        return memo->match;
    struct query query = start_query(layout, file, name, flags);
    size_t length = walk_trie(&query);
    if (!query.needs_more && length <= most) {
        *memo = (struct memo){.match = query.best, .is_filled = true};
        memcpy(memo->start, name, most);
        memset(memo->mask, UINT8_MAX, length);
    }
    return query.best;
}

struct rule_match match_section(const struct layout *layout, const struct section *section)
{
    const struct elf_section *header = section_header(layout, section);
    uint64_t flags = header ? header->flags : section->flags & SECTION_ELF_FLAGS;
    return match_rule(layout, section_file(layout, section), section_name(layout, section), flags);
}
