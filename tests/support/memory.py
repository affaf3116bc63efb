"""Short ways to fill the agents' memory and to ask it."""

import sqlite3
from contextlib import closing


def note(project, text, *options, **keywords):
    return project.run("note", text, *options, "--json", **keywords).json["results"][0]


def recall(project, *arguments):
    return project.run("recall", *arguments, "--json").json


def results(project, *arguments):
    return recall(project, *arguments)["results"]


def texts(project, *arguments):
    return [result["text"] for result in results(project, *arguments)]


def rows(project, sql, values=()):
    with closing(sqlite3.connect(project.store)) as connection:
        connection.row_factory = sqlite3.Row
        return [dict(row) for row in connection.execute(sql, values)]
