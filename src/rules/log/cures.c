#include "rules/log/cures.h"

#include "base/buffer.h"
#include "base/path.h"
#include "facts/kernels.h"
#include "facts/release_match.h"
#include "facts/symptom.h"
#include "facts/tables.h"
#include "rules/gpu/nvidia/stack.h"
#include "rules/plans.h"

struct value {
    const char *text;    /* null if the log does not show it */
    const char *instead; /* what prose says then */
};

/* "libomp" for /opt/homebrew/opt/libomp/lib/libomp.dylib. */
static const char *formula_of(struct arena *arena, const char *path)
{
    static const char *const folders[] = {"/opt/homebrew/opt/", "/opt/homebrew/Cellar/", "/usr/local/opt/",
                                          "/usr/local/Cellar/"};
    for (size_t i = 0; i < COUNT(folders); i++)
        if (str_starts(path, folders[i]))
            return str_until(arena, path + strlen(folders[i]), "/ ");
    return NULL;
}

const char *addons_in_log(const struct rule_context *context)
{
    const struct framework *framework = context->target->framework;
    if (context->facts->log_context)
        return log_first_match(context->facts->log_context, "names-torchaudio") ? "torchvision torchaudio"
                                                                                : "torchvision";
    string_list names = {0};
    if (framework)
        EACH (package, &framework->installed)
            if (str_has_word("torchvision torchaudio", package->name))
                strings_add_once(context->arena, &names, package->name);
    return strings_join(context->arena, &names, " ");
}

static const char *torch_cuda_in_words(const struct rule_context *context)
{
    const struct framework *framework = context->target->framework;
    return framework && framework->cuda && str_eq(framework->module, "torch")
               ? str_format(context->arena, "PyTorch's release, %s", framework->cuda)
               : NULL;
}

/* The releases that compile for the first GPU of the text, as a clause. */
static const char *cuda_for_gpu(const struct rule_context *context)
{
    const device_list *devices = &context->facts->gpu.devices;
    const struct row *row = devices->count ? capability_row(context->arena, devices->items[0]->capability) : NULL;
    const char *first = row_get(row, "first_cuda");
    const char *last = row_get(row, "last_cuda");
    if (!first)
        return "";
    return last ? str_format(context->arena, ", which takes CUDA %s to %s", first, last)
                : str_format(context->arena, ", which takes CUDA %s or newer", first);
}

static struct value value_of(const struct rule_context *context, const char *key, const struct log_match *match)
{
    struct arena *arena = context->arena;
    const struct platform *platform = facts_platform(context->facts);
    const struct framework *framework = context->target->framework;
    const char *torch = framework && str_eq(framework->module, "torch") ? framework->version : NULL;
    table packages = table_load(arena, TABLE_MODULE_PACKAGES);
    const char *name = match->subject ? path_name(match->subject) : NULL;
    const struct {
        const char *key;
        struct value value;
    } values[] = {
        {"name",
         {.text = name && *name != '-' ? name : NULL, .instead = platform->os == OS_WINDOWS ? "a DLL" : "a file"}},
        {"path", {.text = str_starts(match->subject, "/") ? match->subject : NULL}},
        {"word", {.text = match->word, .instead = "a function"}},
        {"version", {.text = match->version}},
        {"wanted", {.text = match->wanted}},
        {"cuda", {.text = torch_cuda_in_words(context), .instead = "the framework's CUDA release"}},
        {"gpu-cuda", {.text = cuda_for_gpu(context)}},
        {"package", {.text = match->package, .instead = "the package"}},
        {"distribution", {.text = row_get(table_find(&packages, "module", match->package), "package")}},
        {"formula", {.text = formula_of(arena, match->subject), .instead = "package of it"}},
        {"needed-release", {.text = match->version ? str_format(arena, " to %s or later", match->version) : ""}},
        {"torch-release", {.text = torch ? str_format(arena, " %s", torch) : ""}},
        {"torch", {.text = str_format(arena, "torch %s", addons_in_log(context))}},
        {"torch-addons", {.text = addons_in_log(context)}},
        {"target", {.text = platform->amd_target, .instead = "this GPU"}},
        {"rocm-index", {.text = newest_rocm_index(arena, "torch")}},
        {"override", {.text = platform->amd_override}},
        {"python", {.text = context->target->python->program}},
    };
    for (size_t i = 0; i < COUNT(values); i++)
        if (str_eq(values[i].key, key))
            return values[i].value;
    return (struct value){0};
}

/* Null if a value is lacking, and nothing may stand in for it. */
static const char *fill(const struct rule_context *context, const char *text, const struct log_match *match,
                        bool is_prose)
{
    struct buffer out = buffer_new(context->arena);
    for (const char *open = NULL; (open = strchr(text, '{')) && strchr(open, '}'); text = strchr(open, '}') + 1) {
        struct value value = value_of(context, str_until(context->arena, open + 1, "}"), match);
        const char *known = value.text || !is_prose ? value.text : value.instead;
        if (!known)
            return NULL;
        buffer_add_bytes(&out, text, (size_t)(open - text));
        buffer_add(&out, known);
    }
    buffer_add(&out, text);
    return out.text;
}

