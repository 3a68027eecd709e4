/* Builds, from log matches, the facts that a machine would have given. Private to explain/. */
#pragma once

#include "facts/facts.h"
#include "facts/symptom.h"
#include "facts/tables.h"

struct log_facts_builder {
    struct arena *arena;
    struct log_context *log_context;
    const struct gpu *known_gpu; /* from the options, or the machine */
    struct facts *facts;
    struct target *target;
    struct load *load;
    struct python *python;
    struct map cuda_files; /* path -> struct cuda_file */
    symptom_list platform_symptoms;
    kernel_groups kernels; /* of the build */
    const char *cuda;      /* the release that it runs on, or null */
    bool cuda_is_shown;    /* by the names of its libraries */
};

struct facts build_facts(struct arena *arena, struct log_context *log_context, const struct facts *known);

const struct log_match *builder_match(const struct log_facts_builder *builder, const char *kind);
bool builder_has(const struct log_facts_builder *builder, const char *any_kinds);
/* Notes where a fact comes from, unless that is known already. The match may be null. */
void builder_cite(struct log_facts_builder *builder, const char *topic, const struct log_match *match);
/* Adds a match of a kind that no pattern has. */
void builder_derive(struct log_facts_builder *builder, const char *kind, const struct log_match *match);
/* A condition is a kind that the tables can name in `when` and `unless`, with no line of its own. */
void builder_set_condition(struct log_facts_builder *builder, const char *name, bool holds);

/* In this order. */
void build_platform(struct log_facts_builder *builder);
void build_package_signs(struct log_facts_builder *builder);
void build_system(struct log_facts_builder *builder);
void build_load(struct log_facts_builder *builder);
void build_symbols(struct log_facts_builder *builder);
void build_framework(struct log_facts_builder *builder);
void build_packages(struct log_facts_builder *builder);
void build_driver(struct log_facts_builder *builder);
void build_gpu_code(struct log_facts_builder *builder);
void build_runtimes(struct log_facts_builder *builder);
struct queries *build_queries(struct log_facts_builder *builder);

void build_amd_target(struct log_facts_builder *builder);
void build_failed_loads(struct log_facts_builder *builder);
/* Sets the conditions uses-MODULE, and has-windows-gpu or past-windows-gpu. */
void name_framework(struct log_facts_builder *builder);
/* Whether a row of data/symptoms-platforms.tsv explains the match, so that no other fact is to be made of it. */
bool builder_leaves_to_platform(const struct log_facts_builder *builder, const struct log_match *match);
void build_devices(struct log_facts_builder *builder);
/* What is lost with the library that the match is about. */
enum need builder_need(const struct log_facts_builder *builder, const struct log_match *failure);
/* The loaded object of this file's name, which is made if there is none. */
struct object *builder_object(struct log_facts_builder *builder, const char *path, enum need need, size_t order);
/* What the queries will return for its file. */
struct cuda_file *builder_cuda_file(struct log_facts_builder *builder, const struct object *object);
/* The framework's release. Null where the text names none, or several. */
const struct log_match *builder_release_named(const struct log_facts_builder *builder, const char *module);
/* The CUDA releases that the text says are installed, from its most reliable kind of statement. */
log_match_list builder_toolkits(const struct log_facts_builder *builder);
/* Those that have a library of this name, oldest first. */
string_list builder_releases_with(struct arena *arena, const char *name);
copy_list build_copies(struct log_facts_builder *builder, const char *name);
void builder_presume_copies(struct log_facts_builder *builder, copy_list *copies, const char *name);
/* The one that the user states, which has no line; or else the one that the text names; or null. */
const struct log_match *builder_distribution_named(const struct log_facts_builder *builder);
/* Its row of data/distributions.tsv, or null. */
const struct row *builder_distribution(const struct log_facts_builder *builder);
