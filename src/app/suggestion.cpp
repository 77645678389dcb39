#include "app/suggestion.h"

#include <ctype.h>
#include <stdio.h>

namespace vt {

constexpr usize LONGEST_WORD = 48;

// Insertions, deletions, replacements and swaps of neighbours (Damerau, 1964), whatever the letter case.
static usize edit_distance(Str a, Str b) {
    auto same = [&](usize i, usize j) { return tolower(u8(a[i - 1])) == tolower(u8(b[j - 1])); };
    usize cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (usize i = 0; i <= a.count; i++) cost[i][0] = i;
    for (usize j = 0; j <= b.count; j++) cost[0][j] = j;
    for (usize i = 1; i <= a.count; i++) {
        for (usize j = 1; j <= b.count; j++) {
            cost[i][j] = min(min(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + !same(i, j));
            if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j))
                cost[i][j] = min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a.count][b.count];
}

void suggestion_consider(Suggestion* suggestion, Str candidate) {
    const Str typed = suggestion->typed;
    if (max(typed.count, candidate.count) > LONGEST_WORD) return;
    const usize distance = edit_distance(typed, candidate);
    const bool is_prefix = min(typed.count, candidate.count) >= 2 &&
                           (str_starts_with(candidate, typed) || str_starts_with(typed, candidate));
    const bool is_close = distance <= max(typed.count, candidate.count) / 3 || is_prefix;
    if (is_close && (!suggestion->best.count || distance < suggestion->distance))
        *suggestion = {typed, candidate, distance};
}

SuggestionText suggestion_text(const Suggestion& suggestion, const char* prefix) {
    SuggestionText result = {};
    if (suggestion.best.count)
        snprintf(result.text, sizeof result.text, "; did you mean '%s%.*s'?", prefix, VT_STR_ARGS(suggestion.best));
    return result;
}

} // namespace vt
