// What the reflection lobes integrate to, by view angle and roughness: how much light each reflects, and which lobe of
// the prefiltered environment is most like it. shaders/shared/frame.h names the tables and their channels.
#pragma once

#include "jobs/pool.h"
#include "shared/frame.h"

namespace vt {

// By table, then roughness from 0 to 1, then the square root of the view's cosine from 0 to 1.
struct LobeTables {
    Vec4 at[LOBE_TABLE_COUNT][LOBE_TABLE_SIZE][LOBE_TABLE_SIZE];
};

void lobe_tables_compute(LobeTables* tables, Pool* pool);

} // namespace vt
