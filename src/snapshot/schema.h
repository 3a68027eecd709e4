/* How each struct of the facts is saved. The writer and the reader both follow these tables. Private to snapshot/. */
#pragma once

#include "snapshot/snapshot.h"

#include <stddef.h>

enum member_kind {
    MEMBER_TEXT,
    MEMBER_VERSION, /* a text that starts with a digit */
    MEMBER_TEXTS,
    MEMBER_FLAG,
    MEMBER_NUMBER,
    MEMBER_CHOICE,
    MEMBER_PART,    /* a struct inside this one */
    MEMBER_POINTER, /* to a struct that is saved in this place */
    MEMBER_LIST,    /* of such pointers */
    MEMBER_OBJECT,  /* these two point into the load that is being saved, and are saved as an index */
    MEMBER_REQUEST,
    MEMBER_LEFT_OUT,
};

struct member {
    const char *key; /* null if it is left out */
    size_t offset;
    size_t size;
    enum member_kind kind;
    bool required; /* it is always saved; the rules never test such a pointer for null */
    const struct schema *schema;
    const char *const *choices; /* the names of an enum's values */
    size_t choice_count;
};

struct schema {
    size_t size;
    const struct member *members;
    size_t count;
};

typedef LIST(void *) pointer_list;

extern const char *const installer_names[INSTALLER_COUNT];
extern const char *const vendor_names[VENDOR_APPLE + 1];
extern const struct schema snapshot_schema, target_schema, load_schema, object_schema, request_schema;
extern const struct schema python_schema, framework_schema, xla_tools_schema, imports_schema, python_remedy_schema,
    jvms_schema, windows_pair_schema, profiler_schema, kernel_schema, unknown_schema, gpu_schema, environment_schema,
    system_schema, cuda_file_schema, stale_repairs_schema, kernel_group_schema;
extern const struct schema hsa_file_schema;
extern const struct schema package_schema, packages_schema, survey_schema, cpu_shortfall_schema;
extern const struct schema saved_target_schema, simulation_schema, unbound_schema, changed_file_schema,
    kernel_module_schema, launch_schema, stale_link_schema;

/* The key is what users' files hold, so it never changes. The member may be renamed freely. */
// clang-format off
#define ROW(key, member, ...) {key, offsetof(OWNER, member), sizeof(((OWNER *)0)->member), __VA_ARGS__}
// clang-format on
/* A member of another type than its row says does not compile. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a type */
#define TYPED(member, type, kind) _Generic(((OWNER *)0)->member, type : (kind))

/* These describe a member of the struct that OWNER stands for. */
#define TEXT(key, member) ROW(key, member, TYPED(member, const char *, MEMBER_TEXT))
#define SURE_TEXT(key, member) ROW(key, member, TYPED(member, const char *, MEMBER_TEXT), .required = true)
#define VERSION(key, member) ROW(key, member, TYPED(member, const char *, MEMBER_VERSION))
#define TEXTS(key, member) ROW(key, member, TYPED(member, string_list, MEMBER_TEXTS))
#define FLAG(key, member) ROW(key, member, TYPED(member, bool, MEMBER_FLAG))
#define NUMBER(key, member) ROW(key, member, MEMBER_NUMBER)
#define CHOICE(key, member, of) ROW(key, member, MEMBER_CHOICE, .choices = (of), .choice_count = COUNT(of))
#define SURE_CHOICE(key, member, of) ROW(key, member, MEMBER_CHOICE, true, .choices = (of), .choice_count = COUNT(of))
#define PART(key, member, of) ROW(key, member, MEMBER_PART, .schema = &of##_schema)
#define POINTER(key, member, of) ROW(key, member, MEMBER_POINTER, .schema = &of##_schema)
#define SURE_POINTER(key, member, of) ROW(key, member, MEMBER_POINTER, .schema = &of##_schema, .required = true)
#define MANY(key, member, of) ROW(key, member, MEMBER_LIST, .schema = &of##_schema)
#define OBJECT(key, member) ROW(key, member, MEMBER_OBJECT)
#define SURE_OBJECT(key, member) ROW(key, member, MEMBER_OBJECT, .required = true)
#define REQUEST(key, member) ROW(key, member, MEMBER_REQUEST)
#define SURE_REQUEST(key, member) ROW(key, member, MEMBER_REQUEST, .required = true)
#define LEFT_OUT(member) ROW(NULL, member, MEMBER_LEFT_OUT)

#define SCHEMA(name, ...)                                        \
    static const struct member name##_members[] = {__VA_ARGS__}; \
    const struct schema name##_schema = {sizeof(OWNER), name##_members, COUNT(name##_members)}
