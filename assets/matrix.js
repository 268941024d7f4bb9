// The matrix's window. It is kept here and not by a callback on the server: Plotly may report a
// resize right after a zoom, and Dash would drop the zoom that the resize overtakes.

function matrixMoved(change) {
  const moved = Object.fromEntries(Object.entries(change ?? {}).filter(([name]) => name.includes("range")));
  if ("xaxis.autorange" in moved) put("matrix-window", {});
  else if (Object.keys(moved).length) put("matrix-window", { ...get("matrix-window"), ...moved });
}
