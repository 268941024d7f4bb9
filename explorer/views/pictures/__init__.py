"""A scene for each result shape."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from explorer.summaries.base import Summary
from explorer.views.pictures.common import Framing
from explorer.views.pictures.flows import added_scene, backbone_scene, community_scene
from explorer.views.pictures.kinds import kind_scene
from explorer.views.pictures.paths import path_scene
from explorer.views.pictures.patterns import pattern_scene
from explorer.views.pictures.reduced import reduced_scene
from explorer.views.pictures.structures import structure_scene
from explorer.views.pictures.supernodes import supernode_scene
from explorer.views.scene import Scene

__all__ = ["Framing", "scene_of"]

_SCENES: dict[str, Callable[[Any, Framing], Scene]] = {
    "structures": structure_scene,
    "reduced": reduced_scene,
    "supernodes": supernode_scene,
    "regions": supernode_scene,
    "kinds": kind_scene,
    "added": added_scene,
    "patterns": pattern_scene,
    "paths": path_scene,
    "backbone": backbone_scene,
    "communities": community_scene,
}


def scene_of(summary: Summary, framing: Framing | None = None) -> Scene:
    if not len(summary.items):
        return Scene([], [], f"No {summary.NOUN}s to draw.")
    return _SCENES[summary.SHAPE](summary, framing or Framing())
