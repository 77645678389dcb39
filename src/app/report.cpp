#include "app/report.h"

#include "app/json_writer.h"
#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

namespace vt {

constexpr Str LINE_START = "{\"index\":";

static bool fail_to_write(const char* path, Error* error) {
    return fail(error, ErrorCode::Io, "%s: cannot write the report: %s", path, strerror(errno));
}

// A kill may have cut its only line short.
static bool is_report(Str text) {
    const Str line = str_sub(text, 0, str_find(text, '\n')), last_member = "\"total_ms\":";
    const bool is_torn = line.count == text.count && !str_ends_with(str_trim(line), "}");
    return str_starts_with(LINE_START, str_sub(text, 0, LINE_START.count)) &&
           (is_torn || memmem(line.data, line.count, last_member.data, last_member.count));
}

bool report_open(Report* report, const char* path, bool append, Error* error) {
    *report = {path, STDOUT_FILENO};
    if (!path || is_standard_output(path)) return true;
    MappedFile old = {};
    defer { file_unmap(&old); };
    const Str text = file_map(path, &old, nullptr) ? str_from_bytes(old.bytes) : "";
    if (!is_report(text))
        return fail(error, ErrorCode::InvalidArgument, "--report would replace %s, which is not a report", path);

    FileName folder;
    file_name_add(&folder, path_dirname(path));
    if (!folder_create(folder.text, error)) return false;
    report->file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, 0666);
    if (report->file < 0) return fail_to_write(path, error);
    const usize last_break = str_find_last(text, '\n');
    const usize kept = append && last_break != NOT_FOUND ? last_break + 1 : 0;
    if (kept == text.count || ftruncate(report->file, off_t(kept)) == 0) return true;
    fail_to_write(path, error);
    close(report->file);
    return false;
}

static const char* status_of(const BatchPlan& plan, const Task& task) {
    if (task_has_failed(task)) return "failed";
    if (task.step != Step::Done) return "interrupted";
    return task.files_written || !plan.options.resume ? "ok" : "skipped";
}

static void put_texts(JsonWriter* json, const char* key, Slice<const char*> texts) {
    json_open_array(json, key);
    for (const char* text : texts) json_put_string(json, nullptr, text);
    json_close_array(json);
}

static void put_outputs(JsonWriter* json, const BatchPlan& plan, const Task& task) {
    json_open_array(json, "outputs");
    for (u32 shot = 0; shot < task.lacking.count; shot++)
        for (const Pass pass : PASSES)
            if (plan.passes & ~u32(task.lacking[shot]) & pass_bit(pass))
                json_put_string(json, nullptr, plan_picture_path(plan, task.input, pass, shot));
    if (plan.options.save_cameras && !task.lacks_cameras)
        json_put_string(json, nullptr, plan_cameras_path(plan, task.input));
    json_close_array(json);
}

static void put_line(JsonWriter* json, const BatchPlan& plan, const Task& task) {
    auto put_time = [&](const char* key, f64 milliseconds) {
        json_put_number(json, key, round(milliseconds * 100) / 100);
    };
    json_open_object(json, nullptr);
    json_put_count(json, "index", task.input);
    json_put_string(json, "file", plan.inputs[task.input].path);
    json_put_string(json, "status", status_of(plan, task));
    if (task_has_failed(task))
        json_put_string(json, "error", task.error.message);
    else
        json_put_document(json, "error", "");
    put_texts(json, "warnings", task.warnings);
    put_texts(json, "notes", task.notes);
    put_outputs(json, plan, task);
    json_put_count(json, "written", task.files_written);
    json_open_object(json, "times");
    put_time("load_ms", task.times.load_ms);
    put_time("draw_ms", task.times.draw_ms);
    put_time("write_ms", task.times.write_ms);
    put_time("total_ms", task.times.total_ms);
    json_close_object(json);
    json_close_object(json);
}

bool report_add(Report* report, const BatchPlan& plan, const Task& task, Error* error) {
    if (!report->path) return true;
    const Slice<u8> line = json_gather([&](JsonWriter* json) { put_line(json, plan, task); });
    defer { free(line.data); };
    if (!line.data) return fail_memory(error);
    return descriptor_write(report->file, line) || fail_to_write(report->path, error);
}

bool report_close(Report* report, Error* error) {
    const char* path = std::exchange(report->path, nullptr);
    return !path || is_standard_output(path) || close(report->file) == 0 || fail_to_write(path, error);
}

} // namespace vt
