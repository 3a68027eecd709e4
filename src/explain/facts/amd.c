/* Which of AMD's GPUs it is, and whether HSA_OVERRIDE_GFX_VERSION suits it. */
#include "explain/facts/builder.h"

static const char *target_of(struct arena *arena, const struct log_match *match)
{
    const char *target = match ? str_until(arena, match->word, "-+._") : "";
    return *target && !target[strspn(target, "0123456789abcdef")] ? target : NULL;
}

/* The rows of the GPUs that the text names: by model first, since an override makes programs print a false target. */
static table gpus_named(const struct log_facts_builder *builder)
{
    table rows = table_load(builder->arena, TABLE_AMD_GPUS);
    table named = {0};
    static const char *const kinds[] = {"radeon", "gfx", "amd-integrated"};
    for (size_t i = 0; i < COUNT(kinds); i++) {
        log_match_list matches = log_matches(builder->log_context, kinds[i]);
        EACH (match, &matches) {
            const char *model = match->version ? match->version : match->word;
            EACH (row, &rows)
                if (str_eq(match->kind, "gfx") ? str_eq(row_get(row, "target"), target_of(builder->arena, match))
                                               : model && str_has_word(row_get(row, "models"), model))
                    list_add(builder->arena, &named, row);
        }
    }
    return named;
}

/* A GPU that --gpu names, or that this machine has, outweighs the text. */
static table gpus_known(const struct log_facts_builder *builder)
{
    table known = {0};
    EACH (device, &builder->known_gpu->amd.devices)
        if (amd_target_row(builder->arena, device->target))
            list_add(builder->arena, &known, amd_target_row(builder->arena, device->target));
    return known.count ? known : gpus_named(builder);
}

void build_amd_target(struct log_facts_builder *builder)
{
    struct arena *arena = builder->arena;
    table rows = table_load(arena, TABLE_AMD_GPUS);
    table named = gpus_known(builder);
    const struct row *card = table_find(&named, "kind", "card");
    const struct log_match *override = builder_match(builder, "override-is-set");
    const char *failing = target_of(arena, log_match_tagged(builder->log_context, "gfx", "failing"));
    const struct row *row = card ? card : named.count ? named.items[0] : NULL;
    bool fails_on_card = card && str_eq(failing, row_get(card, "target"));
    if (failing && !card && !override)
        row = table_find(&rows, "target", failing);
    const char *target = row ? row_get(row, "target") : target_of(arena, builder_match(builder, "gfx"));
    if (!target)
        return;
    struct platform *platform = &builder->log_context->platform;
    platform->amd_target = str_format(arena, "gfx%s", target);
    platform->amd_override = row_get(row, "override");
    bool has_integrated = table_find(&named, "kind", "integrated") || builder_has(builder, "amd-integrated");
    builder_set_condition(builder, "amd-target", true);
    builder_set_condition(builder, "has-override", platform->amd_override != NULL);
    builder_set_condition(builder, "wrong-override",
                          override && !amd_override_suits(arena, override->version, platform->amd_target));
    builder_set_condition(builder, "new-target", str_eq(row_get(row, "builds"), "new"));
    builder_set_condition(builder, "needs-override", platform->amd_override && !builder_has(builder, "new-target"));
    builder_set_condition(builder, "dropped-target", str_eq(row_get(row, "builds"), "dropped"));
    builder_set_condition(builder, "two-amd-gpus", card && has_integrated && !fails_on_card);
}
