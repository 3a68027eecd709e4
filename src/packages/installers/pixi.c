/* pixi installs both conda's packages and PyPI's. */
#include "base/path.h"
#include "packages/installers/writer.h"

static bool write_pixi(struct command_writer *writer, const struct package_step *step)
{
    const struct python *python = writer->site->python;
    if (step->verb == PACKAGE_REBUILD || step->verb == PACKAGE_DEVELOP ||
        writer->index) /* only its manifest can name one */
        return false;
    writer->out->scope = SCOPE_PROJECT;
    if (step->cache_is_bad)
        write_command(writer, "pixi",
                      step->ecosystem == ECOSYSTEM_PYPI ? "clean cache -y --pypi" : "clean cache -y --conda");
    write_command(writer, "pixi",
                  step->verb == PACKAGE_REINSTALL ? "reinstall"
                  : step->verb == PACKAGE_REMOVE  ? "remove"
                                                  : "add");
    write_option(writer, "--manifest-path", python->management.project);
    if (step->verb == PACKAGE_REINSTALL)
        write_option(writer, "--environment",
                     python->management.project && python->prefix ? path_name(python->prefix) : NULL);
    else if (step->ecosystem == ECOSYSTEM_PYPI)
        write_words(writer, "--pypi");
    if (step->verb == PACKAGE_REINSTALL || step->verb == PACKAGE_REMOVE) {
        write_names(writer, &step->packages);
    } else if (step->ecosystem == ECOSYSTEM_PYPI) {
        write_requirements(writer, step);
    } else {
        EACH (package, &step->packages)
            write_operand(writer, conda_match_spec(writer->arena, package));
        EACH (package, &step->held)
            write_operand(writer, conda_match_spec(writer->arena, package));
    }
    return true;
}

const struct installer pixi_installer = {.program = "pixi", .lock_file = "pixi.lock", .write = write_pixi};
