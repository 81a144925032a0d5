#include "kernels/forces.h"
#include "kernels/simd.h"

typedef struct batch {
    float x[FORCE_BATCH], y[FORCE_BATCH];
    float force_x[FORCE_BATCH], force_y[FORCE_BATCH];
    float stiffness[FORCE_BATCH];
} batch;

INLINE float sum_four(four_floats values)
{
    return (values[0] + values[2]) + (values[1] + values[3]);
}

INLINE four_floats load_two(const planar *first, const planar *second)
{
    double halves[2];
    memcpy(&halves[0], first, sizeof *first);
    memcpy(&halves[1], second, sizeof *second);
    return (four_floats)(two_doubles){halves[0], halves[1]};
}

INLINE void attract(const force_step *step, int64_t vertex, batch *all, int64_t slot)
{
    const planar *place = step->place;
    const planar own = place[vertex];
    four_floats force_x = {0};
    four_floats force_y = {0};
    four_floats total = {0};
    for (int64_t e = step->start[vertex]; e < step->start[vertex + 1]; e += SPRING_GROUP) {
        const int32_t *near = step->neighbor + e;
        four_floats low = load_two(place + near[0], place + near[1]);
        four_floats high = load_two(place + near[2], place + near[3]);
        four_floats dx = (four_floats){low[0], low[2], high[0], high[2]} - own.x;
        four_floats dy = (four_floats){low[1], low[3], high[1], high[3]} - own.y;
        four_floats pull;
        memcpy(&pull, step->stiffness + e, sizeof pull);
        pull /= 1 + dx * dx + dy * dy;
        force_x += pull * dx;
        force_y += pull * dy;
        total += pull;
    }
    all->x[slot] = own.x;
    all->y[slot] = own.y;
    all->force_x[slot] = sum_four(force_x);
    all->force_y[slot] = sum_four(force_y);
    all->stiffness[slot] = sum_four(total);
}

INLINE void repel(const planar *repellers, float repulsion, batch *all, int64_t slot)
{
    const floats x = load_floats(all->x + slot);
    const floats y = load_floats(all->y + slot);
    floats force_x = {0};
    floats force_y = {0};
    for (int i = 0; i < REPELLERS; i++) {
        floats dx = x - repellers[i].x;
        floats dy = y - repellers[i].y;
        floats nearness = 1 / (1 + dx * dx + dy * dy);
        force_x += nearness * nearness * dx;
        force_y += nearness * nearness * dy;
    }
    store_floats(all->force_x + slot, load_floats(all->force_x + slot) + repulsion * force_x);
    store_floats(all->force_y + slot, load_floats(all->force_y + slot) + repulsion * force_y);
}

static void move_batch(const force_step *step, int64_t first, int64_t count,
                       const planar repellers[REPELLERS])
{
    batch all = {0};
    for (int64_t slot = 0; slot < count; slot++)
        attract(step, first + slot, &all, slot);
    for (int64_t slot = 0; slot < count; slot += FLOAT_LANES)
        repel(repellers, step->repulsion, &all, slot);

    planar *restrict velocity = step->velocity + first;
    planar *restrict next_place = step->next_place + first;
    const force_step own = *step;
    for (int64_t slot = 0; slot < count; slot++) {
        float length = own.rate / (all.stiffness[slot] + own.least_stiffness);
        planar move = {own.momentum * velocity[slot].x + length * all.force_x[slot],
                       own.momentum * velocity[slot].y + length * all.force_y[slot]};
        velocity[slot] = move;
        next_place[slot] = (planar){all.x[slot] + move.x, all.y[slot] + move.y};
    }
}

KERNEL_TABLE(force_kernels) = {move_batch};
