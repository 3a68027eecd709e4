/* The platform, the search path, and what started the program. */
#include "base/limit.h"
#include "base/path.h"
#include "base/version.h"
#include "explain/facts/builder.h"
#include "facts/tables.h"
#include "packages/installer.h"

const struct log_match *builder_distribution_named(const struct log_facts_builder *builder)
{
    const struct stated_os *stated = &builder->log_context->stated_os;
    if (!stated->distribution || !platform_may_be_linux(&builder->log_context->platform))
        return builder_match(builder, "distribution");
    return NEW(builder->arena, struct log_match, .kind = "distribution", .tag = stated->distribution,
               .version = stated->release);
}

const struct row *builder_distribution(const struct log_facts_builder *builder)
{
    const struct log_match *named = builder_distribution_named(builder);
    table rows = table_load(builder->arena, TABLE_DISTRIBUTIONS);
    EACH (row, &rows)
        if (named && str_eq(row_get(row, "name"), named->tag) &&
            version_within(named->version, row_get(row, "release")))
            return row;
    return NULL;
}

static const char *glibc_version(struct log_facts_builder *builder)
{
    log_match_list stated = log_matches(builder->log_context, "glibc");
    EACH (match, &stated)
        if (version_same_major(match->version, "2") && str_has(match->version, "."))
            return version_prefix(builder->arena, match->version, 2);
    return row_get(builder_distribution(builder), "glibc");
}

static enum installer_id installer_shown(const struct log_facts_builder *builder, bool on_musl)
{
    const struct log_match *distribution = builder_distribution_named(builder);
    if (!platform_may_be_linux(&builder->log_context->platform))
        return builder->log_context->platform.os == OS_WINDOWS ? INSTALLER_WINGET : INSTALLER_BREW;
    if (on_musl)
        return INSTALLER_APK;
    if (distribution && str_eq(distribution->tag, "RHEL"))
        return version_same_major(distribution->version, "7") ? INSTALLER_YUM : INSTALLER_DNF;
    if (distribution)
        return INSTALLER_APT;
    const struct log_match *sign = builder_match(builder, "system-installer");
    return sign ? installer_named(sign->tag) : INSTALLER_NONE;
}

static void read_installers(struct log_facts_builder *builder, bool on_musl)
{
    struct system *system = &builder->facts->system;
    if (!system->installer || !platform_may_be_linux(&builder->log_context->platform))
        system->installer = installer_shown(builder, on_musl);
    builder->log_context->hides_installer = !system->installer;
    system->installer = system->installer ? system->installer : INSTALLER_APT;
    const struct log_match *project = builder_match(builder, "project-tool");
    builder->python->management.project_tool = project ? installer_named(project->tag) : INSTALLER_NONE;
    builder->python->management.prefers_uv =
        builder_has(builder, "uv") || builder->python->management.project_tool == INSTALLER_UV;
    if (builder_has(builder, "conda"))
        builder->python->conda = installer_get(INSTALLER_CONDA)->program;
}

static void read_platform(struct log_facts_builder *builder)
{
    struct log_context *log_context = builder->log_context;
    struct system *system = &builder->facts->system;
    const struct log_match *machine = builder_match(builder, "machine");
    const struct log_match *container = log_match_tagged(log_context, "container", "Apptainer");
    container = container ? container : log_match_tagged(log_context, "container", "Kubernetes");
    container = container ? container : builder_match(builder, "container");
    bool on_musl =
        log_match_tagged(log_context, "not-found", "musl") || log_match_tagged(log_context, "no-symbol", "musl");
    log_context->lacks_gpu_flag = builder_has(builder, "container-run") && !builder_has(builder, "gpu-flag");
    system->is_wsl |= builder_has(builder, "wsl wsl-ldconfig") && platform_may_be_linux(&log_context->platform);
    if (!system->container && container && platform_may_be_linux(&log_context->platform) &&
        !builder_has(builder, "host-no-driver"))
        system->container = container->tag;
    read_installers(builder, on_musl);
    builder->load->machine = machine ? machine->tag : "x86-64";
    builder->load->libc = on_musl ? "musl" : "glibc";
    builder->load->libc_version = glibc_version(builder);
    builder_cite(builder, "wsl", builder_match(builder, "wsl"));
    builder_cite(builder, "container",
                 builder_has(builder, "container-run") ? builder_match(builder, "container-run") : container);
}

static void add_folders(struct arena *arena, string_list *folders, const char *value)
{
    string_list entries = str_words(arena, value, ":");
    EACH (entry, &entries)
        if (!str_has(entry, "LD_LIBRARY_PATH") && !str_has(entry, "}}") && (str_has(entry, "/") || *entry == '$') &&
            !limit_reached(LIMIT_LOG_FOLDERS, folders->count))
            strings_add_once(arena, folders, path_without_end_slashes(arena, entry));
        else if (*entry == '/' && str_has(entry, "$") &&
                 !limit_reached(LIMIT_LOG_FOLDERS, folders->count)) /* "/x${LD_LIBRARY_PATH:+…}" */
            strings_add_once(arena, folders, path_without_end_slashes(arena, str_until(arena, entry, "$")));
}

static void read_search_path(struct log_facts_builder *builder)
{
    struct log_context *log_context = builder->log_context;
    log_match_list paths = log_matches(log_context, "path");
    EACH (path, &paths) {
        bool is_own = str_eq(path->tag, "process");
        add_folders(builder->arena, is_own ? &log_context->inherited : &log_context->exported, path->subject);
        if (str_eq(path->tag, "set") && !str_has(path->subject, "LD_LIBRARY_PATH"))
            log_context->replaced_path = path;
        builder_cite(builder, is_own ? "inherited" : "exported", path);
    }
    const string_list *folders = log_context->inherited.count ? &log_context->inherited : &log_context->exported;
    builder->load->library_path = folders->count ? strings_join(builder->arena, folders, ":") : NULL;
    const struct log_match *warning = log_match_tagged(log_context, "through", "tensorflow");
    log_context->shows_its_path = (warning || log_context->inherited.count) && log_context->platform.os != OS_WINDOWS;
    log_match_list variables = log_matches(log_context, "variable");
    EACH (variable, &variables)
        if ((variable->tag || !str_eq(variable->word, "LIBRARY_PATH")) &&
            str_distance(builder->arena, variable->word, "LIBRARY_PATH") <= 2)
            builder_cite(builder, "misspelt", variable);
}

/* Many posts mention an editor, so it counts as the launcher only if the text contrasts it with a shell. */
static void read_launcher(struct log_facts_builder *builder)
{
    log_match_list launchers = log_matches(builder->log_context, "launcher");
    bool names_shell = builder_has(builder, "terminal module-load");
    EACH (launcher, &launchers) {
        bool is_everyday = str_has("an IDE, a notebook server, ssh, a batch job, a web server", launcher->tag);
        if (!builder->log_context->launcher && (!is_everyday || names_shell))
            builder->log_context->launcher = launcher;
    }
    builder_cite(builder, "launcher", builder->log_context->launcher);
}

void build_system(struct log_facts_builder *builder)
{
    read_platform(builder);
    read_search_path(builder);
    read_launcher(builder);
}
