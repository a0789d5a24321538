"""What the package raises."""


class HloError(Exception):
    """A fault in a module, a pass or a request. The message is hlod's, with its location."""


class DaemonError(HloError):
    """The program could not be started, or it ended before it answered."""
