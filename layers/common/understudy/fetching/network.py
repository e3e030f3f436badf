"""The real resolver and transport behind the guard."""

import socket
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import urllib3


@dataclass(frozen=True)
class HttpRequest:
    url: str = field(repr=False)
    address: str
    headers: Mapping[str, str] = field(repr=False)
    seconds: float


@dataclass(frozen=True)
class HttpResponse:
    status: int
    headers: Mapping[str, str]
    body: Iterable[bytes]


def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, 443, type=socket.SOCK_STREAM)]


def send(request: HttpRequest) -> HttpResponse:
    """Connect to the address that the guard checked, never to the name again, and verify TLS for the name."""
    from requests.certs import where  # type: ignore[attr-defined,unused-ignore]  # Most turns fetch nothing.

    url = urlsplit(request.url)
    pool = urllib3.HTTPSConnectionPool(
        request.address,
        443,
        server_hostname=url.hostname,
        assert_hostname=url.hostname,
        cert_reqs="CERT_REQUIRED",
        ca_certs=where(),
        timeout=request.seconds,
        retries=False,
    )
    target = f"{url.path}?{url.query}" if url.query else url.path
    with _as_os_errors():
        response = pool.urlopen(
            "GET", target, headers={**request.headers, "Host": url.netloc}, redirect=False, preload_content=False
        )
    return HttpResponse(response.status, dict(response.headers), _chunks(response))


def _chunks(response: urllib3.BaseHTTPResponse) -> Iterator[bytes]:
    with response, _as_os_errors():
        yield from response.stream(16_384, decode_content=True)


@contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except urllib3.exceptions.ReadTimeoutError:
        raise TimeoutError from None
    except urllib3.exceptions.HTTPError:
        raise ConnectionError from None
