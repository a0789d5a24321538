"""JAX programs for jit_bench.py and make_dumps.py.

Each entry makes a jitted function and its arguments.
"""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import lax

N, STEPS = 1 << 18, 200


def normal(*shape):
    return jnp.asarray(np.random.default_rng(0).normal(size=shape), jnp.float32)


def swap(x):
    def step(i, x):
        j = i * 7919 % N
        return x.at[i].set(x[j]).at[j].set(x[i])

    return lax.fori_loop(0, STEPS, step, x)


def idle_branch(x):
    return lax.fori_loop(
        0, STEPS, lambda i, x: lax.cond(x[i] <= 0, lambda x: x, lambda x: x.at[i].set(0.0), x), x
    )


def three_branches(x):
    branches = [lambda i, x: x, lambda i, x: x.at[i].add(1.0), lambda i, x: x.at[i].set(x[i + 1])]
    return lax.fori_loop(0, STEPS, lambda i, x: lax.switch(i % 3, branches, i, x), x)


def ring_buffer(x):
    def step(state, i):
        ring, level = state
        return (ring.at[i].set(level), level * 0.5 + ring[i]), ring[i]

    return lax.scan(step, (x, jnp.float32(1)), jnp.arange(STEPS))


def crossed_tables(x):
    return lax.fori_loop(
        0, STEPS, lambda i, t: (t[0].at[i].add(t[1][i]), t[1].at[i].add(t[0][i])), (x, x * 2)
    )


def stack_machine(x):
    def step(_, state):
        stack, top = state
        a = stack[top]
        return lax.cond(
            a > 0,
            lambda: stack.at[top + 1].set(a - 1),
            lambda: stack.at[top].set(a + stack[top + 2]),
        ), top + 1

    return lax.fori_loop(0, STEPS, step, (x, 0))


def masked_update(x):
    return lax.fori_loop(
        1, STEPS, lambda i, x: jnp.where(x[i] > 0, x.at[i].set(jnp.sin(x[i - 1])), x), x
    )


def batched_while(x):
    def one(row, n):
        return lax.while_loop(
            lambda s: s[0] < n, lambda s: (s[0] + 1, s[1].at[s[0]].set(1.0)), (0, row)
        )[1]

    return jax.vmap(one)(x, jnp.array([100, 200, 150, 50]))


def pivots(x):
    """A loop of JAX's own."""
    return lax.linalg.lu_pivots_to_permutation(jnp.argsort(x).astype(jnp.int32), len(x))


def windowed_cache(cache):
    def step(state, i):
        cache, h = state
        cache = lax.dynamic_update_slice(cache, h[None], (i, 0))
        h = jnp.tanh(jax.nn.softmax(cache[:256] @ h) @ cache[:256])
        return (cache, h), h[0]

    return lax.scan(step, (cache, jnp.ones(64)), jnp.arange(STEPS))


def attend(q, keys):
    return jnp.einsum(
        "bht,bhtd->bhd", jax.nn.softmax(jnp.einsum("bhd,bhtd->bht", q, keys)), keys
    ).reshape(len(q), -1)


def decode(cache, w, x):
    """Each layer attends to its cache, and then writes to it."""

    def step(i, state):
        cache, x = state
        for layer in range(len(w)):
            q = jnp.tanh(x @ w[layer]).reshape(len(x), 4, 64)
            x = x + attend(q, cache[layer])
            cache = lax.dynamic_update_slice(cache, q[None, :, :, None], (layer, 0, 0, i, 0))
        return cache, x

    return lax.fori_loop(0, 16, step, (cache, x))


def decode_scanned(cache, w, x):
    """The cache goes through the inputs and outputs of a scan over the layers."""

    def step(i, state):
        def layer(x, parts):
            q = jnp.tanh(x @ parts[1]).reshape(len(x), 4, 64)
            keys = lax.dynamic_update_slice(parts[0], q[:, :, None], (0, 0, i, 0))
            return x + attend(q, keys), keys

        return lax.scan(layer, state[1], (state[0], w))[::-1]

    return lax.fori_loop(0, 16, step, (cache, x))


def leapfrog(x):
    return lax.fori_loop(0, STEPS, lambda _, s: (s[1], s[1] - 0.5 * s[0]), (x, x + 1))


def replay(buffer):
    def step(state, i):
        buffer, w = state
        w = w + buffer[(i * 31 + jnp.arange(8) * 17) % len(buffer)].mean(0)
        return (buffer.at[i].set(jnp.tanh(w)), w), w.sum()

    return lax.scan(step, (buffer, jnp.zeros(64)), jnp.arange(STEPS))


def kept_original(x):
    """The copy here is needed."""
    return x, lax.fori_loop(0, STEPS, lambda i, y: y.at[i].set(x[STEPS - i]), x)


