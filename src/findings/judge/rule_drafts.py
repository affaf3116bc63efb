"""Has a judge draft an ast-grep rule, and verifies the draft without the judge."""

import re
from collections.abc import Callable, Container, Sequence

import yaml
from msgspec import Struct
from msgspec.structs import replace

from findings.judge.cases import Answers
from findings.judge.questions import Question, RuleAnswer
from findings.model.errors import FindingsError
from findings.rules.definition import Rule, read_rule
from findings.rules.matching import Searchable
from findings.rules.samples import Sample
from findings.rules.validation import fault
from findings.text.safe_yaml import load_documents

TRIES = 3
_DRAFTED_KEYS = ("rule", "constraints", "utils")
_ID = re.compile(r"[a-z][a-z0-9-]{2,59}")


class DraftedRule(Struct, frozen=True):
    rule: Rule
    text: str
    """The rule's file."""


class RuleCase(Struct, frozen=True, kw_only=True):
    question: Callable[[Sequence[tuple[str, str]]], Question]
    """Makes the question, given the drafts that failed and why."""
    fields: dict[str, str]
    """The keys of the rule's file that come from the finding, with an `id` to fall back on."""
    taken_ids: Container[str]
    flagged: Sample
    fixed: Sample | None
    """The symbol after its real fix."""

    def next_question(self, answers: Answers) -> Question | None:
        return self.progress(answers)[0]

    def open_questions(self, answers: Answers) -> list[Question]:
        return [question] if (question := self.next_question(answers)) else []

    def progress(self, answers: Answers) -> tuple[Question | None, DraftedRule | None, list[str]]:
        """The next question or the verified rule, if any, and why each earlier draft failed."""
        failures: list[tuple[str, str]] = []
        question, drafted = None, None
        while len(failures) < TRIES and not (question or drafted):
            asked = self.question(failures)
            answer = answers.get(asked.id)
            if not isinstance(answer, RuleAnswer):
                question = asked
                continue
            try:
                drafted = self._verified(answer)
            except FindingsError as error:
                failures.append((answer.rule, str(error)))
        return question, drafted, [problem for _, problem in failures]

    def _verified(self, answer: RuleAnswer) -> DraftedRule:
        answer = replace(
            answer,
            matching_example=_without_tabs(answer.matching_example),
            fixed_example=_without_tabs(answer.fixed_example),
        )
        drafted = self._loaded(answer)
        rule, language = drafted.rule, self.fields["language"]
        if not self.flagged.is_matched_by(rule):
            raise FindingsError("The rule does not match the flagged lines.")
        if not Searchable(answer.matching_example, language).read(rule).hits:
            raise FindingsError("The rule does not match its own `matching_example`.")
        on_fixed = Searchable(answer.fixed_example, language).read(rule)
        if on_fixed.hits:
            raise FindingsError("The rule also matches its own `fixed_example`.")
        if on_fixed.trouble or not answer.fixed_example.strip():
            raise FindingsError(f"The `fixed_example` shows nothing: {on_fixed.trouble or 'it is empty'}.")
        if self.fixed and self.fixed.is_matched_by(rule):
            raise FindingsError("The rule also matches the code after its real fix.")
        return drafted

    def _loaded(self, answer: RuleAnswer) -> DraftedRule:
        draft = next(iter(load_documents(answer.rule, "The draft")), None)
        if not isinstance(draft, dict) or "rule" not in draft:
            raise FindingsError("The draft is not a YAML mapping with the key `rule`.")
        name = str(draft.get("id"))
        document = {
            **self.fields,
            **({"id": name} if _ID.fullmatch(name) and name not in self.taken_ids else {}),
            **{key: draft[key] for key in _DRAFTED_KEYS if key in draft},
            "examples": {"match": [answer.matching_example], "no-match": [answer.fixed_example]},
        }
        try:
            rule = read_rule(document, "the draft", {})
        except FindingsError as error:
            raise FindingsError(f"The rule does not load: {error}") from None
        if problem := fault(rule.query):
            raise FindingsError(f"The rule does not load: {problem}")
        return DraftedRule(
            rule, yaml.dump(document, Dumper=_BlockDumper, sort_keys=False, allow_unicode=True)
        )


def _without_tabs(example: str) -> str:
    """PyYAML writes text that has a tab as one escaped string, which would make Go examples unreadable."""
    return re.sub(r"(?m)^\t+", lambda tabs: "    " * len(tabs[0]), example)


class _BlockDumper(yaml.SafeDumper):
    """Writes text of several lines as a block, as people write examples."""

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)
