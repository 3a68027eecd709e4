/* Binding checks that every version and symbol that an object imports is defined in its scope: the list of loaded
 * objects that the loader searches. Versions are checked first, since a missing one explains all of its symbols. The
 * real loader takes the first definition in scope order. Here it usually matters only that some definition exists, so
 * the likeliest object is tried first: the library that the version names, the index's guess (bind_index.c), then the
 * objects that supplied earlier symbols. Only then is the whole scope searched. A failure is recorded as a `struct
 * unbound`, and is lazy if the loader would notice it only at the first call. A success is cached for other processes
 * (bind_proof.c). */
#include "base/version.h"
#include "loader/elf/model.h"

struct named {
    const char *name;
    const struct module *module;
};

/* The state while one object's symbols are bound against a scope. */
struct binding {
    struct process *process;
    struct module *needer;
    struct elf_symbols *symbols;
    const module_list *scope;
    struct scope_index *index;
    bool now;
    bool scope_incomplete; /* a library is missing, which may hold any symbol */
    bool scope_has_assumed;
    elf_version_list unmet_versions;
    bool failed;
    module_list providers;  /* objects that have supplied a symbol so far, the busiest first */
    bool is_particular;     /* the result is valid only for this scope */
    struct named named[31]; /* libraries that versions have named, by the address of the name */
};

enum { FIRST_LATER_VERSION = 3 }; /* indexes 0 and 1 mean no version, and 2 is the library's oldest */

static struct elf_symbols *symbols_of(const struct binding *binding, const struct module *module)
{
    return image_symbols(binding->process->catalog, module->image);
}

static const struct module *named_by(struct binding *binding, const struct elf_version *version)
{
    if (!version || !version->file)
        return NULL;
    size_t slot = (uintptr_t)version->file % COUNT(binding->named);
    if (binding->named[slot].name != version->file)
        binding->named[slot] =
            (struct named){.name = version->file, .module = process_named(binding->process, version->file)};
    return binding->named[slot].module;
}

static struct unbound *record(struct binding *binding, enum unbound_kind kind, const struct module *provider,
                              const struct elf_version *version)
{
    struct process *process = binding->process;
    struct unbound *unbound =
        NEW(process->arena, struct unbound, .order = process->events++, .kind = kind, .need = process->need,
            .needer = &binding->needer->object, .provider = provider ? &provider->object : NULL,
            .version = version ? version->name : NULL);
    list_add(process->arena, &process->load.unbound, unbound);
    binding->is_particular = true;
    return unbound;
}

/* The newest of the versions that share the wanted one's name up to its number. */
static const char *newest_of_family(const struct elf_symbols *symbols, const char *wanted)
{
    const char *underscore = strrchr(wanted, '_');
    size_t length = underscore ? (size_t)(underscore + 1 - wanted) : 0;
    const char *newest = NULL;
    EACH (name, &symbols->defined_versions)
        if (strncmp(name, wanted, length) == 0 && version_is_valid(name + length) &&
            (!newest || version_compare(name + length, newest + length) > 0))
            newest = name;
    return newest;
}

static void check_versions(struct binding *binding)
{
    const struct module *warned = NULL;
    EACH (version, &binding->symbols->needed_versions) {
        const struct module *provider = named_by(binding, version);
        const struct elf_symbols *offered = provider ? symbols_of(binding, provider) : NULL;
        if (offered && !offered->defined_versions.count) {
            if (provider != warned)
                record(binding, UNBOUND_NO_VERSIONS, provider, version);
            warned = provider;
        } else if (!offered) {
            list_add(binding->process->arena, &binding->unmet_versions, version);
        } else if (!version->weak && !strings_have(&offered->defined_versions, version->name)) {
            record(binding, UNBOUND_VERSION, provider, version)->newest_version =
                newest_of_family(offered, version->name);
            list_add(binding->process->arena, &binding->unmet_versions, version);
            binding->failed = true;
        }
    }
}

static bool same_version(const struct elf_version *a, const struct elf_version *b)
{
    return a->length == b->length && memcmp(a->name, b->name, a->length) == 0;
}

static inline bool offers(const struct binding *binding, const struct module *module, struct elf_name name,
                          const struct elf_version *version)
{
    const struct elf_symbols *symbols = module->image->symbols;
    if (!elf_filter_passes(&symbols->filter, name))
        return false;
    struct elf_lookup lookup = elf_lookup_start(symbols, name);
    struct elf_symbol found;
    while (elf_lookup_next(&lookup, &found)) {
        bool matches = !found.hidden_version;
        if (binding->process->elf->glibc && version)
            matches = found.version ? same_version(found.version, version) : matches;
        else if (binding->process->elf->glibc)
            matches = matches || found.version_index < FIRST_LATER_VERSION;
        if (matches)
            return true;
    }
    return false;
}

/* The first object of the scope that has the symbol, going no further than `last`. */
static struct module *search_scope(const struct binding *binding, struct elf_name name,
                                   const struct elf_version *version, const struct module *last)
{
    EACH (module, binding->scope) {
        binding->index->probes++;
        if (module != binding->needer && offers(binding, module, name, version))
            return module;
        if (module == last)
            break;
    }
    return NULL;
}

