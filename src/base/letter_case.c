#include "base/letter_case.h"

#include "base/unicode.h"

enum { FIRST, LAST, STEP, TO_SMALL };

/* The capitals of Unicode 3.2 that pair with one small letter each. */
static const int32_t capitals[][4] = {
    {0xc0, 0xd6, 1, 32},       {0xd8, 0xde, 1, 32},       {0x100, 0x12e, 2, 1},    {0x132, 0x136, 2, 1},
    {0x139, 0x147, 2, 1},      {0x14a, 0x176, 2, 1},      {0x178, 0x178, 1, -121}, {0x179, 0x17d, 2, 1},
    {0x181, 0x181, 1, 210},    {0x182, 0x184, 2, 1},      {0x186, 0x186, 1, 206},  {0x187, 0x187, 1, 1},
    {0x189, 0x18a, 1, 205},    {0x18b, 0x18b, 1, 1},      {0x18e, 0x18e, 1, 79},   {0x18f, 0x18f, 1, 202},
    {0x190, 0x190, 1, 203},    {0x191, 0x191, 1, 1},      {0x193, 0x193, 1, 205},  {0x194, 0x194, 1, 207},
    {0x196, 0x196, 1, 211},    {0x197, 0x197, 1, 209},    {0x198, 0x198, 1, 1},    {0x19c, 0x19c, 1, 211},
    {0x19d, 0x19d, 1, 213},    {0x19f, 0x19f, 1, 214},    {0x1a0, 0x1a4, 2, 1},    {0x1a6, 0x1a6, 1, 218},
    {0x1a7, 0x1a7, 1, 1},      {0x1a9, 0x1a9, 1, 218},    {0x1ac, 0x1ac, 1, 1},    {0x1ae, 0x1ae, 1, 218},
    {0x1af, 0x1af, 1, 1},      {0x1b1, 0x1b2, 1, 217},    {0x1b3, 0x1b5, 2, 1},    {0x1b7, 0x1b7, 1, 219},
    {0x1b8, 0x1b8, 1, 1},      {0x1bc, 0x1bc, 1, 1},      {0x1c4, 0x1c4, 1, 2},    {0x1c7, 0x1c7, 1, 2},
    {0x1ca, 0x1ca, 1, 2},      {0x1cd, 0x1db, 2, 1},      {0x1de, 0x1ee, 2, 1},    {0x1f1, 0x1f1, 1, 2},
    {0x1f4, 0x1f4, 1, 1},      {0x1f6, 0x1f6, 1, -97},    {0x1f7, 0x1f7, 1, -56},  {0x1f8, 0x21e, 2, 1},
    {0x220, 0x220, 1, -130},   {0x222, 0x232, 2, 1},      {0x386, 0x386, 1, 38},   {0x388, 0x38a, 1, 37},
    {0x38c, 0x38c, 1, 64},     {0x38e, 0x38f, 1, 63},     {0x391, 0x3a1, 1, 32},   {0x3a3, 0x3ab, 1, 32},
    {0x3d8, 0x3ee, 2, 1},      {0x400, 0x40f, 1, 80},     {0x410, 0x42f, 1, 32},   {0x460, 0x480, 2, 1},
    {0x48a, 0x4be, 2, 1},      {0x4c1, 0x4cd, 2, 1},      {0x4d0, 0x4f4, 2, 1},    {0x4f8, 0x4f8, 1, 1},
    {0x500, 0x50e, 2, 1},      {0x531, 0x556, 1, 48},     {0x1e00, 0x1e94, 2, 1},  {0x1ea0, 0x1ef8, 2, 1},
    {0x1f08, 0x1f0f, 1, -8},   {0x1f18, 0x1f1d, 1, -8},   {0x1f28, 0x1f2f, 1, -8}, {0x1f38, 0x1f3f, 1, -8},
    {0x1f48, 0x1f4d, 1, -8},   {0x1f59, 0x1f5f, 2, -8},   {0x1f68, 0x1f6f, 1, -8}, {0x1fb8, 0x1fb9, 1, -8},
    {0x1fba, 0x1fbb, 1, -74},  {0x1fc8, 0x1fcb, 1, -86},  {0x1fd8, 0x1fd9, 1, -8}, {0x1fda, 0x1fdb, 1, -100},
    {0x1fe8, 0x1fe9, 1, -8},   {0x1fea, 0x1feb, 1, -112}, {0x1fec, 0x1fec, 1, -7}, {0x1ff8, 0x1ff9, 1, -128},
    {0x1ffa, 0x1ffb, 1, -126}, {0x2160, 0x216f, 1, 16},   {0x24b6, 0x24cf, 1, 26}, {0xff21, 0xff3a, 1, 32}};

static uint32_t small_letter(uint32_t code)
{
    int32_t letter = (int32_t)code;
    if (letter >= 'A' && letter <= 'Z')
        return code + ('a' - 'A');
    for (size_t i = 0; i < COUNT(capitals) && capitals[i][FIRST] <= letter; i++)
        if (letter <= capitals[i][LAST] && (letter - capitals[i][FIRST]) % capitals[i][STEP] == 0)
            return (uint32_t)(letter + capitals[i][TO_SMALL]);
    return code;
}

uint32_t case_next(const char **text)
{
    enum { PAST_UNICODE = 0x110000 };
    uint32_t code = 0;
    size_t length = utf8_decode(*text, &code);
    if (!length)
        return PAST_UNICODE + (unsigned char)*(*text)++;
    *text += length;
    return small_letter(code);
}

const char *case_fold(struct arena *arena, const char *text)
{
    size_t length = strlen(text);
    char *ascii = arena_alloc(arena, length + 1);
    size_t done = 0;
    for (; done < length && !(text[done] & 0x80); done++)
        ascii[done] = (char)(text[done] >= 'A' && text[done] <= 'Z' ? text[done] + ('a' - 'A') : text[done]);
    if (done == length)
        return ascii;
    struct buffer out = buffer_with_room(arena, length);
    while (*text) {
        uint32_t code = 0;
        if (utf8_decode(text, &code))
            utf8_encode(&out, case_next(&text));
        else
            buffer_add_char(&out, *text++);
    }
    return out.text;
}

const char *case_after(const char *text, const char *prefix)
{
    if (!text || !prefix)
        return NULL;
    while (*prefix)
        if (case_next(&text) != case_next(&prefix))
            return NULL;
    return text;
}

bool case_eq(const char *text, const char *other)
{
    const char *rest = case_after(text, other);
    return rest && !*rest;
}

bool case_ends(const char *text, const char *suffix)
{
    return text && suffix && strlen(text) >= strlen(suffix) && case_eq(text + strlen(text) - strlen(suffix), suffix);
}
