"""The keys of the config, with their defaults."""

from typing import Annotated

from msgspec import Meta

from findings.config.agents import AgentsConfig
from findings.config.autonomy import AutonomyConfig
from findings.config.dismissals import DismissalsConfig
from findings.config.judge import JudgeConfig
from findings.config.recall import RecallConfig
from findings.config.scan import ScanConfig
from findings.config.section import Section
from findings.config.sync import SyncConfig
from findings.model.vocabulary import Severity


class RulesConfig(Section, frozen=True, kw_only=True):
    folders: tuple[str, ...] = ()
    disabled: tuple[str, ...] = ()
    aliases: dict[str, str] = {}  # noqa: RUF012 (msgspec copies it)
    """The new id for each old one."""


class ProofsConfig(Section, frozen=True, kw_only=True):
    allow: tuple[str, ...] = ()
    timeout: Annotated[float, Meta(gt=0, le=86400)] = 300
    jobs: Annotated[int, Meta(ge=1)] = 1


class GateConfig(Section, frozen=True, kw_only=True):
    fail_on: tuple[str, ...] | str = ("reappeared",)
    min_severity: Severity = Severity.INFO


class ThreadsConfig(Section, frozen=True, kw_only=True):
    max_per_run: Annotated[int, Meta(ge=0, le=30)] = 25
    """How many threads one run may start. GitHub has refused larger reviews."""
    imported: bool = False
    """Whether the threads that `import --pr` brought in are answered and resolved too."""


class Config(Section, frozen=True, kw_only=True):
    default_branch: str | None = None
    gate: GateConfig = GateConfig()
    dismissals: DismissalsConfig = DismissalsConfig()
    threads: ThreadsConfig = ThreadsConfig()
    proofs: ProofsConfig = ProofsConfig()
    rules: RulesConfig = RulesConfig()
    scan: ScanConfig = ScanConfig()
    sync: SyncConfig = SyncConfig()
    recall: RecallConfig = RecallConfig()
    agents: AgentsConfig = AgentsConfig()
    judge: JudgeConfig = JudgeConfig()
    autonomy: AutonomyConfig = AutonomyConfig()
