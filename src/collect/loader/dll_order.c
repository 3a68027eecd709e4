/* A copy cannot be judged alone. It may need DLLs of its own, it must serve all later importers, and the other DLLs of
 * its folder come with it. So the model runs again with that folder first, until each copy has been taken once. */
#include "collect/loader/dll_order.h"

#include "base/path.h"
#include "host/file.h"
#include "loader/pe/win32.h"

enum { MOST_RUNS = 16, MOST_COMPARED = 4 << 20 };

struct ending {
    bool loads;
    size_t troubles;
};

struct order {
    struct dll_rival rival;
    string_list first_folders;
};

struct trials {
    const struct dlopen_context *dl;
    LIST(struct order) orders;
    struct map tried; /* the copies that have been taken, or need not be */
};

static struct ending ending_of(const struct load *load, const struct imports *imports)
{
    struct ending ending = {.loads = load_is_whole(load) && !imports->faults.count && !imports->raised,
                            .troubles = load->unknowns.count};
    EACH (request, &load->requests)
        ending.troubles += request_failed(request) && request->need <= NEED_GPU;
    EACH (unbound, &load->unbound)
        ending.troubles += unbound->need <= NEED_GPU;
    return ending;
}

/* Many wheels bring the same runtime. For a large file, a run costs less than reading it. */
static bool is_same_dll(struct host *host, struct dll_rival rival)
{
    struct bytes own = host_map(host, rival.path);
    struct bytes other = own.size && own.size <= MOST_COMPARED ? host_map(host, rival.taken) : (struct bytes){0};
    return other.size && other.size == own.size && memcmp(own.data, other.data, own.size) == 0;
}

static void add_orders(struct trials *trials, struct process *process, const string_list *first_folders)
{
    struct arena *arena = trials->dl->arena;
    dll_rival_list rivals = process_dll_rivals(process);
    EACH (rival, &rivals) {
        if (path_equal(rival.path, rival.taken)) /* a load that had no choice shows nothing about a later one */
            continue;
        struct order order = {.rival = rival, .first_folders = strings_of_one(arena, rival.folder)};
        list_add_all(arena, &order.first_folders, first_folders);
        list_add(arena, &trials->orders, order);
        map_add(arena, &trials->tried, path_key(arena, rival.taken));
    }
}

/* Gives what cannot be told, or null. */
static const char *try_orders(struct trials *trials, struct ending usual, dll_order_run *run, const void *context)
{
    const struct dlopen_context *dl = trials->dl;
    size_t runs = 0;
    for (size_t i = 0; i < trials->orders.count; i++) { /* the list grows meanwhile */
        struct order order = trials->orders.items[i];
        if (!map_add(dl->arena, &trials->tried, path_key(dl->arena, order.rival.path)) ||
            is_same_dll(dl->host, order.rival))
            continue;
        if (runs++ == MOST_RUNS)
            return "which copies of its DLLs Windows takes: many added folders have them, and these have no fixed "
                   "order";
        struct imports imports;
        struct process *process = run(context, &imports, order.first_folders);
        struct ending ending = ending_of(process_facts(process), &imports);
        if (ending.loads != usual.loads || ending.troubles != usual.troubles)
            return str_format(dl->arena, "whether Windows takes %s or %s: %s, and added folders have no fixed order",
                              order.rival.taken, order.rival.path,
                              ending.loads == usual.loads ? "the choice changes what loads"
                              : usual.loads               ? "only the first works"
                                                          : "only the second works");
        add_orders(trials, process, &order.first_folders);
    }
    return NULL;
}

void dll_order_check(const struct dlopen_context *dl, const struct imports *imports, dll_order_run *run,
                     const void *context)
{
    struct load *load = process_facts(dl->process);
    struct trials trials = {.dl = dl};
    add_orders(&trials, dl->process, &(string_list){0});
    const char *doubt = trials.orders.count ? try_orders(&trials, ending_of(load, imports), run, context) : NULL;
    if (doubt)
        list_add(dl->arena, &load->unknowns, NEW(dl->arena, struct unknown, .what = doubt, .decides = true));
}
