"""Fills the template, and inlines its style, its script and the script's data."""

import base64
import hashlib
from importlib.resources import files

import jinja2
import msgspec
from markupsafe import Markup

from findings.metrics import phrases
from findings.metrics.page.chart import chart_of
from findings.metrics.page.content import Content
from findings.model.vocabulary import Severity, State


def render(content: Content) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_read),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": phrases.percent,
        "interval": phrases.interval,
        "duration": phrases.duration,
        "explained": phrases.explained,
        "number": "{:,}".format,
    }
    chart, script = chart_of(content.trend), _read("report.js")
    data = {"findings": content.rows, "moments": chart.moments, "counts": content.trend.counts}
    return environment.get_template("report.html.j2").render(
        **msgspec.structs.asdict(content),
        chart=chart,
        states=list(State),
        severities=list(reversed(Severity)),
        style=Markup(_read("report.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=_inert_json(data),
    )


def _read(name: str) -> str:
    return files("findings.metrics.page").joinpath(name).read_text(encoding="utf-8")


def _inert_json(value: object) -> Markup:
    """JSON with every `<` escaped, so that no text in it can end the `script` element or open a comment."""
    return Markup(msgspec.json.encode(value).decode().replace("<", "\\u003c"))
