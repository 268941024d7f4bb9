"""One small graph in every format, and ways to look at what was read."""

import io
import zipfile

import openpyxl

PAIRS = {("Ann", "Bob"), ("Bob", "Cy"), ("Ann", "Cy"), ("Cy", "Dee")}
WEIGHTED = {("Ann", "Bob"): 1.5, ("Bob", "Cy"): 2.0, ("Ann", "Cy"): 3.0, ("Cy", "Dee"): 4.0}
ROWS = [[*pair, weight] for pair, weight in WEIGHTED.items()]
NAMES = ["Ann", "Bob", "Cy", "Dee"]


def rows(pattern, between="\n"):
    """The four edges, each written as the pattern says: {s}, {t}, {w}, and positions {i}, {j}."""
    return between.join(
        pattern.format(s=s, t=t, w=w, i=NAMES.index(s) + 1, j=NAMES.index(t) + 1, n=n)
        for n, (s, t, w) in enumerate(ROWS)
    )


def nodes(pattern, between="\n"):
    return between.join(pattern.format(s=s, i=i) for i, s in enumerate(NAMES, 1))


FILES = {
    "g.csv": "Source,Target,Weight\n" + rows('"{s}",{t},{w}'),
    "matrix.csv": ",Ann,Bob,Cy,Dee\nAnn,0,1.5,3,0\nBob,,0,2,0\nCy,,,0,4\nDee,,,,0\n",
    "g.graphml": '<?xml version="1.0"?>\n<graphml><key id="d" for="edge" attr.name="weight"/>'
    '<key id="n" for="node" attr.name="name"/><graph edgedefault="directed">\n'
    + nodes('<node id="n{i}"><data key="n">{s}</data></node>')
    + rows('<edge source="n{i}" target="n{j}"><data key="d">{w}</data></edge>')
    + "</graph></graphml>",
    "g.gexf": '<gexf xmlns="http://www.gexf.net/1.3"><graph defaultedgetype="directed"><nodes>'
    + nodes('<node id="{i}" label="{s}"/>')
    + "</nodes><edges>"
    + rows('<edge source="{i}" target="{j}" weight="{w}"/>')
    + "</edges></graph></gexf>",
    "g.gml": 'Creator "me"\ngraph\n[ directed 1\n'
    + nodes('node [ id {i} label "{s}" ]')
    + "\n"
    + rows("edge [ source {i} target {j} value {w} ]")
    + "\n]",
    "g.net": "% note\n\n*Vertices 4\n" + nodes('{i} "{s}"') + "\n*Arcs\n" + rows("{i} {j} {w}"),
    "g.dot": "/* note */ digraph g {\n" + rows('"{s}" -> {t} [weight={w}];') + "\n}",
    "g.json": '{"directed": true, "nodes": ['
    + nodes('{{"id": "{s}"}}', ",")
    + '], "links": ['
    + rows('{{"source": "{s}", "target": "{t}", "value": {w}}}', ",")
    + "]}",
    "g.cyjs": '{"elements": {"nodes": ['
    + nodes('{{"data": {{"id": "{i}", "name": "{s}"}}, "position": {{"x": 1}}}}', ",")
    + '], "edges": ['
    + rows('{{"data": {{"source": "{i}", "target": "{j}", "weight": {w}}}}}', ",")
    + "]}}",
}


def pairs(graph):
    """The links, by the names that are shown."""
    links = graph.links
    return set(zip(graph.names_of(links.source), graph.names_of(links.target), strict=True))


def weights(graph):
    links = graph.links
    ends = zip(graph.names_of(links.source), graph.names_of(links.target), strict=True)
    return dict(zip(ends, links.weight.tolist(), strict=True))


def attribute(graph, title):
    return dict(zip(graph.ids.to_pylist(), graph.attributes[title].to_pylist(), strict=True))


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, content in sheets.items():
        sheet = book.create_sheet(title)
        for row in content:
            sheet.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()
