#include "app/batch.h"
#include "app/pass_files.h"
#include "os/clock.h"

namespace vt {

// One more than the library lets the CPU run ahead, so that the GPU has work while vt_render seldom waits.
constexpr u32 MAX_ON_GPU = 3;
constexpr f64 ASK_AGAIN_MS = 2;

static bool holds_model(const Task& task) { return task.step >= Step::Loading && task.step <= Step::Draining; }

// Trouble with the device is the whole batch's, until a task meets it alone.
static void fail_task(Task* task, const Error& error) {
    BatchRun* batch = task->batch;
    if (error.code == ErrorCode::DeviceLost) {
        batch->is_device_lost = true;
    } else if (error.code == ErrorCode::NoDevice) {
        batch->fatal = error;
    } else if (!task_has_failed(*task)) {
        task->error = error;
        task->step = Step::Draining;
    }
}

static void release_model(Task* task) {
    BatchRun* batch = task->batch;
    stage_close(&task->stage);
    vt_model_release(batch->session->context, std::exchange(task->model, {}));
    batch->models--;
    batch->model_memory -= task->memory;
    batch->has_lone_model = false;
    if (batch->current == task) batch->current = nullptr;
    task->step = Step::Waiting;
}

static void finish(Task* task) {
    BatchRun* batch = task->batch;
    task->step = Step::Done;
    if (task->start_ns) task->times.total_ms = clock_ms_since(task->start_ns);
    batch->progress.finished++;
    batch->progress.spared += 1 - task->share_done;
    for (u32 shot = 0; task_has_failed(*task) && shot < plan_sheet_shots(*batch->plan); shot++)
        task_fill_sheet(*task, shot, nullptr);
}

// ---- Loading

static bool has_room(const BatchRun& batch, const Task& task) {
    return batch.models == 0 || (batch.models < batch.max_models && !batch.has_lone_model && !task.goes_alone &&
                                 batch.model_memory + task.memory <= batch.model_budget);
}

static void start_loading(Task* task) {
    BatchRun* batch = task->batch;
    const BatchPlan& plan = *batch->plan;
    batch->models++;
    batch->model_memory += task->memory;
    batch->has_lone_model = task->goes_alone;
    task->step = Step::Loading;
    task->next_shot = 0;
    task->start_ns = clock_now_ns();
    // A batch would only push the models that someone works with out of the cache.
    const vt_cache_use cache = plan.inputs.count > 1 ? VT_CACHE_READ_ONLY : VT_CACHE_READ_WRITE;
    if (Error error; !session_load(*batch->session, plan.inputs[task->input].path, cache, &task->model, &error))
        fail_task(task, error);
}

bool batch_admit(BatchRun* batch) {
    bool has_moved = false;
    for (usize i = batch->reported; i < batch->begun; i++) {
        Task* task = batch_task(*batch, i);
        if (task->step == Step::Surveying) {
            if (task->is_with_job) break;
            task->step = Step::Waiting;
            has_moved = true;
        }
        if (task->step != Step::Waiting) continue;
        if (task->memory == 0 || task_has_failed(*task))
            finish(task);
        else if (has_room(*batch, *task))
            start_loading(task);
        else
            break;
        has_moved = true;
    }
    return has_moved;
}

static bool copy_texts(Task* task, vt_list list, Slice<const char*>* texts, Error* error) {
    vt_context* context = task->batch->session->context;
    const Slice<const char*> copies =
        arena_push_slice<const char*>(&task->arena, vt_model_count(context, task->model, list));
    if (!copies.data) return fail_memory(error);
    for (u32 i = 0; i < copies.count; i++)
        if (!(copies[i] = str_copy(&task->arena, vt_model_name(context, task->model, list, i)).data))
            return fail_memory(error);
    *texts = copies;
    return true;
}

// Moves on to the next shot that lacks something, if the present one does not.
static void find_next_shot(Task* task) {
    while (task->next_shot < task->lacking.count && !task->lacking[task->next_shot]) task->next_shot++;
    if (task->next_shot == task->lacking.count) task->step = Step::Draining;
}

static bool open_model(Task* task, Error* error) {
    const BatchRun& batch = *task->batch;
    task->times.load_ms = clock_ms_since(task->start_ns);
    if (!api_call(error, vt_model_wait, batch.session->context, task->model) ||
        !copy_texts(task, VT_LIST_WARNINGS, &task->warnings, error) ||
        !copy_texts(task, VT_LIST_NOTES, &task->notes, error) ||
        !stage_open(&task->stage, *batch.session, task->model, error) ||
        !shots_make(&task->arena, *batch.plan, &task->stage, &task->shots, error))
        return false;
    const usize shots = task->shots.cameras.count;
    if (task->lacking.count != shots && !task_find_lacking(task, shots, error)) return false;
    // With nothing else to draw meanwhile, vt_render may as well wait for its own shaders.
    task->step = plan_share(*batch.plan) == 1 ? Step::Drawing : Step::Compiling;
    task->asked_ns = 0;
    find_next_shot(task);
    return true;
}

// ---- Drawing

// Poses the scene for the next shot, and describes it. `look` points to `camera`.
static bool set_up_shot(Task* task, vt_camera* camera, vt_render_desc* look, Error* error) {
    const BatchPlan& plan = *task->batch->plan;
    const ShotCamera& shot = task->shots.cameras[task->next_shot];
    *camera = shot_camera_to_draw(shot, plan.size, task->shots.space);
    *look = task->batch->session->look;
    look->camera = camera;
    if (plan.format == PictureFormat::Jpeg && look->background == VT_BACKGROUND_TRANSPARENT) {
        look->background = VT_BACKGROUND_COLOR;
        look->background_color = 0xffffff;
    }
    const u8 lacking = task->lacking[task->next_shot];
    look->planes = lacking & SHEET_BIT ? VT_PLANE_COLOR : 0;
    for (const Pass pass : PASSES)
        if (lacking & pass_bit(pass)) look->planes |= pass_plane(pass, plan_format(plan, pass));
    return stage_seek(&task->stage, shot.time, error);
}

static bool ask_for_shaders(Task* task, Error* error) {
    const BatchRun& batch = *task->batch;
    vt_camera camera;
    vt_render_desc look;
    bool is_ready = false;
    if (!set_up_shot(task, &camera, &look, error) ||
        !api_call(error, vt_render_prepare, batch.session->context, task->stage.scene, batch.target, &look, &is_ready))
        return false;
    task->asked_ns = clock_now_ns();
    if (is_ready) task->step = Step::Drawing;
    return true;
}

// It stays with one model while it can, since a frame reuses much of the last one. Else the oldest that is ready.
static Task* choose_task(BatchRun* batch) {
    if (batch->current && batch->current->step == Step::Drawing) return batch->current;
    for (usize i = batch->reported; i < batch->begun && !batch->is_device_lost; i++) {
        Task* task = batch_task(*batch, i);
        const bool is_due = task->step == Step::Compiling && clock_ms_since(task->asked_ns) >= ASK_AGAIN_MS;
        if (Error error; is_due && !ask_for_shaders(task, &error)) fail_task(task, error);
        if (task->step == Step::Drawing) return batch->current = task;
    }
    return nullptr;
}

static bool draw_shot(Task* task, Delivery* delivery, Error* error) {
    BatchRun* batch = task->batch;
    vt_context* context = batch->session->context;
    vt_camera camera;
    vt_render_desc look;
    const u64 start = clock_now_ns();
    if (!set_up_shot(task, &camera, &look, error) ||
        !api_call(error, vt_render, context, task->stage.scene, batch->target, &look) ||
        !api_call(error, vt_capture_start, context, batch->target, &delivery->capture))
        return false;
    task->times.draw_ms += clock_ms_since(start);
    delivery->task = task;
    delivery->shot = task->next_shot++;
    delivery->lacking = task->lacking[delivery->shot];
    delivery->is_copied = false;
    delivery->serial = batch->shots_drawn++;
    task->pictures_under_way++;
    find_next_shot(task);
    return true;
}

bool batch_draw(BatchRun* batch) {
    Delivery* vacant = nullptr;
    u32 on_gpu = 0;
    for (Delivery& delivery : batch->deliveries) {
        if (!delivery.task && !vacant) vacant = &delivery;
        on_gpu += delivery.task && !delivery.is_copied;
    }
    Task* task = vacant && on_gpu < MAX_ON_GPU ? choose_task(batch) : nullptr;
    if (Error error; task && !draw_shot(task, vacant, &error)) fail_task(task, error);
    return task != nullptr;
}

// ---- Writing

static void vacate(Delivery* delivery) {
    Task* task = std::exchange(delivery->task, nullptr);
    vt_capture_release(task->batch->session->context, delivery->capture);
    task->pictures_under_way--;
}

static void hand_over(Delivery* delivery) {
    Task* task = delivery->task;
    BatchRun* batch = task->batch;
    delivery->pixels = {sizeof delivery->pixels};
    if (Error error;
        !api_call(&error, vt_capture_wait, batch->session->context, delivery->capture, &delivery->pixels)) {
        vacate(delivery);
        return fail_task(task, error);
    }
    delivery->is_copied = delivery->is_with_job = true;
    pool_submit(batch->pool, Priority::High, delivery_write, delivery, &batch->writes);
}

static void take_back(Delivery* delivery) {
    Task* task = delivery->task;
    Progress& progress = task->batch->progress;
    u8& lacking = task->lacking[delivery->shot];
    task->files_written += count_bits(lacking & ~delivery->lacking & ~SHEET_BIT);
    task->times.write_ms += delivery->write_ms;
    lacking = delivery->lacking;
    vacate(delivery);
    if (lacking) return fail_task(task, delivery->error);
    const f64 share = 1 / f64(task->batch->plan->passes ? task->lacking.count : plan_sheet_shots(*task->batch->plan));
    task->share_done += share;
    progress.worked += share;
    progress.pictures++;
}

static Delivery* oldest_on_gpu(const BatchRun& batch) {
    Delivery* oldest = nullptr;
    for (Delivery& delivery : batch.deliveries)
        if (delivery.task && !delivery.is_copied && (!oldest || delivery.serial < oldest->serial)) oldest = &delivery;
    return oldest;
}

bool batch_deliver(BatchRun* batch) {
    bool has_moved = false;
    for (Delivery* oldest; (oldest = oldest_on_gpu(*batch)); has_moved = true) {
        if (vt_capture_state(batch->session->context, oldest->capture) == VT_STATE_LOADING) break;
        hand_over(oldest);
    }
    for (Delivery& delivery : batch->deliveries) {
        if (!delivery.task || !delivery.is_copied || delivery.is_with_job) continue;
        take_back(&delivery);
        has_moved = true;
    }
    return has_moved;
}

bool batch_wait_for_gpu(BatchRun* batch) {
    Delivery* oldest = oldest_on_gpu(*batch);
    if (oldest) hand_over(oldest);
    return oldest != nullptr;
}

// ---- A task's way

static void wind_up(Task* task) {
    BatchRun* batch = task->batch;
    release_model(task);
    if (task->error.code == ErrorCode::OutOfMemory && !task->goes_alone && plan_share(*batch->plan) > 1) {
        // The memory may have gone to its neighbours.
        task->error.code = ErrorCode::None;
        task->goes_alone = true;
    } else if (task->lacks_cameras && !task_has_failed(*task)) {
        task->step = Step::Saving;
        task->is_with_job = true;
        pool_submit(batch->pool, Priority::High, task_save_cameras, task, &batch->writes);
    } else {
        finish(task);
    }
}

static bool has_every_picture(const Task& task) {
    for (const u8 lacking : task.lacking)
        if (lacking) return false;
    return true;
}

static void advance(Task* task) {
    const BatchRun& batch = *task->batch;
    if (task->step == Step::Loading && vt_model_state(batch.session->context, task->model) != VT_STATE_LOADING) {
        Error error;
        if (!open_model(task, &error) || (task->step == Step::Compiling && !ask_for_shaders(task, &error)))
            fail_task(task, error);
    } else if (task->step == Step::Draining && task->pictures_under_way == 0) {
        if (task_has_failed(*task) || has_every_picture(*task)) wind_up(task);
    } else if (task->step == Step::Saving && !task->is_with_job) {
        finish(task);
    }
}

bool batch_advance(BatchRun* batch) {
    bool has_moved = false;
    for (usize i = batch->reported; i < batch->begun && !batch->is_device_lost; i++) {
        Task* task = batch_task(*batch, i);
        const Step before = task->step;
        advance(task);
        has_moved |= task->step != before;
    }
    return has_moved;
}

void batch_let_go(BatchRun* batch) {
    pool_wait(batch->pool, &batch->writes, Priority::High);
    for (Delivery& delivery : batch->deliveries)
        if (delivery.task) (delivery.is_copied ? take_back : vacate)(&delivery);
    for (usize i = batch->reported; i < batch->begun; i++) {
        Task* task = batch_task(*batch, i);
        if (task->step == Step::Draining) advance(task);
        pool_wait(batch->pool, &batch->writes, Priority::High);
        if (task->step == Step::Saving) finish(task);
        if (!holds_model(*task)) continue;
        release_model(task);
        if (batch->is_device_lost && std::exchange(task->goes_alone, true)) {
            fail(&task->error, ErrorCode::Unsupported, "the GPU was lost while it had this file alone");
            finish(task);
        }
    }
}

} // namespace vt
