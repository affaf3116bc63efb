"""The simulated program: a few functions, each with one line that can be a bug.

Every file is rendered from `Site` values, so the simulation knows where each bug is without reading code.
"""

from dataclasses import dataclass, fields, replace

BUG, SAFE = "eval", "float"
FILES = ("billing.py", "stock.py", "helpers.py")

_TEMPLATES = (
    """def {name}(order, {variable}):
    total = order.subtotal() + order.shipping
    {extra}amount = {call}({variable})
    order.notes.append("discount applied")
    return total - amount
""",
    """def {name}(shelf, {variable}):
    for item in shelf.items:
        {extra}item.level += {call}({variable}) * 2
    shelf.save(reason="recount")
""",
    """def {name}(request, table):
    {variable} = request.query["target"].strip()
    if not {variable}:
        raise LookupError("no target given")
    {extra}return table[{call}({variable})]
""",
    """def {name}(invoice, {variable}, region):
    rates = region.tax_rates(invoice.date)
    {extra}amount = {call}({variable})
    return [line.net * rates[line.kind] + amount for line in invoice.lines]
""",
    """def {name}(report, {variable}):
    with report.open("w") as stream:
        stream.write(report.header)
        {extra}stream.write(str({call}({variable})))
    report.mark_finished()
""",
    """def {name}(parcel, {variable}):
    while parcel.is_overweight():
        parcel = parcel.split_heaviest()
    {extra}parcel.fee = {call}({variable}) + parcel.distance / 10
    return parcel.label()
""",
)
_NAMES = (
    ("discount", "apply_discount"),
    ("recount", "update_levels"),
    ("route", "pick_route"),
    ("add_tax", "gross_prices"),
    ("write_report", "publish"),
    ("ship", "prepare_parcel"),
)
_VARIABLES = ("formula", "text", "expression")
_EXTRAS = ("", "log.debug('step')", "metrics.count('calls')")
SITES = range(len(_TEMPLATES))


@dataclass(frozen=True)
class Site:
    call: str | None
    """`BUG`, `SAFE`, or the name that one particular fix uses. None while the function does not exist."""
    name: int = 0
    variable: int = 0
    extra: int = 0
    moved: int = 0


Program = tuple[Site, ...]
START: Program = tuple(map(Site, (BUG, BUG, SAFE, SAFE, None, None)))
REFACTORINGS = {"name": 2, "variable": len(_VARIABLES), "extra": len(_EXTRAS), "moved": 2}
"""The fields that a refactoring changes, with the number of values that each can take."""


def changed(program: Program, number: int, **values) -> Program:
    return (*program[:number], replace(program[number], **values), *program[number + 1 :])


def file_of(number: int, site: Site) -> str:
    return FILES[-1] if site.moved else FILES[number % 2]


def function_of(number: int, site: Site) -> str:
    template = _TEMPLATES[number]
    indent = template.partition("{extra}")[0].rpartition("\n")[2]
    extra = f"{_EXTRAS[site.extra]}\n{indent}" if site.extra else ""
    name, variable = _NAMES[number][site.name], _VARIABLES[site.variable]
    return template.format(name=name, variable=variable, extra=extra, call=site.call)


def merged(base: Program, ours: Program, theirs: Program) -> Program:
    """A three-way merge, field by field. Their side wins a conflict."""
    sites = []
    for before, own, other in zip(base, ours, theirs, strict=True):
        names = (field.name for field in fields(Site))
        news = {name: getattr(other, name) for name in names if getattr(other, name) != getattr(before, name)}
        site = replace(own, **news)
        sites.append(site if site.call else Site(None))
    return tuple(sites)


class Renderer:
    """Writes programs as files, and recognises each file that it has written."""

    def __init__(self):
        self._sites = {}

    def files(self, program: Program) -> dict[str, str]:
        texts = {}
        for file in FILES:
            sites = {n: site for n, site in enumerate(program) if site.call and file_of(n, site) == file}
            functions = (function_of(number, site) for number, site in sites.items())
            texts[file] = "\n\n".join([f'"""The module {file}."""\n', *functions])
            self._sites[texts[file].strip()] = sites
        return texts

    def program(self, texts) -> Program:
        sites = {number: site for text in texts for number, site in self._sites[text.strip()].items()}
        return tuple(sites.get(number, Site(None)) for number in SITES)

    def place(self, program: Program, number: int) -> str:
        """The line of a site's call, as `add` takes it."""
        site = program[number]
        file, function = file_of(number, site), function_of(number, site)
        text = self.files(program)[file]
        offset = text.index(function) + function.index(f"{site.call}(")
        return f"{file}:{text.count(chr(10), 0, offset) + 1}"
