"""A project whose commands run at scripted times, and many small findings to play with."""

import json
from datetime import UTC, datetime, timedelta
from functools import partial
from unittest import mock

from findings.workspace.workspace import Workspace
from tests.support.project import Project

START = datetime(2025, 3, 1, tzinfo=UTC)


class Timeline(Project):
    """Set `day` to move the clock that its commands read."""

    day = 0

    def run(self, *arguments, **options):
        at_that_time = partial(Workspace, now=START + timedelta(days=self.day))
        with mock.patch("findings.workspace.workspace.Workspace", at_that_time):
            return super().run(*arguments, **options)

    def metrics(self, *arguments):
        return self.run("metrics", "--json", *arguments).json

    def configure(self, **autonomy):
        self.commit({".findings/config.yaml": json.dumps({"autonomy": autonomy})})

    def plant(self, names, *options):
        """Commits a file with an `eval` for each name, and gives the ids of their findings by name."""
        self.commit({f"{name}.py": _module(name) for name in names})
        return {name: self.add(f"{name}.py:3", *(options or ("--pattern", "eval($X)"))) for name in names}

    def fix(self, *names):
        """Commits the fixes, and gives the findings after a run."""
        self.commit({f"{name}.py": _module(name, "float") for name in names})
        return self.revalidate()

    def break_again(self, *names):
        self.commit({f"{name}.py": _module(name) for name in names})
        return self.revalidate()


def _module(name, parser="eval"):
    return f"""
        def read_{name}({name}_text, {name}_limit):
            {name}_text = {name}_text.strip()
            {name}_value = {parser}({name}_text)
            return min({name}_value, {name}_limit)
    """
