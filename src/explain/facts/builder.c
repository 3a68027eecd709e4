#include "explain/facts/builder.h"

#include "base/path.h"

const struct log_match *builder_match(const struct log_facts_builder *builder, const char *kind)
{
    return log_first_match(builder->log_context, kind);
}

bool builder_has(const struct log_facts_builder *builder, const char *any_kinds)
{
    return log_has_any(builder->arena, builder->log_context, any_kinds);
}

void builder_cite(struct log_facts_builder *builder, const char *topic, const struct log_match *match)
{
    if (match && !log_source(builder->log_context, topic))
        map_put(builder->arena, &builder->log_context->sources, topic, (void *)match);
}

void builder_derive(struct log_facts_builder *builder, const char *kind, const struct log_match *match)
{
    struct map *derived = &builder->log_context->derived;
    if (!map_get(derived, kind))
        map_put(builder->arena, derived, kind, arena_alloc(builder->arena, sizeof(log_match_list)));
    log_match_list *matches = map_get(derived, kind);
    list_add(builder->arena, matches, match);
}

void builder_set_condition(struct log_facts_builder *builder, const char *name, bool holds)
{
    if (holds)
        builder_derive(builder, name, NEW(builder->arena, struct log_match, .kind = name));
}

bool builder_leaves_to_platform(const struct log_facts_builder *builder, const struct log_match *match)
{
    return symptoms_take(&builder->platform_symptoms, match);
}

struct object *builder_object(struct log_facts_builder *builder, const char *path, enum need need, size_t order)
{
    const char *name = path_name(path);
    const struct object *known = load_find(builder->load, name);
    if (known)
        return (struct object *)known;
    struct request *request =
        NEW(builder->arena, struct request, .order = order, .name = name, .asked = ASKED_NEEDED, .need = need);
    struct object *object = NEW(builder->arena, struct object, .name = name, .path = path, .tidy_path = path,
                                .real_path = path, .soname = name, .request = request);
    request->object = object;
    list_add(builder->arena, &builder->load->requests, request);
    list_add(builder->arena, &builder->load->objects, object);
    return object;
}

struct cuda_file *builder_cuda_file(struct log_facts_builder *builder, const struct object *object)
{
    if (!map_get(&builder->cuda_files, object->real_path))
        map_put(builder->arena, &builder->cuda_files, object->real_path,
                arena_alloc(builder->arena, sizeof(struct cuda_file)));
    return map_get(&builder->cuda_files, object->real_path);
}

static void name_program(struct log_facts_builder *builder)
{
    const struct log_match *started = log_match_tagged(builder->log_context, "through", "program");
    builder->log_context->names_program = started && *path_name(started->other);
    const char *name = builder->log_context->names_program ? path_name(started->other) : "the program";
    struct request *request = NEW(builder->arena, struct request, .name = name);
    request->object = NEW(builder->arena, struct object, .name = name, .path = name, .tidy_path = name,
                          .real_path = name, .request = request, .is_program = true);
    builder->load->target = request;
    builder->load->program = request->object;
    builder->target->label = name;
    builder->target->title = name;
}

static bool has_fault(const struct log_facts_builder *builder)
{
    symptom_list symptoms = symptoms_in(builder->arena, builder->log_context);
    EACH (symptom, &symptoms)
        if (symptom->severity != SEVERITY_NOTE)
            return true;
    EACH (request, &builder->load->requests)
        if (request_failed(request) && request->need != NEED_NONE)
            return true;
    return builder->load->unbound.count || builder_has(builder, "no-module");
}

struct facts build_facts(struct arena *arena, struct log_context *log_context, const struct facts *known)
{
    struct facts facts = {.log_context = log_context,
                          .system = known->system,
                          .toolkits = known->toolkits,
                          .arguments = known->arguments};
    facts.gpu = (struct gpu){.sign = known->gpu.sign,
                             .demanded = known->gpu.demanded,
                             .devices = known->gpu.devices,
                             .assumed_driver = known->gpu.assumed_driver,
                             .assumed_devices = known->gpu.assumed_devices,
                             .reported_driver =
                                 known->gpu.module.version ? known->gpu.module.version : known->gpu.reported_driver};
    struct log_facts_builder *builder = NEW(arena, struct log_facts_builder, .arena = arena, .log_context = log_context,
                                            .known_gpu = &known->gpu, .facts = arena_copy(arena, &facts, sizeof facts));
    builder->load = arena_alloc(arena, sizeof *builder->load);
    builder->python = NEW(arena, struct python, .program = "python", .prefix = "", .standard_library = "");
    builder->target = NEW(arena, struct target, .is_named = true, .load = builder->load, .python = builder->python);
    name_program(builder);
    build_platform(builder);
    build_package_signs(builder);
    builder->platform_symptoms = symptoms_of_platform(arena, log_context);
    build_system(builder);
    build_load(builder);
    build_symbols(builder);
    log_context->has_fault = has_fault(builder);
    build_framework(builder);
    build_packages(builder);
    build_driver(builder);
    build_gpu_code(builder);
    build_runtimes(builder);
    builder->target->queries = build_queries(builder);
    list_add(arena, &builder->facts->targets, builder->target);
    return *builder->facts;
}
