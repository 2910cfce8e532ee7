"""The `peritus` command. Each command's module is imported only when that command is asked for."""

import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from peritus.problems import InputError
from peritus.version import __version__

COMMANDS = {
    "measures": "Performance by examiner, item and group, and the contrasts.",
}

app = App(
    name="peritus",
    help="Measure how good experts are, and how sure that measurement is. Start with: peritus demo",
    version=__version__,
    help_format="plaintext",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)
for position, (name, summary) in enumerate(COMMANDS.items()):
    function = name.replace("-", "_")
    app.command(f"peritus.cli.commands.{function}:{function}", name=name, help=summary, sort_key=position)


def run(arguments: Sequence[str] | None = None) -> int:
    """Run one command and give its exit status: 2 for a fault in the input, 130 if interrupted."""
    try:
        app(arguments, exit_on_error=False)
    except CycloptsError:
        return 2
    except (InputError, OSError) as error:
        print(f"peritus: {error}", file=sys.stderr)
        return 2
    return 0


def main() -> None:
    sys.exit(run())
