"""A forge's HTTP API: paging, rate limits and retries. The token goes to the API's own host only."""

import re
import time
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, TypeVar

import msgspec

from findings.model.errors import FindingsError
from findings.text.printable import one_line

if TYPE_CHECKING:
    import httpx

T = TypeVar("T")

RETRY_SECONDS = (1, 2, 4, 8)
PAGE_SIZE = 100
_TIMEOUT_SECONDS = 30
_MAX_REDIRECTS = 5
_UNSTATED_WAIT_SECONDS = 60
"""What GitHub asks of a client whose answer names no time."""
_MAX_WAIT_SECONDS = 300
"""For all rate limits of one request. An hourly limit is not worth a runner's hour."""
_HINTS = {
    401: "Check that the token is right and has not expired.",
    403: "Check the token's permissions.",
    404: "Check the repository and the number, and that the token may see them.",
}


class RefusedError(FindingsError):
    def __init__(self, status: int, message: str, method: str = "GET") -> None:
        super().__init__(message, _HINTS.get(status))
        self.status = status
        # A read-only token may get a 404 for a write. For a read, that is a wrong number or repository.
        self.is_for_want_of_rights = status == 403 or (status == 404 and method != "GET")


class UnansweredError(FindingsError):
    """The server failed or did not answer, so the request may or may not have taken effect."""


class Api:
    def __init__(
        self, name: str, url: str, headers: Mapping[str, str], token: str, warn: Callable[[str], None]
    ) -> None:
        import httpx

        if not re.match(r"https?://[^/\s]", url):
            raise FindingsError(f"{url!r} is no address of {name}'s API.", "Give it with https://.")
        self._name = name
        self._url = url.rstrip("/")
        self._token = token
        self._warn = warn
        self._client = httpx.Client(headers={"User-Agent": "findings", **headers}, timeout=_TIMEOUT_SECONDS)

    def close(self) -> None:
        self._client.close()

    def get(self, path: str, shape: type[T]) -> T:
        return self._decode(self._retrying("GET", self._url + path), shape)

    def query(self, url: str, body: object, shape: type[T]) -> T:
        """A POST that only reads, and so may be repeated."""
        return self._decode(self._retrying("POST", url, body), shape)

    def pages(self, path: str, shape: type[list[T]]) -> list[T]:
        first = f"{self._url}{path}{'&' if '?' in path else '?'}per_page={PAGE_SIZE}"
        items: list[T] = []
        seen: set[str] = set()
        url: str | None = first
        while url and url not in seen:
            seen.add(url)
            response = self._retrying("GET", url)
            items += self._decode(response, shape)
            if following := response.links.get("next", {}).get("url"):
                url = self._on_same_host(response, following)
            else:
                page = response.headers.get("x-next-page", "")
                url = f"{first}&page={page}" if page.isdigit() else None
        return items

    def replace(self, method: str, path: str, body: object) -> None:
        self._retrying(method, self._url + path, body)

    def create(self, path: str, body: object) -> None:
        """Not repeated after an `UnansweredError`: only the caller can find out whether it arrived."""
        self._send("POST", self._url + path, body)

    def _retrying(self, method: str, url: str, body: object = None) -> "httpx.Response":
        for seconds in RETRY_SECONDS:
            try:
                return self._send(method, url, body)
            except UnansweredError:
                time.sleep(seconds)
        return self._send(method, url, body)

    def _send(self, method: str, url: str, body: object) -> "httpx.Response":
        waited = 0.0
        while (seconds := _rate_limit(response := self._follow(method, url, body))) is not None:
            waited += seconds
            if waited > _MAX_WAIT_SECONDS:
                raise FindingsError(
                    f"{self._name}'s rate limit lasts for {seconds:,.0f} s more.", "Run this again later."
                )
            self._warn(f"Waiting {seconds:.0f} s for {self._name}'s rate limit.")
            time.sleep(seconds)
        if response.is_success:
            return response
        said = f"{self._name} answered {response.status_code} to {method} {response.url.path}"
        message = self._without_token(f"{said}{_reason(response)}.")
        if response.is_server_error:
            raise UnansweredError(message, "Run this again later.")
        raise RefusedError(response.status_code, message, method)

    def _follow(self, method: str, url: str, body: object) -> "httpx.Response":
        """A renamed repository redirects. The method is kept, or a write would turn into a read."""
        import httpx

        try:
            for _ in range(_MAX_REDIRECTS):
                response = self._client.request(method, url, json=body)
                if not response.has_redirect_location:
                    return response
                url = self._on_same_host(response, response.headers["location"])
        except httpx.InvalidURL:
            raise FindingsError(f"The address of {self._name}'s API is malformed.", "Check it.") from None
        except httpx.HTTPError as error:
            message = self._without_token(f"{self._name} could not be reached: {error}.")
            raise UnansweredError(message, "Check the network and the API's address.") from None
        raise FindingsError(f"{self._name} redirects in a circle.", "Check the API's address.")

    def _on_same_host(self, response: "httpx.Response", target: str) -> str:
        import httpx

        here = response.url
        try:
            there = here.join(target)
        except httpx.InvalidURL:
            there = httpx.URL()
        if (there.scheme, there.host, there.port) != (here.scheme, here.host, here.port):
            raise FindingsError(
                self._without_token(
                    f"{self._name} points to another host, {there.scheme}://{there.netloc.decode()}, "
                    "which was not given the token."
                ),
                "If that is the API's real address, name it in the environment.",
            )
        return str(there)

    def _decode(self, response: "httpx.Response", shape: type[T]) -> T:
        try:
            return msgspec.json.decode(response.content, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            message = f"{self._name}'s answer for {response.url.path} is not what its API documents: {error}."
            raise FindingsError(self._without_token(message), "Check the API's address.") from None

    def _without_token(self, text: str) -> str:
        return one_line(text.replace(self._token, "***") if self._token else text, 400)


def _reason(response: "httpx.Response") -> str:
    try:
        answer = msgspec.json.decode(response.content, type=dict)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return ""
    errors = answer.get("errors") if isinstance(answer.get("errors"), list) else None
    details = [each.get("message") if isinstance(each, dict) else each for each in errors or ()]
    said = [answer.get("message") or answer.get("error"), *details]
    return "".join(f": {str(each).rstrip('.')}" for each in said if each)


def _rate_limit(response: "httpx.Response") -> float | None:
    """The seconds to wait, or None if this answer is no rate limit."""
    headers, status = response.headers, response.status_code
    exhausted = "0" in (headers.get("x-ratelimit-remaining"), headers.get("ratelimit-remaining"))
    if status == 403:
        limited = exhausted or "retry-after" in headers or "rate limit" in response.text.lower()
    else:
        # GraphQL says it with a 200.
        limited = status == 429 or (exhausted and '"RATE_LIMITED"' in response.text)
    if not limited:
        return None
    stated = _seconds_after(headers.get("retry-after", ""))
    reset = headers.get("x-ratelimit-reset") or headers.get("ratelimit-reset", "")
    if stated is None and reset.isdigit() and (exhausted or "x-ratelimit-remaining" not in headers):
        stated = int(reset) - time.time() + 1
    return _UNSTATED_WAIT_SECONDS if stated is None else max(stated, 1)


def _seconds_after(retry_after: str) -> float | None:
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", retry_after):
        return float(retry_after)
    try:
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    except ValueError:
        return None
