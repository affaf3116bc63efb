"""The keys of the config, with their defaults."""

from typing import Annotated

from msgspec import Meta

from findings.config.agents import AgentsConfig
from findings.config.autonomy import AutonomyConfig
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


class Config(Section, frozen=True, kw_only=True):
    default_branch: str | None = None
    gate: GateConfig = GateConfig()
    proofs: ProofsConfig = ProofsConfig()
    rules: RulesConfig = RulesConfig()
    scan: ScanConfig = ScanConfig()
    sync: SyncConfig = SyncConfig()
    recall: RecallConfig = RecallConfig()
    agents: AgentsConfig = AgentsConfig()
    autonomy: AutonomyConfig = AutonomyConfig()
