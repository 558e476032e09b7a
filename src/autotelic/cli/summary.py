"""What `show` prints."""

import json

from autotelic.storage.reader import StoredRun


def as_json(run: StoredRun) -> str:
    """Return the run's state for programs."""
    settings = run.settings
    summary = {
        "status": run.status,
        "count": run.count,
        "budget": settings.get("budget"),
        "recipe": settings.get("recipe"),
        "format": run.attributes["format"],
        "writer": run.writer,
        "error": run.commit.error,
        "metrics": run.commit.metrics,
    }
    return json.dumps(summary, indent=2)


def as_text(run: StoredRun) -> str:
    """Return the run's state for people."""
    settings = run.settings
    note = "it was killed, and no writer is alive" if run.killed else run.commit.error or run.writer
    lines = {
        "run": str(run.folder.path),
        "recipe": settings.get("recipe"),
        "status": f"{run.status} ({note})" if note else run.status,
        "count": f"{run.count} of {settings.get('budget')}",
        **{name: f"{value:.6g}" for name, value in sorted(run.commit.metrics.items())},
    }
    width = max(map(len, lines))
    return "\n".join(f"{name:{width}}  {value}" for name, value in lines.items())
