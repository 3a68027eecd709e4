#include "base/table.h"

table table_parse(struct arena *arena, const char *text)
{
    table rows = {0};
    string_list *columns = NULL;
    string_list lines = str_words(arena, text, "\n");
    EACH (line, &lines) {
        if (line[0] == '#')
            continue;
        string_list cells = str_split(arena, line, "\t");
        if (columns)
            list_add(arena, &rows, NEW(arena, struct row, columns, cells));
        else
            columns = arena_copy(arena, &cells, sizeof cells);
    }
    return rows;
}

const struct row *table_find(const table *rows, const char *column, const char *value)
{
    EACH (row, rows)
        if (str_eq(row_get(row, column), value))
            return row;
    return NULL;
}

const char *row_get(const struct row *row, const char *column)
{
    for (size_t i = 0; row && i < row->columns->count && i < row->cells.count; i++)
        if (str_eq(row->columns->items[i], column))
            return str_eq(row->cells.items[i], "-") ? NULL : row->cells.items[i];
    return NULL;
}
