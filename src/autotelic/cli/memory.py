"""The `memory` commands."""

import typer

app = typer.Typer(help="Ask a memory run.", no_args_is_help=True, rich_markup_mode=None)
