/* Keeps one session, and answers each line of input with a status and the bytes that the session holds:
 *
 *     link ARGUMENT...          links
 *     starve COUNT ARGUMENT...  links, with an allocator that gives only so many blocks
 *     limit SIZE                sets the cache limit
 *
 * The file `errors` holds the messages of the last request.
 */
#include <liblink.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t blocks_left = SIZE_MAX, bytes_held;

static void *take_block(void *payload, size_t size)
{
    (void)payload;
    if (blocks_left == 0)
        return NULL;
    blocks_left--;
    bytes_held += size;
    return malloc(size);
}

static void return_block(void *payload, void *block, size_t size)
{
    (void)payload;
    bytes_held -= size;
    free(block);
}

static void print_message(void *payload, const lnk_diagnostic *diagnostic)
{
    fprintf(payload, "%s\n", diagnostic->message);
}

static lnk_status obey(lnk_session *session, size_t count, const char **words)
{
    if (count < 2)
        return LNK_ERROR_MISUSE;
    if (strcmp(words[0], "limit") == 0)
        return lnk_session_set_cache_limit(session, strtoul(words[1], NULL, 0));
    size_t first = strcmp(words[0], "starve") == 0 ? 2 : 1;
    blocks_left = first == 2 ? strtoul(words[1], NULL, 0) : SIZE_MAX;
    return lnk_session_link(session, count - first, words + first);
}

int main(void)
{
    lnk_session *session;
    if (lnk_session_new_with_allocator(&session, take_block, return_block, NULL) != LNK_OK)
        return 1;
    for (char line[4096]; fgets(line, sizeof line, stdin);) {
        const char *words[sizeof line / 2];
        size_t count = 0;
        for (char *rest, *word = strtok_r(line, " \n", &rest); word; word = strtok_r(NULL, " \n", &rest))
            words[count++] = word;
        FILE *errors = fopen("errors", "w");
        if (!errors || lnk_session_set_diagnostic_handler(session, print_message, errors) != LNK_OK)
            return 1;
        lnk_status status = obey(session, count, words);
        fclose(errors);
        printf("%s %zu\n",
               status == LNK_OK             ? "done"
               : status == LNK_ERROR_MEMORY ? "starved"
                                            : "failed",
               bytes_held);
        fflush(stdout);
    }
    lnk_session_free(session);
    return bytes_held != 0;
}
