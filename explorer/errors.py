"""The one exception that users are meant to read."""


class UserError(ValueError):
    """A mistake in the user's file or options. Its text names the cause and, if it can, the fix."""


class MissingInputError(UserError):
    """The graph lacks what a method needs, such as node attributes or an action log."""
