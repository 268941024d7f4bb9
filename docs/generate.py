"""Write docs/methods.md and the gallery's thumbnails: `python -m docs.generate`."""

from pathlib import Path

import explorer
from explorer.methods.registry import METHODS
from explorer.methods.spec import Method, Question
from explorer.views.reports.methods import facts, thumbnail
from explorer.views.shapes import view_of

DOCS = Path(__file__).parent
THUMBNAILS = DOCS.parent / "assets" / "thumbnails"
NOT_OF_METHODS = ("methods.md", "page.md", "performance.md", "commands.md", "batch.md")
INTRODUCTION = """# Methods

`python -m docs.generate` writes this page from the registry. A method *needs* some input, *uses* it
where the graph has it, or else ignores it. *Exact* means that the edges can be rebuilt from its
summary. "After" marks a method that is not wholly its authors' algorithm.
"""


def _page_of(method: Method) -> str:
    """The page with a heading that names it."""
    for page in sorted(DOCS.glob("*.md")):
        lines = page.read_text(encoding="utf-8").lower().splitlines()
        for heading in (line for line in lines if line.startswith("#")):
            words = heading.translate(str.maketrans("`,:", "   ")).split()
            if page.name not in NOT_OF_METHODS and method.name in words:
                return page.name
    raise LookupError(f"No page of the docs has a heading with {method.name}.")


def methods_page() -> str:
    methods = sorted(METHODS.values(), key=lambda method: list(Question).index(method.question))
    header = ["Method", "Question", *facts(methods[0])]
    rows = [header, ["---"] * len(header)]
    rows += [[f"[`{m.name}`]({_page_of(m)})", m.question, *facts(m).values()] for m in methods]
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    credits = "".join(f"- `{method.name}`: {method.attribution}\n" for method in methods)
    return f"{INTRODUCTION}\n{table}\n## Whose they are\n\n{credits}"


def main() -> None:
    THUMBNAILS.mkdir(exist_ok=True)
    for method in METHODS.values():
        graph, options = explorer.load(f"sample:{method.sample}"), method.options.page_start()
        if "node" in method.options.model_fields:
            options["node"] = graph.ids_of([graph.degrees.argmax()])[0]
        picture = thumbnail(view_of(explorer.summarize(graph, method.name, **options)))
        (THUMBNAILS / f"{method.name}.svg").write_text(picture, encoding="utf-8")
    (DOCS / "methods.md").write_text(methods_page(), encoding="utf-8")


if __name__ == "__main__":
    main()
