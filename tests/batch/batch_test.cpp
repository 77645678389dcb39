// `vitrine render` in bulk, through the real binary. Geometry is checked in NumPy, from the files alone.
#include "support/harness.h"
#include "support/sketch.h"

#include <filesystem>
#include <map>
#include <signal.h>
#include <unistd.h>

namespace vt {
namespace {

using Files = std::map<std::string, std::string>;

struct Bulk : testing::Test {
    TempDir dir;

    Bulk() {
        // 4 by 2 by 1, far from the origin, and node 1.
        Sketch sketch;
        sketch.add_node(R"("name": "empty")");
        sketch.add(box({30, -7, 5}, {2, 1, 0.5}), matte({0.5, 0.25, 0.125}));
        sketch.write(dir.path("box.glb"));
        dir.write("square.glb", square_glb());
    }

    // Quick to draw in software: no lighting.
    static Words command(const Words& words) {
        return Words{vitrine_path(), "render", "--size=32x24", "--samples=1", "--env=none", "--show=base-color"} +
               words;
    }
    Result render(const Words& words, const Words& environment = {}) {
        return run(command(words), dir.root, environment);
    }
    testing::AssertionResult renders(const Words& words) { return ends_with_status(render(words), 0); }

    // Runs a script of assertions. `cameras` gives a file's camera-to-world matrices.
    testing::AssertionResult holds(const std::string& script) {
        const std::string preamble =
            "import json, numpy as np\nfrom pathlib import Path\nfrom PIL import Image\n"
            "from load_dataset import load_views, world_points\n"
            "def read(p): return json.load(open(p))\n"
            "def cameras(p): return np.array([f['transform_matrix'] for f in read(p)['frames']])\n"
            "def picture(p): return np.array(Image.open(p)).astype(int)\n"
            "if True:\n";
        const char* python = access("/usr/bin/python3", X_OK) == 0 ? "/usr/bin/python3" : "python3";
        return ends_with_status(
            run({python, "-B", "-c", preamble + script}, dir.root, {"PYTHONPATH=" + project_path("examples")}), 0);
    }

    Files files(const std::string& folder) {
        Files found;
        for (const auto& entry : std::filesystem::recursive_directory_iterator(dir.path(folder))) {
            const std::string name = entry.path().lexically_relative(dir.path(folder));
            if (!entry.is_directory()) found[name] = dir.read(folder + "/" + name);
        }
        return found;
    }

    // in/0.glb and on, each of its own shape and colour.
    void write_models(u32 count) {
        dir.write("in/.keep", "");
        for (u32 i = 0; i < count; i++) {
            Sketch sketch;
            sketch.add(box({}, {1, 0.2 + 0.1 * i, 0.5}), matte({0.1 * i, 0.5, 0.2}));
            sketch.add(sphere({0, 1.5, 0}, 0.3, 6), matte({1, 0, 0}));
            sketch.write(dir.path(text("in/%u.glb", i)));
        }
    }

