"""A web process: uvicorn, on the socket that `serve` opened."""

import gc
import socket

import uvicorn

from buzzsite.serving.supervisor import GRACE_SECONDS


def run_web(*, listener: int) -> None:
    config = uvicorn.Config(
        "buzzsite.asgi:application",
        lifespan="on",
        ws="none",
        log_config=None,  # Django's LOGGING applies.
        log_level="warning",
        access_log=False,  # Query strings hold what people search for.
        server_header=False,
        # Longer than clients and proxies keep a connection, so none reuses one as it closes.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=GRACE_SECONDS - 3,
    )
    config.load()
    gc.freeze()  # Full collections would otherwise walk every imported module during a request.
    uvicorn.Server(config).run(sockets=[socket.socket(fileno=listener)])
