#include "formats/python/pth.h"

#include "base/unicode.h"
#include "formats/python/tree.h"

static const char *literal_of(struct arena *arena, const char *text)
{
    struct buffer out = buffer_new(arena);
    buffer_add_char(&out, '"');
    while (*text) {
        uint32_t code = 0;
        size_t length = utf8_decode(text, &code);
        code = length ? code : 0xFFFD;
        text += length ? length : 1;
        if (code < ' ' || code > '~')
            buffer_format(&out, code > 0xFFFF ? "\\U%08x" : "\\u%04x", (unsigned)code);
        else
            buffer_format(&out, code == '\\' || code == '"' ? "\\%c" : "%c", (char)code);
    }
    buffer_add_char(&out, '"');
    return out.text;
}

const char *pth_line_to_add_dll_folder(struct arena *arena, const char *folder)
{
    const char *literal = literal_of(arena, folder);
    return str_format(arena, "import os; os.path.isdir(%s) and os.add_dll_directory(%s)\n", literal, literal);
}

const char *pth_line_to_extend_path(struct arena *arena, const char *folder)
{
    return str_format(arena,
                      "import os; os.environ[\"PATH\"] = %s + (\";\" + os.getenv(\"PATH\", \"\")).replace(%s, \";\")\n",
                      literal_of(arena, folder), literal_of(arena, str_format(arena, ";%s;", folder)));
}

static const char *text_of(struct py_file *file, const struct py_node *node)
{
    const struct py_node *part = node && node->kind == NODE_STRING ? py_string_parts(file, node) : NULL;
    return part && part->kind == NODE_TEXT && !part->next ? part->text : NULL;
}

static bool is_attribute(const struct py_node *node, const char *name)
{
    return node->kind == NODE_ATTRIBUTE && str_eq(node->name->text, name);
}

/* The call may depend on a test of the folder, or be kept in a variable. */
static const char *folder_added_by(struct py_file *file, const struct py_node *statement)
{
    const struct py_node *value = statement->kind == NODE_EXPRESSION ? statement->a
                                  : statement->kind == NODE_ASSIGN   ? statement->b
                                                                     : NULL;
    while (value && (value->kind == NODE_CONDITIONAL || (value->kind == NODE_LOGICAL && value->op == PY_AND)))
        value = value->b;
    return value && value->kind == NODE_CALL && is_attribute(value->a, "add_dll_directory") ? text_of(file, value->b)
                                                                                            : NULL;
}

static const char *path_started_by(struct py_file *file, const struct py_node *statement)
{
    const struct py_node *target = statement->kind == NODE_ASSIGN ? statement->a : NULL;
    if (!target || target->kind != NODE_SUBSCRIPT || !is_attribute(target->a, "environ") ||
        !str_eq(text_of(file, target->b), "PATH") || statement->b->kind != NODE_BINARY)
        return NULL;
    const struct py_node *first = statement->b;
    while (first->kind == NODE_BINARY && first->op == PY_PLUS)
        first = first->a;
    return text_of(file, first);
}

struct pth_line pth_line_read(struct arena *arena, const char *line)
{
    struct pth_line read = {0};
    if (!str_has(line, "add_dll_directory") && !str_has(line, "PATH"))
        return read;
    struct py_file *file = py_parse(py_names_new(arena), str_format(arena, "%s\n", str_until(arena, line, "\r")));
    read.does_no_more = !file->error_line;
    for (const struct py_node *statement = file->error_line ? NULL : file->body; statement;
         statement = statement->next) {
        const char *folder = folder_added_by(file, statement);
        const char *start = path_started_by(file, statement);
        if (folder)
            list_add(arena, &read.dll_folders, folder);
        read.path_start = start ? start : read.path_start;
        bool imports_os =
            statement->kind == NODE_IMPORT && !statement->a->next && str_eq(statement->a->name->text, "os");
        read.does_no_more &= folder || start || imports_os;
    }
    return read;
}
