#include "formats/python_source.h"

#include "base/buffer.h"

struct scanner {
    const char *at;
    size_t line;
    struct buffer text; /* the logical line, with a space for each bracket and line break, and "" for each string */
    size_t indent;
    size_t first_line;
};

static void skip_string(struct scanner *scanner)
{
    char quote = *scanner->at;
    size_t width = scanner->at[1] == quote && scanner->at[2] == quote ? 3 : 1;
    for (scanner->at += width; *scanner->at && (width == 3 || *scanner->at != '\n'); scanner->at++) {
        if (*scanner->at == quote && (width == 1 || (scanner->at[1] == quote && scanner->at[2] == quote))) {
            scanner->at += width;
            break;
        }
        if (*scanner->at == '\\' && scanner->at[1])
            scanner->at++;
        scanner->line += *scanner->at == '\n';
    }
    buffer_add(&scanner->text, "\"\"");
}

static bool next_line(struct scanner *scanner)
{
    scanner->text.length = 0;
    buffer_add(&scanner->text, "");
    scanner->indent = strspn(scanner->at, " \t\f");
    scanner->at += scanner->indent;
    scanner->first_line = scanner->line;
    if (!*scanner->at)
        return false;
    for (long depth = 0; *scanner->at;) {
        char character = *scanner->at;
        if (character == '"' || character == '\'') {
            skip_string(scanner);
            continue;
        }
        if (character == '#') {
            scanner->at += strcspn(scanner->at, "\n");
            continue;
        }
        bool is_joined = character == '\\' && scanner->at[1] == '\n';
        scanner->at += 1 + is_joined;
        scanner->line += character == '\n' || is_joined;
        depth += (strchr("([{", character) != NULL) - (strchr(")]}", character) != NULL);
        if (character == '\n' && depth <= 0)
            break;
        buffer_add_char(&scanner->text, (char)(strchr("()\\\n\t", character) ? ' ' : character));
    }
    return true;
}

static string_list first_words(struct arena *arena, const char *list)
{
    string_list words = {0};
    string_list parts = str_words(arena, list, ",");
    EACH (part, &parts)
        if (*str_trim(arena, part))
            list_add(arena, &words, str_until(arena, str_trim(arena, part), " "));
    return words;
}

static void add_statement(struct arena *arena, import_list *imports, const char *statement, size_t line)
{
    string_list modules = first_words(arena, str_after(statement, "import "));
    EACH (module, &modules)
        list_add(arena, imports, NEW(arena, struct import_statement, .module = module, .line = line));
    const char *source = str_after(statement, "from ");
    const char *names = source ? strstr(source, " import ") : NULL;
    if (names)
        list_add(arena, imports,
                 NEW(arena, struct import_statement, str_trim(arena, str_copy(arena, source, (size_t)(names - source))),
                     first_words(arena, names + strlen(" import ")), line));
}

static void add_line(struct arena *arena, import_list *imports, const struct scanner *scanner)
{
    if (!str_starts(scanner->text.text, "import ") && !str_starts(scanner->text.text, "from "))
        return;
    string_list statements = str_words(arena, scanner->text.text, ";");
    EACH (statement, &statements)
        add_statement(arena, imports, str_trim(arena, statement), scanner->first_line);
}

/* A `try` at the top level. */
struct guarded {
    bool is_open;
    bool in_handler;
    bool handler_raises;
    size_t indent; /* of the block under way; zero before its first line */
    import_list imports;
};

static void close_block(struct guarded *guarded)
{
    if (guarded->in_handler && !guarded->handler_raises)
        guarded->imports.count = 0;
    guarded->in_handler = guarded->handler_raises = false;
    guarded->indent = 0;
}

static void close_try(struct arena *arena, struct guarded *guarded, import_list *imports)
{
    close_block(guarded);
    EACH (statement, &guarded->imports)
        list_add(arena, imports, statement);
    *guarded = (struct guarded){0};
}

import_list python_imports_read(struct arena *arena, const char *source)
{
    import_list imports = {0};
    struct guarded guarded = {0};
    struct scanner scanner = {source ? source : "", 1, buffer_new(arena)};
    while (next_line(&scanner)) {
        const char *text = scanner.text.text;
        if (!text[strspn(text, " ")] || (scanner.indent && !guarded.is_open))
            continue;
        if (scanner.indent) {
            guarded.indent = guarded.indent ? guarded.indent : scanner.indent;
            if (scanner.indent == guarded.indent && guarded.in_handler)
                guarded.handler_raises = str_starts(text, "raise") || str_starts(text, "sys.exit ");
            else if (scanner.indent == guarded.indent)
                add_line(arena, &guarded.imports, &scanner);
        } else if (guarded.is_open && (str_starts(text, "except ") || str_starts(text, "except:"))) {
            close_block(&guarded);
            guarded.in_handler = true;
        } else {
            close_try(arena, &guarded, &imports);
            guarded.is_open = str_starts(text, "try:");
            add_line(arena, &imports, &scanner);
        }
    }
    close_try(arena, &guarded, &imports);
    return imports;
}