const char *text_for_match(const struct rule_context *context, const char *text, const struct log_match *match)
{
    const char *filled = fill(context, text, match, true);
    return filled ? filled : text;
}

string_list command_for_match(const struct rule_context *context, const char *words, const struct log_match *match)
{
    if (str_eq(words, "{list-packages}"))
        return installer_list_command(context->arena, context->target->python);
    if (str_eq(words, "{check}")) {
        string_list check = command_for_match(context, "whyload check -m {package}", match);
        return check.count ? check : command_of(context->arena, "whyload run -- COMMAND", NULL);
    }
    string_list command = str_words(context->arena, words, " ");
    for (size_t i = 0; i < command.count; i++) {
        command.items[i] = fill(context, command.items[i], match, false);
        if (!command.items[i])
            return (string_list){0};
    }
    return command;
}

/* A cure changes either packages or something else. */
struct steps {
    package_plan plan;
    action_list actions;
    bool needs_root;
    bool wants_release;
};

static bool add_package_step(struct arena *arena, package_plan *plan, const char *verb, const char *operands)
{
    static const struct {
        const char *word;
        enum ecosystem ecosystem;
        enum package_verb verb;
    } verbs[] = {
        {"install", ECOSYSTEM_PYPI, PACKAGE_INSTALL},     {"upgrade", ECOSYSTEM_PYPI, PACKAGE_UPGRADE},
        {"reinstall", ECOSYSTEM_PYPI, PACKAGE_REINSTALL}, {"remove", ECOSYSTEM_PYPI, PACKAGE_REMOVE},
        {"conda", ECOSYSTEM_CONDA, PACKAGE_INSTALL},      {"system", ECOSYSTEM_SYSTEM, PACKAGE_INSTALL},
    };
    for (size_t i = 0; i < COUNT(verbs); i++) {
        if (!str_eq(verbs[i].word, verb))
            continue;
        struct package_step *step = plan_add(arena, plan, verbs[i].ecosystem, verbs[i].verb);
        string_list requirements = str_words(arena, operands, " ");
        EACH (requirement, &requirements)
            if (verbs[i].ecosystem == ECOSYSTEM_SYSTEM)
                step_add(arena, step, requirement, NULL);
            else
                step_add_requirement(arena, step, requirement);
        return true;
    }
    return false;
}

/* By their roles or sonames, under the names that the system's installer knows. */
static void add_system_step(const struct rule_context *context, package_plan *plan, bool are_libraries,
                            const char *operands)
{
    struct install_site site = install_site_of(context);
    struct package_step *step = plan_add(context->arena, plan, ECOSYSTEM_SYSTEM, PACKAGE_INSTALL);
    string_list names = str_words(context->arena, operands, " ");
    EACH (name, &names)
        if (are_libraries)
            step_add_library(context->arena, &site, step,
                             &(struct library_need){.name = name, .machine = context->load->machine});
        else
            step_add_software(context->arena, &site, step, name);
}

/* False if a value is not known. */
static bool add_step(const struct rule_context *context, struct steps *steps, const char *step,
                     const struct log_match *match)
{
    struct arena *arena = context->arena;
    const char *verb = str_until(arena, step, " ");
    const char *words = str_trim(arena, step + strlen(verb));
    const char *operands = fill(context, words, match, false);
    if (!operands || add_package_step(arena, &steps->plan, verb, operands))
        return operands != NULL;
    steps->needs_root |= str_eq(verb, "root");
    if (str_eq(verb, "index"))
        list_last(&steps->plan)->index = operands;
    else if (str_eq(verb, "library") || str_eq(verb, "software"))
        add_system_step(context, &steps->plan, str_eq(verb, "library"), operands);
    else if (str_eq(verb, "release"))
        steps->wants_release = true;
    else if (str_eq(verb, "set") || str_eq(verb, "unset"))
        action_add(arena, &steps->actions, ACTION_SET, str_until(arena, operands, "="),
                   str_after(strchr(operands, '='), "="));
    else
        action_add_command(arena, &steps->actions, ACTION_RUN, command_for_match(context, words, match));
    return true;
}

