#include "app/batch.h"
#include "app/pass_files.h"
#include "base/hash.h"
#include "formats/image.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/thread.h"

namespace vt {

static void hand_back(BatchRun* batch, std::atomic<bool>* is_with_job) {
    *is_with_job = false;
    batch->jobs_ended++;
    futex_wake_one(&batch->jobs_ended);
}

void batch_clear_folder_of(BatchRun* batch, Str path) {
    FileName folder;
    file_name_add(&folder, path_dirname(path));
    const u64 hash = hash_str(folder);
    if (batch->cleared_folders[hash % count_of(batch->cleared_folders)].exchange(hash) != hash)
        folder_clear_temporaries(folder.text, batch->start_wall_ns);
}

// An empty file is what a power cut can leave of one that was renamed but never reached the disk.
static bool is_there(BatchRun* batch, const FileName& path) {
    if (!batch->plan->options.resume || is_standard_output(path)) return false;
    batch_clear_folder_of(batch, path);
    FileStamp stamp;
    return file_stamp(path.text, &stamp, nullptr) && stamp.size > 0;
}

void task_fill_sheet(const Task& task, u32 shot, const u8* rgba) {
    const BatchPlan& plan = *task.batch->plan;
    const u32 cells = plan_sheet_shots(plan);
    FileName caption;
    file_name_add(&caption, path_stem(plan.inputs[task.input].path));
    if (cells > 1) {
        file_name_add(&caption, " ");
        file_name_add_number(&caption, shot, 0);
    }
    contact_sheet_put(task.batch->sheet, task.position * cells + shot, rgba, caption);
}

static bool fill_sheet_from_file(const Task& task, u32 shot) {
    const BatchPlan& plan = *task.batch->plan;
    Scratch scratch;
    Bytes file;
    ImageInfo info;
    if (!file_read(scratch, plan_picture_path(plan, task.input, Pass::Color, shot).text, &file, nullptr) ||
        !image_probe(file, &info, nullptr) || Size{info.width, info.height} != plan.size)
        return false;
    const Slice<u8> rgba = arena_push_slice<u8>(scratch, usize(4) * info.width * info.height);
    if (!rgba.data || !image_decode(file, rgba, nullptr, nullptr)) return false;
    task_fill_sheet(task, shot, rgba.data);
    return true;
}

bool task_find_lacking(Task* task, usize shots, Error* error) {
    const BatchPlan& plan = *task->batch->plan;
    task->lacking = arena_push_slice<u8>(&task->arena, shots);
    if (!task->lacking.data) return fail_memory(error);
    for (u32 shot = 0; shot < shots; shot++) {
        u32 lacking = plan.passes;
        for (const Pass pass : PASSES)
            if (plan.options.resume && lacking & pass_bit(pass) &&
                is_there(task->batch, plan_picture_path(plan, task->input, pass, shot)))
                lacking &= ~pass_bit(pass);
        const bool has_picture = plan.passes & ~lacking & pass_bit(Pass::Color);
        if (shot < plan_sheet_shots(plan) && !(has_picture && fill_sheet_from_file(*task, shot))) lacking |= SHEET_BIT;
        task->lacking[shot] = u8(lacking);
    }
    return true;
}

static bool lacks_anything(const Task& task) {
    for (const u8 lacking : task.lacking)
        if (lacking) return true;
    return task.lacks_cameras || task.lacking.count == 0;
}

void task_survey(Task* task) {
    BatchRun* batch = task->batch;
    const BatchPlan& plan = *batch->plan;
    task->lacks_cameras = plan.options.save_cameras && !is_there(batch, plan_cameras_path(plan, task->input));
    const bool is_known = !plan.frames || task_find_lacking(task, usize(plan.frames) * plan.views, &task->error);
    if (is_known && lacks_anything(*task)) {
        // A model that cannot be read is left for its load to explain.
        const vt_model_desc desc = options_model_desc(plan.options, plan.inputs[task->input].path);
        task->memory = 1;
        if (plan_share(plan) > 1 && !*batch->stop) vt_estimate_model_memory(&desc, &task->memory, nullptr);
    }
    hand_back(batch, &task->is_with_job);
}

void task_save_cameras(Task* task) {
    const u64 start = clock_now_ns();
    if (Error error; shots_save(*task->batch->plan, task->input, task->shots, &error)) {
        task->lacks_cameras = false;
        task->files_written++;
    } else {
        task->error = error;
    }
    task->times.write_ms += clock_ms_since(start);
    hand_back(task->batch, &task->is_with_job);
}

void delivery_write(Delivery* delivery) {
    const Task& task = *delivery->task;
    const BatchPlan& plan = *task.batch->plan;
    const u64 start = clock_now_ns();
    if (delivery->lacking & SHEET_BIT) task_fill_sheet(task, delivery->shot, delivery->pixels.rgba);
    delivery->lacking &= u8(~SHEET_BIT);
    for (const Pass pass : PASSES) {
        if (!(delivery->lacking & pass_bit(pass))) continue;
        if (!pass_write(plan_picture_path(plan, task.input, pass, delivery->shot).text, pass, plan_format(plan, pass),
                        delivery->pixels, task.shots.space.scale, &delivery->error))
            break;
        delivery->lacking &= u8(~pass_bit(pass));
    }
    delivery->write_ms = clock_ms_since(start);
    vt_trace_add(plan.options.trace, "write a picture", delivery->write_ms);
    hand_back(task.batch, &delivery->is_with_job);
}

} // namespace vt
