"""`scan`: runs the rules and the configured scanners, and records what they find."""

from collections.abc import Sequence
from functools import partial

from findings.actions.transfer.run_scanner import control_run, run_scanner
from findings.config.scan import Scanner
from findings.intake.scanner.results import Imported, Intake
from findings.model import globs
from findings.model.draft import Draft
from findings.model.errors import FindingsError
from findings.model.proof import RuleProof
from findings.model.status import FindingStatus
from findings.proofs.scanner.coverage import PathTest
from findings.query.select import last_path, path_filter, without_files
from findings.rules.definition import Rule
from findings.run.base_branch import Base
from findings.run.resting import prepare_next_run
from findings.text.printable import counted
from findings.workspace.workspace import Workspace

AGENT = "scan"

_NAMED = 5


def scan(
    ws: Workspace,
    paths: Sequence[str] = (),
    *,
    rules: Sequence[str] = (),
    scanners: bool = True,
    baseline: bool = False,
    base: str | None = None,
    dry_run: bool = False,
) -> Imported:
    """`paths` are files, folders or globs. With `rules`, only those run, and no scanner does.

    With `base`, the config is that branch's.
    """
    if base is not None:
        ws = Base(ws, base).branch
    chosen = _chosen(ws, rules)
    intake = Intake(ws, baseline=baseline, within=_within(ws, paths))
    for scanner in ws.config.scan.scanners if scanners and not rules else ():
        covers, control = _covered_by(scanner), partial(control_run, ws, scanner)
        for run in run_scanner(ws, scanner):
            intake.add_run(
                run, scope=covers, source_root=str(ws.repo.root), command=scanner.command, control=control
            )
    _search(ws, chosen, intake)

    def searched(status: FindingStatus) -> bool:
        proof, path = ws.snapshot.proof(status.record.proof), last_path(status)
        is_chosen = not proof.reported_by and ws.snapshot.rules.current_id(proof.rule_id or "") in chosen
        return is_chosen and path is not None and intake.wants(path)

    imported = intake.record(searched, dry_run=dry_run)
    if imported.batch:
        prepare_next_run(ws.snapshot, len(imported.created))
    return imported


def _chosen(ws: Workspace, typed: Sequence[str]) -> dict[str, Rule]:
    book = ws.snapshot.rules
    names = [name.strip() for each in typed for name in each.split(",") if name.strip()]
    if names:
        return {rule.id: rule for rule in (book.resolve(RuleProof(rule=name)) for name in names)}
    if problems := book.problems():
        raise FindingsError(
            "\n".join(problems[:_NAMED]), "Nothing was recorded. Fix that, or choose rules with --rule."
        )
    return {rule.id: rule for rule in book.rules()}


def _within(ws: Workspace, typed: Sequence[str]) -> PathTest | None:
    if missing := without_files(ws, typed):
        raise FindingsError(
            f"There is no file to scan at {missing[0]}.",
            "Paths start at the current folder, and files that git ignores are left out.",
        )
    return path_filter(ws, typed) if typed else None


def _search(ws: Workspace, rules: dict[str, Rule], intake: Intake) -> None:
    files = list(filter(intake.wants, ws.snapshot.tree.blobs))
    ws.progress("Matching rules", 0, len(files))
    search = ws.snapshot.engine.search(list(rules.values()), files)
    for match in search.matches:
        rule = rules[match.rule]
        proof = RuleProof(rule=rule.id)
        intake.add_draft(
            Draft(
                condition=match.hit.condition or rule.condition,
                place=match.place,
                proof=proof,
                evidence=rule.note,
                agent=AGENT,
            )
        )
    if unreadable := search.unreadable:
        named = "; ".join(f"{path} ({why})" for path, why in list(unreadable.items())[:_NAMED])
        more = "; …" if len(unreadable) > _NAMED else "."
        ws.warn(f"The rules may have missed matches in {counted(len(unreadable), 'file')}: {named}{more}")


def _covered_by(scanner: Scanner) -> PathTest:
    fits = globs.matcher(scanner.covers)
    return lambda path: not path or fits(path)
