"""The progress of the running job, with its Cancel, and messages. `assets/jobs.js` drives them."""

from dash import Dash, Input, html

from explorer.app.widgets import button, in_browser


def layout() -> html.Div:
    progress = html.Div(
        [
            html.P(id="progress-step"),
            html.Progress(id="progress-bar", max="1"),
            button("Cancel", id="cancel"),
        ],
        id="progress",
        role="status",
    )
    message = html.Div(
        [
            html.P(id="message-text"),
            button("Choose how to read it", id="message-fix", data_tab="data"),
            button("Open that sample", id="message-sample", send="sample-request"),
            button("×", id="message-close", className="close", aria_label="Close the message"),
        ],
        id="message-box",
        role="alert",
    )
    return html.Div([message, progress], className="status")


def register(app: Dash) -> None:
    in_browser(app, "followJob", Input("job", "data"))
    in_browser(app, "showMessage", Input("message", "data"))
