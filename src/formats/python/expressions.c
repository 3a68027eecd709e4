#include "formats/python/parser.h"

enum { MOST_NESTING = 400 };

enum level {
    LEVEL_NONE,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_NOT,
    LEVEL_COMPARE,
    LEVEL_BAR,
    LEVEL_CARET,
    LEVEL_AMPERSAND,
    LEVEL_SHIFT,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_SIGN,
    LEVEL_POWER
};

static struct py_node *parse_level(struct parser *parser, enum level least);

enum py_token_kind parser_peek(const struct parser *parser)
{
    struct py_lexer ahead = parser->lexer;
    py_lexer_next(&ahead);
    return ahead.kind;
}

void parser_descend(struct parser *parser)
{
    if (++parser->depth > MOST_NESTING)
        parser_fail(parser);
}

bool parser_at_expression(const struct parser *parser)
{
    static const bool starts[PY_YIELD + 1] = {
        [PY_WORD] = true,  [PY_DIGITS] = true,   [PY_QUOTED] = true, [PY_OPEN_ROUND] = true, [PY_OPEN_SQUARE] = true,
        [PY_DOT] = true,   [PY_BACKTICK] = true, [PY_TILDE] = true,  [PY_OPEN_CURLY] = true, [PY_PLUS] = true,
        [PY_MINUS] = true, [PY_STAR] = true,     [PY_LAMBDA] = true, [PY_NOT] = true};
    return starts[parser->lexer.kind];
}

struct py_node *parse_name(struct parser *parser)
{
    struct py_node *node = parser_node(parser, NODE_NAME, NULL);
    node->name = parser_at(parser, PY_WORD) ? parser->lexer.name : py_name_of(parser->lexer.names, "", 0);
    parser_expect(parser, PY_WORD);
    return node;
}

static struct py_node *parse_item(struct parser *parser)
{
    if (parser_take(parser, PY_STAR))
        return parser_node(parser, NODE_STAR, parse_expression(parser));
    return parse_expression(parser);
}

static struct py_node *parse_target(struct parser *parser)
{
    bool has_star = parser_take(parser, PY_STAR);
    struct py_node *target = parse_level(parser, LEVEL_BAR);
    return has_star ? parser_node(parser, NODE_STAR, target) : target;
}

static struct py_node *parse_tuple(struct parser *parser, struct py_node *first,
                                   struct py_node *(*parse)(struct parser *))
{
    if (!parser_at(parser, PY_COMMA))
        return first;
    struct nodes items = {.first = first, .last = first};
    while (parser_take(parser, PY_COMMA) &&
           (parser_at_expression(parser) ||
            (parser_at(parser, PY_COLON) && parser->lexer.brackets && parse != parse_item)))
        nodes_add(&items, parse(parser));
    return parser_node(parser, NODE_TUPLE, first);
}

struct py_node *parse_targets(struct parser *parser)
{
    return parse_tuple(parser, parse_target(parser), parse_target);
}

struct py_node *parse_expressions(struct parser *parser)
{
    if (!parser_take(parser, PY_YIELD))
        return parse_tuple(parser, parse_item(parser), parse_item);
    struct py_node *node = parser_node(parser, NODE_YIELD, NULL);
    node->op = parser_take(parser, PY_FROM);
    node->a = parser_at_expression(parser) ? parse_expressions(parser) : NULL;
    if (parser->function)
        parser->function->is_generator = true;
    return node;
}

static bool at_clause(const struct parser *parser)
{
    return parser_at(parser, PY_FOR) || (parser_at_word(parser, "async") && parser_peek(parser) == PY_FOR);
}

static struct py_node *parse_operand(struct parser *parser)
{
    return parser_at(parser, PY_LAMBDA) ? parse_expression(parser) : parse_level(parser, LEVEL_OR);
}

static struct py_node *parse_comprehension(struct parser *parser, enum py_kind kind, struct py_node *element)
{
    struct py_node *node = parser_node(parser, NODE_COMPREHENSION, element);
    struct nodes clauses = {0};
    while (at_clause(parser)) {
        parser_take(parser, PY_WORD);
        parser_expect(parser, PY_FOR);
        struct py_node *clause = parser_node(parser, NODE_CLAUSE, parse_targets(parser));
        parser_expect(parser, PY_IN);
        clause->b = parse_operand(parser);
        if (kind == NODE_LIST) /* Python 2 accepts a tuple without brackets */
            clause->b = parse_tuple(parser, clause->b, parse_operand);
        struct nodes conditions = {0};
        while (parser_take(parser, PY_IF))
            nodes_add(&conditions, parse_operand(parser));
        clause->c = conditions.first;
        nodes_add(&clauses, clause);
    }
    node->op = (uint8_t)kind;
    node->b = clauses.first;
    return node;
}

