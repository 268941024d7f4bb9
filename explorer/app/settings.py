"""How the server runs. Light to import: these are flags of the command line."""

from pydantic import Field

from explorer.options import Options

DEFAULT_PORT = 8050


class ServerOptions(Options):
    port: int | None = Field(
        None,
        ge=0,
        le=65535,
        title="Port",
        description=f"The port to listen on. Without it: {DEFAULT_PORT}, or else any free one.",
    )
    browser: bool = Field(True, title="Browser", description="Open the page in a browser.")
    data_dir: str | None = Field(
        None, title="Data folder", description="Where work is stored, if not in your data folder."
    )
    workers: int = Field(
        1, ge=1, le=64, title="Workers", description="How many summaries may run at once."
    )
    precompile: bool = Field(
        True, title="Precompile", description="Compile all methods in the background at launch."
    )
