"""A real server on loopback, and a user at a real browser."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

COMPILING_MS = 240_000
QUIET_MS = 200
SETTLED = """() => document.getElementById('canvas-slot')
    && !document.body.hasAttribute('data-busy')
    && get('drawn') && get('drawn').summary === get('shown')
    && document.querySelector('#canvas-slot > div')?.dataset.layout === get('drawn').layout
    && canvases.main === document.getElementById('summary-canvas')?._cyreg?.cy
    && listParameters?.summary === get('shown')
    && (document.querySelector('#ranked-list .description') || byId('list-empty').textContent)
    && !canvases.main.animated()"""


class Server:
    def __init__(self, folder, *arguments):
        command = [sys.executable, "-m", "explorer", "--no-browser", "--no-precompile"]
        command += ["--port", "0", "--data-dir", str(folder), *map(str, arguments)]
        self.folder = Path(folder)
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.address = re.search(r"http\S+", self.process.stdout.readline())[0]
        self.origin = re.match(r"http://[^/]+", self.address)[0]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(20)
        self.process.stdout.close()


@contextmanager
def chromium():
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


class User:
    """One tab. Each action returns when the page has finished answering it."""

    def __init__(self, context, address):
        self.page = context.new_page()
        self.page.set_default_timeout(15_000)
        self.errors, self.requests, self._pending = [], [], set()
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.page.on("request", self._asked)
        for ending in ("requestfinished", "requestfailed"):
            self.page.on(ending, lambda request: self._pending.discard(request))
        self.page.goto(address)
        self.settle()

    def _asked(self, request):
        self.requests.append(request.url)
        self._pending.add(request)

    def settle(self):
        for _ in range(COMPILING_MS // QUIET_MS):
            asked = len(self.requests)
            self.page.wait_for_timeout(QUIET_MS)
            if asked == len(self.requests) and not self._pending and self.page.evaluate(SETTLED):
                return
        raise TimeoutError(f"The page did not settle: {self.message} {self.errors}")

    def reload(self):
        self._pending.clear()
        self.page.reload()
        self.settle()

    def click(self, selector):
        self.page.locator(selector).first.click()
        self.settle()

    def type(self, selector, text, enter=False):
        self.page.fill(selector, text)
        self.settle()
        if enter:
            self.press("Enter")

    def press(self, key):
        self.page.keyboard.press(key)
        self.settle()

    def choose(self, selector, text):
        self.page.click(selector)
        self.click(f".dash-dropdown-content label:has-text('{text}')")

    def menu(self, name, text):
        self.page.click(f"#{name}-menu summary")
        self.click(f"#{name}-menu button:has-text('{text}')")

    def open_files(self, *paths):
        self.page.set_input_files("#file-input", list(paths))
        self.settle()

    def method(self, name, **options):
        if not self.page.is_visible(f"[data-method='{name}']"):
            self.page.click("#more-methods > summary")
        self.click(f"[data-method='{name}']")
        for option, value in options.items():
            self.page.fill(field("method", option), str(value))
        if options:
            self.click("#run")

    def export(self, ending):
        self.page.click("#export-menu summary")
        return self.download(f"#export-menu [data-export='{ending}']")

    def download(self, selector):
        with self.page.expect_download() as download:
            self.page.click(selector)
        return Path(download.value.path())

    def text(self, selector):
        return self.page.inner_text(selector)

    @property
    def message(self):
        return self.page.text_content("#message-text")

    def rows(self):
        """The texts of the list's rendered rows, in order."""
        return self.page.evaluate(
            """() => [...document.querySelectorAll('#ranked-list .ag-row:has(.description)')]
                .sort((a, b) => a.getAttribute('row-index') - b.getAttribute('row-index'))
                .map((row) => row.innerText)"""
        )

    def glyphs(self, selector="node", canvas="summary-canvas"):
        """What is really on a canvas: each element's data, with its place on the page."""
        return self.page.evaluate(
            """([selector, id]) => {
                const canvas = document.getElementById(id), box = canvas.getBoundingClientRect();
                return canvas._cyreg.cy.$(selector).map((e) => ({
                    ...e.data(), classes: e.classes(), place: e.position(),
                    x: box.x + e.renderedPosition()?.x, y: box.y + e.renderedPosition()?.y,
                }));
            }""",
            [selector, canvas],
        )

    def tap(self, glyph, times=1):
        self.page.mouse.click(glyph["x"], glyph["y"], click_count=times)
        self.page.wait_for_timeout(100)
        self.settle()


def field(form, name):
    return f"""[id='{{"field":"{name}","form":"{form}"}}']"""
