"""Keeping other websites out of the app, and the app off the network."""

from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_OWN_NAMES = ("127.0.0.1", "localhost")
_POLICY = (
    "default-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
)


@dataclass(frozen=True)
class Guard:
    """Passes on only the requests of the app's own page."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = _POLICY
            await send(message)

        if scope["type"] == "lifespan" or _is_own(Headers(scope=scope)):
            await self.app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            refusal = PlainTextResponse("Open the address that pmastat app printed.", 403)
            await refusal(scope, receive, send)


def _is_own(headers: Headers) -> bool:
    # A site can point its own name at this computer, which Host gives away. It can also open a
    # WebSocket to any address, which Origin gives away.
    host = headers.get("host", "")
    origin = f"http://{host}"
    return host.partition(":")[0] in _OWN_NAMES and headers.get("origin", origin) == origin
