"""The one English stemmer. Stored digests depend on its output."""

import threading

import Stemmer  # type: ignore[import-not-found]

_per_thread = threading.local()  # A stemmer must not be shared between threads.


def stem(word: str) -> str:
    """Anything but letters, such as a host or a version, stays as it is."""
    if not hasattr(_per_thread, "stemmer"):
        _per_thread.stemmer = Stemmer.Stemmer("english", maxCacheSize=0)
    return _per_thread.stemmer.stemWord(word) if word.isalpha() else word
