"""A short soak, which under the sanitizers sets every kind of request against every other."""

from soak import soak


def test_a_short_soak(hlod):
    soak(hlod, clients=8, requests=3000, seed=0)