static void offer_cure(const struct rule_context *context, struct finding *finding, const struct row *row,
                       const struct log_match *match)
{
    struct steps steps = {0};
    string_list texts = str_words(context->arena, row_get(row, "steps"), ";");
    EACH (text, &texts) {
        if (!add_step(context, &steps, str_trim(context->arena, text), match)) {
            steps = (struct steps){0};
            break;
        }
    }
    size_t before = finding->fixes.count;
    if (steps.wants_release)
        offer_other_release(context, finding, false, NULL);
    const char *advice = text_for_match(context, row_get(row, "advice"), match);
    if (steps.plan.count)
        fix_add_plan(context, finding, advice, &steps.plan);
    else if (finding->fixes.count == before)
        fix_add(context, finding, advice, steps.actions, steps.needs_root);
}

static bool offer_rows(const struct rule_context *context, struct finding *finding, const char *column,
                       string_list wanted, const struct log_match *match)
{
    struct arena *arena = context->arena;
    table rows = table_load_both(arena, TABLE_CURES, TABLE_CURES_PACKAGES);
    table offered = {0};
    EACH (name, &wanted) {
        EACH (row, &rows) {
            if (!is_one_of_names(arena, row_get(row, column), name) ||
                !row_applies(arena, context->facts->log_context, row) ||
                table_find(&offered, "advice", row_get(row, "advice")))
                continue;
            list_add(arena, &offered, row);
            offer_cure(context, finding, row, match);
        }
    }
    return offered.count > 0;
}

bool offer_cures(const struct rule_context *context, struct finding *finding, const char *names,
                 const struct log_match *match)
{
    return offer_rows(context, finding, "names", str_words(context->arena, names, " "), match);
}

void offer_library_cures(const struct rule_context *context, struct finding *finding, const struct log_match *match)
{
    bool is_absent = finding->kind == FINDING_LIBRARY_MISSING || finding->kind == FINDING_LIBRARY_WRONG_VERSION;
    if (is_absent && match && match->subject)
        offer_rows(context, finding, "libraries", strings_of_one(context->arena, path_name(match->subject)), match);
}

/* Those about links and ld.so are not for any other loader, and whyload's own commands run only on Linux. */
static bool is_for_linux(const struct action *action)
{
    if (action->kind == ACTION_INSTALL)
        return false;
    if (action->kind == ACTION_SET)
        return str_starts(action->subject, "LD_");
    return !action_is_command(action) || str_eq(action->values.items[0], "whyload");
}

static void drop_fixes_for_linux(struct arena *arena, struct finding *finding)
{
    fix_list kept = {0};
    EACH (fix, &finding->fixes) {
        bool fits = true;
        EACH (action, &fix->actions)
            fits = fits && !is_for_linux(action);
        if (fits)
            list_add(arena, &kept, NEW(arena, struct fix, .summary = fix->summary, .actions = fix->actions));
    }
    finding->fixes = kept;
}

static void put_library_cure_first(const struct rule_context *context, struct finding *finding)
{
    fix_list general = finding->fixes;
    finding->fixes = (fix_list){0};
    offer_library_cures(context, finding,
                        log_source(context->facts->log_context, path_name(finding->libraries.items[0])));
    list_add_all(context->arena, &finding->fixes, &general);
}

/* A notebook's kernel keeps the old modules, and may be another Python than the terminal's. */
static void mention_kernel(struct arena *arena, struct finding *finding)
{
    for (size_t i = 0; i < finding->fixes.count; i++) {
        struct fix *fix = arena_copy(arena, finding->fixes.items[i], sizeof *fix);
        const struct action *last = fix->actions.count ? list_last(&fix->actions) : NULL;
        if (last && last->kind == ACTION_INSTALL && last->install->scope == SCOPE_ENVIRONMENT)
            fix->summary =
                str_format(arena, "%s; do it in the notebook's own environment, then restart its kernel", fix->summary);
        finding->fixes.items[i] = fix;
    }
}

void rule_log_platform(const struct rule_context *context)
{
    const struct platform *platform = facts_platform(context->facts);
    EACH (finding, &context->diagnosis->findings) {
        if (finding->libraries.count)
            put_library_cure_first(context, finding);
        if (!platform_may_be_linux(platform))
            drop_fixes_for_linux(context->arena, finding);
        if (platform->notebook != NOTEBOOK_NONE)
            mention_kernel(context->arena, finding);
    }
}

string_list question_for_platform(const struct rule_context *context, const struct finding *finding)
{
    const struct platform *platform = facts_platform(context->facts);
    const char *name = finding->libraries.count ? path_name(finding->libraries.items[0]) : NULL;
    const struct log_match about = {.subject = name};
    bool is_about_driver = finding_in_family(finding, FAMILY_DRIVER) || finding->kind == FINDING_GPU_HIDDEN;
    const char *words = "{list-packages}";
    if (is_about_driver)
        words = "nvidia-smi";
    else if (platform->os == OS_WINDOWS && str_has(name, ".so")) /* a message that names no file gets Linux's name */
        words = "whyload check";
    else if (name)
        words = platform->os == OS_WINDOWS ? "whyload check {name}" : "mdfind -name {name}";
    return command_for_match(context, words, &about);
}
