#include "host/trust.h"

#include "base/path.h"
#include "host/system.h"

#include <stdlib.h>

enum { MOST_LINKS = 40 };

struct way {
    struct host *host;
    string_list parts; /* real paths of the folders and the file */
    string_list links; /* each in its real folder */
};

static void walk(struct way *way, const char *path)
{
    struct host *host = way->host;
    const char *at = "/";
    string_list names = str_words(host->arena, path_join(host->arena, host->cwd, path), "/");
    EACH (name, &names) {
        const char *next = path_join(host->arena, at, name);
        struct found found = host_find(host, next);
        if (found.link && way->links.count < MOST_LINKS) {
            list_add(host->arena, &way->links, next);
            walk(way, path_join(host->arena, at, found.link));
        }
        if (!found.node)
            return;
        at = found.real_path;
        strings_add_once(host->arena, &way->parts, at);
    }
}

/* The fields of the first line of /etc/passwd or /etc/group that has this number, or none. */
static string_list account(struct host *host, const char *file, unsigned number)
{
    string_list lines = str_words(host->arena, host_read_text(host, file), "\n");
    EACH (line, &lines) {
        string_list fields = str_split(host->arena, line, ":");
        if (fields.count > 3 && str_eq(fields.items[2], str_format(host->arena, "%u", number)))
            return fields;
    }
    return (string_list){0};
}

/* In a user namespace, what is root's belongs to the owner of "/". */
static bool is_trusted(struct host *host, user_id uid, user_id friend)
{
    return uid == 0 || uid == host->uid || uid == friend || uid == host_find(host, "/").node->uid;
}

/* Many systems give each user a private group and a umask of 002. The members of a group from a directory service are
 * unknown. */
static bool group_has_others(struct host *host, const struct node *node, user_id friend)
{
    string_list group = account(host, "/etc/group", node->gid);
    bool owner_is_listed = account(host, "/etc/passwd", node->uid).count > 0;
    if (!group.count || !owner_is_listed)
        return node->gid != node->uid;
    string_list members = str_words(host->arena, group.items[3], ",");
    string_list users = str_words(host->arena, host_read_text(host, "/etc/passwd"), "\n");
    size_t trusted_members = 0;
    EACH (user, &users) {
        string_list fields = str_split(host->arena, user, ":");
        bool trusted = fields.count < 4 || is_trusted(host, (user_id)strtoul(fields.items[2], NULL, 10), friend);
        if (!trusted && node->gid != 0 && str_eq(fields.items[3], group.items[2]))
            return true;
        trusted_members += trusted && strings_have(&members, fields.items[0]);
    }
    return trusted_members < members.count;
}

static bool others_may_add_to(struct host *host, const struct node *node, user_id friend)
{
    return !is_trusted(host, node->uid, friend) || (node->mode & MODE_OTHERS_WRITE) ||
           ((node->mode & MODE_GROUP_WRITE) && group_has_others(host, node, friend));
}

/* In a sticky folder such as /tmp, no one can replace what another has made. */
static bool others_may_replace_in(struct host *host, const struct node *node, user_id friend)
{
    bool is_sticky = node_is_folder(node) && (node->mode & MODE_STICKY);
    return is_sticky ? !is_trusted(host, node->uid, friend) : others_may_add_to(host, node, friend);
}

static bool link_is_trusted(struct host *host, const char *link, user_id friend)
{
    user_id owner = 0;
    return system_link_owner(link, &owner) != 0 || is_trusted(host, owner, friend);
}

const char *host_open_to_others(struct host *host, const char *path, user_id friend)
{
    if (host_is_windows(host)) /* whose access lists are not read */
        return NULL;
    struct way way = {.host = host};
    walk(&way, path);
    EACH (part, &way.parts)
        if (others_may_replace_in(host, host_find(host, part).node, friend))
            return part;
    EACH (link, &way.links)
        if (!link_is_trusted(host, link, friend))
            return link;
    struct found end = host_find(host, path);
    const char *folder = host_is_file(host, path) ? path_folder(host->arena, end.real_path) : end.real_path;
    return end.node && others_may_add_to(host, host_find(host, folder).node, friend) ? folder : NULL;
}

const char *host_foreign_link(struct host *host, const char *path)
{
    if (host_is_windows(host))
        return NULL;
    struct way way = {.host = host};
    walk(&way, path);
    EACH (link, &way.links)
        if (!link_is_trusted(host, link, 0) ||
            others_may_replace_in(host, host_find(host, path_folder(host->arena, link)).node, 0))
            return link;
    return NULL;
}
