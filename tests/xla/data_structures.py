"""More loops for jit_bench.py, as `--programs`: data structures that are updated in place."""

import jax
import jax.numpy as jnp
from jax import lax
from jit_programs import STEPS, N, on


def exchange(x, i, j):
    return x.at[i].set(x[j]).at[j].set(x[i])


def heap_push(heap):
    def push(n, heap):
        def rise(state):
            heap, i = state
            return exchange(heap, i, (i - 1) // 2), (i - 1) // 2

        def is_less(state):
            heap, i = state
            return (i > 0) & (heap[i] < heap[(i - 1) // 2])

        return lax.while_loop(is_less, rise, (heap, n))[0]

    return lax.fori_loop(1, STEPS, push, heap)


def heap_pop(heap):
    def pop(k, state):
        heap, total = state
        n, top = len(heap) - 1 - k, heap[0]

        def sink(state):
            heap, i, _ = state
            child = jnp.where(heap[2 * i + 1] < heap[2 * i + 2], 2 * i + 1, 2 * i + 2)
            moves = (child < n) & (heap[child] < heap[i])
            return lax.cond(moves, exchange, lambda x, *_: x, heap, i, child), child, moves

        heap = lax.while_loop(lambda s: s[2], sink, (heap.at[0].set(heap[n]), 0, True))[0]
        return heap, total + top

    return lax.fori_loop(0, STEPS, pop, (heap, 0.0))


def union_find(x):
    def find(parent, i):
        def halve(state):
            parent, i = state
            return parent.at[i].set(parent[parent[i]]), parent[i]

        return lax.while_loop(lambda s: s[0][s[1]] != s[1], halve, (parent, i))

    def union(k, state):
        parent, size = state
        parent, a = find(parent, k * 31 % 97)
        parent, b = find(parent, k * 17 % 89)
        a, b = jnp.where(size[a] < size[b], a, b), jnp.where(size[a] < size[b], b, a)

        def link():
            return (parent.at[a].set(b), size.at[b].add(size[a]))

        return lax.cond(a != b, link, lambda: (parent, size))

    return lax.fori_loop(0, STEPS, union, (jnp.arange(len(x)), jnp.abs(x)))


def row_swaps(a):
    return lax.fori_loop(0, STEPS, lambda k, a: exchange(a, k, jnp.argmax(a[:, k])), a)


def row_swaps_by_scatter(a):
    def step(k, a):
        rows = jnp.stack([k, jnp.argmax(a[k]) + k])
        return a.at[rows].set(a[rows[::-1]])

    return lax.fori_loop(0, STEPS, step, a)


def column_swaps(a):
    def step(k, a):
        j = k * 37 % a.shape[1]
        return a.at[:, k].set(a[:, j]).at[:, j].set(a[:, k])

    return lax.fori_loop(0, STEPS, step, a)


def counted_table(table):
    def step(table, i):
        slots = (i * 131 + jnp.arange(4) * 977) % len(table)
        return table.at[slots].add(1.0).at[slots + 1].max(table[slots]), table[slots].sum()

    return lax.scan(step, table, jnp.arange(STEPS))


def q_learning(q):
    def step(state, i):
        q, s = state
        action = jnp.argmax(q[s])
        after = (s * 5 + action + i) % len(q)
        error = 1.0 + 0.9 * q[after].max() - q[s, action]
        return (q.at[s, action].add(0.1 * error), after), error

    return lax.scan(step, (q, 0), jnp.arange(STEPS))


def bubble_passes(x):
    def compare(j, x):
        return jnp.where(x[j] > x[j + 1], exchange(x, j, j + 1), x)

    return lax.fori_loop(0, 10, lambda i, x: lax.fori_loop(0, 20 - i, compare, x), x)


def insertion_sort(x):
    def insert(i, x):
        def shift(s):
            return (s[0].at[s[1]].set(s[0][s[1] - 1]), s[1] - 1)

        y, j = lax.while_loop(lambda s: (s[1] > 0) & (s[0][s[1] - 1] > x[i]), shift, (x, i))
        return y.at[j].set(x[i])

    return lax.fori_loop(1, STEPS, insert, x)


def batched_swaps(x):
    def one(row, n):
        def step(s):
            return (s[0] + 1, exchange(s[1], s[0], s[0] * 7919 % len(row)))

        return lax.while_loop(lambda s: s[0] < n, step, (0, row))[1]

    return jax.vmap(one)(x, jnp.array([100, 200, 150, 50]))


def three_levels(x):
    def step(_, s):
        return (s[1], s[2], 0.5 * s[2] - 0.25 * s[0])

    return lax.fori_loop(0, STEPS, step, (x, x + 1, x + 2))


def double_buffer(x):
    def step(i, state):
        front, back = state
        return back.at[i].set(front[i] + front[i + 1]), front

    return lax.while_loop(
        lambda s: s[0] < STEPS + (x[0] > 0), lambda s: (s[0] + 1, step(*s)), (0, (x, x + 1))
    )


def wave(x):
    def step(_, s):
        return (s[1], 1.5 * s[1] - s[0] + 0.25 * (jnp.roll(s[1], 1) + jnp.roll(s[1], -1)))

    return lax.fori_loop(0, STEPS + 1, step, (x, x + 1))


def scanned_rows(x):
    def step(i, x):
        return lax.scan(lambda c, row: (c + row[i], row.at[i].set(c)), 0.0, x)[1]

    return lax.fori_loop(0, 50, step, x)


TABLE, LANES = (N,), (4, N // 4)
# As in jit_programs.py: how many times faster each should run. 1 asks only for no harm.
LOOPS = {
    function.__name__: (on(function, shape), factor)
    for function, shape, factor in [
        (heap_push, TABLE, 30),
        (heap_pop, TABLE, 30),
        (union_find, TABLE, 20),
        (row_swaps, (1024, 256), 5),
        (row_swaps_by_scatter, (1024, 256), 1),
        (column_swaps, (256, 1024), 5),
        (counted_table, TABLE, 10),
        (q_learning, (N // 8, 8), 10),
        (bubble_passes, TABLE, 30),
        (insertion_sort, TABLE, 30),
        (batched_swaps, LANES, 10),
        (three_levels, TABLE, 2),
        (double_buffer, TABLE, 10),
        (wave, TABLE, 1),
        (scanned_rows, (16, N // 16), 20),
    ]
}
MODELS = {}
