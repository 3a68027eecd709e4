/* Windows files and zip archives. pip's launchers for Windows are both at once. */
#include "formats/pe/pe.h"
#include "formats/python/launcher.h"
#include "formats/zip.h"
#include "harness.h"

static void use_export(struct pe_export export)
{
    use_text(export.forward);
}

static void use_file(struct arena *arena, struct pe *pe)
{
    use_text(pe_machine_words(pe->machine));
    use_text(pe->linker);
    EACH (import, &pe_imports(pe)->dlls) {
        use_text(import->dll);
        EACH (symbol, &import->symbols) {
            use_text(pe_symbol_text(arena, symbol));
            use_export(pe_find_export(pe, symbol));
        }
    }
    string_list names = pe_export_names(pe);
    EACH (name, &names)
        use_export(pe_export(pe, name));
    use_export(pe_export(pe, "#1"));
    const struct pe_version *version = pe_version(pe);
    use_text(version->file);
    use_text(version->product_name);
    string_list assemblies = pe_manifest_assemblies(arena, pe_manifest(pe));
    use_texts(&assemblies);
    use_text(pe_api_set_host(arena, pe_api_schema(pe), "api-ms-win-crt-heap-l1-1-0.dll"));
    use_text(pe_wide_text(arena, pe_section(pe, ".rdata")));
}

void fuzz(struct arena *arena, struct bytes input)
{
    struct byte_source *source = source_of(arena, input);
    struct pe *pe = pe_read(arena, source);
    if (pe)
        use_file(arena, pe);
    string_list assemblies = pe_manifest_assemblies(arena, input);
    use_texts(&assemblies);
    struct bytes script = launcher_script(input);
    use_text(launcher_interpreter(arena, input, script.size ? script : input));
    string_list names = zip_names(arena, source);
    use_texts(&names);
}
