"""The `expert` command.

Every command is declared at start-up, so each imports what it works with only when it runs.
"""

import os
import sys
from typing import Any

import click

from ...knowledge.errors import ExpertError
from .. import terminal
from . import cases, consultation, evaluation, journal, networks, sources

HELP_COLUMNS = 100  # a longer line is hard to read

COMMANDS = (  # in the order of the help
    consultation.consult,
    consultation.decide,
    consultation.explain,
    consultation.serve,
    sources.new,
    sources.check,
    networks.train,
    networks.show,
    networks.rules,
    sources.convert,
    sources.schema,
    evaluation.evaluate,
    evaluation.report,
    evaluation.tune,
    evaluation.diff,
    journal.journal,
    cases.cases,
)

# To parse the sources for these would make the help several times slower. A test keeps them equal to the sources' own.
BUNDLED_TITLES = {
    "anaesthesia": "Planning an anaesthetic",
    "animals": "Which animal is it?",
    "city-medical": "Medical service capacity of a city",
    "delta-neuron": "One neuron, taught by the delta rule",
    "low-carbon": "Low-carbon rating of an aluminium smelter",
    "machine-failure": "When will the machine next fail?",
    "pumps": "Troubleshooting a centrifugal pump",
    "soybean": "Soybean disease adviser",
    "wine": "A wine for the meal",
    "xor": "Exclusive or",
}


class _Program(click.Group):
    """Turns each error that a user can cause into a message and exit code 1."""

    def main(self, *arguments: Any, **settings: Any) -> Any:
        terminal.fill_closed_streams()
        return super().main(*arguments, **settings)

    def list_commands(self, context: click.Context) -> list[str]:
        return list(self.commands)

    def format_epilog(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Bundled knowledge bases"):
            formatter.write_dl(list(BUNDLED_TITLES.items()))

    def invoke(self, context: click.Context) -> Any:
        try:
            result = super().invoke(context)
            sys.stdout.flush()
            return result
        except ExpertError as error:
            has_places = hasattr(error, "faults")  # each fault in a source starts with its file and line
            terminal.say(str(error) if has_places else f"error: {error}", err=True)
        except MemoryError:
            terminal.say("error: this needs more memory than there is", err=True)
        except OSError as error:
            if not isinstance(error, BrokenPipeError):
                terminal.say(f"error: {error}", err=True)
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would try to flush it again
        context.exit(1)


@click.group(
    cls=_Program,
    commands=COMMANDS,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": HELP_COLUMNS},
)
@click.version_option(package_name="expert")
@click.pass_context
def main(context: click.Context) -> None:
    """A neural expert-system shell. KB is a .yaml, .kb or .kbz file, or a bundled name. Try: expert consult soybean"""
    terminal.prepare()
    if context.invoked_subcommand is None:
        click.echo(context.get_help())
