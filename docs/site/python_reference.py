"""Corrects what mkdocstrings reads from the Python package's source."""

from typing import Any

import griffe


class StepsGiveChains(griffe.Extension):
    """A step is written as a function that gives C++, and its decorator makes a `Chain` of that."""

    def on_function_instance(self, *, func: griffe.Function, **_: Any) -> None:
        if any(str(decorator.value) == "step" for decorator in func.decorators):
            func.returns = "Chain"
