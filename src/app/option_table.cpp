#include "app/option_table.h"

#include "app/option_values.h"
#include "jobs/pool.h"

namespace vt {

// ---- Ways to store a value in a member of Options
// --------------------------------------------------------------------

template <typename T>
static T* slot(T* member) {
    return member;
}

template <typename T>
static T* slot(Maybe<T>* member) {
    member->given = true;
    return &member->value;
}

template <auto MEMBER, auto PARSE>
static bool store(Options* options, const OptionSpec&, const char* value) {
    return PARSE(value, slot(&(options->*MEMBER)));
}

template <bool Options::*MEMBER>
static bool set_flag(Options* options, const OptionSpec&, const char*) {
    options->*MEMBER = true;
    return true;
}

// The option's "a|b|c" names the values of an enumeration in order, from FIRST on.
template <auto MEMBER, auto FIRST>
static bool choose(Options* options, const OptionSpec& spec, const char* value) {
    u32 number = u32(FIRST);
    for (Str choices = spec.value; choices.count; number++) {
        if (str_split(&choices, '|') != value) continue;
        *slot(&(options->*MEMBER)) = decltype(FIRST)(number);
        return true;
    }
    return false;
}

// ---- The tables
// ------------------------------------------------------------------------------------------------------

constexpr u32 RENDER = command_bit(Command::Render);
constexpr u32 INFO = command_bit(Command::Info);
constexpr u32 BENCH = command_bit(Command::Bench);
constexpr u32 DIFF = command_bit(Command::Diff);
constexpr u32 DRAWING = command_bit(Command::View) | RENDER | BENCH;
constexpr u32 LOADING = DRAWING | INFO;
constexpr u32 EVERY = ~0u;

constexpr const char* A_POINT = "three numbers, as in 0,1.5,-4";
constexpr const char* A_PICK = "a name or an index";

constexpr OptionSpec OUTPUT_OPTIONS[] = {
    {"output", "PATTERN", RENDER, store<&Options::output, parse_text>,
     "A .png, .jpg, .exr or .npy file, or - for PNG on standard output", "a file name", 'o'},
    {"passes", "NAME,...", RENDER, store<&Options::passes, parse_passes>,
     "Some of color, depth, normal, albedo and id; depth and id are .npy unless the pattern is .exr [color]",
     "some of color, depth, normal, albedo and id, as in color,depth"},
    {"save-cameras", "PATTERN", RENDER, store<&Options::save_cameras, parse_output_path>,
     "Write each model's cameras as a NeRF transforms.json", "a file that is no model, such as transforms.json"},
    {"sheet", "FILE.png|.jpg", RENDER, store<&Options::sheet, parse_text>,
     "Write a contact sheet of the models; -o may then be left out", "a file name"},
    {"columns", "N", RENDER, store<&Options::columns, parse_count<1, 1000>>, "Columns of the sheet [about square]",
     "a count from 1 to 1000"},
    {"size", "WxH", DRAWING, store<&Options::size, parse_size>, "Picture size [1024x1024; a window 1280x720]",
     "a width and a height from 1 to 65535, as in 1920x1080"},
    {"frames", "N", RENDER | BENCH, store<&Options::frames, parse_count<0, MAX_SHOTS>>,
     "render: a sequence through the animation. bench: frames to time, 0 for loading alone [200]",
     "a count from 0 to 1000000"},
    {"fps", "F", RENDER, store<&Options::fps, parse_fps>, "A sequence with this many frames a second",
     "a rate above 0, as in 30"},
    {"while-loading", "FILE", BENCH, store<&Options::while_loading, parse_text>,
     "Keep loading this model in the background meanwhile", "a file name"},
    {"threshold", "SCORE", DIFF, store<&Options::threshold, parse_score>, "Fail when the score is above this [0.5]",
     "a score of 0 or more"},
    {"heat-map", "FILE.png", DIFF, store<&Options::heat_map, parse_text>, "Write a picture of where they differ",
     "a file name"},
    {"json", nullptr, INFO | BENCH | DIFF, set_flag<&Options::json>, "Print JSON, one object a line"},
};

constexpr OptionSpec CAMERA_OPTIONS[] = {
    {"orbit", "AZ,EL", DRAWING, store<&Options::orbit, parse_orbit>,
     "Frame the model from this direction, in degrees; 0,0 looks from +Z [28,20]",
     "an azimuth and an elevation from -90 to 90, as in 45,20"},
    {"eye", "X,Y,Z", DRAWING, store<&Options::eye, parse_point>, "Where the camera is, in the file's coordinates",
     A_POINT},
    {"target", "X,Y,Z", DRAWING, store<&Options::target, parse_point>, "What it looks at [the model's centre]",
     A_POINT},
    {"up", "X,Y,Z", DRAWING, store<&Options::up, parse_unit_vector>, "Which way is up [0,1,0]",
     "a direction, as in 0,0,1"},
    {"fov", "DEG", DRAWING, store<&Options::fov, parse_fov>, "Vertical field of view [40]",
     "degrees from 0.001 to 179"},
    {"ortho", nullptr, DRAWING, set_flag<&Options::ortho>, "Orthographic projection"},
    {"camera", "NAME|INDEX", DRAWING, store<&Options::camera, parse_text>, "Use one of the file's cameras", A_PICK},
    {"views", "N", RENDER, store<&Options::views, parse_count<1, MAX_SHOTS>>,
     "Views evenly round the model, all at one distance", "a count from 1 to 1000000"},
    {"layout", "ring|sphere|hemisphere", RENDER, choose<&Options::layout, ViewLayout::Ring>,
     "Where the views lie; a ring starts at --orbit [ring]"},
    {"seed", "N", RENDER, store<&Options::seed, str_parse_u64>, "Picks the views of a sphere or hemisphere [0]",
     "a whole number of 0 or more"},
    {"turntable", nullptr, RENDER, set_flag<&Options::turntable>, "Go once round the model during the sequence"},
    {"cameras", "FILE", RENDER, store<&Options::cameras, parse_text>, "Take the views from a NeRF transforms.json",
     "a file name"},
    {"normalize", nullptr, RENDER, set_flag<&Options::normalize>,
     "Cameras and depth are as if the model were fitted to the unit cube at the origin"},
    {"motion", "orbit|turn", BENCH, choose<&Options::motion, Motion::Orbit>,
     "The eye circles the target, or stays and looks round [orbit]"},
};

constexpr OptionSpec MODEL_OPTIONS[] = {
    {"scene", "NAME|INDEX", LOADING, store<&Options::scene, parse_text>, "Which scene [the file's choice]", A_PICK},
    {"variant", "NAME|INDEX", DRAWING, store<&Options::variant, parse_text>, "Which material variant", A_PICK},
    {"animation", "NAME|INDEX|all|none", DRAWING, store<&Options::animation, parse_text>,
     "Which animation [render: none; view and bench: the first]", A_PICK},
    {"time", "S", DRAWING, store<&Options::time, parse_number>,
     "The moment in it, clamped to its range; alone, picks the first", "a number of seconds"},
    {"hide", "NODE,...", DRAWING, store<&Options::hide, parse_nodes>, "Hide these nodes and all below them",
     "indices of nodes, as in 3,17"},
    {"isolate", "NAME|INDEX", DRAWING, store<&Options::isolate, parse_text>, "Show only this node and all below it",
     A_PICK},
    {"morph", "NODE:TARGET=W,...", DRAWING, store<&Options::morph, parse_weights>, "Set morph weights, by index",
     "a node, a target and a weight, as in 2:0=0.5,2:1=1"},
    {"strict", nullptr, LOADING, set_flag<&Options::strict>, "Fail on warnings"},
    {"root", "DIR", LOADING, store<&Options::root, parse_text>, "Read no file of a model outside this folder",
     "a folder"},
    {"limit", "NAME=VALUE,...", LOADING, store<&Options::limits, parse_limits>,
     "Refuse a model past these: nesting, items, primitives, triangles, image-side, decoded",
     "a count above 0 for nesting, items, primitives, triangles or image-side, or a size for decoded, as in "
     "items=100000,decoded=2G"},
};

constexpr OptionSpec PICTURE_OPTIONS[] = {
    {"env", "FILE.hdr|studio|white|none", DRAWING, store<&Options::env, parse_text>, "Image-based light [studio]",
     "a .hdr file, studio, white or none"},
    {"env-rotation", "DEG", DRAWING, store<&Options::env_rotation, parse_turn>, "Turn it about +Y",
     "a number of degrees"},
    {"sun", "X,Y,Z|on|off", DRAWING, store<&Options::sun, parse_sun>,
     "Direction towards the sun [on, unless --env is given or the file has lights]",
     "a direction such as -1,2,1, or on or off"},
    {"shadows", "on|off", DRAWING, store<&Options::shadows, parse_on_off>, "Shadows [on]"},
    {"ground", "on|off", DRAWING, store<&Options::ground, parse_on_off>,
     "A floor that shows only shadow [view: on; else off]"},
    {"background", "transparent|env|#RRGGBB", DRAWING, store<&Options::background, parse_background>,
     "What is behind the model [transparent; .jpg: white; view: light grey]"},
    {"tonemap", "neutral|aces|agx|linear", DRAWING, choose<&Options::tonemap, VT_TONEMAP_NEUTRAL>,
     "Tone map; linear only clamps [neutral]"},
    {"exposure", "EV|auto", DRAWING, store<&Options::exposure, parse_exposure>, "Exposure in stops [0]",
     "stops from -64 to 64, or auto"},
    {"samples", "1|4", DRAWING, store<&Options::samples, parse_samples>, "Anti-aliasing [4]"},
    {"quality", "normal|high", DRAWING, choose<&Options::quality, VT_QUALITY_NORMAL>,
     "high converges soft lighting [normal; view: high while nothing moves]"},
    {"show", "CHANNEL", DRAWING, store<&Options::show, parse_text>, "A debug view in place of the lit picture",
     "a channel's name"},
    {"overlay", "NAME,...", DRAWING, store<&Options::overlays, parse_overlays>, "Draw the grid, the wireframe or both",
     "grid, wireframe or grid,wireframe"},
};

constexpr OptionSpec BATCH_OPTIONS[] = {
    {"files-from", "LIST|-", RENDER, store<&Options::files_from, parse_text>,
     "Also render the files named in this one, or on standard input, one a line", "a file name or -"},
    {"shard", "I/N", RENDER, store<&Options::shard, parse_shard>, "Only every Nth input, from the Ith; I starts at 0",
     "I/N with I from 0 to N-1, as in 0/8"},
    {"resume", nullptr, RENDER, set_flag<&Options::resume>, "Write only the outputs that are missing"},
    {"report", "FILE.jsonl", RENDER, store<&Options::report, parse_output_path>, "Write a line of JSON for each input",
     "a file that is no model, such as report.jsonl"},
    {"memory", "SIZE", RENDER, store<&Options::memory, parse_memory>,
     "For the models and pictures under way [half of what there is]", "a size with its unit, as in 512M or 8G"},
};

constexpr OptionSpec SYSTEM_OPTIONS[] = {
    {"device", "INDEX|NAME", DRAWING, store<&Options::device, parse_text>,
     "As listed by 'vitrine devices' [the best GPU, else software]", A_PICK},
    {"present", "vsync|mailbox|immediate", command_bit(Command::View), choose<&Options::present, VT_PRESENT_VSYNC>,
     "How pictures reach the screen [vsync]"},
    {"shading", "compute|forward", DRAWING, choose<&Options::shading, VT_SHADING_COMPUTE>,
     "How opaque surfaces are shaded [the faster on the device]"},
    {"raster", "compute|hardware", DRAWING, choose<&Options::raster, VT_RASTER_COMPUTE>,
     "What rasterises opaque triangles [the faster for the scene]"},
    {"disable", "NAME,...|all", DRAWING, store<&Options::disabled, parse_optimizations>,
     "Switch optimisations off, to measure them", "all, or some of " OPTIMIZATIONS},
    {"threads", "N", LOADING, store<&Options::threads, parse_count<1, POOL_MAX_THREADS>>,
     "Worker threads [one for each core]", "a count from 1 to 1024"},
    {"cache", "on|off", LOADING, store<&Options::cache, parse_on_off>, "Use the cache of cooked models [on]"},
    {"validate", nullptr, DRAWING, set_flag<&Options::validate>, "Run Vulkan's validation layers; any finding fails"},
    {"trace", "FILE", LOADING, store<&Options::trace_path, parse_output_path>,
     "Write what the threads and the GPU did, for ui.perfetto.dev", "a file that is no model, such as trace.json"},
    {"help", nullptr, EVERY, set_flag<&Options::help>, "Show this help", nullptr, 'h'},
    {"version", nullptr, EVERY, set_flag<&Options::version>, "Show the version"},
};

constexpr OptionGroup OPTION_GROUPS[] = {
    {"Output", slice_of(OUTPUT_OPTIONS)},   {"Camera", slice_of(CAMERA_OPTIONS)}, {"Model", slice_of(MODEL_OPTIONS)},
    {"Picture", slice_of(PICTURE_OPTIONS)}, {"Batch", slice_of(BATCH_OPTIONS)},   {"System", slice_of(SYSTEM_OPTIONS)},
};

constexpr CommandSpec COMMANDS[] = {
    {Command::View, "view", "[FILE...]", "Open a window",
     "A folder stands for the models under it. Files dropped on the window open, and a file that is\n"
     "saved again reloads. H lists all the keys.\n\n"
     "  Left drag                     Orbit        Space          Play or pause\n"
     "  Right, middle or Shift drag   Pan          F              Frame the selection or the model\n"
     "  Wheel                         Zoom         Left, Right    Previous or next file\n"
     "  Click                         Select       Tab            Show or hide the panel\n"
     "  O                             Open         Esc, Q         Quit\n"},
    {Command::Render, "render", "FILE... -o PATTERN", "Write pictures, with no display",
     "A folder stands for the models under it. In PATTERN, {name} is a model's file name less its\n"
     "extension, {dir} its folder under the one given, and {index} its position among the inputs,\n"
     "from 0. {view}, {frame} and {pass} tell a model's pictures apart; {frame:4} pads with zeros.\n"
     "Folders are made. A bad file does not stop the others.\n\n"
     "  vitrine render helmet.glb -o helmet.png\n"
     "  vitrine render models --size 256x256 -o 'thumbnails/{dir}/{name}.jpg'\n"
     "  vitrine render models --views 24 --passes color,depth -o 'set/{name}/{view:2}.png' \\\n"
     "      --save-cameras 'set/{name}/transforms.json'\n"},
    {Command::Info, "info", "FILE...", "Describe and check files, with no GPU",
     "A folder stands for the models under it.\n"},
    {Command::Bench, "bench", "FILE", "Time loading and frames",
     "Loads the file without and with a temporary cache, then draws it while the camera orbits and\n"
     "the animation plays.\n"},
    {Command::Devices, "devices", "", "List the GPUs, or explain why there is none", ""},
    {Command::Cache, "cache", "[clear]", "Show or empty the cache",
     "It is in $VITRINE_CACHE_DIR, else $XDG_CACHE_HOME/vitrine, else ~/.cache/vitrine.\n"},
    {Command::Diff, "diff", "A B", "Score how far two pictures differ",
     "The score is the mean absolute difference, from 0 to 255. The status is 1 past the threshold.\n"},
};

Slice<const CommandSpec> command_specs() { return slice_of(COMMANDS); }
Slice<const OptionGroup> option_groups() { return slice_of(OPTION_GROUPS); }

} // namespace vt
