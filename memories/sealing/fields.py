"""Attributes that read and write plaintext while their column holds only ciphertext.

    sealed_text = models.BinaryField()
    text = SealedText()

A value is sealed as it is set and opened as it is read, with the model's `data_key`. No queryset
can reach the plaintext, so neither can `update()`, `dumpdata` or a logged query.
"""

import json
from functools import cached_property, lru_cache
from typing import Any, Generic, Self, TypeVar, overload

import numpy as np
from django.db.models import Model
from numpy.typing import NDArray

from memories.sealing.cipher import DataKey

T = TypeVar("T")


# It is a property because Django's constructors accept those as keywords.
class Sealed(property, Generic[T]):
    def __set_name__(self, model: type[Model], name: str) -> None:
        self.model = model
        self.name = name
        self.column = f"sealed_{name}"

    @overload  # type: ignore[override]
    def __get__(self, row: None, model: type) -> Self: ...
    @overload
    def __get__(self, row: Model, model: type) -> T: ...
    def __get__(self, row: Any, model: type) -> Self | T:
        if row is None:
            return self
        return self.open(row.data_key, row.pk, getattr(row, self.column))

    def __set__(self, row: Any, value: T) -> None:
        setattr(row, self.column, self.seal(row.data_key, row.pk, value))

    def seal(self, key: DataKey, pk: object, value: T) -> bytes:
        return key.seal(self.encode(value), place=self.place(_spelled(pk)))

    def open(self, key: DataKey, pk: object, sealed: bytes | memoryview) -> T:
        """Open a column fetched with `values_list()`, where a model instance costs too much."""
        return self.decode(key.open(sealed, place=self.place(_spelled(pk))))

    def encode(self, value: T) -> bytes:
        raise NotImplementedError

    def decode(self, plain: bytes) -> T:
        raise NotImplementedError

    def place(self, pk: str) -> str:
        # Part of the stored format: renaming a model or an attribute means sealing it anew.
        return f"{self._label}:{pk}:{self.name}"

    @cached_property
    def _label(self) -> str:
        return self.model._meta.label_lower


# A row's fields are opened one after another, and spelling its id costs more than opening one.
_spelled = lru_cache(maxsize=64)(str)


class SealedText(Sealed[str]):
    def encode(self, value: str) -> bytes:
        return value.encode()

    def decode(self, plain: bytes) -> str:
        return plain.decode()


class SealedSetting(SealedText):
    """Text on a row that holds its own key. It is empty until set, and once the key is gone."""

    def __get__(self, row: Any, model: type) -> Any:  # type: ignore[override]
        return "" if row is not None and not row.master_id else super().__get__(row, model)

    def __set__(self, row: Any, value: str) -> None:
        if value and not row.master_id:
            row.make_key()
            for setting in sealed_attributes(self.model):
                setattr(row, setting.name, "")
        if row.master_id:
            super().__set__(row, value)


class SealedJSON(Sealed[Any]):
    def encode(self, value: Any) -> bytes:
        return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()

    def decode(self, plain: bytes) -> Any:
        return json.loads(plain.decode())


class SealedVector(Sealed[NDArray[np.float32]]):
    """Stored at half precision, which halves its size and is finer than the model's own noise."""

    def encode(self, value: NDArray[np.float32]) -> bytes:
        return value.astype("<f2").tobytes()

    def decode(self, plain: bytes) -> NDArray[np.float32]:
        return np.frombuffer(plain, dtype="<f2").astype(np.float32)


def sealed_attributes(model: type[Model]) -> list[Sealed[Any]]:
    return [value for value in vars(model).values() if isinstance(value, Sealed)]
