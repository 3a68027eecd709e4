#include "snapshot/redact.h"

#include "base/json.h"
#include "base/letter_case.h"
#include "facts/framework_descriptor.h"

#include <ctype.h>
#include <strings.h>

/* A shorter name turns up inside other words by chance. */
enum { SHORTEST_INSIDE_WORDS = 5 };
enum { MOST_PARENTS = 64, MOST_WORDS_IN_NAME = 4 };

/* Names that identify nobody, and that a diagnosis may need: a Jetson's first user is called nvidia. */
static const char common_words[] =
    " root user host localhost admin ubuntu debian rhel alpine docker kubernetes apptainer nvidia geforce tesla jetson"
    " tegra cuda cudart cudnn cublas nvcc nvvm ptxas libdevice toolkit driver compat stubs gpu cpu server consumer"
    " python python3 site-packages conda miniconda3 anaconda3 mamba venv pip env envs uv poetry pixi xla tf"
    " apt apt-get dnf yum zypper apk pacman java jvm jpype wsl linux gnu glibc musl x86_64 aarch64 usr local lib lib64 "
    "libc bin sbin opt"
    " etc dev proc sys var tmp mnt home users so ld whyload check library path preload link set "
    "administrator owner system system32 syswow64 windows microsoft program programs files appdata roaming scripts dll "
    "dlls exe pyd cmd powershell ";

static const char home_parents[] = "/home/ /Users/ /users/ /homes/ /home1/ /home2/ /u/";
static const char windows_homes[] = "\\Users\\";
static const char shared_profiles[] = "public default";
static const char groups_of_homes[] = "local domain staff students faculty guests";
static const char domain_endings[] = "com org net edu gov local lan internal corp";

struct alias {
    const char *name;
    const char *stand_in;
    bool only_as_home;
    bool inside_words;
    bool any_case;
};

struct redaction {
    LIST(const struct alias *) aliases;
    size_t users;
    string_list parents; /* of homes */
};

static bool follows_home(const string_list *parents, const char *text, const char *at)
{
    if ((size_t)(at - text) >= strlen(windows_homes) && case_after(at - strlen(windows_homes), windows_homes))
        return true;
    EACH (parent, parents) {
        size_t length = strlen(parent);
        if ((size_t)(at - text) >= length && strncmp(at - length, parent, length) == 0)
            return true;
    }
    return false;
}

static bool stands_at(const struct redaction *redaction, const struct alias *alias, const char *text, const char *at)
{
    size_t length = strlen(alias->name);
    if ((alias->any_case ? strncasecmp : strncmp)(at, alias->name, length) != 0)
        return false;
    bool stands_alone = (at == text || !isalpha((unsigned char)at[-1])) && !isalpha((unsigned char)at[length]);
    return alias->only_as_home ? stands_alone && follows_home(&redaction->parents, text, at)
                               : stands_alone || alias->inside_words;
}

/* The common words and the names of the frameworks, each between spaces. */
static const char *words_to_keep(struct arena *arena)
{
    string_list names = framework_modules(arena);
    string_list titles = framework_titles(arena);
    EACH (title, &titles)
        if (!strchr(title, ' '))
            list_add(arena, &names, title);
    return str_format(arena, "%s%s ", common_words, strings_join(arena, &names, " "));
}

static struct alias *alias_for(struct arena *arena, const char *name)
{
    const char *kept = words_to_keep(arena);
    bool is_long = strlen(name) >= SHORTEST_INSIDE_WORDS;
    bool is_number = !name[strspn(name, "0123456789.")];
    bool is_common = strcasestr(kept, str_format(arena, " %s ", name)) || (is_number && !is_long) || !name[1];
    return NEW(arena, struct alias, .name = name, .stand_in = NULL, .only_as_home = is_common,
               .inside_words = is_long && !strcasestr(kept, name),
               .any_case = !strpbrk(name, "0123456789")); /* the host a100 is not the GPU A100 */
}

static bool is_known(const struct redaction *redaction, const char *name)
{
    EACH (alias, &redaction->aliases)
        if ((alias->any_case ? strcasecmp : strcmp)(alias->name, name) == 0)
            return true;
    return false;
}

static bool occurs(const struct redaction *redaction, const struct alias *alias, const char *text)
{
    for (const char *at = strcasestr(text, alias->name); at; at = strcasestr(at + 1, alias->name))
        if (stands_at(redaction, alias, text, at))
            return true;
    return false;
}

/* Each user gets a different placeholder, because the owner of a folder can be the fault. */
static void add_user(struct arena *arena, struct redaction *redaction, const char *name)
{
    struct alias *alias = alias_for(arena, name);
    alias->stand_in = redaction->users++ ? str_format(arena, "user%zu", redaction->users) : "user";
    list_add(arena, &redaction->aliases, alias);
}

