"""A guarded server on this computer, for any page and its routes. It knows nothing of lessons."""

import base64
import contextlib
import hashlib
import json
import os
import secrets
import signal
import socket
import threading
import webbrowser
from importlib.resources import files

import uvicorn
from fastapi import APIRouter, FastAPI, HTTPException, Request
from fastapi.responses import HTMLResponse, JSONResponse, Response

from lessonlens.errors import LessonlensError, UsageError
from lessonlens.lesson.corrections_file import ConflictError
from lessonlens.review.guard import Guard

MAX_REQUEST_BYTES = 1 << 20
_TYPES = {"js": "text/javascript", "css": "text/css"}
_ASSETS = {
    file.name: file
    for folder in ("report/static", "report/static/vendor", "review/static")
    for file in files("lessonlens").joinpath(folder).iterdir()
    if file.name.rpartition(".")[2] in _TYPES
}


class Server:
    """Serves `page`, a file in static/, and `routes` at `address`, which holds a random token."""

    def __init__(self, page: str, routes: APIRouter, *, port: int = 0) -> None:
        try:
            self._socket = socket.create_server(("127.0.0.1", port))
        except (OSError, OverflowError) as error:
            cause = os.strerror(error.errno or 0) if isinstance(error, OSError) else "there is no such port"
            raise UsageError(f"Port {port} cannot be used: {cause}. Leave --port out to get a free one.") from error
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # or each answer waits 40 ms
        token, port = secrets.token_urlsafe(24), self._socket.getsockname()[1]
        self.address = f"http://127.0.0.1:{port}/{token}/"
        app = FastAPI(
            openapi_url=None,
            max_body_size=MAX_REQUEST_BYTES,
            telemetry={"auto_configure": False, "exclude": lambda _: True},
        )
        app.add_exception_handler(LessonlensError, _explain)
        for router in (_page_routes(page), routes):
            app.include_router(router, prefix=f"/{token}")
        self._uvicorn = uvicorn.Server(
            uvicorn.Config(
                Guard(app, token, port),
                log_level="critical",
                lifespan="off",
                ws="none",
                proxy_headers=False,
                timeout_graceful_shutdown=1,  # a playing video never lets go of its connection
            )
        )

    def run(self, *, browser: bool = False) -> None:
        """Serve until `stop`, Ctrl+C or a request to terminate."""
        if browser:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=[self.address], daemon=True).start()
        with self._socket, contextlib.ExitStack() as restore, contextlib.suppress(KeyboardInterrupt):
            if threading.current_thread() is threading.main_thread():
                # uvicorn repeats the signal once it has stopped, which would end the process before it can tidy up.
                restore.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, lambda *_: self.stop()))
            self._uvicorn.run([self._socket])

    def stop(self) -> None:
        self._uvicorn.should_exit = True


def json_response(content: object, status_code: int = 200) -> Response:
    """Escaping all but ASCII also lets through a file name that is not valid Unicode."""
    return Response(json.dumps(content, separators=(",", ":")), status_code, media_type=JSONResponse.media_type)


def _explain(_: Request, error: Exception) -> Response:
    return json_response({"detail": str(error)}, 409 if isinstance(error, ConflictError) else 400)


def _page_routes(page: str) -> APIRouter:
    routes = APIRouter()
    modules = {name.removesuffix(".js"): f"./static/{name}" for name in _ASSETS if name.endswith(".js")}
    import_map = json.dumps({"imports": modules})
    digest = base64.b64encode(hashlib.sha256(import_map.encode()).digest()).decode()
    policy = (
        f"default-src 'self'; script-src 'self' 'sha256-{digest}'; img-src 'self' data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )

    @routes.get("/")
    def index() -> Response:
        html = files(__package__).joinpath("static", page).read_text(encoding="utf-8")
        html = html.replace("<!-- import map -->", f'<script type="importmap">{import_map}</script>')
        return HTMLResponse(html, headers={"Content-Security-Policy": policy})

    @routes.get("/static/{name}")
    async def static(name: str) -> Response:
        if name not in _ASSETS:
            raise HTTPException(404)
        return Response(_ASSETS[name].read_bytes(), media_type=_TYPES[name.rpartition(".")[2]])

    return routes
