#include "snapshot/query_recording.h"

struct query_recording {
    struct queries queries; /* first, so that callbacks can cast to this struct */
    struct arena *arena;
    struct saved_target *target;
    struct queries *live; /* null in a replay */
    struct map replies;
    size_t *unanswered;
};

static const char *key_of(struct arena *arena, const struct reply *reply)
{
    return str_format(arena, "%d\n%s", reply->call, strings_join(arena, &reply->about, "\n"));
}

/* Returns whether the live query must fill in the reply. */
static bool is_new(struct query_recording *recording, enum query_kind call, string_list about, struct reply **reply)
{
    *reply = NEW(recording->arena, struct reply, .call = call, .about = about);
    const char *key = key_of(recording->arena, *reply);
    struct reply *known = map_get(&recording->replies, key);
    if (known) {
        *reply = known;
    } else if (recording->live) {
        map_put(recording->arena, &recording->replies, key, *reply);
        list_add(recording->arena, &recording->target->replies, *reply);
    } else {
        ++*recording->unanswered;
    }
    return !known && recording->live;
}

static string_list just(struct arena *arena, const char *word)
{
    string_list words = {0};
    list_add(arena, &words, word ? word : "");
    return words;
}

static copy_list copies(struct queries *queries, const char *name)
{
    struct query_recording *recording = (struct query_recording *)queries;
    struct reply *reply = NULL;
    if (is_new(recording, CALL_COPIES, just(recording->arena, name), &reply)) {
        reply->copies = recording->live->copies(recording->live, name);
        recording->target->folders_searched = recording->live->folders_searched;
        recording->target->search_stopped_at = recording->live->search_stopped_at;
    }
    queries->folders_searched = recording->target->folders_searched;
    queries->search_stopped_at = recording->target->search_stopped_at;
    return reply->copies;
}

static bool defines(struct queries *queries, const char *path, const char *symbol, const char *version)
{
    struct query_recording *recording = (struct query_recording *)queries;
    struct reply *reply = NULL;
    string_list about = just(recording->arena, path);
    list_add(recording->arena, &about, symbol ? symbol : "");
    list_add(recording->arena, &about, version ? version : "");
    if (is_new(recording, CALL_DEFINES, about, &reply))
        reply->yes = recording->live->defines(recording->live, path, symbol, version);
    return reply->yes;
}

static bool loads_alone(struct queries *queries, const char *path)
{
    struct query_recording *recording = (struct query_recording *)queries;
    struct reply *reply = NULL;
    if (is_new(recording, CALL_LOADS_ALONE, just(recording->arena, path), &reply))
        reply->yes = recording->live->loads_alone(recording->live, path);
    return reply->yes;
}

static const struct cuda_file *cuda_file(struct queries *queries, const char *path)
{
    struct query_recording *recording = (struct query_recording *)queries;
    struct reply *reply = NULL;
    if (is_new(recording, CALL_CUDA_FILE, just(recording->arena, path), &reply))
        reply->file = *recording->live->cuda_file(recording->live, path);
    return &reply->file;
}

static kernel_groups kernels(struct queries *queries, const char *path, const struct gpu_kind *until)
{
    struct query_recording *recording = (struct query_recording *)queries;
    struct reply *reply = NULL;
    string_list about = just(recording->arena, path);
    if (until)
        list_add(recording->arena, &about,
                 str_format(recording->arena, "%u%s", until->capability, until->needs_own_code ? " own" : ""));
    if (is_new(recording, CALL_KERNELS, about, &reply))
        reply->kernels = recording->live->kernels(recording->live, path, until);
    return reply->kernels;
}

static code_store_list hip_code(struct queries *queries, const char *path, const char *target)
{
    struct query_recording *recording = (struct query_recording *)queries;
    struct reply *reply = NULL;
    string_list about = just(recording->arena, path);
    list_add(recording->arena, &about, target);
    if (is_new(recording, CALL_HIP_CODE, about, &reply))
        reply->stores = recording->live->hip_code(recording->live, path, target);
    return reply->stores;
}

/* These are saved, so they never change. */
static const char *const action_kinds[] = {
    [ACTION_PREPEND] = "prepend",
    [ACTION_SET] = "set",
    [ACTION_MAKE_FOLDER] = "make_folder",
    [ACTION_LINK] = "link",
    [ACTION_SET_ASIDE] = "set_aside",
    [ACTION_REGISTER] = "register",
    [ACTION_LDCONFIG] = "ldconfig",
    [ACTION_USE_LOADER] = "use_loader",
    [ACTION_INSTALL] = "install",
    [ACTION_ASK] = "ask",
    [ACTION_REPAIR] = "repair",
    [ACTION_RUN] = "run",
    [ACTION_ADD_DLL_FOLDER] = "add_dll_folder",
};

static struct simulation simulation(struct queries *queries, const action_list *actions)
{
    struct query_recording *recording = (struct query_recording *)queries;
    struct reply *reply = NULL;
    string_list about = {0};
    EACH (action, actions) {
        const char *kind = action->kind < COUNT(action_kinds) ? action_kinds[action->kind] : NULL;
        list_add(recording->arena, &about,
                 str_format(recording->arena, "%s %s: %s", kind ? kind : "other",
                            action->subject ? action->subject : "",
                            strings_join(recording->arena, &action->values, ":")));
    }
    if (is_new(recording, CALL_SIMULATION, about, &reply))
        reply->simulation = recording->live->simulation(recording->live, actions);
    return reply->simulation;
}

static struct query_recording *recording_new(struct arena *arena, struct saved_target *target)
{
    return NEW(arena, struct query_recording,
               .queries = {.copies = copies,
                           .defines = defines,
                           .loads_alone = loads_alone,
                           .cuda_file = cuda_file,
                           .kernels = kernels,
                           .hip_code = hip_code,
                           .simulation = simulation},
               .arena = arena, .target = target);
}

struct queries *queries_recording(struct arena *arena, struct saved_target *target)
{
    struct query_recording *recording = recording_new(arena, target);
    recording->live = target->facts.queries;
    return &recording->queries;
}

struct queries *queries_replaying(struct arena *arena, struct saved_target *target, size_t *unanswered)
{
    struct query_recording *recording = recording_new(arena, target);
    recording->unanswered = unanswered;
    EACH (reply, &target->replies)
        map_put(arena, &recording->replies, key_of(arena, reply), (void *)reply);
    return &recording->queries;
}
