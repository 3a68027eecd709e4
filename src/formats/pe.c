#include "formats/pe.h"

enum { DOS_HEADER = 64, HEADER_OFFSET_AT = 60, SIGNATURE = 0x4550 };

const char *pe_machine(struct byte_source *source)
{
    struct bytes start = source->read(source, 0, DOS_HEADER);
    if (!bytes_start_with(start, "MZ"))
        return NULL;
    struct bytes header = source->read(source, bytes_u32(start, HEADER_OFFSET_AT), 6);
    if (header.size < 6 || bytes_u32(header, 0) != SIGNATURE)
        return NULL;
    switch (bytes_u16(header, 4)) {
    case 0x14c:
        return "32-bit x86";
    case 0x8664:
        return "64-bit x86-64";
    case 0xaa64:
        return "64-bit Arm";
    case 0x1c4:
        return "32-bit Arm";
    default:
        return "an unknown processor";
    }
}
