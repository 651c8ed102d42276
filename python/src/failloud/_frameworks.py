"""What agent frameworks pass to a tool or raise through it. They are known by name, so that none is imported."""

_SIGNALS = {
    "langgraph": {"GraphBubbleUp"},
    "pydantic_ai": {"ModelRetry", "CallDeferred", "ApprovalRequired"},
    "workflows": {"WaitingForEvent"},
    "mcp": {"UrlElicitationRequiredError"},
}
_WITH_CONTEXTS = ("agents", "fastmcp", "google.adk", "langchain", "langgraph", "mcp", "pydantic_ai", "workflows")


def is_control_flow(error: Exception) -> bool:
    """Whether it pauses a run, hands it over, or is a message to the model."""
    return any(kind.__name__ in _SIGNALS.get(kind.__module__.split(".")[0], ()) for kind in type(error).__mro__)


def is_context(value: object) -> bool:
    return any(
        f"{kind.__module__}.".startswith(f"{package}.") and ("Context" in kind.__name__ or "Runtime" in kind.__name__)
        for kind in type(value).__mro__
        for package in _WITH_CONTEXTS
    )
