#include "facts/tables.h"

/* The assembler finds the files from the top of the checkout, where make runs. */
#define EMBED(name, file)                                                                                 \
    __asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name ":\n.incbin \"data/" file \
            "\"\n.byte 0\n.popsection");                                                                  \
    extern const char name[] /* NOLINT(bugprone-macro-parentheses): a declaration */

EMBED(data_cuda_packages, "cuda-packages.tsv");
EMBED(data_cuda_sonames, "cuda-sonames.tsv");
EMBED(data_distributions, "distributions.tsv");
EMBED(data_findings, "findings.txt");
EMBED(data_libstdcxx, "libstdcxx.tsv");
EMBED(data_places, "places.tsv");
EMBED(data_runtime_needs, "runtime-needs.tsv");
EMBED(data_system_packages, "system-packages.tsv");
EMBED(data_tensorflow, "tensorflow.tsv");
EMBED(data_tensorflow_libraries, "tensorflow-libraries.tsv");
EMBED(data_usage, "usage.txt");

table table_load(struct arena *arena, enum table_id id)
{
    static const char *const texts[] = {
        [TABLE_CUDA_PACKAGES] = data_cuda_packages,
        [TABLE_CUDA_SONAMES] = data_cuda_sonames,
        [TABLE_DISTRIBUTIONS] = data_distributions,
        [TABLE_LIBSTDCXX] = data_libstdcxx,
        [TABLE_PLACES] = data_places,
        [TABLE_RUNTIME_NEEDS] = data_runtime_needs,
        [TABLE_SYSTEM_PACKAGES] = data_system_packages,
        [TABLE_TENSORFLOW] = data_tensorflow,
        [TABLE_TENSORFLOW_LIBRARIES] = data_tensorflow_libraries,
    };
    return table_parse(arena, texts[id]);
}

const char *findings_help_text(void)
{
    return data_findings;
}

const char *usage_text(void)
{
    return data_usage;
}
