/* Python source, with all its functions and strings. The evaluator's target is "imports". */
#include "formats/python/pth.h"
#include "formats/python/tree.h"
#include "harness.h"

#include <stdlib.h>

enum { MOST_DEPTH = 500 };

static void use_nodes(struct py_file *file, const struct py_node *node, int depth)
{
    for (; node && depth < MOST_DEPTH; node = node->next) {
        enum py_kind kind = node->kind;
        if (kind == NODE_NAME || kind == NODE_ATTRIBUTE || kind == NODE_KEYWORD || kind == NODE_PARAMETER ||
            kind == NODE_FROM || kind == NODE_ALIAS || kind == NODE_CLASS)
            use_text(node->name->text);
        if (kind == NODE_TEXT)
            use_text(node->text);
        if (kind == NODE_DEF)
            require(node->function->length <= strlen(node->function->source), "a function lies within its file");
        if ((kind == NODE_DEF || kind == NODE_LAMBDA) && py_parse_function(file, node->function)) {
            use_nodes(file, node->function->parameters, depth + 1);
            use_nodes(file, node->function->body, depth + 1);
        }
        use_nodes(file, kind == NODE_STRING ? py_string_parts(file, node) : node->a, depth + 1);
        use_nodes(file, node->b, depth + 1);
        use_nodes(file, node->c, depth + 1);
    }
}

void fuzz(struct arena *arena, struct bytes input)
{
    const char *text = text_of(arena, input);
    char *passing = strdup(text); /* so that the sanitizer sees any later use */
    struct py_file *file = py_parse(py_names_new(arena), passing);
    free(passing);
    require(!file->error_line || !file->body, "a file that is no Python has no tree");
    use_nodes(file, file->body, 0);
    string_list names = py_imported_names(arena, text);
    use_texts(&names);
    names = pth_line_read(arena, text).dll_folders;
    use_texts(&names);
    struct pth_line added = pth_line_read(arena, pth_line_to_add_dll_folder(arena, text));
    struct pth_line extended = pth_line_read(arena, pth_line_to_extend_path(arena, text));
    require(added.does_no_more && extended.does_no_more, "a folder's name stays text in a .pth file");
}
