#include "os/cgroup.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/library.h"
#include "os/memory.h"
#include "os/ring.h"
#include "support/temp_dir.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <random>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <thread>

using namespace vt;

static std::string text(Str s) { return {s.begin(), s.end()}; }
static std::string text(Bytes bytes) { return text(str_from_bytes(bytes)); }

struct Files : testing::Test {
    TempDir dir;
    Scratch scratch;
    Error error = {};

    std::string listing() {
        Slice<FolderEntry> entries;
        EXPECT_TRUE(folder_list(scratch, dir.root.c_str(), &entries, &error));
        std::string names;
        for (FolderEntry entry : entries) names += text(entry.name) + "? /@"[int(entry.kind)];
        return names;
    }
};

TEST_F(Files, ReadAndMap) {
    for (const std::string& contents : {std::string(), std::string("a\0b", 3), std::string(300000, 'x')}) {
        const std::string path = dir.write("file", contents);
        Bytes bytes;
        FileStamp stamp;
        ASSERT_TRUE(file_read(scratch, path.c_str(), &bytes, &error, &stamp));
        EXPECT_EQ(text(Bytes{bytes.data, bytes.count + FILE_READ_PADDING}),
                  contents + std::string(FILE_READ_PADDING, 0));
        MappedFile mapped;
        ASSERT_TRUE(file_map(path.c_str(), &mapped, &error));
        file_prefault(mapped.bytes.from(contents.size() / 2));
        EXPECT_EQ(text(mapped.bytes), contents);
        EXPECT_TRUE(mapped.stamp == stamp);
        EXPECT_EQ(stamp.size, contents.size());
        file_unmap(&mapped);
        file_unmap(&mapped);
    }
    Arena full = {.limit = 100};
    Bytes bytes;
    EXPECT_FALSE(file_read(&full, dir.path("file").c_str(), &bytes, &error));
    EXPECT_EQ(error.code, ErrorCode::OutOfMemory);
}

TEST_F(Files, OnlyRegularFilesAreOpened) {
    ASSERT_EQ(mkfifo(dir.path("pipe").c_str(), 0600), 0);
    const std::pair<std::string, const char*> cases[] = {{dir.path("none"), ": cannot open: No such file or directory"},
                                                         {dir.root, ": is a folder, not a file"},
                                                         {dir.path("pipe"), ": is not a regular file"}};
    for (const auto& [path, message] : cases) {
        Bytes bytes;
        MappedFile mapped;
        EXPECT_FALSE(file_read(scratch, path.c_str(), &bytes, &error));
        EXPECT_EQ(error.message, path + message);
        EXPECT_FALSE(file_map(path.c_str(), &mapped, &error));
        EXPECT_EQ(error.message, path + message);
    }
    EXPECT_FALSE(file_write(dir.path("pipe").c_str(), {}, &error));
    EXPECT_EQ(file_kind(dir.path("pipe").c_str()), FileKind::Other);
}

TEST_F(Files, StampSeesAnEditThatKeepsSizeAndDate) {
    const timespec date[2] = {{1000, 5}, {1000, 5}};
    auto stamp_after_writing = [&](const char* contents) {
        const std::string path = dir.write("file", contents);
        utimensat(AT_FDCWD, path.c_str(), date, 0);
        FileStamp stamp = {};
        EXPECT_TRUE(file_stamp(path.c_str(), &stamp, &error));
        return stamp;
    };
    const FileStamp before = stamp_after_writing("one");
    clock_sleep_ns(25000000); // file times advance in ticks
    const FileStamp after = stamp_after_writing("two");
    EXPECT_EQ(after.modified_ns, 1000000000005);
    EXPECT_FALSE(before == after);
}

TEST_F(Files, WriteReplacesAndLeavesReadersAlone) {
    const std::string path = dir.write("file", "old");
    chmod(path.c_str(), 0640);
    MappedFile old;
    ASSERT_TRUE(file_map(path.c_str(), &old, &error));
    const Bytes pieces[] = {str_bytes("ne"), {}, str_bytes("w")};
    ASSERT_TRUE(file_write_pieces(path.c_str(), slice_of(pieces), &error));
    EXPECT_EQ(dir.read("file"), "new");
    EXPECT_EQ(text(old.bytes), "old");
    file_unmap(&old);
    struct stat status;
    stat(path.c_str(), &status);
    EXPECT_EQ(status.st_mode & 0777, 0640u);

    ASSERT_EQ(symlink("file", dir.path("link").c_str()), 0);
    ASSERT_TRUE(file_write(dir.path("link").c_str(), str_bytes("other"), &error));
    EXPECT_EQ(dir.read("file"), "new");
    EXPECT_TRUE(file_remove(path.c_str(), &error) && file_remove(path.c_str(), &error));
    EXPECT_EQ(listing(), "link ");
}

