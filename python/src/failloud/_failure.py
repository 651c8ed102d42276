import pickle
from typing import Any


class ToolFailure(Exception):
    """A tool gave no good data.

    The message quotes nothing, so it is safe for a model or a log. `cause` is not: it is what the tool raised, or the
    result that was turned down. To tell the model something that it can act on, raise one inside a checked function.
    """

    def __init__(
        self, kind: str, reason: str, *, tool: str | None = None, attempts: int = 1, cause: object = None
    ) -> None:
        super().__init__(reason)
        self.kind = kind
        self.tool = tool
        self.attempts = attempts
        self.cause: Any = cause
        # What the library needs to judge it again, in a checked function around this one.
        self._details: dict[str, Any] = {"reason": reason}

    def __reduce__(self) -> tuple[Any, ...]:
        try:
            cause = pickle.loads(pickle.dumps(self.cause))
        except Exception:
            # Many exceptions cannot be rebuilt, and a process pool would break on them.
            cause = repr(self.cause)
        return Exception.__new__, (type(self),), {**vars(self), "args": self.args, "cause": cause}