static struct py_node *parse_entry(struct parser *parser)
{
    if (parser_take(parser, PY_DOUBLE_STAR))
        return parser_node(parser, NODE_DOUBLE_STAR, parse_expression(parser));
    struct py_node *key = parse_item(parser);
    if (!parser_take(parser, PY_COLON))
        return key;
    struct py_node *pair = parser_node(parser, NODE_PAIR, key);
    pair->b = parse_expression(parser);
    return pair;
}

static bool is_entry(const struct py_node *node)
{
    return node->kind == NODE_PAIR || node->kind == NODE_DOUBLE_STAR;
}

/* The contents of (), [] or {}. */
static struct py_node *parse_display(struct parser *parser, enum py_kind kind, enum py_token_kind end)
{
    struct py_node *node = parser_node(parser, kind, NULL);
    struct py_node *(*parse)(struct parser *) = kind == NODE_DICT ? parse_entry : parse_item;
    py_lexer_next(&parser->lexer);
    if (parser_take(parser, end))
        return node;
    node->a = kind == NODE_TUPLE && parser_at(parser, PY_YIELD) ? parse_expressions(parser) : parse(parser);
    if (kind == NODE_DICT && !is_entry(node->a))
        node->kind = NODE_SET;
    if (at_clause(parser)) {
        node = parse_comprehension(parser, node->kind, node->a);
    } else if (kind == NODE_TUPLE && !parser_at(parser, PY_COMMA)) {
        node = node->a;
    } else {
        struct nodes items = {.first = node->a, .last = node->a};
        while (parser_take(parser, PY_COMMA) && !parser_at(parser, end)) {
            nodes_add(&items, parse(parser));
            if (is_entry(items.last) != is_entry(items.first))
                parser_fail(parser);
        }
    }
    parser_expect(parser, end);
    return node;
}

static struct py_node *parse_atom(struct parser *parser)
{
    enum py_token_kind kind = parser->lexer.kind;
    if (kind == PY_WORD)
        return parse_name(parser);
    if (kind == PY_DIGITS)
        return parse_number(parser);
    if (kind == PY_OPEN_ROUND || kind == PY_OPEN_SQUARE || kind == PY_OPEN_CURLY)
        return parse_display(parser,
                             kind == PY_OPEN_ROUND    ? NODE_TUPLE
                             : kind == PY_OPEN_SQUARE ? NODE_LIST
                                                      : NODE_DICT,
                             kind + 1);
    struct py_node *node = parser_node(parser, kind == PY_QUOTED ? NODE_STRING : NODE_OTHER, NULL);
    if (kind == PY_QUOTED) {
        node->text = parser->lexer.start;
        node->op = parser->lexer.brackets > 0; /* then the literals may be on several lines */
        const char *end = NULL;
        for (; parser_at(parser, PY_QUOTED); py_lexer_next(&parser->lexer))
            end = parser->lexer.at;
        if (parser->copies)
            node->text = str_copy(parser->lexer.names->arena, node->text, (size_t)(end - node->text));
    } else if (parser_take(parser, PY_BACKTICK)) {
        parser_note_python_2(parser);
        do
            parse_expression(parser);
        while (parser_take(parser, PY_COMMA));
        parser_expect(parser, PY_BACKTICK);
    } else {
        for (int dot = 0; dot < 3; dot++)
            parser_expect(parser, PY_DOT);
    }
    return node;
}

struct py_node *parse_arguments(struct parser *parser)
{
    struct nodes arguments = {0};
    while (!parser_at(parser, PY_CLOSE_ROUND)) {
        struct py_node *argument = parser_take(parser, PY_DOUBLE_STAR)
                                       ? parser_node(parser, NODE_DOUBLE_STAR, parse_expression(parser))
                                       : parse_item(parser);
        if (argument->kind == NODE_NAME && parser_take(parser, PY_ASSIGN)) {
            argument->kind = NODE_KEYWORD;
            argument->a = parse_expression(parser);
        } else if (at_clause(parser)) {
            argument = parse_comprehension(parser, NODE_TUPLE, argument);
        }
        nodes_add(&arguments, argument);
        if (!parser_take(parser, PY_COMMA))
            break;
    }
    parser_expect(parser, PY_CLOSE_ROUND);
    return arguments.first;
}

