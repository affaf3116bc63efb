"""A judge behind an OpenAI-compatible chat API, such as Ollama's or llama.cpp's."""

import os
import ssl
import threading
import time
from urllib.parse import urlsplit

import httpx
import msgspec
import truststore
from msgspec import Struct

from findings.config.judge import JudgeConfig
from findings.judge.backend import JudgeName
from findings.judge.questions import MAX_ANSWER_BYTES, JudgeError, JudgeUnavailableError, Question
from findings.model.ids import digest
from findings.process.run import environment
from findings.text.printable import one_line

_ENDPOINT = "/chat/completions"
_LASTING_FAILURES = {
    401: "Check the key in `judge.key_variable`.",
    403: "Check the key in `judge.key_variable`.",
    404: "Check `judge.url` and `judge.model`.",
    429: "That is a rate limit. Run it again later, or lower `judge.jobs`.",
}


class _ChatMessage(Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(Struct):
    message: _ChatMessage
    finish_reason: str | None = None


class _Completion(Struct):
    choices: list[_Choice]


class ChatBackend:
    def __init__(self, config: JudgeConfig) -> None:
        self._config = config
        base = str(config.url).rstrip("/").removesuffix(_ENDPOINT)
        self._url = base + ("" if urlsplit(base).path else "/v1") + _ENDPOINT
        self._host = urlsplit(base).netloc.rpartition("@")[2]
        self.judge = JudgeName(str(config.model), digest("chat", self._url, config.model))

    def check(self) -> None:
        self._headers()

    def _headers(self) -> dict[str, str]:
        variable = self._config.key_variable
        if variable is None:
            return {}
        if variable in os.environ and variable not in environment():
            raise JudgeUnavailableError(f"{variable} holds a forge's token, which is never given to a judge.")
        key = os.environ.get(variable, "").strip()
        if not key or not (key.isascii() and key.isprintable()):
            raise JudgeUnavailableError(f"The judge's key is missing: {variable} is not set to a key.")
        return {"Authorization": f"Bearer {key}"}

    def ask(self, question: Question, stop: threading.Event) -> object:
        schema = {"name": question.task, "strict": True, "schema": question.schema}
        status, content = self._post(
            {
                "model": self._config.model,
                "messages": [{"role": "user", "content": question.prompt}],
                "response_format": {"type": "json_schema", "json_schema": schema},
            }
        )
        if status != httpx.codes.OK:
            key = self._headers().get("Authorization", "").removeprefix("Bearer ")
            said = one_line(content.replace(key, "…") if key else content, 200)
            failure = JudgeUnavailableError if status in _LASTING_FAILURES else JudgeError
            raise failure(f"{self._host} answered {status}: {said}", _LASTING_FAILURES.get(status))
        return _content_of(content, self._host)

    def _post(self, body: object) -> tuple[int, str]:
        timeout = self._config.timeout
        deadline, content = time.monotonic() + timeout, bytearray()
        certificates = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            with httpx.stream(
                "POST", self._url, json=body, headers=self._headers(), timeout=timeout, verify=certificates
            ) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("The answer took too long.")
                    if len(content) > MAX_ANSWER_BYTES:
                        raise JudgeError(f"{self._host} sent more than {MAX_ANSWER_BYTES:,} bytes.")
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL) as error:
            raise JudgeUnavailableError(
                f"{self._host} cannot be reached: {error}.", "Check `judge.url`."
            ) from None
        except httpx.TimeoutException:
            raise JudgeError(
                f"The judge timed out after {timeout:g} s.", "`judge.timeout` sets the limit."
            ) from None
        except httpx.HTTPError as error:
            raise JudgeError(f"The call to {self._host} failed: {error}.") from None
        return response.status_code, content.decode(errors="replace")


def _content_of(completion: str, host: str) -> str:
    try:
        [choice, *_] = msgspec.json.decode(completion, type=_Completion).choices
    except (msgspec.DecodeError, ValueError, RecursionError):
        raise JudgeError(f"{host} did not send a chat completion: {one_line(completion, 120)}") from None
    if choice.message.refusal or choice.finish_reason == "content_filter":
        raise JudgeError(
            f"The model refused to answer. {one_line(choice.message.refusal or '', 200)}".strip()
        )
    if choice.finish_reason == "length":
        raise JudgeError("The model's answer was cut off at its length limit.", "Lower `judge.max_prompt`.")
    return choice.message.content or ""
