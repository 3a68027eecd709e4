/* A list of nodes as Slurm writes it. */
#include "formats/hostlist.h"
#include "harness.h"

void fuzz(struct arena *arena, struct bytes input)
{
    enum { MOST = 100 };
    string_list names = hostlist_expand(arena, str_copy(arena, (const char *)input.data, input.size), MOST);
    require(names.count <= MOST, "the limit holds");
    EACH (name, &names)
        require(*name && !strpbrk(name, ",[]"), "each is one name");
}
