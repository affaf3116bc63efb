import json

import pytest

from findings.memory.capture import classify


@pytest.mark.parametrize(
    ("text", "source", "kind", "evidence"),
    [
        ("Fix the cart", "UserPromptSubmit", "prompt", "source"),
        ("Fix the cart", "hook:user_prompt_submit", "prompt", "source"),
        ("Ran the tests", "PostToolUse", "hook-event", "source"),
        ("port=80", "PreToolUse", "hook-event", "source"),
        ("Reviewed the cart", "SubagentStop", "dispatch-summary", "source"),
        ("It listens on 80", "runtime", "fact", "source"),
        ("User prompt: fix the cart", "slack", "prompt", "content"),
        ("[PostToolUse] Bash", None, "hook-event", "content"),
        ('{"tool_name": "Bash"}', None, "hook-event", "content"),
        ("Dispatch summary: two findings", None, "dispatch-summary", "content"),
        ("db.port = 5433", None, "fact", "content"),
        ("The prompt of the shell is set in a hook", None, "durable", "Neither"),
        ("Verify each signature", "webhook-review", "durable", "Neither"),
        ("[" * 5000, None, "durable", "Neither"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_kind_follows_from_the_source_and_then_the_content(text, source, kind, evidence):
    capture = classify(text, source)
    assert (capture.kind, capture.text) == (kind, text)
    assert evidence in capture.reason


@pytest.mark.parametrize(
    ("hook", "payload", "kind", "text"),
    [
        ("UserPromptSubmit", {"prompt": "Fix it"}, "prompt", "Fix it"),
        ("SubagentStop", {"last_assistant_message": "Done"}, "dispatch-summary", "Done"),
        ("SubagentStop", {}, "hook-event", "hook_event_name: SubagentStop"),
        (
            "Stop",
            {"input": {"lines": ['"a"', 2]}},
            "hook-event",
            'hook_event_name: Stop\nlines: "a"\nlines: 2',
        ),
    ],
)
def test_a_hooks_json_is_reduced_to_its_text(hook, payload, kind, text):
    capture = classify(json.dumps({"session_id": "s1", "hook_event_name": hook, **payload}), None)
    assert (capture.kind, capture.text, capture.source) == (kind, text, hook)
