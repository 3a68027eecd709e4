#include "packages/operand.h"

#include "base/path.h"

#include <ctype.h>
#include <strings.h>

static bool is_made_of(const char *text, const char *signs)
{
    for (; *text; text++)
        if (!isalnum((unsigned char)*text) && !strchr(signs, *text))
            return false;
    return true;
}

/* Installers take a word with such an ending as a file in the current folder, even where the ending is a version's. */
static bool ends_as_archive(const char *text)
{
    static const char *const endings[] = {"whl", "zip", "tar",  "gz",   "tgz",  "bz2",  "tbz",  "xz",   "txz",
                                          "lz",  "tlz", "lzma", "zst",  "egg",  "deb",  "rpm",  "apk",  "conda",
                                          "rb",  "txt", "yml",  "yaml", "toml", "json", "ddeb", "lock", "py"};
    const char *dot = strrchr(text, '.');
    for (size_t i = 0; dot && i < COUNT(endings); i++)
        if (strcasecmp(dot + 1, endings[i]) == 0)
            return true;
    return false;
}

/* To apt, a final dash means "remove". */
static bool is_word(const char *text, const char *signs)
{
    return (isalnum((unsigned char)*text) || *text == '_') && is_made_of(text, signs) && !str_ends(text, "-") &&
           !ends_as_archive(text);
}

static bool is_constraint(struct arena *arena, const char *text, enum ecosystem ecosystem)
{
    if (ecosystem == ECOSYSTEM_SYSTEM)
        return str_starts(text, "==") && is_word(text + strlen("=="), "._+-~:");
    string_list clauses = str_split(arena, text, ",");
    EACH (clause, &clauses) {
        const char *sign = str_copy(arena, clause, strspn(clause, "<>=!~"));
        if (!*sign || !str_has_word("== != ~= < <= > >=", sign) || !is_word(clause + strlen(sign), "._+-*!"))
            return false;
    }
    return true;
}

static bool is_plain(struct arena *arena, const struct wanted_package *package, enum ecosystem ecosystem)
{
    const char *signs = ecosystem == ECOSYSTEM_SYSTEM ? "._-+@" : "._-";
    const char *name = package->name || ecosystem != ECOSYSTEM_SYSTEM ? package->name : package->soname;
    return name && is_word(name, signs) && (!package->extras || is_word(package->extras, "_-,")) &&
           (!package->constraint || is_constraint(arena, package->constraint, ecosystem)) &&
           (!package->conda_build || is_word(package->conda_build, "._+*"));
}

bool step_has_plain_operands(struct arena *arena, const struct package_step *step)
{
    EACH (package, &step->packages)
        if (!is_plain(arena, package, step->ecosystem))
            return false;
    EACH (package, &step->held)
        if (!is_plain(arena, package, step->ecosystem))
            return false;
    return step->verb != PACKAGE_DEVELOP || (step->folder && path_is_absolute(step->folder));
}
