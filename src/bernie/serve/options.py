"""Where the server listens, whom it answers and how much it takes on."""

from dataclasses import dataclass, field

from bernie.errors import BernieError
from bernie.options import require_positive

PATIENCE = 30  # seconds for a client to send its body, or to go on reading


@dataclass(frozen=True, kw_only=True)
class ServeOptions:
    host: str = "127.0.0.1"
    """Address to listen on. 0.0.0.0 opens the server to other machines."""
    port: int = 8000
    """Port to listen on. 0 takes a free one."""
    api_key: str | None = field(default=None, repr=False)
    """Answer only requests that bear this key. The default is $BERNIE_API_KEY."""
    allow_host: tuple[str, ...] = ()
    """A public name under which a reverse proxy offers this server."""
    max_queue: int = 256
    """Requests that may be waiting or running. Further ones get status 503."""
    max_body: int = 2_000_000
    """Bytes in a request."""
    max_records: int = 1024
    """Records in a request."""
    max_reply: int = 200_000_000
    """Bytes of scores or vectors in a reply, and in all the large replies that are under way."""
    max_new_tokens: int = 512
    """Tokens that a request may ask to have generated."""
    batch_chars: int = 16_000
    """Characters that are run together. Fewer let a short request pass a long one sooner."""

    def __post_init__(self) -> None:
        require_positive(
            max_queue=self.max_queue,
            max_body=self.max_body,
            max_records=self.max_records,
            max_reply=self.max_reply,
            max_new_tokens=self.max_new_tokens,
            batch_chars=self.batch_chars,
        )
        if not 0 <= self.port <= 65535:
            raise BernieError(f"--port must be from 0 to 65535, not {self.port}.")
        key = self.api_key
        # An empty key is most likely a secret that failed to load, so it must not mean "open".
        if key is not None and not (key and all("!" <= c <= "~" for c in key)):
            raise BernieError(
                "The API key is empty, or has a space or a character outside ASCII.\n"
                "Correct --api-key or BERNIE_API_KEY."
            )
