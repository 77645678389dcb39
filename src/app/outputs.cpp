// A name is runs of digits and the text between them, its shape. Counters change only digits, so two families of names
// can meet only if they have one shape, and agree in each run where no family of that shape has a counter. That is a
// claim's key. Only claims that share a key are spelt out and compared, and with most patterns none do.
#include "app/outputs.h"

#include "os/file.h"
#include "os/thread.h"

namespace vt {

constexpr ErrorCode USAGE = ErrorCode::InvalidArgument;
constexpr u32 ASSUMED_FRAMES = 1200;    // when only the models know
constexpr usize MAX_COMPARED = 4000000; // names with one key
constexpr u64 MAX_LOOKED_FOR = 200000;  // files; beyond that, any folder that is not empty may hold some

// ---- One spelling for each path

static Str join_lexically(Arena* arena, Str folder, Str name) {
    if (name == ".") return folder;
    return name == ".." ? str_copy(arena, path_dirname(folder)) : path_join(arena, folder, name);
}

static OutputFolder find_folder(Outputs* outputs, Str spelling) {
    if (const OutputFolder* known = map_find(&outputs->folders, spelling)) return *known;
    Arena* arena = &outputs->arena;
    spelling = str_copy(arena, spelling);
    OutputFolder folder = {spelling};
    bool may_exist = true;
    if (spelling.data && spelling != "." && path_basename(spelling) != "/") {
        const OutputFolder parent = find_folder(outputs, path_dirname(spelling));
        folder.real = join_lexically(arena, parent.real, path_basename(spelling));
        may_exist = parent.exists || path_basename(spelling) == "..";
    }
    Str real;
    folder.exists = folder.real.data && may_exist && path_real(arena, folder.real.data, &real, nullptr);
    if (folder.exists) folder.real = real;
    if (folder.real.data && map_insert(&outputs->folders, spelling, folder)) return folder;
    outputs->lacks_memory = true;
    return {"/"};
}

// The part of a name before the first folder or file that has a hole in it, with its last slash.
static Str fixed_part(Str name) {
    const usize slash = str_find_last(str_sub(name, 0, str_find(name, '\0')), '/');
    return str_sub(name, 0, slash == NOT_FOUND ? 0 : slash + 1);
}

static Str fixed_folder(Str name) { return fixed_part(name).count ? fixed_part(name) : "."; }

// A link in the last place is not followed, since writing replaces the link.
static FileName canonical(Outputs* outputs, Str name) {
    FileName path;
    const Str folder = find_folder(outputs, fixed_folder(name)).real;
    if (folder != "/") file_name_add(&path, folder);
    for (Str rest = str_sub(name, fixed_part(name).count); rest.count;) {
        const Str step = str_split(&rest, '/');
        if (step == ".." && str_starts_with(path, "/")) {
            path.count = str_find_last(path, '/');
            path.text[path.count] = '\0';
        } else if (step.count && step != ".") {
            file_name_add(&path, "/");
            file_name_add(&path, step);
        }
    }
    return path;
}

// ---- Keys

static bool is_digit_or_hole(char c) { return c == '\0' || (c >= '0' && c <= '9'); }

// Calls visit(the text before a run, the run, the run's bit, its holes). The last run may be empty.
template <typename Visit>
static void each_run(Str name, Visit visit) {
    for (usize at = 0, number = 0; at < name.count; number++) {
        const usize start = at;
        while (at < name.count && !is_digit_or_hole(name[at])) at++;
        const usize run = at;
        u32 holes = 0;
        for (; at < name.count && is_digit_or_hole(name[at]); at += name[at] ? 1 : HOLE_SIZE) holes += !name[at];
        visit(str_sub(name, start, run - start), str_sub(name, run, at - run), u64(1) << (number % 64), holes);
    }
}

struct NameShape {
    u64 hash;
    u64 counted_runs;
    u64 crowded; // a hash of the runs that have several holes; 0 if none has
};

static NameShape shape_of(Str name) {
    NameShape shape = {};
    each_run(name, [&](Str text, Str run, u64 bit, u32 holes) {
        shape.hash = hash_str(text, shape.hash + (run.count > 0));
        if (holes) shape.counted_runs |= bit;
        if (holes > 1) shape.crowded = hash_str(run, shape.crowded) | 1;
    });
    return shape;
}

static u64 key_of(const Outputs& outputs, Str name) {
    u64 key = shape_of(name).hash;
    const u64* counted = map_find(&outputs.counted_runs, key);
    each_run(name, [&](Str, Str run, u64 bit, u32) {
        if (!counted || !(*counted & bit)) key = hash_str(run, key);
    });
    return key;
}

// ---- Claims

constexpr const char* OPTION_NAMES[] = {"-o", "--save-cameras", "--sheet", "--report", "--trace"};
static const char* option_of(const Claim& claim) { return OPTION_NAMES[usize(claim.kind)]; }

static u32 assumed_shots(const BatchPlan& plan) {
    return plan.frames ? plan.views * plan.frames : min(plan.views * ASSUMED_FRAMES, MAX_SHOTS);
}

static FileName spelling_of(const BatchPlan& plan, const Claim& claim) {
    if (claim.kind == OutputKind::Picture) return plan_picture_path(plan, claim.input, claim.pass, claim.shot);
    if (claim.kind == OutputKind::Cameras) return plan_cameras_path(plan, claim.input);
    const Options& options = plan.options;
    FileName path;
    file_name_add(&path, claim.kind == OutputKind::Sheet    ? options.sheet
                         : claim.kind == OutputKind::Report ? options.report
                                                            : options.trace_path);
    return path;
}

// Whether test(the claim of a single file, its canonical name) holds for any file of a claim.
template <typename Test>
static bool any_file(Outputs* outputs, Claim claim, Test test) {
    const BatchPlan& plan = *outputs->plan;
    const FileName name = canonical(outputs, spelling_of(plan, claim));
    if (claim.shot != NONE) return test(claim, name);
    for (claim.shot = 0; claim.shot < assumed_shots(plan); claim.shot++)
        if (test(claim, pattern_fill_holes(name, claim.shot % plan.views, claim.shot / plan.views))) return true;
    return false;
}

// A folder that is named after a counter may be a link to anywhere.
static bool may_pass_a_link(Outputs* outputs, Str spelling) {
    if (str_find(str_sub(spelling, fixed_part(spelling).count), '/') == NOT_FOUND) return false;
    if (!find_folder(outputs, fixed_folder(spelling)).exists) return false;
    OutputFolder* folder = map_find(&outputs->folders, fixed_folder(spelling));
    if (!folder->has_links.given) folder->has_links = {true, folder_has_links(folder->real.data)};
    return folder->has_links.value;
}

static void add_claim(Outputs* outputs, Claim claim) {
    const FileName spelling = spelling_of(*outputs->plan, claim);
    if (claim.shot == NONE && may_pass_a_link(outputs, spelling)) {
        for (claim.shot = 0; claim.shot < assumed_shots(*outputs->plan); claim.shot++) add_claim(outputs, claim);
        return;
    }
    const NameShape shape = shape_of(canonical(outputs, spelling));
    bool is_new = false;
    if (u64* runs = shape.counted_runs ? map_find_or_insert(&outputs->counted_runs, shape.hash, &is_new) : nullptr)
        *runs = (is_new ? 0 : *runs) | shape.counted_runs;
    else if (shape.counted_runs)
        outputs->lacks_memory = true;
    claim.key = shape.crowded; // until check_each_claim
    outputs->lacks_memory |= !array_push(&outputs->claims, claim);
}

static void add_claims(Outputs* outputs) {
    const BatchPlan& plan = *outputs->plan;
    const Options& options = plan.options;
    const u32 passes = is_standard_output(options.output) ? 0 : plan.passes;
    for (u32 input = 0; input < plan.inputs.count; input++) {
        for (const Pass pass : PASSES)
            if (passes & pass_bit(pass)) add_claim(outputs, {0, input, NONE, OutputKind::Picture, pass});
        if (options.save_cameras) add_claim(outputs, {0, input, 0, OutputKind::Cameras});
    }
    if (options.sheet) add_claim(outputs, {0, NONE, 0, OutputKind::Sheet});
    if (options.report && !is_standard_output(options.report)) add_claim(outputs, {0, NONE, 0, OutputKind::Report});
    if (options.trace_path) add_claim(outputs, {0, NONE, 0, OutputKind::Trace});
}

// ---- Outputs against one another

static bool fail_clash(const BatchPlan& plan, const Claim& a, const Claim& b, Error* error) {
    const FileName path = spelling_of(plan, b);
    if (a.kind != b.kind)
        return fail(error, USAGE, "both %s and %s would write %s", option_of(a), option_of(b), path.text);
    const char* pattern = a.kind == OutputKind::Picture ? plan.options.output : plan.options.save_cameras;
    if (a.input != b.input)
        return fail(error, USAGE, "%s: both %s and %s would be written to %s; add %s to the pattern", option_of(a),
                    plan.inputs[a.input].path, plan.inputs[b.input].path, path.text,
                    a.shot != b.shot            ? "a separator such as _"
                    : strstr(pattern, "{name}") ? "{dir} or {index}"
                                                : "{name} or {index}");
    if (a.pass != b.pass)
        return fail(error, USAGE, "-o: both %s and %s would be written to %s; add {pass} to the pattern",
                    pass_name(a.pass), pass_name(b.pass), path.text);
    const bool same_frame = a.shot / plan.views == b.shot / plan.views;
    const bool same_view = a.shot % plan.views == b.shot % plan.views;
    return fail(error, USAGE, "-o: two %s would be written to %s; add %s to the pattern",
                same_frame  ? "views"
                : same_view ? "frames"
                            : "pictures",
                path.text,
                same_frame  ? "{view}"
                : same_view ? "{frame}"
                            : "a separator such as _");
}

static bool compare_files(Outputs* outputs, Slice<const Claim> claims, Error* error) {
    struct Owner {
        u32 claim, shot;
    };
    Map<u64, Owner> owners = {};
    defer { map_free(&owners); };
    const BatchPlan& plan = *outputs->plan;
    for (u32 i = 0; i < claims.count; i++) {
        const bool failed = any_file(outputs, claims[i], [&](const Claim& file, Str name) {
            bool is_new;
            Owner* owner = map_find_or_insert(&owners, hash_str(name), &is_new);
            if (!owner) return !fail_memory(error);
            if (is_new) *owner = {i, file.shot};
            Claim earlier = claims[owner->claim];
            earlier.shot = owner->shot;
            if (!is_new) return !fail_clash(plan, earlier, file, error);
            return owners.count > MAX_COMPARED &&
                   !fail(error, USAGE, "-o: the numbers in %s run together; put a separator such as _ between them",
                         spelling_of(plan, file).text);
        });
        if (failed) return false;
    }
    return true;
}

// Sets the keys. A claim clashes with itself when it lacks a counter, which the first one shows, or when two counters
// touch, which is looked into once for each way in which they do.
static bool check_each_claim(Outputs* outputs, Error* error) {
    Map<u64, bool> checked = {};
    defer { map_free(&checked); };
    for (Claim& claim : outputs->claims) {
        bool is_new = false;
        if (claim.shot == NONE && !map_find_or_insert(&checked, claim.key, &is_new)) return fail_memory(error);
        if (is_new && !compare_files(outputs, {&claim, 1}, error)) return false;
        claim.key = key_of(*outputs, canonical(outputs, spelling_of(*outputs->plan, claim)));
    }
    return true;
}

static usize first_with_key(Slice<const Claim> claims, u64 key) {
    usize low = 0;
    for (usize high = claims.count; low < high;) {
        const usize middle = (low + high) / 2;
        if (claims[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool check_shared_keys(Outputs* outputs, Error* error) {
    const Slice<Claim> claims = outputs->claims;
    auto order = [](const Claim& c) {
        return u64(c.input) << 32 | u64(c.kind) << 28 | u64(c.pass) << 24 | (c.shot + 1);
    };
    sort(claims.data, claims.count,
         [&](const Claim& a, const Claim& b) { return a.key != b.key ? a.key < b.key : order(a) < order(b); });
    for (usize first = 0, end = 0; first < claims.count; first = end) {
        while (end < claims.count && claims[end].key == claims[first].key) end++;
        if (end - first > 1 && !compare_files(outputs, claims.sub(first, end - first), error)) return false;
    }
    return true;
}

// ---- Outputs against what is read

// As any_file, for the frames past those that are assumed. Only one whose number stands in `sought` can have that name.
template <typename Test>
static bool any_late_file(Outputs* outputs, Claim claim, Str sought, Test test) {
    const BatchPlan& plan = *outputs->plan;
    if (plan.frames || claim.kind != OutputKind::Picture) return false;
    for (usize start = 0; start < sought.count; start++) {
        u64 frame = 0;
        for (usize at = start; at < sought.count && is_digit_or_hole(sought[at]); at++) {
            frame = 10 * frame + u64(sought[at] - '0');
            if ((frame + 1) * plan.views > MAX_SHOTS) break;
            for (u32 view = 0; frame >= ASSUMED_FRAMES && view < plan.views; view++) {
                claim.shot = u32(frame) * plan.views + view;
                if (test(claim, canonical(outputs, spelling_of(plan, claim)))) return true;
            }
        }
    }
    return false;
}

// Fails when an output is the file. The message calls it `before`, `whose` and `after`.
static bool spare(Outputs* outputs, Str path, const char* before, const char* whose, const char* after, Error* error) {
    const FileName name = canonical(outputs, path);
    const u64 key = key_of(*outputs, name);
    const Slice<const Claim> claims = outputs->claims;
    auto replaces = [&](const Claim& file, Str written) {
        return written == name && !fail(error, USAGE, "%s: writing %s would replace %s%s%s", option_of(file),
                                        spelling_of(*outputs->plan, file).text, before, whose, after);
    };
    for (usize i = first_with_key(claims, key); i < claims.count && claims[i].key == key; i++) {
        if (any_file(outputs, claims[i], replaces) || any_late_file(outputs, claims[i], name, replaces)) return false;
    }
    return true;
}

// Also what it is a link to. A file that does not exist cannot be replaced.
static bool spare_linked(Outputs* outputs, const char* path, const char* before, const char* whose, const char* after,
                         Error* error) {
    Scratch scratch;
    Str real;
    return !path || !path_real(scratch, path, &real, nullptr) ||
           (spare(outputs, path, before, whose, after, error) && spare(outputs, real, before, whose, after, error));
}

static bool check_standard_output(const BatchPlan& plan, Error* error) {
    if (plan.inputs.count > 1)
        return fail(error, USAGE, "-o: standard output takes one picture, and there are %zu models", plan.inputs.count);
    if (plan.views > 1 || plan.frames != 1 || count_bits(plan.passes) > 1)
        return fail(error, USAGE, "-o: standard output takes one picture, not several views, frames or passes");
    return plan_format(plan, Pass(lowest_bit(plan.passes))) == PictureFormat::Png ||
           fail(error, USAGE, "-o: standard output takes a PNG, which cannot hold depth or ids");
}

bool outputs_check(Outputs* outputs, const BatchPlan& plan, Error* error) {
    const Options& options = plan.options;
    outputs->plan = &plan;
    if (is_standard_output(options.output) && !check_standard_output(plan, error)) return false;
    add_claims(outputs);
    if (outputs->lacks_memory) return fail_memory(error);
    if (!check_each_claim(outputs, error) || !check_shared_keys(outputs, error)) return false;
    for (const Input& input : plan.inputs)
        if (!spare(outputs, input.path, "the input ", input.path, "", error)) return false;
    return spare_linked(outputs, options.env, "the environment", "", "", error) &&
           spare_linked(outputs, options.cameras, "the file of --cameras", "", "", error) &&
           spare_linked(outputs, options.files_from, "the list of --files-from", "", "", error) &&
           (!outputs->lacks_memory || fail_memory(error));
}

// The report and the trace look after themselves: neither replaces anything but its own kind.
static bool can_replace(const BatchPlan& plan, const Claim& claim) {
    const Shard shard = plan.options.shard;
    if (claim.kind >= OutputKind::Sheet) return claim.kind == OutputKind::Sheet;
    return !plan.options.resume && claim.input % shard.count == shard.index;
}

static bool may_replace_something(Outputs* outputs) {
    const BatchPlan& plan = *outputs->plan;
    const bool is_large =
        plan.frames == 0 || plan_share(plan) * u64(assumed_shots(plan)) * count_bits(plan.passes) > MAX_LOOKED_FOR;
    const char* empty_folder = nullptr;
    for (const Claim& claim : outputs->claims) {
        if (!can_replace(plan, claim)) continue;
        const OutputFolder folder = find_folder(outputs, fixed_folder(canonical(outputs, spelling_of(plan, claim))));
        if (!folder.exists || folder.real.data == empty_folder) continue;
        if (is_large && claim.shot == NONE) {
            if (!folder_is_empty(folder.real.data)) return true;
            empty_folder = folder.real.data;
        } else if (any_file(outputs, claim,
                            [](const Claim&, Str name) { return file_kind(name.data) != FileKind::Missing; })) {
            return true;
        }
    }
    return false;
}

struct SourceSearch {
    Outputs* outputs;
    Mutex mutex;
    std::atomic<usize> harmed; // the first input that would be
    Error error;
};

struct SourceVisit {
    SourceSearch* search;
    usize input;
};

static void spare_source(SourceVisit visit, const char* path, const char* before, const char* after) {
    SourceSearch* search = visit.search;
    const ScopedLock lock(&search->mutex);
    const char* model = search->outputs->plan->inputs[visit.input].path;
    if (visit.input < search->harmed && !spare_linked(search->outputs, path, before, model, after, &search->error))
        search->harmed = visit.input;
}

bool outputs_spare_sources(Outputs* outputs, Pool* pool, const std::atomic<int>& stop, Error* error) {
    const BatchPlan& plan = *outputs->plan;
    SourceSearch search = {.outputs = outputs, .harmed = NOT_FOUND};
    std::atomic<bool> lacks_memory = false;
    auto note_source = [](const char* path, void* user) {
        spare_source(*static_cast<SourceVisit*>(user), path, "a file that ", " refers to");
    };
    parallel_for(pool, Priority::High, may_replace_something(outputs) ? plan.inputs.count : 0, 1, [&](usize i, usize) {
        if (stop || i > search.harmed) return;
        SourceVisit visit = {&search, i};
        spare_source(visit, plan.inputs[i].path, "the input ", "");
        // Whatever else is wrong with a model is reported when its turn comes.
        const vt_model_desc desc = options_model_desc(plan.options, plan.inputs[i].path);
        if (vt_list_model_files(&desc, note_source, &visit, nullptr) == VT_ERROR_MEMORY) lacks_memory = true;
    });
    if (search.harmed != NOT_FOUND) return fail(error, USAGE, "%s", search.error.message);
    return !(lacks_memory || outputs->lacks_memory) || fail_memory(error);
}

void outputs_free(Outputs* outputs) {
    map_free(&outputs->folders);
    map_free(&outputs->counted_runs);
    array_free(&outputs->claims);
    arena_release(&outputs->arena);
}

} // namespace vt
