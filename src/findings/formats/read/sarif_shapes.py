"""The parts of SARIF 2.1.0 that we read. The rest of a report is skipped while it is decoded."""

from typing import Any

from msgspec import Raw, Struct


class _Shape(Struct, frozen=True, rename="camel", gc=False):
    pass


class Message(_Shape, frozen=True):
    text: str | None = None
    markdown: str | None = None
    id: str | None = None
    arguments: list[str | int | float] | None = None


class ArtifactLocation(_Shape, frozen=True):
    uri: str | None = None
    uri_base_id: str | None = None
    index: int | None = None


class Artifact(_Shape, frozen=True):
    location: ArtifactLocation | None = None
    roles: list[str] | None = None


class Region(_Shape, frozen=True):
    start_line: int | None = None
    end_line: int | None = None
    start_column: int | None = None
    end_column: int | None = None
    char_offset: int | None = None
    char_length: int | None = None
    byte_offset: int | None = None
    byte_length: int | None = None
    snippet: Message | None = None


class PhysicalLocation(_Shape, frozen=True):
    artifact_location: ArtifactLocation | None = None
    region: Region | None = None


class Location(_Shape, frozen=True):
    physical_location: PhysicalLocation | None = None


class FlowStep(_Shape, frozen=True):
    location: Location | None = None
    index: int | None = None


class ThreadFlow(_Shape, frozen=True):
    locations: list[FlowStep] | None = None


class CodeFlow(_Shape, frozen=True):
    thread_flows: list[ThreadFlow] | None = None


class Configuration(_Shape, frozen=True):
    enabled: bool | None = None
    level: str | None = None


class Rule(_Shape, frozen=True):
    id: str | None = None
    guid: str | None = None
    short_description: Message | None = None
    message_strings: dict[str, Message] | None = None
    default_configuration: Configuration | None = None
    help_uri: str | None = None
    properties: dict[str, Any] | None = None


class Component(_Shape, frozen=True):
    name: str
    guid: str | None = None
    rules: list[Rule] | None = None
    global_message_strings: dict[str, Message] | None = None


class Tool(_Shape, frozen=True):
    driver: Component
    extensions: list[Component] | None = None


class Reference(_Shape, frozen=True):
    id: str | None = None
    index: int | None = None
    guid: str | None = None
    name: str | None = None
    tool_component: "Reference | None" = None


class Override(_Shape, frozen=True):
    descriptor: Reference
    configuration: Configuration


class Notification(_Shape, frozen=True):
    descriptor: Reference | None = None
    associated_rule: Reference | None = None
    level: str | None = None
    message: Message | None = None
    locations: list[Location] | None = None


class Invocation(_Shape, frozen=True):
    execution_successful: bool | None = None
    working_directory: ArtifactLocation | None = None
    rule_configuration_overrides: list[Override] | None = None
    tool_execution_notifications: list[Notification] | None = None
    tool_configuration_notifications: list[Notification] | None = None


class Suppression(_Shape, frozen=True):
    status: str | None = None


class Result(_Shape, frozen=True):
    message: Message
    rule_id: str | None = None
    rule_index: int | None = None
    rule: Reference | None = None
    kind: str | None = None
    level: str | None = None
    locations: list[Location] | None = None
    related_locations: list[Location] | None = None
    code_flows: list[CodeFlow] | None = None
    analysis_target: ArtifactLocation | None = None
    properties: dict[str, Any] | None = None
    suppressions: list[Suppression] | None = None
    baseline_state: str | None = None


class Automation(_Shape, frozen=True):
    id: str | None = None


class RunProperties(_Shape, frozen=True):
    image_name: Any = None
    """Trivy names the image that it scanned."""


class Run(_Shape, frozen=True):
    tool: Tool
    results: list[Raw] | None = None
    """Decoded one at a time, which keeps the memory low."""
    invocations: list[Invocation] | None = None
    artifacts: list[Artifact] | None = None
    original_uri_base_ids: dict[str, ArtifactLocation] | None = None
    column_kind: str | None = None
    automation_details: Automation | None = None
    thread_flow_locations: list[FlowStep] | None = None
    properties: RunProperties | None = None


class Log(_Shape, frozen=True):
    runs: list[Run] | None


class Version(_Shape, frozen=True):
    version: str | float = "2.1.0"
