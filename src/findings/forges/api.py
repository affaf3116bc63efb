"""A forge's HTTP API: paging, rate limits and retries. The token goes to the API's own host only.

Every command in a CI job imports this module, so the HTTP libraries are imported where they are used.
"""

import os
import re
import time
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, TypeVar

import msgspec

from findings.model.errors import FindingsError
from findings.text.printable import one_line

if TYPE_CHECKING:
    import ssl

    import httpx

T = TypeVar("T")

PAGE_SIZE = 100
_ATTEMPTS = 5
_TIMEOUT_SECONDS = 30
_MAX_REDIRECTS = 5
_UNSTATED_WAIT_SECONDS = 60
"""How long GitHub asks a client to wait when a rate limit names no time."""
_MAX_WAIT_SECONDS = 300
"""The total for one request. Waiting for an hourly limit would waste an hour of a runner."""
_CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO")
_HINTS = {
    401: "Check that the token is right and has not expired.",
    403: "Check the token's permissions.",
    404: "Check the repository and the number, and that the token may see them.",
}


class ForgeError(FindingsError):
    """A request failed, and may succeed in a later run."""


class RefusedError(ForgeError):
    def __init__(self, status: int, message: str, method: str = "GET") -> None:
        super().__init__(message, _HINTS.get(status))
        self.status = status
        # A read-only token may get a 404 for a write. For a read, 404 means a wrong number or repository.
        self.lacks_permission = status == 403 or (status == 404 and method != "GET")


class UnansweredError(ForgeError):
    """The server failed or did not answer, so the request may or may not have taken effect."""


class _RateLimitError(ForgeError):
    def __init__(self, forge: str, seconds: float) -> None:
        super().__init__(f"{forge}'s rate limit lasts for {seconds:,.0f} s more.", "Run this again later.")
        self.seconds = seconds


def retrying(action: Callable[[], T]) -> T:
    """Calls `action` again after each `UnansweredError`, waiting 1, 2, 4 and 8 seconds."""
    try:
        return _retry(action, on=UnansweredError, attempts=_ATTEMPTS)
    except UnansweredError as error:
        # As another type of error, it is not retried again by an enclosing call.
        raise ForgeError(error.message, error.hint) from None


def _retry(
    action: Callable[[], T],
    *,
    on: type[Exception] | Callable[[BaseException], bool | float],
    attempts: int,
) -> T:
    import stamina

    # By default stamina logs each retry, which would mix with the command's output.
    stamina.instrumentation.set_on_retry_hooks(())
    retry = stamina.retry(
        on=on, attempts=attempts, timeout=None, wait_initial=1, wait_max=_MAX_WAIT_SECONDS, wait_jitter=0
    )
    return retry(action)()