/* Objects that supplied earlier symbols are the likeliest. Each hit moves one towards the front. */
static bool ask_known_providers(struct binding *binding, struct elf_name name, const struct elf_version *version)
{
    module_list *known = &binding->providers;
    for (size_t at = 0; at < known->count; at++) {
        struct module *provider = known->items[at];
        binding->index->probes++;
        if (offers(binding, provider, name, version)) {
            known->items[at] = known->items[at / 2];
            known->items[at / 2] = provider;
            return true;
        }
    }
    return false;
}

static bool find_any_provider(struct binding *binding, struct elf_name name, const struct elf_version *version)
{
    struct arena *arena = binding->process->arena;
    struct module *provider = scope_index_guess(arena, binding->index, name);
    if (!provider || provider == binding->needer || !offers(binding, provider, name, version)) {
        if (ask_known_providers(binding, name, version))
            return true;
        provider = search_scope(binding, name, version, NULL);
    }
    if (provider && provider->provides_for != binding->needer) {
        provider->provides_for = binding->needer;
        list_add(arena, &binding->providers, provider);
    }
    return provider != NULL;
}

static bool is_excused(const struct binding *binding, const struct elf_symbol *symbol,
                       const struct elf_version *version)
{
    EACH (unmet, &binding->unmet_versions)
        if (unmet == version)
            return true;
    bool from_driver = str_starts(symbol->name, "cu") || str_starts(symbol->name, "nvml");
    return !version && (binding->scope_incomplete || (binding->scope_has_assumed && from_driver));
}

static void record_symbol(struct binding *binding, enum unbound_kind kind, const struct elf_symbol *symbol,
                          const struct module *named)
{
    unsigned uses = elf_symbol_uses(binding->process->arena, binding->symbols, symbol->index);
    unsigned deferred = binding->process->elf->glibc ? ELF_USE_CALL : ELF_USE_CALL | ELF_USE_ADDRESS;
    if (!uses)
        return;
    struct unbound *unbound = record(binding, kind, named, named ? symbol->version : NULL);
    unbound->symbol = symbol->name;
    unbound->lazy = !binding->now && !(uses & ~deferred);
    binding->failed |= !unbound->lazy;
}

static void bind_symbol(struct binding *binding, const struct elf_symbol *symbol)
{
    struct process *process = binding->process;
    const struct elf_version *version = process->elf->glibc ? symbol->version : NULL;
    const struct module *named = named_by(binding, version);
    bool would_assert =
        named && !symbols_of(binding, named)->version_table.size && process->elf->glibc->asserts_version_table;
    const struct module *last = named && process->elf->glibc->stops_at_named_library ? named : NULL;
    bool may_be_absent = symbol->weak && !last;
    if (may_be_absent && !would_assert)
        return;
    struct elf_name name = elf_name(symbol->name);
    /* The library that the version names nearly always has it. Which object wins does not matter here. */
    if (named && !would_assert && offers(binding, named, name, version))
        return;
    bool order_matters = last || would_assert;
    if (!order_matters && find_any_provider(binding, name, version))
        return;
    binding->is_particular = true;
    const struct module *provider = order_matters ? search_scope(binding, name, version, last) : NULL;
    if (provider && provider == named && would_assert)
        record_symbol(binding, UNBOUND_NO_VERSION_TABLE, symbol, named);
    else if (!provider && !may_be_absent && !is_excused(binding, symbol, version))
        record_symbol(binding, UNBOUND_SYMBOL, symbol, named);
}

static void bind_symbols(struct binding *binding)
{
    struct arena *arena = binding->process->arena;
    uint32_t limit = elf_import_limit(arena, binding->symbols);
    bool may_copy = binding->needer->object.is_program;
    for (uint32_t index = 1; index < limit; index++) {
        struct elf_symbol symbol = elf_symbol_at(binding->symbols, index);
        if (symbol.undefined || (may_copy && (elf_symbol_uses(arena, binding->symbols, index) & ELF_USE_COPY)))
            bind_symbol(binding, &symbol);
    }
}

/* Returns whether all symbols that are not lazy could be bound. */
static bool bind_module(struct binding binding, struct module *module)
{
    struct process *process = binding.process;
    binding.needer = module;
    binding.symbols = symbols_of(&binding, module);
    binding.now |= elf_binds_now(module->image->elf);
    if (process->elf->glibc)
        check_versions(&binding);
    bind_symbols(&binding);
    if (!binding.is_particular)
        binding_remember(process, module, &binding.providers);
    return !binding.failed;
}

bool bind_modules(struct process *process, const module_list *fresh, const module_list *scope, bool now)
{
    if (process->options->skip_symbols)
        return true;
    struct scope_index index = scope_index_start(scope);
    struct binding shared = {.process = process, .scope = scope, .index = &index, .now = now};
    process->catalog->scopes++;
    EACH (module, scope) {
        module->image->scope = process->catalog->scopes;
        shared.scope_incomplete |= module->lacks_dependency;
        shared.scope_has_assumed |= module->has_assumed_dependency;
    }
    bool whole = true;
    EACH (module, fresh)
        whole &= binding_is_proved(process, module) || bind_module(shared, module);
    return whole;
}
