"""GraphML and GEXF, written a column at a time. networkx takes minutes on millions of edges."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.graph.interchange import Network, beside
from explorer.views.drawing.svg import NOT_IN_XML
from explorer.views.exports.networks import Looks, node_columns, value_type

ROWS_AT_ONCE = 100_000
_HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n'
_GEXF = "http://www.gexf.net/1.2draft"  # Gephi and networkx both read this version
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_ENTITIES |= {space: f"&#{ord(space)};" for space in "\t\n\r"}  # or a parser makes them blanks

Columns = Mapping[str, pa.Array]
Pieces = list[str | pa.Array]


def graphml(network: Network, looks: Looks | None = None) -> str:
    """Gephi takes the keys x, y, size, r, g and b for a node's look."""
    nodes = beside(_gephi_columns(looks), node_columns(network))
    ids = _text(network.ids)

    def keys(tag: str, columns: Columns) -> Iterator[str]:
        for index, (name, kind) in enumerate(_declared(columns)):
            kind = kind.replace("integer", "int")
            yield f'<key id="{tag[0]}{index}" for="{tag}" attr.name="{name}" attr.type="{kind}"/>\n'

    def data(tag: str, columns: Columns) -> Callable[[slice], Pieces]:
        return lambda rows: _values(columns, rows, f'<data key="{tag[0]}{{}}">', "</data>")

    return "".join(
        [
            _HEAD,
            '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n',
            *keys("node", nodes),
            *keys("edge", network.edges),
            f'<graph edgedefault="{"" if network.is_directed else "un"}directed">\n',
            *_elements("node", {"id": ids}, data("node", nodes)),
            *_elements("edge", _edge_marks(network, ids), data("edge", network.edges)),
            "</graph>\n</graphml>\n",
        ]
    )


def gexf(network: Network, looks: Looks | None = None) -> str:
    nodes, edges, ids = node_columns(network), dict(network.edges), _text(network.ids)
    node_marks = {"id": ids, "label": _text(nodes.pop("label"))}
    edge_marks = _edge_marks(network, ids)
    if "weight" in edges:
        edge_marks["weight"] = _text(edges.pop("weight"))
    look = _gephi_columns(looks)

    def declarations(tag: str, columns: Columns) -> Iterator[str]:
        yield f'<attributes class="{tag}">\n'
        for index, (name, kind) in enumerate(_declared(columns)):
            yield f'<attribute id="{tag[0]}{index}" title="{name}" type="{kind}"/>\n'
        yield "</attributes>\n"

    def values(tag: str, columns: Columns, rows: slice) -> Pieces:
        own = _values(columns, rows, f'<attvalue for="{tag[0]}{{}}" value="', '"/>')
        return ["<attvalues>", *own, "</attvalues>"] if own else []

    def node_content(rows: slice) -> Pieces:
        pieces = values("node", nodes, rows)
        if look:
            x, y, size, r, g, b = (_text(column[rows]) for column in look.values())
            pieces += ['<viz:color r="', r, '" g="', g, '" b="', b, '"/>']
            pieces += ['<viz:position x="', x, '" y="', y, '" z="0"/>']
            pieces += ['<viz:size value="', size, '"/>']
        return pieces

    return "".join(
        [
            _HEAD,
            f'<gexf xmlns="{_GEXF}" xmlns:viz="{_GEXF}/viz" version="1.2">\n',
            f'<graph defaultedgetype="{"" if network.is_directed else "un"}directed">\n',
            *declarations("node", nodes),
            *declarations("edge", edges),
            "<nodes>\n",
            *_elements("node", node_marks, node_content),
            "</nodes>\n<edges>\n",
            *_elements("edge", edge_marks, lambda rows: values("edge", edges, rows)),
            "</edges>\n</graph>\n</gexf>\n",
        ]
    )


def _gephi_columns(looks: Looks | None) -> dict[str, pa.Array]:
    """Its y runs upwards, and its size is a radius."""
    if looks is None:
        return {}
    channels = np.frombuffer(bytes.fromhex("".join(c[1:] for c in looks.colour)), np.uint8)
    columns = {"x": looks.x, "y": -looks.y, "size": looks.radius}
    columns |= dict(zip("rgb", channels.reshape(-1, 3).T.astype(np.int32), strict=True))
    return {name: pa.array(values) for name, values in columns.items()}


def _edge_marks(network: Network, ids: pa.Array) -> dict[str, pa.Array]:
    source, target = (pa.DictionaryArray.from_arrays(end.copy(), ids) for end in network.ends.T)
    numbers = _joined("e", _text(pa.array(np.arange(len(source)))))
    return {"id": numbers, "source": source, "target": target}


def _declared(columns: Columns) -> Iterator[tuple[str, str]]:
    names = _text(pa.array(list(columns), pa.string())).to_pylist()
    return zip(names, map(value_type, columns.values()), strict=True)


def _values(columns: Columns, rows: slice, before: str, after: str) -> Pieces:
    """An element for each value that is there. `before` is given its column's number."""
    return [
        _joined(before.format(index), _text(column[rows]), after).fill_null("")
        for index, column in enumerate(columns.values())
    ]


def _elements(tag: str, marks: Columns, content: Callable[[slice], Pieces]) -> Iterator[str]:
    """`marks` are the XML attributes, already escaped."""
    for start in range(0, len(marks["id"]), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        opening = [
            _joined(f' {name}="', own[rows].cast(pa.string()), '"').fill_null("")
            for name, own in marks.items()
        ]
        yield "".join(_joined(f"<{tag}", *opening, ">", *content(rows), f"</{tag}>\n").to_pylist())


def _joined(*pieces: str | pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*pieces, "")


def _text(column: pa.Array) -> pa.Array:
    if not pa.types.is_string(column.type):
        return column.cast(pa.string())
    for character, entity in _ENTITIES.items():
        column = pc.replace_substring(column, character, entity)
    return pc.replace_substring_regex(column, NOT_IN_XML, "\ufffd")
