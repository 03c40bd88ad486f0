"""Left alone, Python's garbage collector takes a tenth of a run, mostly to walk imported code."""

import gc


def pytest_collection():
    gc.disable()


def pytest_collection_finish():
    gc.freeze()
    gc.set_threshold(3000)  # Much higher, and the garbage no longer fits the processor's cache.
    gc.enable()


def pytest_unconfigure():
    gc.freeze()  # Or the interpreter would walk everything once more as it exits.
