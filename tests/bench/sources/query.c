/* Runs one query, which takes in nearly all of SQLite. */

#include <sqlite3.h>
#include <stdio.h>

int main(void)
{
    sqlite3 *database = NULL;
    sqlite3_stmt *query = NULL;

    if (sqlite3_open(":memory:", &database) != SQLITE_OK ||
        sqlite3_prepare_v2(database, "select 6 * 7", -1, &query, NULL) != SQLITE_OK ||
        sqlite3_step(query) != SQLITE_ROW) {
        return 1;
    }
    printf("%d\n", sqlite3_column_int(query, 0));
    return 0;
}
