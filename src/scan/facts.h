/* What a scan saw, beside its findings. */
#pragma once

#include "base/map.h"
#include "facts/finding.h"
#include "facts/load_fault.h"
#include "facts/packages.h"

/* A file that is built for another machine or C library than the system's. */
struct foreign_file {
    const char *path;
    const char *built_for;
    bool is_wanted; /* where it lies, it can only be meant to run here */
};

struct unreadable {
    const char *path;
    const char *reason;
    bool is_top; /* one of the folders that were named */
};

/* The findings for one cause, as they read for one file, and all the files that it breaks. */
struct judged_cause {
    struct diagnosis diagnosis;
    const char *example;
    string_list files;
    string_list libraries; /* that are lost to any of them */
    bool stops_all;
    enum doubt doubt; /* that holds for all of them */
    bool is_loose;    /* libraries with no known host, each with symbols of its own to find there */
    bool is_import;   /* the findings name their packages already, and `files` are those packages' folders */
};

/* The files of a Python package that do not load by themselves, and that its import leaves alone. */
struct idle_files {
    const struct package *package;
    string_list paths;
    string_list libraries; /* that they do not find */
};

struct scan_facts {
    string_list folders;
    const char *system; /* what it is built for */
    bool is_image;
    bool is_windows;
    size_t programs;
    size_t libraries;
    size_t hosted;   /* those of the libraries that were checked with a host */
    size_t packages; /* of Python's, other than frameworks, that were checked by their import */
    string_list frameworks;
    string_list mounts;
    string_list sysroots;
    string_list windows_folders; /* Windows's own, which were left out */
    LIST(const struct foreign_file *) foreign;
    LIST(const struct foreign_file *) for_other_python; /* extensions that the Python of their folder passes over */
    LIST(const struct unreadable *) unreadable;
    string_list in_cloud; /* files that were not read, since that would download them */
    LIST(const struct judged_cause *) causes;
    LIST(struct idle_files *) idle;
    unknown_list open_imports;
    kind_list ignored_kinds;
    struct map ignored;        /* the paths of files with a fault that was accepted */
    string_list idle_patterns; /* of --ignore, which matched nothing */
};
