"""Puts figures into words, for both the terminal and the HTML report."""

from msgspec import Struct

from findings.metrics.estimates import Share
from findings.metrics.figures import Accuracy, Figures, Precision, Resolution

NO_DATA = "–"

_UNITS = (("d", 86400), ("h", 3600), ("min", 60))


def percent(value: float | None) -> str:
    """A whole percentage, or one with a decimal where rounding would give 0% or 100%."""
    if value is None:
        return NO_DATA
    if 0 < value < 0.01 or 0.99 < value < 1:
        return f"{min(max(value, 0.001), 0.999):.1%}"
    return f"{value:.0%}"


def interval(share: Share) -> str:
    if share.interval is None:
        return NO_DATA
    low, high = share.interval
    return f"{percent(low).removesuffix('%')}–{percent(high)}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return NO_DATA
    unit, size = next((each for each in _UNITS if seconds >= each[1]), ("s", 1))
    amount = seconds / size
    return f"{round(amount, 1):g} {unit}" if amount < 10 else f"{amount:,.0f} {unit}"


class ExplainedFigure(Struct, frozen=True):
    title: str
    value: str
    details: tuple[str, ...]
    """Sentences that say what was counted."""
    share: Share | None = None


def explained(figures: Figures) -> list[ExplainedFigure]:
    """The five figures, in the order in which they are shown."""
    time, recurrence, premature = figures.time_to_resolution, figures.recurrence, figures.premature_closures
    back = _counts(recurrence, "resolved findings came back.", "No finding was resolved yet.")
    reopened = _counts(premature, "closures reopened by a person.", "No finding was closed yet.")
    return [
        _explain("Precision", figures.precision, *_precision(figures.precision)),
        ExplainedFigure("Time to resolution", duration(time.value), _resolution(time)),
        _explain(
            "Revalidation accuracy", figures.revalidation_accuracy, *_accuracy(figures.revalidation_accuracy)
        ),
        _explain("Recurrence", recurrence, back),
        _explain("Premature closures", premature, reopened),
    ]


def _explain(title: str, share: Share, *details: str) -> ExplainedFigure:
    return ExplainedFigure(title, percent(share.value), details, share)


def _counts(share: Share, phrase: str, without_data: str) -> str:
    return f"{share.count:,} of {share.n:,} {phrase}" if share.n else without_data


def _precision(precision: Precision) -> tuple[str, ...]:
    return (
        f"{precision.confirmed:,} confirmed, {precision.refuted:,} refuted.",
        f"Not counted: {precision.untriaged:,} untriaged, {precision.deleted:,} deleted.",
    )


def _resolution(time: Resolution) -> tuple[str, ...]:
    age = time.open_age
    resolved = f"Median of {time.n:,}; 90% within {duration(time.p90)}."
    still_open = f"{age.n:,} open, median age {duration(age.value)}."
    return resolved if time.n else "No finding was resolved yet.", still_open if age.n else "None is open."


def _accuracy(accuracy: Accuracy) -> tuple[str, ...]:
    if not accuracy.n:
        return ("No proof has changed a state yet.",)
    audited = accuracy.audited
    sentences = [
        f"{accuracy.count:,} of {accuracy.n:,} changes stood.",
        f"A person checked {percent(accuracy.checked.value)}.",
    ]
    if audited.n:
        sentences.append(f"{audited.count:,} of {audited.n:,} audited closures stood.")
    return tuple(sentences)