/* As winbind, SSSD and clusters sort homes: /home/CORP/ann, /home/corp.example.com/ann, /home/a/ann, /home/0123/ann. */
static bool holds_homes(struct arena *arena, const char *folder, const char *below, const string_list *users)
{
    if (strings_have(users, folder) || strchr(folder, '@'))
        return false;
    const char *dot = strrchr(folder, '.');
    bool is_domain = dot && (str_has_word(domain_endings, dot + 1) || strchr(folder, '.') != dot || strlen(dot) == 3);
    return is_domain || !folder[1] || !folder[strspn(folder, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.")] ||
           str_has_word(groups_of_homes, folder) || strings_have(users, str_until(arena, below, "/:;,\""));
}

static void add_parents(struct arena *arena, struct redaction *redaction, const char *text, const string_list *users)
{
    redaction->parents = str_words(arena, home_parents, " ");
    for (size_t i = 0; i < redaction->parents.count && i < MOST_PARENTS; i++) {
        const char *parent = redaction->parents.items[i];
        for (const char *at = strstr(text, parent); at; at = strstr(at + 1, parent)) {
            const char *folder = str_until(arena, at + strlen(parent), "/:;,\"");
            const char *below = str_after(at + strlen(parent) + strlen(folder), "/");
            if (below && *folder && *folder != '.' && holds_homes(arena, folder, below, users))
                strings_add_once(arena, &redaction->parents, str_format(arena, "%s%s/", parent, folder));
        }
    }
}

/* The text is JSON, where a backslash starts the escape of what is not ASCII. */
static void add_home_owners(struct arena *arena, struct redaction *redaction, const char *text, const char *parent)
{
    for (const char *at = strstr(text, parent); at; at = strstr(at + 1, parent)) {
        const char *start = at + strlen(parent);
        const char *name = str_until(arena, start, "/:;,\"");
        if (start[strlen(name)] != '/')
            name = str_until(arena, name, " )");
        const struct json *plain = json_parse(arena, str_format(arena, "\"%s\"", name));
        if (plain && *plain->text && *plain->text != '.' && !is_known(redaction, plain->text))
            add_user(arena, redaction, plain->text);
    }
}

/* JSON doubles each backslash. A name there often has a space, so only a sentence ends it at one. */
static void add_profile_owners(struct arena *arena, struct redaction *redaction, const char *text)
{
    static const char parent[] = "\\\\Users\\\\";
    for (const char *at = strcasestr(text, parent); at; at = strcasestr(at + 1, parent)) {
        const char *start = at + strlen(parent);
        size_t length = strcspn(start, "\\/:;,\"");
        while (str_starts(start + length, "\\u"))
            length += 1 + strcspn(start + length + 1, "\\/:;,\"");
        const char *name = str_copy(arena, start, length);
        if (strchr(":,", start[length]) || str_words(arena, name, " ").count > MOST_WORDS_IN_NAME)
            name = str_until(arena, name, " )");
        const struct json *plain = json_parse(arena, str_format(arena, "\"%s\"", name));
        if (plain && *plain->text && !str_has_word(shared_profiles, case_fold(arena, plain->text)) &&
            !is_known(redaction, plain->text))
            add_user(arena, redaction, plain->text);
    }
}

static bool is_ascii(const char *text)
{
    while (*text && isascii((unsigned char)*text))
        text++;
    return !*text;
}

const struct redaction *redaction_for(struct arena *arena, const char *text, const string_list *users,
                                      const string_list *hosts)
{
    struct redaction *redaction = arena_alloc(arena, sizeof *redaction);
    add_parents(arena, redaction, text, users);
    EACH (user, users)
        if (*user && !is_known(redaction, user) && (!is_ascii(user) || occurs(redaction, alias_for(arena, user), text)))
            add_user(arena, redaction, user);
    EACH (parent, &redaction->parents)
        add_home_owners(arena, redaction, text, parent);
    add_profile_owners(arena, redaction, text);
    EACH (host, hosts) {
        struct alias *alias = *host ? alias_for(arena, host) : NULL;
        if (!alias || alias->only_as_home)
            continue;
        alias->stand_in = "host";
        list_add(arena, &redaction->aliases, alias);
    }
    return redaction;
}

const char *redact(struct arena *arena, const struct redaction *redaction, const char *text)
{
    struct buffer out = buffer_new(arena);
    for (const char *at = text; *at;) {
        const struct alias *longest = NULL;
        EACH (alias, &redaction->aliases)
            if (stands_at(redaction, alias, text, at) && (!longest || strlen(alias->name) > strlen(longest->name)))
                longest = alias;
        if (longest)
            buffer_add(&out, longest->stand_in);
        else
            buffer_add_char(&out, *at);
        at += longest ? strlen(longest->name) : 1;
    }
    return out.text;
}
