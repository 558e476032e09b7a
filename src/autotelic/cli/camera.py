"""The `camera` commands."""

import typer

app = typer.Typer(help="Set up a real camera.", no_args_is_help=True, rich_markup_mode=None)
