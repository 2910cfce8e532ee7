"""Each kind of study has its own view."""

from peritus.commands import module_of
from peritus.render.view import View
from peritus.result import Result


def view(result: Result) -> View:
    assert result.scale is not None
    shown: View = module_of("pool", f"{result.scale.kind}.view").view(result)
    return shown