class Block(nn.Module):
    @nn.compact
    def __call__(self, x, _=None):
        b, t, d = x.shape
        h = nn.LayerNorm()(x)
        q, k, v = (nn.Dense(d, use_bias=False, name=n)(h).reshape(b, t, 8, -1) for n in "qkv")
        scores = jnp.where(
            jnp.tril(jnp.ones((t, t), bool)), jnp.einsum("bthd,bshd->bhts", q, k), -1e9
        )
        weights = jax.nn.softmax(scores)
        x = x + nn.Dense(d, name="out")(jnp.einsum("bhts,bshd->bthd", weights, v).reshape(x.shape))
        return x + nn.Dense(d, name="down")(
            nn.gelu(nn.Dense(4 * d, name="up")(nn.LayerNorm()(x)))
        ), None


class Model(nn.Module):
    layers: int = 6
    remat: bool = False
    scan: bool = False

    @nn.compact
    def __call__(self, tokens):
        x, block = nn.Embed(512, 64)(tokens), nn.remat(Block) if self.remat else Block
        if self.scan:
            x, _ = nn.scan(
                block, variable_axes={"params": 0}, split_rngs={"params": True}, length=self.layers
            )(name="layers")(x, None)
        else:
            for n in range(self.layers):
                x, _ = block(name=f"layer{n}")(x)
        return nn.Dense(512, name="head")(nn.LayerNorm()(x))


class ResidualNet(nn.Module):
    @nn.compact
    def __call__(self, images):
        x = nn.Conv(16, (3, 3))(images)
        for width in (16, 32, 64):
            skip = nn.Conv(width, (1, 1), strides=2)(x)
            x = nn.relu(nn.GroupNorm(4)(nn.Conv(width, (3, 3))(x)))
            x = nn.relu(skip + nn.GroupNorm(4)(nn.Conv(width, (3, 3), strides=2)(x)))
        return nn.Dense(10)(x.mean((1, 2)))


class RecurrentNet(nn.Module):
    @nn.compact
    def __call__(self, tokens):
        x = nn.Embed(256, 64)(tokens)
        x = nn.RNN(nn.OptimizedLSTMCell(64))(x)
        x = nn.RNN(nn.GRUCell(64))(x)
        return nn.Dense(256)(x)


def next_tokens(tokens):
    return jnp.roll(tokens, -1, 1)


def training_of(model, inputs, labels_of):
    optimizer = optax.sgd(0.01, momentum=0.9)
    shapes = jax.eval_shape(model.init, jax.random.key(0), inputs)
    weights = jax.tree.map(lambda w: normal(*w.shape) * 0.1, shapes)

    def loss(weights, inputs):
        logits = model.apply(weights, inputs)
        return optax.softmax_cross_entropy_with_integer_labels(logits, labels_of(inputs)).mean()

    def train_step(weights, state, inputs):
        updates, state = optimizer.update(jax.grad(loss)(weights, inputs), state)
        return optax.apply_updates(weights, updates), state

    return jax.jit(train_step), weights, optimizer.init(weights), inputs


def training(batch=2, **options):
    tokens = jnp.arange(batch * 128).reshape(batch, 128) * 7 % 512
    return training_of(Model(**options), tokens, next_tokens)


def convolutional_training():
    return training_of(ResidualNet(), normal(8, 32, 32, 3), lambda images: np.arange(len(images)))


def recurrent_training():
    return training_of(RecurrentNet(), jnp.arange(8 * 48).reshape(8, 48) * 7 % 256, next_tokens)


def on(function, *shapes):
    return lambda: (jax.jit(function), *(normal(*shape) for shape in shapes))


DECODE = (4, 2, 4, 1024, 64), (4, 256, 256), (2, 256)
# How many times faster than plain XLA each should run after copy-elision. 1 asks only for no harm.
LOOPS = {
    "swap": (on(swap, (N,)), 30),
    "idle_branch": (on(idle_branch, (N,)), 30),
    "three_branches": (on(three_branches, (N,)), 30),
    "ring_buffer": (on(ring_buffer, (N,)), 30),
    "crossed_tables": (on(crossed_tables, (N,)), 20),
    "stack_machine": (on(stack_machine, (N,)), 30),
    "masked_update": (on(masked_update, (N,)), 1),
    "batched_while": (on(batched_while, (4, N // 4)), 10),
    "pivots": (on(pivots, (8192,)), 4),
    "windowed_cache": (on(windowed_cache, (4096, 64)), 8),
    "decode": (on(decode, *DECODE), 3),
    "decode_scanned": (on(decode_scanned, *DECODE), 1.5),
    "leapfrog": (on(leapfrog, (N,)), 1.5),
    "replay": (on(replay, (4096, 64)), 1),
    "kept_original": (on(kept_original, (N,)), 1),
}
MODELS = {
    "train": training,
    "train_remat": lambda: training(remat=True),
    "train_scan": lambda: training(scan=True),
    "train_scan_remat": lambda: training(scan=True, remat=True),
    "train_convolutional": convolutional_training,
    "train_recurrent": recurrent_training,
}