TEST_F(Files, FailedWriteLeavesNoTrace) {
    const std::string path = dir.write("file", "old");
    rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tiny = {4, usual.rlim_max};
    const auto handler = signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tiny);
    const bool written = file_write(path.c_str(), str_bytes("far too long"), &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, handler);
    EXPECT_FALSE(written);
    EXPECT_EQ(error.message, path + ": cannot write: File too large");
    EXPECT_FALSE(file_write(dir.path("none/file").c_str(), {}, &error));
    EXPECT_EQ(dir.read("file"), "old");
    EXPECT_EQ(listing(), "file ");
}

TEST_F(Files, Folders) {
    for (int i = 0; i < 2; i++) EXPECT_TRUE(folder_create(dir.path("b//c/d/").c_str(), &error));
    EXPECT_EQ(file_kind(dir.path("b/c/d").c_str()), FileKind::Folder);
    const std::string file = dir.write("a", "");
    EXPECT_FALSE(folder_create(file.c_str(), &error));
    EXPECT_EQ(error.message, file + ": cannot create the folder: Not a directory");
    EXPECT_FALSE(folder_create("", &error));
    ASSERT_EQ(symlink("b/c", dir.path(".link").c_str()), 0);
    EXPECT_EQ(listing(), ".link@a b/");
    Str real;
    ASSERT_TRUE(path_real(scratch, dir.path(".link/d/..").c_str(), &real, &error));
    EXPECT_EQ(real.data, dir.path("b/c"));
    EXPECT_FALSE(path_real(scratch, dir.path("none").c_str(), &real, &error));
}

TEST_F(Files, Paths) {
    const char* cases[][5] = {{"a/b.tar.gz", "a", "b.tar.gz", ".gz", "b.tar"},
                              {"b", ".", "b", "", "b"},
                              {"/b", "/", "b", "", "b"},
                              {"/", "/", "/", "", "/"},
                              {"a.x//b//", "a.x", "b", "", "b"},
                              {"a/.hidden", "a", ".hidden", "", ".hidden"},
                              {"..", ".", "..", "", ".."},
                              {"", ".", "", "", ""}};
    for (auto [path, folder, name, extension, stem] : cases) {
        EXPECT_EQ(text(path_dirname(path)), folder);
        EXPECT_EQ(text(path_basename(path)), name);
        EXPECT_EQ(text(path_extension(path)), extension);
        EXPECT_EQ(text(path_stem(path)), stem);
    }
    EXPECT_STREQ(path_join(scratch, "a", "b").data, "a/b");
    EXPECT_STREQ(path_join(scratch, "/", "b").data, "/b");
    EXPECT_STREQ(path_join(scratch, "", "b").data, "b");
    EXPECT_STREQ(path_join(scratch, "a", "/b").data, "/b");
}