    std::string statuses(const std::string& report) {
        return ask_json(dir.read(report), "' '.join(l['status'] for l in lines)");
    }
};

// ---- Passes and cameras

TEST_F(Bulk, DepthGoesBackOntoTheShapeThroughTheSavedCameras) {
    const Words common = {"box.glb",      "--views=6",   "--layout=sphere",
                          "--size=48x40", "--samples=4", "--passes=color,depth,normal,id"};
    for (const std::string name : {"fov=55", "ortho", "normalize"})
        ASSERT_TRUE(renders(common + Words{"--" + name, "-o", name + "/{pass}/{view}.npy", "--save-cameras",
                                           "json/" + name + ".json"}));
    EXPECT_TRUE(holds(R"(
        for name, centre, half in [('fov=55', [30, -7, 5], [2, 1, .5]), ('ortho', [30, -7, 5], [2, 1, .5]),
                                   ('normalize', [0, 0, 0], [.5, .25, .125])]:
            views = list(load_views(Path('json', name + '.json')))
            assert len(views) == 6
            for view in views:
                points = world_points(view) - centre
                assert view.depth.shape == (40, 48) and view.depth.dtype == np.float32 and view.depth.min() == 0
                outside = np.abs(points) - half
                assert len(points) > 50 and np.abs(outside.max(axis=1)).max() < 0.001 * 2 * half[0], name
                ids, normals = (np.load(Path('json', view.camera[p + '_file_path'])) for p in ('id', 'normal'))
                assert ids.dtype == np.int32 and (ids == np.where(view.depth > 0, 1, -1)).all()
                faces = np.eye(3)[outside.argmax(axis=1)] * np.sign(points)
                clear = np.sort(outside, axis=1)[:, 1] < -0.002 * half[0]
                assert np.abs(normals[view.depth > 0] - faces)[clear].max() < 0.01
                assert not normals[view.depth == 0].any()
        matrix = np.array(read('json/normalize.json')['normalization']['matrix'])
        assert np.allclose(matrix @ [32, -6, 5.5, 1], [.5, .25, .125, 1], atol=1e-4)
        assert np.isclose(read('json/fov=55.json')['fl_y'], 20 / np.tan(np.radians(27.5))))"));
}

TEST_F(Bulk, EachFormatHoldsWhatTheManualSays) {
    // Face on, in normalised space: the front is 0.125 from the centre.
    const Words common = {"box.glb", "--normalize", "--eye=0,0,2", "--passes=color,depth,normal,albedo,id",
                          "--validate"};
    for (const std::string format : {"png", "exr", "npy"})
        ASSERT_TRUE(renders(common + Words{"-o", format + "/{pass}." + format}));
    for (const std::string pass : {"color", "depth", "normal", "albedo", "id"}) {
        EXPECT_TRUE(contains(run({"exrheader", "exr/" + pass + ".exr"}, dir.root).out, "(0 0) - (31 23)"));
        EXPECT_TRUE(contains(run({"identify", "exr/" + pass + ".exr"}, dir.root).out, "EXR 32x24"));
    }
    EXPECT_EQ(dir.read("png/depth.npy"), dir.read("npy/depth.npy"));
    EXPECT_TRUE(holds(R"(
        import zlib
        def exr(name, kind, channels):
            data = Path('exr', name + '.exr').read_bytes()
            at = 8
            while data[at]:
                at = data.index(0, data.index(0, at) + 1) + 1
                at += 4 + int.from_bytes(data[at:at + 4], 'little')
            at = int.from_bytes(data[at + 1:at + 9], 'little')
            block = np.frombuffer(zlib.decompressobj().decompress(data[at + 8:]), np.uint8)
            block = (np.cumsum(block.astype(int) - 128) + 128).astype(np.uint8).reshape(2, -1).T.copy()
            return block.reshape(-1).view(kind).reshape(16, channels, 32).transpose(0, 2, 1)[..., ::-1]
        colour = np.array([.5, .25, .125])
        srgb = np.append(255 * (1.055 * colour ** (1 / 2.4) - .055), 255)
        assert abs(np.load('npy/depth.npy')[12, 16] - 1.875) < 1e-4
        assert np.abs(picture('png/normal.png')[12, 16] - [127.5, 127.5, 255, 255]).max() < 1
        assert np.abs(picture('png/albedo.png')[12, 16] - srgb).max() <= 1
        assert not picture('png/normal.png')[0, 0].any() and not picture('png/albedo.png')[0, 0].any()
        assert np.allclose(np.load('npy/albedo.npy')[12, 16], [*colour, 1], atol=.003)
        assert np.load('npy/color.npy')[12, 16, 3] == 1 and not np.load('npy/color.npy')[0, 0].any()
        for name, kind, channels in [('depth', '<f4', 1), ('id', '<f4', 1), ('normal', '<f4', 3), ('color', '<f2', 4),
                                     ('albedo', '<f2', 4)]:
            expected = np.load(f'npy/{name}.npy')[:16].astype(kind)
            assert (exr(name, kind, channels).squeeze() == expected).all(), name)"));
}

TEST_F(Bulk, ViewsShareADistanceAndATargetAndCutNothing) {
    ASSERT_TRUE(renders(
        {"box.glb", "--views=8", "--orbit=10,30", "--up=0,0,1", "-o", "ring/{view}.png", "--save-cameras=ring.json"}));
    ASSERT_TRUE(
        renders({"box.glb", "--views=8", "--ortho", "--fov=150", "-o", "flat/{view}.png", "--save-cameras=flat.json"}));
    for (const std::string name : {"sphere", "hemisphere"})
        ASSERT_TRUE(renders({"box.glb", "--views=40", "--seed=7", "--layout", name, "-o", name + "/{view}.png",
                             "--save-cameras", name + ".json"}));
    for (const std::string seed : {"7", "8"})
        ASSERT_TRUE(renders({"box.glb", "box.glb", "--views=40", "--layout=sphere", "--seed", seed, "--sheet=s.png",
                             "--save-cameras", seed + "-{index}.json"}));
    EXPECT_TRUE(holds(R"(
        for name in 'ring', 'flat', 'sphere', 'hemisphere':
            m = cameras(name + '.json')
            offsets = m[:, :3, 3] - [30, -7, 5]
            distance = np.linalg.norm(offsets[0])
            assert distance > 2.3 and np.allclose(offsets, distance * m[:, :3, 2], atol=1e-4), name
            seen = np.array([picture(f'{name}/{i}.png')[..., 3] for i in range(len(m))]).any(axis=0)
            assert not (seen[[0, -1]].any() or seen[:, [0, -1]].any()), name
            assert seen[:4].any() or seen[-4:].any() or seen[:, :4].any() or seen[:, -4:].any(), name
        turn, lift = np.radians(10 + 45 * np.arange(8)), np.radians(30)
        expected = np.stack([np.sin(turn) * np.cos(lift), -np.cos(turn) * np.cos(lift), np.full(8, .5)], axis=1)
        assert np.allclose(cameras('ring.json')[:, :3, 2], expected)
        for name, area, middle in ('sphere', 4 * np.pi, 0), ('hemisphere', 2 * np.pi, .5):
            back = cameras(name + '.json')[:, :3, 2]
            closest = np.arccos((back @ back.T - 2 * np.eye(40)).max())
            assert closest > .7 * np.sqrt(area / 40) and np.allclose(back.mean(axis=0), [0, middle, 0], atol=.03), name
        assert cameras('hemisphere.json')[:, 1, 2].min() > 0
        assert (cameras('7-1.json') == cameras('sphere.json')).all()
        assert not np.allclose(cameras('8-1.json'), cameras('sphere.json'), atol=.1))"));
}

TEST_F(Bulk, SequencesFollowTheAnimation) {
    // A unit is 8 pixels, and the square slides by one in a second.
    const Words fixed = {"square.glb", "--eye=0,0,1.5", "--target=0,0,0", "--fov=90"};
    ASSERT_TRUE(renders(fixed + Words{"--frames=4", "-o", "frames/{frame:3}.png"}));
    ASSERT_TRUE(renders(fixed + Words{"--fps=4", "-o", "fps/{frame:3}.png"}));
    ASSERT_TRUE(renders(fixed + Words{"--fps=2", "--frames=3", "--time=0.25", "-o", "both/{frame:3}.png"}));
    EXPECT_TRUE(files("frames") == files("fps"));
    ASSERT_TRUE(renders({"square.glb", "--frames=4", "--orbit=0,0", "-o", "framed/{frame:3}.png"}));
    ASSERT_TRUE(renders(
        {"box.glb", "--turntable", "--frames=4", "--orbit=0,0", "-o", "turn/{frame}.png", "--save-cameras=turn.json"}));
    dir.write("rider.glb",
              square_glb(R"("nodes": [{"mesh": 0, "children": [1]}, {"camera": 0, "translation": [0, 0, 3]}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}])"));
    ASSERT_TRUE(
        renders({"rider.glb", "--camera=0", "--frames=2", "-o", "ride/{frame}.png", "--save-cameras=ride.json"}));
    EXPECT_TRUE(holds(R"(
        def spans(folder):
            return [np.flatnonzero(picture(p)[..., 3].any(axis=0)) for p in sorted(Path(folder).iterdir())]
        assert [s[0] for s in spans('frames')] == [16, 18, 20, 22]
        assert [s[0] for s in spans('both')] == [18, 22, 24]
        framed = spans('framed')
        assert 0 < framed[0][0] < framed[3][0] and framed[3][-1] < 31
        assert np.allclose(cameras('turn.json')[:, :3, 2], [[0, 0, 1], [1, 0, 0], [0, 0, -1], [-1, 0, 0]])
        assert np.allclose(cameras('ride.json')[:, :3, 3], [[0, 0, 3], [.5, 0, 3]])
        assert [f['time'] for f in read('ride.json')['frames']] == [0, .5])"));
}

TEST_F(Bulk, CamerasThatAreReadBackGiveTheSameFiles) {
    const Words cases[] = {{"--views=3", "--frames=2", "--normalize"},
                           {"--ortho", "--time=0.5"},
                           {"--turntable", "--frames=3", "--animation=none"}};
    for (const Words& words : cases) {
        auto into = [](const std::string& folder) {
            return Words{"square.glb",     "--passes=color,depth", "-o", folder + "/{view}-{frame}.png",
                         "--save-cameras", folder + "/t.json"};
        };
        ASSERT_TRUE(renders(into("a") + words + Words{"--size=40x20"}));
        Words again = command(into("b") + Words{"--cameras=a/t.json"});
        again.erase(again.begin() + 2); // the size
        ASSERT_TRUE(ends_with_status(run(again, dir.root), 0));
        EXPECT_TRUE(files("a") == files("b")) << words[0];
        for (const char* folder : {"a", "b"}) std::filesystem::remove_all(dir.path(folder));
    }
}

TEST_F(Bulk, SomeOfAFilesCamerasKeepItsSpaceAndServeStillModels) {
    ASSERT_TRUE(
        renders({"square.glb", "--frames=4", "--normalize", "-o", "all{frame}.png", "--save-cameras=all.json"}));
    ASSERT_TRUE(holds(R"(
        document = read('all.json')
        assert np.isclose(document['normalization']['scale'], 1 / 1.75)
        json.dump({**document, 'frames': document['frames'][:1]}, open('some.json', 'w')))"));
    ASSERT_TRUE(renders({"square.glb", "box.glb", "--cameras=some.json", "-o", "{name}.png"}));
    EXPECT_EQ(dir.read("square.png"), dir.read("all0.png"));
    EXPECT_TRUE(holds("        assert picture('box.png')[..., 3].any()"));
}

TEST_F(Bulk, SparesATextureNamedLikeALateFrameAndListsThatAreNoReports) {
    dir.write("late.glb", square_glb(R"("images": [{"uri": "1200.png"}])"));
    dir.write("1200.png", "a texture");
    EXPECT_TRUE(ends_with_status(render({"late.glb", "--fps=1201", "-o", "{frame}.png"}), 2, "1200.png would replace"));
    for (const std::string labels : {R"({"index":0,"file":"a.glb","caption":"mine"})", "{\"index\":0}\n{\"ind"}) {
        dir.write("labels.jsonl", labels);
        EXPECT_TRUE(
            ends_with_status(render({"square.glb", "-o", "a.png", "--report=labels.jsonl"}), 2, "not a report"));
        EXPECT_EQ(dir.read("labels.jsonl"), labels);
    }
}

TEST_F(Bulk, ReadsTheCamerasOfOtherToolsOrSaysWhyNot) {
    const std::string matrix = R"("transform_matrix": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 2], [0, 0, 0, 1]])";
    dir.write("nerf.json", R"({"camera_angle_x": 1.5707963, "frames": [{"file_path": "./r_0", "rotation": 0.1, )" +
                               matrix + R"(}, {"fl_x": 8, )" + matrix + "}]}");
    ASSERT_TRUE(renders({"square.glb", "--cameras=nerf.json", "-o", "{frame}.png", "--save-cameras=out.json"}));
    EXPECT_TRUE(holds(R"(
        assert np.argwhere(picture('0.png')[..., 3])[[0, -1]].tolist() == [[4, 16], [11, 23]]
        assert np.argwhere(picture('1.png')[..., 3])[[0, -1]].tolist() == [[8, 16], [11, 19]]
        assert np.allclose([f['fl_x'] for f in read('out.json')['frames']], [16, 8]))"));

    const std::string lens = R"({"w": 32, "h": 24, "fl_x": 20, )", frames = R"("frames": [{)" + matrix + "}]}";
    const std::pair<std::string, std::string> cases[] = {
        {lens + R"("cx": 12, )" + frames, "/cx: the principal point"},
        {lens + R"("fl_y": 25, )" + frames, "/fl_y: "},
        {lens + R"("camera_model": "OPENCV_FISHEYE", )" + frames, "/camera_model: "},
        {lens + R"("frames": [{"k1": 0.1, )" + matrix + "}]}", "/frames/0/k1: lens distortion"},
        {lens + R"("frames": [{}]})", "/frames/0: there is no transform_matrix"},
        {lens + R"("frames": [{"transform_matrix": [[-1,0,0,0], [0,1,0,0], [0,0,1,0]]}]})",
         "/frames/0/transform_matrix: "},
        {"{" + frames, "/frames/0: there is no fl_x"},
        {lens + R"("frames": []})", "there are no cameras"}};
    for (const auto& [document, message] : cases) {
        dir.write("bad.json", document);
        EXPECT_TRUE(
            ends_with_status(render({"square.glb", "--cameras=bad.json", "-o", "no.png"}), 1, "bad.json: " + message));
    }
    EXPECT_FALSE(dir.exists("no.png"));
}

TEST_F(Bulk, WrongUsageWritesNothing) {
    dir.write("notes.txt", "precious");
    dir.write("skin_1.png", "precious");
    dir.write("skin.glb", square_glb(R"("images": [{"uri": "skin_1.png"}])"));
    const Files before = files(".");
    const std::pair<Words, const char*> cases[] = {
        {{"--views=2", "-o", "{name}_{view}.png"}, "a file that skin.glb refers to"},
        {{"--sheet=skin_1.png", "--resume"}, "a file that skin.glb refers to"},
        {{"-o", "a.png", "--save-cameras=skin_1.png"}, "a file that skin.glb refers to"},
        {{"-o", "a.png", "--report=notes.txt"}, "not a report"},
        {{"-o", "a.png", "--save-cameras={view}.json"}, "one file"},
        {{"skin.glb", "--shard=0/2", "-o", "{name}.png"}, "both skin.glb and skin.glb"},
        {{"-o", "a.png", "--shard=2/2"}, "--shard takes"},
        {{"-o", "a.png", "--memory=100"}, "--memory takes"},
        {{"-o", "a.png", "--passes=colour"}, "--passes takes"},
        {{"-o", "a.png", "--frames=0"}, "--frames takes"},
        {{"-o", "a.png", "--layout=sphere"}, "needs --views"},
        {{"-o", "-", "--passes=depth"}, "cannot hold depth"}};
    for (const auto& [words, message] : cases)
        EXPECT_TRUE(ends_with_status(render(words + Words{"skin.glb"}), 2, message));
    EXPECT_TRUE(files(".") == before);
}

// ---- Batches

const Words SET = {"--views=3", "--passes=color,depth", "--threads=2"};

Words set_in(const std::string& folder) {
    return SET + Words{"-o", folder + "/{name}/{view}.png", "--save-cameras", folder + "/{name}/t.json"};
}

TEST_F(Bulk, ShardsOrderAndBudgetChangeNoByte) {
    write_models(7);
    // Lit and with shadows, so that whatever one frame kept for the next would show.
    auto lit = [&](const Words& words) {
        return ends_with_status(run(Words{vitrine_path(), "render", "--size=32x24"} + words, dir.root), 0);
    };
    ASSERT_TRUE(lit(set_in("whole") + Words{"in"}));
    ASSERT_EQ(files("whole").size(), 7u * 7);
    for (const std::string shard : {"2", "0", "1"})
        ASSERT_TRUE(lit(set_in("shards") + Words{"in", "--shard", shard + "/3", "--report", shard + ".jsonl"}));
    EXPECT_TRUE(files("shards") == files("whole"));
    EXPECT_EQ(ask_json(dir.read("1.jsonl"), "[(l['index'], l['file']) for l in lines]"),
              "[(1, 'in/1.glb'), (4, 'in/4.glb')]");
    dir.write("list", "in/6.glb\r\nin/5.glb\n\nin/4.glb\nin/3.glb\nin/2.glb\nin/1.glb\nin/0.glb");
    ASSERT_TRUE(lit(set_in("back") + Words{"--files-from=list", "--memory=1K", "--trace=trace.json"}));
    EXPECT_TRUE(files("back") == files("whole"));
    EXPECT_TRUE(holds(R"(
        events = sorted((e['ts'], e['name']) for e in read('trace.json')['traceEvents']
                        if e['name'] in ('load a model', 'write a picture'))
        assert ''.join(name[0] for _, name in events) == 'lwww' * 7, 'over the budget, each goes alone')"));
    EXPECT_TRUE(renders({"box.glb", "--shard=1/2", "-o", "none.png"}));
    EXPECT_FALSE(dir.exists("none.png"));
}

TEST_F(Bulk, TheReportAndTheSheetHaveEveryInputInOrder) {
    write_models(5);
    dir.write("in/1.glb", "junk");
    dir.write("in/3.glb", square_glb(R"("images": [{"uri": "gone.png"}], "textures": [{"source": 0}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}])"));
    const Words piped = {"sh", "-c", R"(printf 'in\0gone.glb\0' | "$@")", "sh"};
    const Words words = {"--files-from=-",    "-o",         "out/{index}.png", "--report=r.jsonl",
                         "--sheet=sheet.png", "--columns=6"};
    const Result result = run(piped + command(words), dir.root);
    EXPECT_TRUE(ends_with_status(result, 1, "gone.glb: "));
    EXPECT_LT(result.err.find("in/1.glb: "), result.err.find("in/3.glb: /images/0"));
    EXPECT_EQ(result.err.find_first_of("\r\x1b"), std::string::npos) << "a log gets no bar";
    EXPECT_EQ(statuses("r.jsonl"), "ok failed ok ok ok failed");
    EXPECT_EQ(ask_json(dir.read("r.jsonl"),
                       "j['outputs'], j['error'], lines[1]['outputs'], lines[1]['error'][:9],"
                       "lines[3]['warnings'][0][:9], sorted(j['times']), j['times']['total_ms'] > 0"),
              "['out/0.png'] None [] in/1.glb: /images/0 ['draw_ms', 'load_ms', 'total_ms', 'write_ms'] True");
    const Picture sheet = decode_picture(dir.read("sheet.png"));
    EXPECT_GT(sheet.width, 3 * sheet.height);

    std::filesystem::remove(dir.path("sheet.png"));
    EXPECT_EQ(run(piped + command(words + Words{"--resume"}), dir.root).status, 1);
    EXPECT_TRUE(decode_picture(dir.read("sheet.png")) == sheet);
    EXPECT_TRUE(ends_with_status(render({"in", "--sheet=alone.png", "gone.glb", "--columns=6"}), 1));
    EXPECT_TRUE(decode_picture(dir.read("alone.png")) == sheet);
}

TEST_F(Bulk, ResumingAfterAKillWritesExactlyWhatIsMissing) {
    write_models(8);
    ASSERT_TRUE(renders(set_in("whole") + Words{"in"}));
    const Words words = set_in("out") + Words{"in", "--report=r.jsonl", "--memory=1K"};
    ASSERT_EQ(render(words, shim("9", 40)).status, 128 + SIGKILL);
    ASSERT_TRUE(dir.exists("out/1/t.json") && !dir.exists("out/7"));
    const usize lines = std::stoul(ask_json(dir.read("r.jsonl"), "len(lines)"));
    dir.write("r.jsonl", dir.read("r.jsonl") + R"({"index":3,"fi)");
    dir.write("out/7/.vitrine-1-abc.tmp", "half");
    std::filesystem::remove(dir.path("out/1/2.npy"));
    dir.write("in/0.glb", "it is complete, so this is never read");
    std::map<std::string, std::filesystem::file_time_type> kept;
    for (const auto& [name, contents] : files("out"))
        if (!contains(name, ".tmp")) kept[name] = std::filesystem::last_write_time(dir.path("out/" + name));

    ASSERT_TRUE(renders(words + Words{"--resume"}));
    EXPECT_TRUE(files("out") == files("whole"));
    for (const auto& [name, time] : kept)
        EXPECT_TRUE(std::filesystem::last_write_time(dir.path("out/" + name)) == time) << name;
    EXPECT_EQ(ask_json(dir.read("r.jsonl"),
                       "len(lines), lines[-8]['status'], lines[-7]['written'], sum(l['written'] for l in lines[-8:])"),
              text("%zu skipped 1 %zu", lines + 8, 8 * 7 - kept.size()));
}

TEST_F(Bulk, ASignalStopsCleanlyAndASecondAtOnce) {
    write_models(2);
    signal(SIGINT, SIG_DFL); // a shell's background job inherits it ignored
    const Words words = {"in", "--views=5000", "-o", "out/{name}/{view}.png", "--report=r.jsonl"};
    for (const int number : {SIGINT, SIGTERM}) {
        EXPECT_TRUE(ends_with_status(render(words, shim(std::to_string(number), 30)), 128 + number, "--resume"));
        const Files written = files("out");
        for (const auto& [name, contents] : written) EXPECT_EQ(decode_picture(contents).width, 32u) << name;
        EXPECT_EQ(ask_json(dir.read("r.jsonl"), "j['status'], sum(len(l['outputs']) for l in lines)"),
                  text("interrupted %zu", written.size()));
        std::filesystem::remove_all(dir.path("out"));
    }
    Process stuck(command(words), dir.root, shim("hang", 30));
    while (stuck.out().empty()) usleep(10000);
    for (int i = 0; i < 3; i++) {
        kill(stuck.id, SIGINT);
        usleep(150000);
    }
    EXPECT_EQ(stuck.wait().status, 128 + SIGINT);
}

TEST_F(Bulk, ALostDeviceFailsOnlyTheFileThatCausesIt) {
    write_models(6);
    ASSERT_TRUE(renders(set_in("whole") + Words{"in"}));
    EXPECT_TRUE(ends_with_status(render(set_in("once") + Words{"in"}, shim("lose", 25)), 0, "the GPU was lost"));
    EXPECT_TRUE(files("once") == files("whole"));

    Sketch poison;
    poison.add_texture(37, 41, std::vector<u8>(37 * 41 * 4, 200));
    poison.add(card({}, 1), R"("pbrMetallicRoughness": {"baseColorTexture": {"index": 0}})");
    poison.write(dir.path("in/2a.glb"));
    EXPECT_TRUE(ends_with_status(render(set_in("out") + Words{"in", "--report=r.jsonl"}, shim()), 1,
                                 "in/2a.glb: the GPU was lost"));
    EXPECT_EQ(statuses("r.jsonl"), "ok ok ok failed ok ok ok");
    EXPECT_TRUE(files("out") == files("whole"));
}

TEST_F(Bulk, ATerminalGetsABarThatMessagesDoNotTear) {
    write_models(3);
    const Result result = run(Words{"python3", project_path("tests/batch/on_terminal.py")} +
                                  command(set_in("out") + Words{"in", "gone.glb"}),
                              dir.root);
    EXPECT_EQ(result.status, 1);
    for (const char* part : {"\r[", "/4 files", "pictures/s", " left\x1b[K", "4/4 files, 1 failed; 9 pictures"})
        EXPECT_TRUE(contains(result.out, part));
    EXPECT_FALSE(contains(result.out, "left\x1b[Kgone.glb"));
    for (usize at = 0; (at = result.out.find("\r[", at)) != std::string::npos; at++)
        EXPECT_LE(result.out.find('\x1b', at) - at, 70u);
}

} // namespace
} // namespace vt
