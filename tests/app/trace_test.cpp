// Traces, as the library and the program write them. Python's parser is the judge of the JSON.
#include "jobs/pool.h"
#include "os/thread.h"
#include "support/harness.h"

#include <algorithm>
#include <cmath>
#include <vitrine/vitrine.h>

namespace vt {
namespace {

// The expression sees the spans as `s`, each with the name of its thread as 'on'.
std::string ask_trace(std::string text, const std::string& expression) {
    std::replace(text.begin(), text.end(), '\n', ' ');
    return ask_json(text + "\n",
                    "(lambda s: " + expression +
                        ")([dict(e, on=t['args']['name']) for e in j['traceEvents'] if e['ph'] == 'X' for t in "
                        "j['traceEvents'] if t['name'] == 'thread_name' and t['tid'] == e['tid']])");
}

// Perfetto drops a span that overlaps another of its thread without lying inside it.
const std::string ALL_NEST =
    "not any(a['tid'] == b['tid'] and a['ts'] + .0005 < b['ts'] < a['ts'] + a['dur'] - .0005 < "
    "b['ts'] + b['dur'] - .001 for a in s for b in s)";

TEST(Trace, AnyNameAndTimeGiveValidJson) {
    const TempDir dir;
    vt_trace* trace = nullptr;
    ASSERT_EQ(vt_trace_create(&trace, nullptr), VT_OK);
    defer { vt_trace_destroy(trace); };
    vt_trace_add(trace, "a\"\\\n\xff\xc3\xa9", 1e300);
    vt_trace_add(trace, nullptr, NAN);
    vt_trace_add(nullptr, "nowhere", 1);
    EXPECT_EQ(vt_trace_write(trace, dir.path("no/folder.json").c_str(), nullptr), VT_ERROR_IO);
    EXPECT_EQ(vt_trace_write(trace, nullptr, nullptr), VT_ERROR_ARGUMENT);
    ASSERT_EQ(vt_trace_write(trace, dir.path("t.json").c_str(), nullptr), VT_OK);
    EXPECT_EQ(ask_trace(dir.read("t.json"), "(len(s), [ord(c) for c in s[1]['name']], s[1]['ts'], s[0]['dur'])"),
              "(2, [97, 34, 92, 10, 65533, 233], 0.0, 0.0)");
}

TEST(Trace, AThreadThatHelpsWithALoopTakesItsCallersName) {
    const TempDir dir;
    Trace* trace = trace_create();
    Pool* pool = pool_create(2, nullptr, trace);
    {
        const TraceSpan span(trace, "sweep", "the floor");
        std::atomic<u32> arrived = 0;
        parallel_for(pool, Priority::Normal, 2, 1, [&](usize, usize) {
            for (arrived++; arrived < 2;) thread_yield();
        });
    }
    pool_destroy(pool);
    EXPECT_TRUE(trace_write(trace, dir.path("t.json").c_str(), nullptr));
    trace_destroy(trace);
    EXPECT_EQ(ask_trace(dir.read("t.json"), "sorted((e['on'].startswith('vt-worker'), e['name'], e['args']['detail']) "
                                            "for e in s)"),
              "[(False, 'sweep', 'the floor'), (True, 'sweep', 'the floor')]");
}

struct TracedProgram : testing::Test {
    TempDir dir;

    TracedProgram() { dir.write("square.glb", square_glb()); }
    Result vitrine(Words words) {
        words.insert(words.begin(), vitrine_path());
        return run(words, dir.root, {"VITRINE_CACHE_DIR=" + dir.path("cache")});
    }
};

TEST_F(TracedProgram, ARenderShowsItsThreadsAndPasses) {
    ASSERT_TRUE(ends_with_status(vitrine({"render", "square.glb", "-o", "a.png", "--size=32x32", "--show=base-color",
                                          "--validate", "--trace", "t.json"}),
                                 0));
    const std::string trace = dir.read("t.json");
    EXPECT_EQ(ask_trace(trace, "{'parse', 'cook', 'open the device', 'draw', 'write a picture', 'write the cache'} - "
                               "{e['name'] for e in s}"),
              "set()");
    EXPECT_EQ(ask_trace(trace, "{'frame', 'resolve'} - {e['name'] for e in s if e['on'] == 'GPU'}"), "set()");
    EXPECT_EQ(ask_trace(trace, ALL_NEST), "True");
}

TEST_F(TracedProgram, ABenchmarkShowsBothLoadsAndEveryFrame) {
    ASSERT_TRUE(ends_with_status(
        vitrine({"bench", "square.glb", "--frames=2", "--size=32x32", "--show=base-color", "--trace=t.json"}), 0));
    EXPECT_EQ(
        ask_trace(dir.read("t.json"), "([sum(e['name'] == n for e in s) for n in ('load a model', 'cook', 'draw', "
                                      "'frame')], " +
                                          ALL_NEST + ")"),
        "([2, 1, 9, 9], True)"); // five warm up, two are timed and two overlap
}

TEST_F(TracedProgram, FailuresAreTracedAndModelsAreSafe) {
    EXPECT_TRUE(ends_with_status(vitrine({"info", "gone.glb", "--trace", "t.json"}), 1));
    EXPECT_EQ(ask_trace(dir.read("t.json"), "[e['args']['detail'] for e in s if e['name'] == 'load a model']"),
              "['gone.glb']");
    EXPECT_TRUE(ends_with_status(vitrine({"info", "square.glb", "--trace", "no/t.json"}), 1, "no/t.json"));
    EXPECT_TRUE(ends_with_status(vitrine({"info", "--trace", "square.glb", "square.glb"}), 2, "--trace"));
    EXPECT_EQ(dir.read("square.glb"), square_glb());
}

} // namespace
} // namespace vt