static struct py_node *parse_index(struct parser *parser)
{
    struct py_node *lower = parser_at(parser, PY_COLON) ? NULL : parse_item(parser);
    if (!parser_take(parser, PY_COLON))
        return lower;
    struct py_node *slice = parser_node(parser, NODE_SLICE, lower);
    slice->b = parser_at_expression(parser) ? parse_expression(parser) : NULL;
    slice->c = parser_take(parser, PY_COLON) && parser_at_expression(parser) ? parse_expression(parser) : NULL;
    return slice;
}

bool py_is_loader(const struct py_node *callee)
{
    static const char *const names[] = {"CDLL", "PyDLL", "WinDLL", "LoadLibrary", "dlopen", "load_library"};
    for (size_t i = 0; i < COUNT(names) && (callee->kind == NODE_NAME || callee->kind == NODE_ATTRIBUTE); i++)
        if (callee->name && *callee->name->text == *names[i] && str_eq(callee->name->text, names[i]))
            return true;
    return false;
}

static struct py_node *parse_primary(struct parser *parser)
{
    for (struct py_node *node = parse_atom(parser);;) {
        if (parser_take(parser, PY_DOT)) {
            node = parser_node(parser, NODE_ATTRIBUTE, node);
            node->name = parser->lexer.name;
            parser_expect(parser, PY_WORD);
        } else if (parser_take(parser, PY_OPEN_ROUND)) {
            if (parser->function)
                parser->function->has_loads |= py_is_loader(node);
            node = parser_node(parser, NODE_CALL, node);
            node->b = parse_arguments(parser);
        } else if (parser_take(parser, PY_OPEN_SQUARE)) {
            node = parser_node(parser, NODE_SUBSCRIPT, node);
            node->b = parse_tuple(parser, parse_index(parser), parse_index);
            if (node->b && node->b->kind == NODE_STAR)
                node->b = parser_node(parser, NODE_TUPLE, node->b);
            parser_expect(parser, PY_CLOSE_SQUARE);
        } else {
            return node;
        }
    }
}

static struct py_node *parse_prefixed(struct parser *parser)
{
    enum py_token_kind kind = parser->lexer.kind;
    bool is_async = parser->function && parser->function->is_async;
    if (parser_at_word(parser, "await") && (is_async || parser_peek(parser) == PY_WORD)) {
        py_lexer_next(&parser->lexer);
        return parser_node(parser, NODE_AWAIT, parse_level(parser, LEVEL_POWER + 1));
    }
    if (kind != PY_NOT && kind != PY_PLUS && kind != PY_MINUS && kind != PY_TILDE)
        return parse_primary(parser);
    py_lexer_next(&parser->lexer);
    struct py_node *node =
        parser_node(parser, NODE_UNARY, parse_level(parser, kind == PY_NOT ? LEVEL_NOT : LEVEL_SIGN));
    node->op = (uint8_t)kind;
    return node;
}

static enum level level_of(enum py_token_kind kind)
{
    static const uint8_t levels[PY_YIELD + 1] = {[PY_OR] = LEVEL_OR,
                                                 [PY_AND] = LEVEL_AND,
                                                 [PY_BAR] = LEVEL_BAR,
                                                 [PY_CARET] = LEVEL_CARET,
                                                 [PY_AMPERSAND] = LEVEL_AMPERSAND,
                                                 [PY_SHIFT_LEFT] = LEVEL_SHIFT,
                                                 [PY_SHIFT_RIGHT] = LEVEL_SHIFT,
                                                 [PY_PLUS] = LEVEL_SUM,
                                                 [PY_MINUS] = LEVEL_SUM,
                                                 [PY_STAR] = LEVEL_PRODUCT,
                                                 [PY_SLASH] = LEVEL_PRODUCT,
                                                 [PY_DOUBLE_SLASH] = LEVEL_PRODUCT,
                                                 [PY_PERCENT] = LEVEL_PRODUCT,
                                                 [PY_AT] = LEVEL_PRODUCT,
                                                 [PY_DOUBLE_STAR] = LEVEL_POWER,
                                                 [PY_NOT] = LEVEL_COMPARE};
    return kind >= PY_LESS && kind <= PY_IS ? LEVEL_COMPARE : levels[kind];
}

