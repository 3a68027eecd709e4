#include "base/unicode.h"

size_t utf8_decode(const char *text, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return 0;
    size_t length = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    *code &= 0xffU >> (length + 1);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < least[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

size_t utf8_write(uint32_t code, char *out)
{
    static const uint32_t lead[] = {0, 0xc0, 0xe0, 0xf0};
    unsigned tail = (unsigned)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    out[0] = (char)(lead[tail] | code >> (6 * tail));
    for (unsigned i = 1; i <= tail; i++)
        out[i] = (char)(0x80 | (code >> (6 * (tail - i)) & 0x3f));
    return tail + 1;
}

void utf8_encode(struct buffer *out, uint32_t code)
{
    char bytes[4];
    buffer_add_bytes(out, bytes, utf8_write(code, bytes));
}

uint32_t utf16_join(uint32_t high, uint32_t low)
{
    bool paired = (high & 0xfc00) == 0xd800 && (low & 0xfc00) == 0xdc00;
    return paired ? 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff)) : 0;
}
