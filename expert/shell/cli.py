"""The `expert` command."""

import os
import sys
from typing import Any

import click

from ..knowledge.errors import ExpertError
from ..language.bundled import bundled
from . import authoring, cases, measuring, terminal, using


class _Commands(click.Group):
    def main(self, *arguments: Any, **settings: Any) -> Any:
        terminal.fill_closed_streams()
        return super().main(*arguments, **settings)

    def list_commands(self, context: click.Context) -> list[str]:
        return list(self.commands)

    def format_epilog(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Bundled knowledge bases"):
            titles = {
                name: path.read_text("utf-8").partition("title")[2].partition("\n")[0]
                for name, path in bundled((".yaml", ".kb")).items()
            }
            formatter.write_dl([(name, title.strip(': "')) for name, title in titles.items()])

    def invoke(self, context: click.Context) -> Any:
        try:
            result = super().invoke(context)
            sys.stdout.flush()
            return result
        except ExpertError as error:
            terminal.say(str(error) if hasattr(error, "faults") else f"error: {error}", err=True)
        except MemoryError:
            terminal.say("error: this needs more memory than there is", err=True)
        except OSError as error:
            if not isinstance(error, BrokenPipeError):
                terminal.say(f"error: {error}", err=True)
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would try to flush it again
        context.exit(1)


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="expert")
@click.pass_context
def main(context: click.Context) -> None:
    """A neural expert-system shell. KB is a .yaml, .kb or .kbz file, or a bundled name. Try: expert consult soybean"""
    terminal.prepare()
    if context.invoked_subcommand is None:
        click.echo(context.get_help())


for command in (*using.COMMANDS, *authoring.COMMANDS, *measuring.COMMANDS, cases.cases):
    main.add_command(command)
