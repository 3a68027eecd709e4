/* conda, mamba and micromamba take the same commands, except to reinstall. */
#include "packages/installers/writer.h"

const char *conda_match_spec(struct arena *arena, const struct wanted_package *package)
{
    const char *constraint = package->constraint ? package->constraint : "";
    const char *version = str_has(constraint, ",") ? NULL : str_after(constraint, "==");
    if (package->conda_build)
        return str_format(arena, "%s=%s=%s", package->name, version ? version : "*", package->conda_build);
    if (version && str_ends(version, ".*"))
        return str_format(arena, "%s=%.*s", package->name, (int)(strlen(version) - strlen(".*")), version);
    return str_format(arena, "%s%s", package->name, constraint);
}

static const char *program_of(const struct python *python)
{
    return python && python->conda ? python->conda : "conda";
}

static void start(struct command_writer *writer, const char *words)
{
    const struct python *python = writer->site->python;
    bool is_own = python && python->conda;
    write_command(writer, program_of(python), words);
    write_option(writer, "-p", is_own && python->prefix && *python->prefix ? python->prefix : NULL);
    if (!is_own)
        writer->out->scope = SCOPE_ELSEWHERE;
}

static bool write_conda(struct command_writer *writer, const struct package_step *step)
{
    if (step->verb == PACKAGE_REBUILD || step->verb == PACKAGE_DEVELOP)
        return false;
    /* conda must reinstall in one step, since it may itself run on the package. mamba needs two: with an empty package
     * cache, its --force-reinstall removes the package and then fails. */
    bool in_one_step = step->verb == PACKAGE_REINSTALL && str_eq(program_of(writer->site->python), "conda");
    if (step->verb == PACKAGE_REMOVE || (step->verb == PACKAGE_REINSTALL && !in_one_step)) {
        start(writer, "remove -y --force");
        write_names(writer, &step->packages);
    }
    if (step->verb == PACKAGE_REMOVE)
        return true;
    bool updates = step->verb == PACKAGE_UPGRADE && !step->held.count;
    EACH (package, &step->packages) /* `update` refuses a version */
        updates &= !package->constraint;
    start(writer, updates ? "update -y -c conda-forge" : "install -y -c conda-forge");
    if (in_one_step)
        write_words(writer, "--force-reinstall");
    if (step->no_deps)
        write_words(writer, "--no-deps");
    EACH (package, &step->packages)
        write_operand(writer, conda_match_spec(writer->arena, package));
    EACH (package, &step->held)
        write_operand(writer, conda_match_spec(writer->arena, package));
    return true;
}

const struct installer conda_installer = {.program = "conda", .column = "conda", .write = write_conda};
