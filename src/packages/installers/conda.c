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

static void write_remove(struct command_writer *writer, const struct package_step *step)
{
    start(writer, "remove -y --force");
    write_names(writer, &step->packages);
}

/* conda only warns of a damaged file in its cache, and `conda clean` cannot drop one package. Emptying the cache would
 * break environments that are made of symbolic links into it. */
static void drop_cached_copy(struct command_writer *writer, const char *folder)
{
    if (writer->site->python->windows_tag) {
        write_command(writer, writer->site->python->program, "-c");
        write_operand(writer, "import shutil, sys; shutil.rmtree(sys.argv[1])");
    } else {
        write_command(writer, "rm", "-rf --");
    }
    write_operand(writer, folder);
}

/* conda takes one step, since it may itself run on the package. mamba takes two: with an empty cache, its
 * --force-reinstall can remove the package and then fail. */
static void start_reinstall(struct command_writer *writer, const struct package_step *step)
{
    bool is_conda = str_eq(program_of(writer->site->python), "conda");
    if (step->cut_copy)
        drop_cached_copy(writer, step->cut_copy);
    if (!is_conda)
        write_remove(writer, step);
    start(writer, "install -y -c conda-forge");
    write_words(writer, is_conda ? "--force-reinstall" : NULL);
}

static bool write_conda(struct command_writer *writer, const struct package_step *step)
{
    if (step->verb == PACKAGE_REBUILD || step->verb == PACKAGE_DEVELOP)
        return false;
    if (step->verb == PACKAGE_REMOVE) {
        write_remove(writer, step);
        return true;
    }
    bool updates = step->verb == PACKAGE_UPGRADE && !step->held.count;
    EACH (package, &step->packages) /* `update` refuses a version */
        updates &= !package->constraint;
    if (step->verb == PACKAGE_REINSTALL)
        start_reinstall(writer, step);
    else
        start(writer, updates ? "update -y -c conda-forge" : "install -y -c conda-forge");
    if (step->no_deps)
        write_words(writer, "--no-deps");
    EACH (package, &step->packages)
        write_operand(writer, conda_match_spec(writer->arena, package));
    EACH (package, &step->held)
        write_operand(writer, conda_match_spec(writer->arena, package));
    return true;
}

const struct installer conda_installer = {.program = "conda", .column = "conda", .write = write_conda};