TEST_F(Files, ControlGroupsOfBothVersions) {
    auto limits = [&](const char* membership) {
        const CgroupLimits found = cgroup_limits(dir.write("self", membership).c_str(), dir.root.c_str());
        return std::pair<i64, i64>(found.cpus, found.memory);
    };
    dir.write("a/cpu.max", "250000 100000\n");
    dir.write("a/memory.max", "max\n");
    dir.write("a/b/cpu.max", "max 100000\n");
    dir.write("a/b/memory.max", "4096\n");
    dir.write("cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
    dir.write("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    dir.write("memory/x/memory.limit_in_bytes", "8192\n");
    EXPECT_EQ(limits("0::/a/b\n"), (std::pair<i64, i64>(3, 4096)));
    EXPECT_EQ(limits("4:memory:/x\n3:cpu,cpuacct:/not/mounted\n"), (std::pair<i64, i64>(1, 8192)));
    EXPECT_EQ(limits("0::/\nnonsense\n"), (std::pair<i64, i64>(-1, -1)));
}

TEST(System, CpuCountFollowsAffinity) {
    std::thread([] {
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(sched_getcpu(), &one);
        ASSERT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
        EXPECT_EQ(cpu_count(), 1u);
    }).join();
}

TEST(System, MemoryInUse) {
    const u64 size = memory_peak_resident() + 32 * MIB;
    u8* pages = pages_allocate(size);
    memset(pages, 1, size);
    pages_free(pages, size);
    EXPECT_GT(memory_peak_resident(), size - 8 * MIB);
    EXPECT_GT(memory_total(), 32 * MIB);
}

TEST(System, Libraries) {
    Library library;
    Error error;
    f64 (*cube_root)(f64);
    EXPECT_FALSE(library_open(&library, "libvitrine-absent.so", &error));
    EXPECT_TRUE(str_starts_with(error.message, "cannot load libvitrine-absent.so: "));
    EXPECT_FALSE(library_function(library, "malloc", &cube_root, &error));
    ASSERT_TRUE(library_open(&library, "libm.so.6", &error));
    ASSERT_TRUE(library_function(library, "cbrt", &cube_root, &error));
    EXPECT_DOUBLE_EQ(cube_root(27), 3);
    EXPECT_FALSE(library_function(library, "absent", &cube_root, &error));
    library_close(&library);
}

TEST(Threads, MutexAndEvent) {
    struct Shared {
        Event start;
        Mutex mutex;
        int total;
    } shared = {};
    auto add = +[](Shared* s) {
        char name[16];
        pthread_getname_np(pthread_self(), name, sizeof(name));
        EXPECT_STREQ(name, "a-name-of-too-m");
        sigset_t blocked;
        pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
        EXPECT_TRUE(sigismember(&blocked, SIGINT) && !sigismember(&blocked, SIGSEGV));
        event_wait(&s->start);
        for (int i = 0; i < 5000; i++) {
            ScopedLock lock(&s->mutex);
            const int seen = s->total;
            if (i % 1000 == 0) clock_sleep_ns(1000);
            s->total = seen + 1;
        }
    };
    Thread threads[8] = {};
    for (Thread& thread : threads)
        ASSERT_TRUE(thread_start(&thread, "a-name-of-too-many-bytes", add, &shared, nullptr));
    EXPECT_FALSE(event_wait(&shared.start, 1000000) || event_is_set(&shared.start));
    event_set(&shared.start);
    EXPECT_TRUE(event_wait(&shared.start, 0));
    for (Thread& thread : threads) thread_join(&thread);
    thread_join(&threads[0]);
    EXPECT_EQ(shared.total, 40000);
    EXPECT_TRUE(mutex_try_lock(&shared.mutex));
    EXPECT_FALSE(mutex_try_lock(&shared.mutex));
}

struct Rings : testing::Test {
    Ring ring = {};

    Rings() { EXPECT_TRUE(ring_create(&ring, 1, nullptr)); }
    ~Rings() override { ring_destroy(&ring); }
};

TEST_F(Rings, SpansAreContiguousAcrossTheEnd) {
    ASSERT_EQ(ring.capacity, page_size());
    const u64 first = ring_commit(&ring, ring.capacity - 2);
    EXPECT_EQ(ring_try_reserve(&ring, 3), nullptr);
    ring_release_to(&ring, first);
    EXPECT_EQ(ring_reserve(&ring, ring.capacity + 1), nullptr);
    u8* span = ring_try_reserve(&ring, ring.capacity);
    ASSERT_EQ(span, ring.base + first);
    memcpy(span, "hello", 5);
    EXPECT_EQ(ring_commit(&ring, 5), ring.capacity + 3);
    ring_release_to(&ring, first - 1);
    EXPECT_EQ(text(ring_peek(&ring)), "hello");
    ring_release(&ring, 2);
    EXPECT_EQ(ring_peek(&ring).data, ring.base);
    EXPECT_EQ(text(ring_peek_wait(&ring, 3)), "llo");
    Ring huge = {};
    EXPECT_FALSE(ring_create(&huge, ~usize(0), nullptr));
}

TEST_F(Rings, CarriesMessagesLargerThanItself) {
    std::mt19937 random(6);
    std::vector<u8> sent(2 * MIB), received(sent.size());
    for (u8& byte : sent) byte = u8(random());
    std::thread producer([&] {
        for (Bytes rest = {sent.data(), sent.size()}; rest.count;) {
            const usize size = min<usize>(random() % (5 * ring.capacity), rest.count);
            EXPECT_TRUE(ring_write(&ring, rest.sub(0, size)));
            rest = rest.from(size);
        }
        ring_close(&ring);
    });
    EXPECT_TRUE(ring_read(&ring, {received.data(), 77}));
    EXPECT_TRUE(ring_read(&ring, {received.data() + 77, received.size() - 77}));
    u8 extra;
    EXPECT_FALSE(ring_read(&ring, {&extra, 1}));
    producer.join();
    EXPECT_TRUE(sent == received);
}

TEST_F(Rings, ClosingFreesAHeldBackProducerAndKeepsItsData) {
    const std::vector<u8> message(2 * ring.capacity, 9);
    std::thread producer([&] { EXPECT_FALSE(ring_write(&ring, {message.data(), message.size()})); });
    EXPECT_EQ(ring_peek_wait(&ring, ring.capacity).count, ring.capacity);
    ring_close(&ring);
    producer.join();
    std::vector<u8> received(ring.capacity);
    EXPECT_TRUE(ring_read(&ring, {received.data(), received.size()}));
    EXPECT_EQ(received.back(), 9);
    EXPECT_EQ(ring_try_reserve(&ring, 1), nullptr);
}
