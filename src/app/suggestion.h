// Finds the word that a misspelt one was meant to be.
#pragma once

#include "base/str.h"

namespace vt {

struct Suggestion {
    Str typed;
    Str best; // empty while nothing has come close
    usize distance;
};

void suggestion_consider(Suggestion* suggestion, Str candidate);

struct SuggestionText {
    char text[128];
};

// "; did you mean 'render'?", or nothing.
SuggestionText suggestion_text(const Suggestion& suggestion, const char* prefix = "");

} // namespace vt