class Api:
    def __init__(
        self,
        name: str,
        url: str,
        *,
        headers: Mapping[str, str],
        token: str,
        warn: Callable[[str], None],
        certificates_file: str | None,
    ) -> None:
        import httpx

        if not re.match(r"https?://[^/\s]", url):
            raise FindingsError(f"The address of {name}'s API must start with https://, got {url!r}.")
        self._name = name
        self._url = url.rstrip("/")
        self._token = token
        self._warn = warn
        self._headers = headers
        self._client = httpx.Client(
            headers={"User-Agent": "findings"}, timeout=_TIMEOUT_SECONDS, verify=_trust(certificates_file)
        )

    def close(self) -> None:
        self._client.close()

    def get(self, path: str, shape: type[T]) -> T:
        return self._decode(self._repeatable("GET", self._url + path), shape)

    def query(self, url: str, body: object, shape: type[T]) -> T:
        """Sends a POST that does no harm when it is repeated."""
        return self._decode(self._repeatable("POST", url, body), shape)

    def pages(self, path: str, shape: type[list[T]], size: str = f"per_page={PAGE_SIZE}") -> list[T]:
        """The items of every page. A forge gives a link to the next page, its number, or only the total."""
        first = f"{self._url}{path}{'&' if '?' in path else '?'}{size}"
        items: list[T] = []
        seen: set[str] = set()
        url: str | None = first
        while url and url not in seen:
            seen.add(url)
            response = self._repeatable("GET", url)
            page = self._decode(response, shape)
            items += page
            number, total = (response.headers.get(name, "") for name in ("x-next-page", "x-total-count"))
            if link := response.links.get("next", {}).get("url"):
                url = self._on_same_host(response, link)
            elif number.isdigit():
                url = f"{first}&page={number}"
            elif page and total.isdigit() and len(items) < int(total):
                url = f"{first}&page={len(seen) + 1}"
        return items

    def replace(self, method: str, path: str, body: object = None) -> None:
        self._repeatable(method, self._url + path, body)

    def create(self, path: str, body: object) -> None:
        """Sends one POST. After an `UnansweredError`, only the caller can find out whether it arrived."""
        self._send("POST", self._url + path, body)

    def download(self, path: str, max_bytes: int) -> bytes:
        """A file that the API redirects to. Its storage server does not get the token."""
        import httpx

        request = self._client.build_request("GET", self._url + path)
        # httpx drops this header when a redirect leaves the host.
        request.headers["Authorization"] = self._headers["Authorization"]
        content = bytearray()
        try:
            response = self._client.send(request, stream=True, follow_redirects=True)
            for chunk in response.raise_for_status().iter_bytes():
                content += chunk
                if len(content) > max_bytes:
                    raise FindingsError(f"{self._name}'s file {path} is larger than {max_bytes:,} bytes.")
        except httpx.HTTPError:
            raise UnansweredError(f"{self._name} did not deliver {path}.", "Run this again later.") from None
        return bytes(content)

    def _repeatable(self, method: str, url: str, body: object = None) -> "httpx.Response":
        return retrying(lambda: self._send(method, url, body))

    def _send(self, method: str, url: str, body: object) -> "httpx.Response":
        """Waits for a rate limit to end. A request that met one had no effect, so it is safe to repeat."""
        waits: list[float] = []

        def wait_for(error: BaseException) -> bool | float:
            if not isinstance(error, _RateLimitError) or sum(waits) + error.seconds > _MAX_WAIT_SECONDS:
                return False
            waits.append(error.seconds)
            self._warn(f"Waiting {error.seconds:.0f} s for {self._name}'s rate limit.")
            return error.seconds

        # Each wait lasts a second or more, so the total wait ends the retries before their number does.
        return _retry(lambda: self._send_once(method, url, body), on=wait_for, attempts=_MAX_WAIT_SECONDS + 1)

    def _send_once(self, method: str, url: str, body: object) -> "httpx.Response":
        response = self._follow(method, url, body)
        if (seconds := _rate_limit(response)) is not None:
            raise _RateLimitError(self._name, seconds)
        if response.is_success:
            return response
        said = f"{self._name} answered {response.status_code} to {method} {response.url.path}"
        message = self._without_token(f"{said}{_reason(response)}.")
        if response.is_server_error:
            raise UnansweredError(message, "Run this again later.")
        raise RefusedError(response.status_code, message, method)

    def _follow(self, method: str, url: str, body: object) -> "httpx.Response":
        """Follows the redirect of a renamed repository. It keeps the method, so a write stays a write."""
        import httpx

        try:
            for _ in range(_MAX_REDIRECTS):
                response = self._client.request(method, url, json=body, headers=self._headers)
                if not response.has_redirect_location:
                    return response
                url = self._on_same_host(response, response.headers["location"])
        except httpx.InvalidURL:
            raise FindingsError(f"The address of {self._name}'s API is malformed.", "Check it.") from None
        except httpx.HTTPError as error:
            message = self._without_token(f"{self._name} could not be reached: {error}.")
            if "CERTIFICATE_VERIFY_FAILED" in message:
                hint = "Add the server's certificate authority to the system's store, or set SSL_CERT_FILE."
                raise FindingsError(message, hint) from None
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


def _trust(job_file: str | None) -> "ssl.SSLContext":
    """Trusts the system's certificate authorities, and those in the files that the environment names."""
    import ssl

    import truststore

    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for file in filter(None, (job_file, *map(os.environ.get, _CERTIFICATE_VARIABLES))):
        try:
            context.load_verify_locations(file)
        except OSError as error:
            raise FindingsError(
                f"Could not read certificates from {file}: {error.strerror}.",
                "Correct or unset the environment variable that names this file.",
            ) from None
    return context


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
        limited = status == 429 or _is_graphql_rate_limit(response)
    if not limited:
        return None
    stated = _seconds_after(headers.get("retry-after", ""))
    reset = headers.get("x-ratelimit-reset") or headers.get("ratelimit-reset", "")
    if stated is None and reset.isdigit() and (exhausted or "x-ratelimit-remaining" not in headers):
        stated = int(reset) - time.time() + 1
    return _UNSTATED_WAIT_SECONDS if stated is None else max(stated, 1)


def _is_graphql_rate_limit(response: "httpx.Response") -> bool:
    """GraphQL reports a rate limit with the status 200, as an error of one of two types."""
    return response.url.path.endswith("/graphql") and bool(
        re.search(r'"type":\s*"RATE_LIMIT(ED)?"', response.text)
    )


def _seconds_after(retry_after: str) -> float | None:
    from email.utils import parsedate_to_datetime

    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", retry_after):
        return float(retry_after)
    try:
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    except ValueError:
        return None