static struct py_node *parse_comparisons(struct parser *parser, struct py_node *left)
{
    struct nodes links = {0};
    while (level_of(parser->lexer.kind) == LEVEL_COMPARE) {
        enum py_token_kind op = parser->lexer.kind;
        py_lexer_next(&parser->lexer);
        if (op == PY_NOT)
            parser_expect(parser, PY_IN);
        op = op == PY_NOT ? PY_NOT_IN : op == PY_IS && parser_take(parser, PY_NOT) ? PY_IS_NOT : op;
        struct py_node *link = parser_node(parser, NODE_UNARY, parse_level(parser, LEVEL_BAR));
        link->op = (uint8_t)op;
        nodes_add(&links, link);
    }
    struct py_node *node = parser_node(parser, NODE_COMPARE, left);
    node->b = links.first;
    return node;
}

/* An expression whose operators all bind at least so tightly. */
static struct py_node *parse_level(struct parser *parser, enum level least)
{
    parser_descend(parser);
    struct py_node *node = parse_prefixed(parser);
    for (enum level level = 0; (level = level_of(parser->lexer.kind)) >= least;) {
        if (level == LEVEL_COMPARE) {
            node = parse_comparisons(parser, node);
            continue;
        }
        node = parser_node(parser, level <= LEVEL_AND ? NODE_LOGICAL : NODE_BINARY, node);
        node->op = (uint8_t)parser->lexer.kind;
        py_lexer_next(&parser->lexer);
        node->b = parse_level(parser, level == LEVEL_POWER ? LEVEL_SIGN : level + 1);
    }
    parser->depth--;
    return node;
}

struct py_node *parse_parameters(struct parser *parser, enum py_token_kind end)
{
    struct nodes parameters = {0};
    for (uint8_t plain = 0; !parser_at(parser, end);) {
        enum py_token_kind mark = parser->lexer.kind;
        bool is_marked = parser_take(parser, PY_STAR) || parser_take(parser, PY_DOUBLE_STAR);
        plain = is_marked ? PY_COMMA : plain;
        if (!parser_take(parser, PY_SLASH) && !(is_marked && parser_at(parser, PY_COMMA))) {
            /* Python 2 unpacks a tuple here. Its names stay unknown. */
            struct py_node *parameter = mark == PY_OPEN_ROUND ? parse_atom(parser) : parse_name(parser);
            *parameter = (struct py_node){.kind = NODE_PARAMETER,
                                          .op = is_marked ? (uint8_t)mark : plain,
                                          .name = mark == PY_OPEN_ROUND ? py_name_of(parser->lexer.names, "", 0)
                                                                        : parameter->name};
            if (end != PY_COLON && parser_take(parser, PY_COLON))
                parse_item(parser);
            parameter->a = parser_take(parser, PY_ASSIGN) ? parse_expression(parser) : NULL;
            nodes_add(&parameters, parameter);
        }
        if (!parser_take(parser, PY_COMMA))
            break;
    }
    parser_expect(parser, end);
    return parameters.first;
}

static struct py_node *parse_lambda(struct parser *parser)
{
    struct py_node *node = parser_node(parser, NODE_LAMBDA, NULL);
    struct py_function *outer = parser->function;
    node->function =
        NEW(parser->lexer.names->arena, struct py_function, .line = node->line, .is_parsed = true, .is_sound = true);
    node->function->parameters = parse_parameters(parser, PY_COLON);
    parser->function = node->function;
    node->function->body = parser_node(parser, NODE_RETURN, parse_expression(parser));
    parser->function = outer;
    return node;
}

struct py_node *parse_expression(struct parser *parser)
{
    parser_descend(parser);
    struct py_node *node = parser_take(parser, PY_LAMBDA) ? parse_lambda(parser) : parse_level(parser, LEVEL_OR);
    if (parser_take(parser, PY_IF)) {
        struct py_node *chosen = node;
        node = parser_node(parser, NODE_CONDITIONAL, parse_level(parser, LEVEL_OR));
        node->b = chosen;
        parser_expect(parser, PY_ELSE);
        node->c = parse_expression(parser);
    } else if (node->kind == NODE_NAME && parser_take(parser, PY_WALRUS)) {
        parser_note_minor(parser, 8);
        node = parser_node(parser, NODE_WALRUS, node);
        node->b = parse_expression(parser);
    }
    parser->depth--;
    return node;
}
