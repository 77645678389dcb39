#include "jobs/queue.h"

namespace vt {

bool job_queue_init(JobQueue* queue, Arena* arena, u32 capacity) {
    VT_ASSERT(capacity > 1 && is_power_of_two(capacity));
    queue->cells = arena_push<JobQueue::Cell>(arena, capacity);
    queue->capacity = capacity;
    return queue->cells != nullptr;
}

void job_queue_free(JobQueue* queue) { array_free(&queue->spill); }

static JobQueue::Cell* cell_at(const JobQueue* queue, u64 cursor) {
    return &queue->cells[cursor & (queue->capacity - 1)];
}
static u64 lap_start(const JobQueue* queue, u64 cursor) { return cursor & ~(queue->capacity - 1); }

static bool push_to_cells(JobQueue* queue, const Job& job) {
    for (u64 cursor = queue->pushed.load(std::memory_order_relaxed);;) {
        JobQueue::Cell* cell = cell_at(queue, cursor);
        const u64 free_turn = lap_start(queue, cursor);
        if (cell->turn.load(std::memory_order_acquire) < free_turn) return false;
        if (queue->pushed.compare_exchange_weak(cursor, cursor + 1)) {
            cell->job = job;
            cell->turn.store(free_turn + 1);
            return true;
        }
    }
}

static bool pop_from_cells(JobQueue* queue, Job* job) {
    for (u64 cursor = queue->popped.load();;) {
        JobQueue::Cell* cell = cell_at(queue, cursor);
        if (cell->turn.load() <= lap_start(queue, cursor)) return false;
        if (queue->popped.compare_exchange_weak(cursor, cursor + 1)) {
            *job = cell->job;
            cell->turn.store(lap_start(queue, cursor) + queue->capacity, std::memory_order_release);
            return true;
        }
    }
}

bool job_queue_push(JobQueue* queue, const Job& job) {
    // While any job is spilled, later ones line up behind it.
    if (queue->spilled.load() == 0 && push_to_cells(queue, job)) return true;
    ScopedLock lock(&queue->spill_mutex);
    if (!array_push(&queue->spill, job)) return false;
    queue->spilled++;
    return true;
}

// Moves spilled jobs into the ring, as many as fit, so that the lock is taken once for a ringful.
static void refill_cells(JobQueue* queue) {
    ScopedLock lock(&queue->spill_mutex);
    Array<Job>* spill = &queue->spill;
    usize waiting = queue->spilled.load();
    while (waiting > 0 && push_to_cells(queue, (*spill)[spill->count - waiting])) waiting--;
    if (waiting < spill->count / 2 + spill->count % 2) {
        memmove(spill->data, spill->end() - waiting, waiting * sizeof(Job));
        spill->count = waiting;
    }
    queue->spilled = waiting;
}

bool job_queue_pop(JobQueue* queue, Job* job) {
    if (pop_from_cells(queue, job)) return true;
    if (queue->spilled.load() == 0) return false;
    refill_cells(queue);
    return pop_from_cells(queue, job);
}

bool job_queue_has_work(const JobQueue* queue) {
    // In this order, because jobs move from the spill to the cells.
    if (queue->spilled.load() != 0) return true;
    const u64 cursor = queue->popped.load();
    return cell_at(queue, cursor)->turn.load() > lap_start(queue, cursor);
}

} // namespace vt
