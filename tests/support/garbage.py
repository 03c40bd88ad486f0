"""Left alone, Python's garbage collector takes a tenth of a run, mostly to walk imported code."""

import gc


def pytest_collection():
    gc.disable()


def pytest_collection_finish():
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()


def pytest_unconfigure():
    gc.freeze()  # Or the interpreter would walk everything once more as it exits.
