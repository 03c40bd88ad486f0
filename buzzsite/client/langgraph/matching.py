"""LangGraph's conditions on values and on namespaces."""

import operator
from typing import Any

from langgraph.store.base import MatchCondition

from buzzsite.client import Invalid

EQUALITIES = {"$eq": operator.eq, "$ne": operator.ne}
ORDERS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def meets(value: Any, wanted: Any) -> bool:
    if not isinstance(wanted, dict):
        return value == (list(wanted) if isinstance(wanted, tuple) else wanted)
    return all(
        _compare(value, name, operand)
        if name.startswith("$")
        else isinstance(value, dict) and meets(value.get(name), operand)
        for name, operand in wanted.items()
    )


def is_within(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    length = len(condition.path)
    start = 0 if condition.match_type == "prefix" else len(namespace) - length
    labels = zip(condition.path, namespace[start:], strict=False)
    return len(namespace) >= length and all(wanted in ("*", label) for wanted, label in labels)


def _compare(value: Any, name: str, operand: Any) -> bool:
    if name in EQUALITIES:
        return EQUALITIES[name](value, operand)
    if name not in ORDERS:
        raise Invalid(f"{name} is not one of {', '.join(EQUALITIES | ORDERS)}.", field="filter")
    try:
        return ORDERS[name](value, operand)
    except TypeError:  # The item lacks the field, or holds another kind of thing in it.
        return False
