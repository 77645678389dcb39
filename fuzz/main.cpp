// One libFuzzer program for all the targets. libFuzzer leaves alone the flags that start with two dashes.
//
//     fuzzer --target=NAME [libFuzzer's flags] FOLDER... or FILE...
//     fuzzer --cook=FOLDER MODEL...      writes each model's blob there, as a seed for `cache`
#include "mutate.h"
#include "os/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

using namespace vt;

static const FuzzTarget* target;

static int cook_seeds(Str folder, Slice<char*> paths) {
    for (const char* path : paths) {
        Scratch scratch;
        Error error;
        Bytes model;
        Asset asset = {};
        defer { asset_free(&asset); };
        if (file_read(scratch, path, &model, &error) && fuzz_cook(model, &asset, &error) &&
            file_write_with_folder(path_join(scratch, folder, path_stem(path)).data, asset.blob, &error))
            continue;
        fprintf(stderr, "%s: %s\n", path, error.message);
        return 1;
    }
    return 0;
}

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); // or each small model clears a huge page
    Str value = *count > 1 ? (*arguments)[1] : "";
    const Str flag = str_split(&value, '=');
    if (flag == "--cook") exit(cook_seeds(value, {*arguments + 2, usize(*count - 2)}));
    for (const FuzzTarget& known : FUZZ_TARGETS)
        if (flag == "--target" && value == known.name) target = &known;
    if (target) return 0;
    fprintf(stderr, "The first argument must be --target=NAME, with one of:");
    for (const FuzzTarget& known : FUZZ_TARGETS) fprintf(stderr, " %s", known.name);
    fprintf(stderr, "\n");
    exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const u8* data, usize size) {
    target->run({data, size});
    return 0;
}

extern "C" usize LLVMFuzzerCustomMutator(u8* data, usize size, usize max_size, u32 seed) {
    return mutate(target->form, {data, max_size}, size, seed);
}
