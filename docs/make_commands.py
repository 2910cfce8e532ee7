"""Writes docs/commands.md from the commands themselves."""

from pathlib import Path

from peritus import commands
from peritus.cli.main import parser

COMMANDS = {name.replace("_", "-"): each.summary for name, each in commands.COMMANDS.items()}
PAGE = Path(__file__).with_name("commands.md")


def options_of(app):
    """Each option's flags and help."""
    arguments = app.assemble_argument_collection(parse_docstring=True)
    shown = [argument for argument in arguments if argument.show]
    return {
        ", ".join(f"`{name}`" for name in each.names if name not in each.negatives): meaning(each)
        for each in shown
    }


def meaning(argument):
    text = " ".join((argument.parameter.help or "").split())
    choices = ", ".join(f"`{choice}`" for choice in argument.get_choices() or ())
    return f"{text} One of {choices}." if choices else text


def table(options):
    rows = [f"| {flags} | {text.replace('|', '&#124;')} |" for flags, text in options.items()]
    return "\n".join(["| Option | Meaning |", "|---|---|", *rows])


def reference():
    root = parser()
    options = {name: options_of(root[name]) for name in COMMANDS}
    # What `measures` shares with `errors`, from the option that starts each set, is told once.
    flags = list(options["measures"])
    output, reading = flags.index("`--json`"), flags.index("`--examiner`")
    sets = {"Output options": flags[output:], "File options": flags[reading:output]}
    common = {title: {flag: options["measures"][flag] for flag in names} for title, names in sets.items()}
    parts = [
        "# Commands",
        "Written by `python -m docs.make_commands`. Each command is also a Python function of the same "
        "name, with `_` for `-`. `peritus COMMAND --help` adds the defaults.",
    ]
    for name, summary in COMMANDS.items():
        taken = {title: each for title, each in common.items() if each.items() <= options[name].items()}
        own = {
            flag: text
            for flag, text in options[name].items()
            if not any(flag in each for each in taken.values())
        }
        parts += [f"## {name}", summary, table(own)]
        links = [f"[{title.lower()}](#{title.lower().replace(' ', '-')})" for title in taken]
        parts += [f"It also takes the {' and the '.join(links)}."] * bool(links)
    for title, each in common.items():
        parts += [f"## {title}", table(each)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
